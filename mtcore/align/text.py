"""Tokenised text, as the aligners read it."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count
from typing import NamedTuple, Self

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.errors import UserError

_PART = 500_000  # Cells; fixed, so that no result depends on the number of threads.


class Words(NamedTuple):
    """One side of a corpus. A sentence may be empty. Each text may have a vocabulary of its own."""

    ids: Ragged  # int32
    vocabulary: list[str]

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> Self:
        numbers: defaultdict[str, int] = defaultdict(count().__next__)
        ids, offsets = array("i"), array("q", [0])
        for sentence in sentences:
            ids.fromlist([numbers[word] for word in sentence])
            offsets.append(len(ids))
        return cls(Ragged(np.frombuffer(ids, np.int32), np.frombuffer(offsets, np.int64)), list(numbers))

    @classmethod
    def join(cls, parts: Sequence["Words"]) -> Self:
        """The sentences of several texts, in order."""
        ids: dict[str, int] = {}
        tables = [[ids.setdefault(word, len(ids)) for word in part.vocabulary] for part in parts]
        rows = (part.ids.mapped(np.array(table, np.int32)) for part, table in zip(parts, tables, strict=True))
        return cls(Ragged.join(rows), list(ids))

    def take(self, numbers: Array) -> "Words":
        """These sentences, in this order."""
        return Words(self.ids.take(numbers), self.vocabulary)

    def sentence(self, number: int) -> list[str]:
        return [self.vocabulary[word] for word in self.ids.row(number).tolist()]

    def frequencies(self) -> Array:
        counts = np.zeros(len(self.vocabulary), np.int64)
        np.add.at(counts, self.ids.values, 1)  # bincount would first copy the text to 64 bits.
        return counts


def cell_counts(source: Words, target: Words) -> Array:
    """For each pair of sentences, its pairs of words."""
    if source.ids.size != target.ids.size:
        raise UserError(
            f"{source.ids.size:,} source and {target.ids.size:,} target sentences; give as many of each"
        )
    return np.asarray(source.ids.lengths * target.ids.lengths)


def in_parts(cells: Array) -> list[Array]:
    """The numbers of the sentences, which have so many cells each, in one or more runs of like work."""
    filled = np.cumsum(cells + 1) // _PART
    return np.split(np.arange(len(cells)), np.flatnonzero(np.diff(filled)) + 1)
