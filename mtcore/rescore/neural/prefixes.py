"""The distinct prefixes of a list of sentences, as a tree."""

from typing import NamedTuple, Self

import numpy as np

from mtcore.base.arrays import Array

PADDING = NO_ECHO = -1


class Prefixes(NamedTuple):
    """Nodes are numbered by depth, so that each depth can be worked out in one step."""

    units: Array  # (nodes,): the last of each prefix.
    parents: Array  # (nodes,): a place among the nodes one unit shorter.
    counts: Array  # Of the nodes at each depth.
    paths: Array  # (sentences, steps): the node that each sentence has reached. Meaningless under padding.

    @classmethod
    def of(cls, padded: Array) -> Self:
        order = np.lexsort(padded.T[::-1])  # Those that share a prefix are now neighbours.
        rows = padded[order]
        is_new = rows != PADDING
        is_new[1:] &= np.logical_or.accumulate(rows[1:] != rows[:-1], axis=1)
        counts, places = is_new.sum(0), is_new.cumsum(0) - 1
        paths = np.empty_like(places)
        paths[order] = places + (counts.cumsum() - counts)
        parents = np.hstack([np.zeros_like(places[:, :1]), places[:, :-1]])
        return cls(rows.T[is_new.T], parents.T[is_new.T], counts, paths)


def echoes_of_first(padded: Array, reach: int) -> Array:
    """For each unit, the place of the first sentence's that it repeats, or NO_ECHO.

    A unit repeats one if the two sentences agree from `reach` units before it to their ends.
    """
    lengths, own = (padded != PADDING).sum(1, keepdims=True), np.arange(padded.shape[1])
    places = own + lengths[0] - lengths
    differs = (own < lengths) & ((places < 0) | (padded != padded[0].take(places, mode="clip")))
    rejoins = np.maximum((differs * (own + 1)).max(1), (padded == padded[0]).cumprod(1).sum(1))
    return np.where((rejoins[:, None] + reach <= own) & (own < lengths), places, NO_ECHO)
