"""The tree-to-string model of Yamada and Knight (2001): the chance of the source, given a translation's tree.

Each phrase keeps or swaps its children, each node may insert a word on one side, and each leaf becomes one
word or none. A node's inside chances are a matrix over [start, end] of the source, so putting two side by
side is a matrix product. Nodes of one height are worked on together.
"""

from typing import NamedTuple, Self

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import factorize
from mtcore.rescore.analysis import NBest
from mtcore.rescore.features.lexicon import Lexicon
from mtcore.rescore.features.trees import (
    LABELS,
    LEAF,
    MAX_TRAINING_WORDS,
    MAX_WORDS,
    ROUNDS,
    TINY,
    binarize,
    logarithms,
    normalized,
    word_chances,
)
from mtcore.rescore.rescorer import Columns
from mtcore.rescore.syntax import Sample

_BATCH = 100


class Channel(NamedTuple):
    orders: Array  # (LABELS, 2): kept, swapped
    insertions: Array  # (LABELS, 3): none, left, right


class Forest(NamedTuple):
    """Trees over sources of one length."""

    labels: Array
    children: Array  # (2, nodes)
    levels: list[Array]  # The nodes of each height.
    leaves: Array  # (leaves, 1 + source): the chances of no word, and of each
    inserted: Array  # (nodes, source)
    tops: Array

    @classmethod
    def of(cls, trees: Ragged, leaves: Array, inserted: Array, *, share: bool) -> Self:
        """`leaves` has a row for each word, and `inserted` for each tree. No tree may be empty."""
        nodes, rows = trees.values, trees.row_numbers
        numbers, kept = factorize(nodes["key"].copy() if share else np.arange(len(nodes)))
        children = numbers[trees.offsets[rows] + np.stack([nodes["left"], nodes["right"]])][:, kept]
        heights, words = nodes["height"][kept], (np.cumsum(nodes["left"] == LEAF) - 1)[kept]
        levels = [np.flatnonzero(heights == height) for height in range(heights.max() + 1)]
        tops = numbers[trees.offsets[1:] - 1]
        return cls(
            nodes["label"][kept], children, levels, leaves[words[levels[0]]], inserted[rows[kept]], tops
        )


def _weighted(chances: Array, options: list[Array]) -> Array:
    return np.asarray(sum(chances[:, n, None, None] * option for n, option in enumerate(options)))


def _insertions(bare: Array, inserted: Array) -> list[Array]:
    left, right = np.zeros_like(bare), np.zeros_like(bare)
    left[:, :-1] = inserted[:, :, None] * bare[:, 1:]
    right[:, :, 1:] = inserted[:, None, :] * bare[:, :, :-1]
    return [bare, left, right]


def _inside(channel: Channel, forest: Forest) -> tuple[Array, Array]:
    """(nodes, source + 1, source + 1), before each node's insertion and after it."""
    size = forest.leaves.shape[1]
    bare, inside = np.zeros((2, len(forest.labels), size, size))
    leaves, places = forest.levels[0][:, None], np.arange(size)
    bare[leaves, places, places] = forest.leaves[:, :1]
    bare[leaves, places[:-1], places[1:]] = forest.leaves[:, 1:]
    for height, nodes in enumerate(forest.levels):
        labels = forest.labels[nodes]
        if height:
            left, right = inside[forest.children[:, nodes]]
            bare[nodes] = _weighted(channel.orders[labels], [left @ right, right @ left])
        inside[nodes] = _weighted(
            channel.insertions[labels], _insertions(bare[nodes], forest.inserted[nodes])
        )
    return bare, inside


def add_expected(channel: Channel, forest: Forest, counts: Channel) -> None:
    """Adds how often each operation is expected to be used. The trees share no node."""
    bare, inside = _inside(channel, forest)
    outside = np.zeros_like(inside)
    outside[forest.tops, 0, -1] = 1 / np.maximum(inside[forest.tops, 0, -1], TINY)

    def count(table: Array, labels: Array, chances: Array, around: Array, options: list[Array]) -> None:
        np.add.at(
            table, labels, chances * np.stack([np.einsum("nij,nij->n", around, it) for it in options], 1)
        )

    for height, nodes in reversed(list(enumerate(forest.levels))):
        labels, around, inserted = forest.labels[nodes], outside[nodes], forest.inserted[nodes]
        count(
            counts.insertions, labels, channel.insertions[labels], around, _insertions(bare[nodes], inserted)
        )
        if height:
            # Seen from outside, an insertion is the same step on the transposed matrix, at the other side.
            same, right, left = _insertions(around.mT, inserted)
            around = _weighted(channel.insertions[labels], [same, left, right]).mT
            left, right = inside[forest.children[:, nodes]]
            orders = channel.orders[labels]
            count(counts.orders, labels, orders, around, [left @ right, right @ left])
            outside[forest.children[0, nodes]] = _weighted(orders, [around @ right.mT, right.mT @ around])
            outside[forest.children[1, nodes]] = _weighted(orders, [left.mT @ around, around @ left.mT])


def train_channel(lexicon: Lexicon, sample: Sample, rounds: int = ROUNDS) -> Channel:
    """By inside-outside. The words' chances stay Model 1's, which has seen far more text."""
    forests, lengths = [], sample.sources.lengths
    for length in range(1, MAX_TRAINING_WORDS + 1):
        alike = np.flatnonzero((lengths == length) & (sample.hypotheses.lengths <= MAX_TRAINING_WORDS))
        for first in range(0, len(alike), _BATCH):
            part = sample.take(alike[first : first + _BATCH])
            chances = [
                word_chances(lexicon, part.sources.row(n), part.hypotheses.row(n))[0]
                for n in range(part.sources.size)
            ]
            leaves, inserted = np.vstack([it[1:] for it in chances]), np.stack([it[0, 1:] for it in chances])
            forests.append(
                Forest.of(binarize(part.hypotheses.values, part.syntax), leaves, inserted, share=False)
            )
    channel = Channel(np.full((LABELS, 2), 1 / 2), np.full((LABELS, 3), 1 / 3))
    for _ in range(rounds):
        counts = Channel(*map(np.zeros_like, channel))
        for forest in forests:
            add_expected(channel, forest, counts)
        channel = Channel(*map(normalized, counts))
    return channel


def tree_to_string(lexicon: Lexicon, channel: Channel, n_best: NBest) -> Columns:
    """log p(source | tree), or the list's lowest where the tree cannot yield the source."""
    found, lengths = np.zeros(len(n_best)), n_best.hypotheses.lengths
    if len(n_best.source) <= MAX_WORDS and 0 < lengths.max() <= 2 * MAX_WORDS:
        chances, scale = word_chances(lexicon, n_best.source, n_best.types)
        trees, leaves = (
            binarize(n_best.hypotheses.values, n_best.syntax),
            Ragged(n_best.type_numbers, n_best.hypotheses.offsets),
        )
        filled = np.flatnonzero(lengths)
        for rows in np.split(filled, range(_BATCH, len(filled), _BATCH)):
            inserted = np.tile(chances[0, 1:], (len(rows), 1))
            forest = Forest.of(trees.take(rows), chances[1 + leaves.take(rows).values], inserted, share=True)
            found[rows] = _inside(channel, forest)[1][forest.tops, 0, -1]
        found = logarithms(found) + scale
    return {"tree-to-string": found}
