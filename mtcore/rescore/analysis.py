"""The translations of one sentence, with the analyses that features share. Each is made on first use."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import factorize
from mtcore.decode.hypergraph import Derivations
from mtcore.rescore.syntax import Syntax
from mtcore.syntax.parsed import ParsedText
from mtcore.text.tokens import Token


class Proposal(NamedTuple):
    """A new hypothesis, made by changing one of the list."""

    parent: int
    words: tuple[int, ...]


class Analyser(Protocol):
    def links(self, n_best: "NBest") -> Ragged: ...

    def parses(self, n_best: "NBest") -> ParsedText: ...

    def source_parse(self, n_best: "NBest") -> ParsedText: ...


@dataclass(frozen=True)
class NBest:
    """Words are the model's tokens: truecased, and with source compounds split."""

    source: Array  # Ids in the model's source vocabulary.
    source_words: Sequence[str]
    hypotheses: Ragged  # int32 ids in its target vocabulary; an id past that is one of `new_words`.
    scores: Array  # What the system that made the list thinks of each.
    vocabulary: Sequence[str]
    new_words: Sequence[str]
    analyser: Analyser
    derivations: Derivations | None = None  # Of the first hypotheses, if our own search found them.
    line: str = ""  # The raw text that `tokens` point into.
    tokens: Sequence[Token] = ()
    added: Sequence[tuple[str, int]] = ()  # For each of the last hypotheses: what added it, and its parent.

    def __len__(self) -> int:
        return self.hypotheses.size

    @property
    def originals(self) -> int:
        """How many of the hypotheses are the system's own."""
        return len(self) - len(self.added)

    @property
    def parents(self) -> Array:
        """For each hypothesis, the system's own that it is or was made from."""
        return np.array([*range(self.originals), *(parent for _, parent in self.added)])

    def extended(self, proposals: Iterable[tuple[str, Proposal]]) -> "NBest":
        """With those proposals that are new. Each comes with its maker's name."""
        seen = {(), *(tuple(self.hypotheses.row(row).tolist()) for row in range(len(self)))}
        new: dict[tuple[int, ...], tuple[str, int]] = {}
        for maker, (parent, words) in proposals:
            if words not in seen:
                new.setdefault(words, (maker, parent))
        if not new:
            return self
        return replace(
            self,
            hypotheses=Ragged.join([self.hypotheses, Ragged.of(list(new))]),
            scores=np.append(self.scores, [self.scores[parent] for _, parent in new.values()]),
            added=[*self.added, *new.values()],
        )

    def spell(self, ids: Array) -> list[str]:
        known = self.vocabulary
        return [known[id] if id < len(known) else self.new_words[id - len(known)] for id in ids.tolist()]

    @cached_property
    def words(self) -> list[list[str]]:
        """Each hypothesis as strings."""
        words = self.spell(self.hypotheses.values)
        return [words[start:end] for start, end in pairwise(self.hypotheses.offsets.tolist())]

    @cached_property
    def _types(self) -> tuple[Array, Array]:
        return factorize(self.hypotheses.values.astype(np.int64))

    @property
    def types(self) -> Array:
        """The ids of the distinct words."""
        return np.asarray(self.hypotheses.values[self._types[1]])

    @property
    def type_numbers(self) -> Array:
        """For each word of each hypothesis, its place in `types`."""
        return self._types[0]

    @cached_property
    def bags(self) -> Array:
        """(hypotheses, types) counts."""
        shape = len(self), len(self.types)
        cells = self.hypotheses.row_numbers * shape[1] + self.type_numbers
        return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape).astype(np.float32)

    @cached_property
    def sources(self) -> Ragged:
        """`source`, once for each hypothesis."""
        return Ragged(np.tile(self.source, len(self)), np.arange(len(self) + 1) * len(self.source))

    @cached_property
    def links(self) -> Ragged:
        """LINK records, a row for each hypothesis."""
        return self.analyser.links(self)

    @cached_property
    def parses(self) -> ParsedText:
        """A row for each hypothesis."""
        return self.analyser.parses(self)

    @cached_property
    def syntax(self) -> Syntax:
        return Syntax.of(self.parses)

    @cached_property
    def heads(self) -> Ragged:
        """For each word, the place of its head in its hypothesis, or ROOT. There may be several roots."""
        return Ragged(self.parses.words.values["head"].copy(), self.hypotheses.offsets)

    @cached_property
    def source_syntax(self) -> Syntax:
        """Of `sources`."""
        return Syntax.of(self.analyser.source_parse(self)).take(np.zeros(len(self), np.int64))
