"""The links that a search may choose from, and the parts of an alignment that carry a score.

The words of a batch are numbered through: a sentence's source words, its target words, the next sentence.
"""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of

LEVELS = 4
"""Fertilities beyond this one are not told apart."""

STEPS = np.array([(0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (2, 1), (0, 2), (2, 0)])
"""Two links interact if one lies so many source and target words after the other."""

SHAPES = (
    "one to one",
    "one to many",
    "many to one",
    "many to many",
    "crossings",
    "sibling distance",
    "backward jumps",
    "backward distance",
)
"""What is counted over a whole alignment. No exact search can handle these."""


class Graph(NamedTuple):
    lengths: Array  # (sentences, 2) source and target words
    word_offsets: Array  # (sentences + 1,)
    link_offsets: Array  # (sentences + 1,) Links are in order of source, then target.
    pair_offsets: Array  # (sentences + 1,)
    ends: Array  # (links, 2) the source word and the target word
    pairs: Array  # (pairs, 2) two links that interact
    steps: Array  # (pairs,) the row of STEPS that leads from the first to the second

    @property
    def sentences(self) -> Array:
        """For each link, the sentence that it is in."""
        return np.repeat(np.arange(len(self.lengths)), np.diff(self.link_offsets))

    @property
    def places(self) -> Array:
        """(links, 2) `ends`, each counted from the start of its own side of its sentence."""
        starts = self.word_offsets[:-1, None] + self.lengths[:, :1] * [0, 1]
        return np.asarray(self.ends - starts[self.sentences])


class Parts(NamedTuple):
    """A float64 for each part: its score, or how far it is switched on."""

    links: Array
    pairs: Array  # On if both links are.
    fertility: Array  # (words, LEVELS) Level n is on if the word has more than n links.
    shapes: Array  # Counts, summed over the batch.

    @property
    def flat(self) -> Array:
        return np.concatenate(self, axis=None)

    def like(self, flat: Array) -> "Parts":
        """The inverse of `flat`, for parts of the same graph."""
        pieces = np.split(flat, np.cumsum([kind.size for kind in self[:-1]]))
        return Parts(*(piece.reshape(kind.shape) for piece, kind in zip(pieces, self, strict=True)))


def cell_offsets(lengths: Array) -> Array:
    """Where each sentence's link matrix starts, if they are laid end to end, source word by source word."""
    return offsets_of(lengths[:, 0] * lengths[:, 1])


def graph_of(lengths: Array, cells: Array) -> Graph:
    """The graph whose links are these cells, in rising order."""
    starts, word_offsets = cell_offsets(lengths), offsets_of(lengths.sum(axis=1))
    link_offsets = np.searchsorted(cells, starts)
    sentences = np.repeat(np.arange(len(lengths)), np.diff(link_offsets))
    rows, columns = lengths[sentences].T[:, :, None]
    source, target = np.divmod((cells - starts[sentences])[:, None], columns)
    ends = np.hstack([source, rows + target]) + word_offsets[sentences, None]

    down, right = STEPS.T
    inside = (source + down < rows) & (target + right >= 0) & (target + right < columns)
    link_at = np.full(starts[-1], -1, np.int32)
    link_at[cells] = np.arange(len(cells))
    others = link_at.take(cells[:, None] + down * columns + right, mode="clip")
    firsts, steps = np.nonzero(inside & (others >= 0))
    pairs = np.column_stack([firsts, others[firsts, steps]])
    pair_offsets = np.searchsorted(firsts, link_offsets)
    return Graph(lengths, word_offsets, link_offsets, pair_offsets, ends, pairs, steps.copy())


def links_by_word(graph: Graph) -> Ragged:
    words = graph.ends.ravel()
    counts = np.bincount(words, minlength=graph.word_offsets[-1])
    return Ragged(np.argsort(words, kind="stable") // 2, offsets_of(counts))


def no_parts(graph: Graph) -> Parts:
    fertility = np.zeros((graph.word_offsets[-1], LEVELS))
    return Parts(np.zeros(len(graph.ends)), np.zeros(len(graph.pairs)), fertility, np.zeros(len(SHAPES)))


def parts_of(graph: Graph, chosen: Array) -> Parts:
    """What the alignment with these links switches on. Its shapes are left at nought."""
    fertility = np.bincount(graph.ends[chosen].ravel(), minlength=graph.word_offsets[-1])
    return Parts(
        chosen.astype(float),
        chosen[graph.pairs].all(axis=1).astype(float),
        (fertility[:, None] > np.arange(LEVELS)).astype(float),
        np.zeros(len(SHAPES)),
    )
