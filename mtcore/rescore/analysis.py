"""The translations of one sentence, with the analyses that features share. Each is made on first use."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Protocol

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.decode.hypergraph import Derivations
from mtcore.syntax.parsed import ParsedText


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

    def __len__(self) -> int:
        return self.hypotheses.size

    def spell(self, ids: Array) -> list[str]:
        known = self.vocabulary
        return [known[id] if id < len(known) else self.new_words[id - len(known)] for id in ids.tolist()]

    @cached_property
    def words(self) -> list[list[str]]:
        """Each hypothesis as strings."""
        words = self.spell(self.hypotheses.values)
        return [words[start:end] for start, end in pairwise(self.hypotheses.offsets.tolist())]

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
    def source_parse(self) -> ParsedText:
        """One row."""
        return self.analyser.source_parse(self)

    @cached_property
    def heads(self) -> Ragged:
        """For each word, the place of its head in its hypothesis, or ROOT. There may be several roots."""
        return Ragged(self.parses.words.values["head"].copy(), self.hypotheses.offsets)
