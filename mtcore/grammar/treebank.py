"""What rules are learned from: linked sentence pairs with target trees."""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged

MAX_SLOTS = 3
PLACE_FIELDS = [
    ("sentence", "i4"),
    ("source", "u1", (1 + MAX_SLOTS, 2)),
    ("target", "u1", (1 + MAX_SLOTS, 2)),
]
PLACE = np.dtype(PLACE_FIELDS)
"""Where a rule occurs: its span on each side, then its slots' spans in source order, then empty spans.

A rule's words, links and tree fragment are all read off its place.
"""


class Treebank(NamedTuple):
    """One row for each sentence pair."""

    source: Ragged
    target: Ragged
    links: Ragged  # LINK records
    trees: Ragged  # NODE records
    corpora: Array  # The number of the corpus that it is from.

    def take(self, numbers: Array) -> "Treebank":
        source, target, links, trees = (rows.take(numbers) for rows in self[:4])
        return Treebank(source, target, links, trees, self.corpora[numbers])


def count_words(places: Array, side: str) -> Array:
    lengths = places[side][:, :, 1] - places[side][:, :, 0]
    return np.asarray(lengths[:, 0] - lengths[:, 1:].sum(axis=1, dtype=np.int32))


def count_slots(places: Array) -> Array:
    return np.asarray((places["source"][:, 1:, 1] > 0).sum(axis=1))
