"""Counts of word pairs: a tally to add them up in, and a table to look them up in."""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, offsets_of
from mtcore.base.hashing import after, home, pack_all
from mtcore.base.kernels import inline, kernel
from mtcore.base.lanes import KEYS, first_or_zero

UNSEEN = 0
"""The number of any word that training did not meet. It is in no pair, and so marks a free slot."""

_SUM = np.dtype([("pair", "i8"), ("count", "f8")])
_BUCKET = 2 * KEYS
_PER_BUCKET = 4  # At most, on average, so that few are full.


class Pairs(NamedTuple):
    sources: Array
    targets: Array
    counts: Array


class Tally:
    """Sums that grow with the number of distinct pairs."""

    def __init__(self) -> None:
        self._sums, self._filled = np.zeros(1, _SUM), 0

    def add(self, pairs: Pairs) -> None:
        needed = self._filled + len(pairs.counts)
        if needed > 0.7 * len(self._sums):
            old, self._sums = self._sums, np.zeros(int(2.5 * needed), _SUM)
            _move(old, self._sums)
        self._filled += _add(pack_all(pairs.sources, pairs.targets), pairs.counts, self._sums)

    def pairs(self) -> Pairs:
        found = self._sums[self._sums["pair"] != UNSEEN]
        keys = found["pair"]
        return Pairs((keys >> 32).astype(np.int32), keys.astype(np.int32), found["count"].astype(np.float32))


@inline
def _place(pair: int, sums: Array) -> int:
    slot = home(pair, len(sums))
    while sums[slot].pair != pair and sums[slot].pair != UNSEEN:
        slot = after(slot, len(sums))
    return slot


@kernel
def _add(pairs: Array, counts: Array, sums: Array) -> int:
    new = 0
    for number in range(len(pairs)):
        entry = sums[_place(pairs[number], sums)]
        new += entry.pair == UNSEEN
        entry.pair = pairs[number]
        entry.count += counts[number]
    return new


@kernel
def _move(old: Array, sums: Array) -> None:
    for number in range(len(old)):
        if old[number].pair != UNSEEN:
            sums[_place(old[number].pair, sums)] = old[number]


class Table(NamedTuple):
    """A small hash table for each source word. A bucket is one cache line, and is searched in one step."""

    buckets: Array  # int32: KEYS target words, then the bits of their float32 counts
    starts: Array  # Each word's first bucket. It has a power of two of them.


def tabulate(pairs: Pairs, source_words: int) -> Table:
    needed = np.maximum(np.bincount(pairs.sources, minlength=source_words) / _PER_BUCKET, 1)
    starts = offsets_of(1 << np.ceil(np.log2(needed)).astype(np.int64))
    room = np.zeros((starts[-1] + 1) * _BUCKET, np.int32)
    before_line = -room.ctypes.data // room.itemsize % _BUCKET
    table = Table(room[before_line : before_line - _BUCKET], starts)
    _fill(pairs.sources, pairs.targets, pairs.counts.view(np.int32), table)
    return table


@kernel
def _fill(sources: Array, targets: Array, counts: Array, table: Table) -> None:
    for number, source in enumerate(sources):
        slot = _find_slot(table.buckets, table.starts[source], table.starts[source + 1], targets[number])
        table.buckets[slot], table.buckets[slot + KEYS] = targets[number], counts[number]


@inline
def count_of(buckets: Array, start: int, end: int, target: int) -> np.float32:
    """Of a target word, in the buckets of one source word."""
    return np.int32(buckets[np.uint64(_find_slot(buckets, start, end, target) + KEYS)]).view(np.float32)


@inline
def _find_slot(buckets: Array, start: int, end: int, target: int) -> int:
    """The target word's slot, or a free one, whose count is 0."""
    bucket = target  # Words are numbered by frequency, which spreads them evenly enough.
    while True:
        first = (start + (bucket & (end - start - 1))) * _BUCKET
        slot = first_or_zero(buckets, first, target)
        if slot < KEYS:
            return first + slot
        bucket += 1
