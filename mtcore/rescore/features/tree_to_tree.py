"""Gildea's (2003) loosely tree-based model: the chance of the source's tree, given a translation's.

A phrase may map onto a phrase in either order, lose a child, or gain one. Two nested phrases may also map
onto two, with their three children in any order. A child that is gained comes from nothing, or is the
translation of a clone of any node, which lets a phrase move anywhere.

Inside chances are a flat table with a row for each source node and a column for each target node. One more
row has the chance that a target node is lost, one more column that a source node is gained, and their
corner is 1.
"""

from itertools import permutations

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import helper, inline, kernel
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
from mtcore.rescore.syntax import CLASSES, Sample

WORD, LOSE, GAIN, MATCH, REGROUP = 0, 1, 3, 5, 7  # The first of each kind of operation.
ORDERS = np.array(list(permutations(range(3))))
OPERATIONS = REGROUP + len(ORDERS)
CLONING = 0.1  # The share of clones among the children that are gained. Gildea also fixes it.
_MOST_WAYS = 6 + 4 * len(ORDERS)


@helper
def _ways(target: Array, source: Array, a: int, b: int, ways: Array) -> int:
    """Lists how `a` can become `b`: an operation, the class that it makes, and three cells to multiply."""
    width, kind, count = len(target) + 1, source[b].kind, 0
    lost, one = len(source) * width, len(source) * width + len(target)
    ours, theirs = (target[a].left, target[a].right), (source[b].left, source[b].right)
    for side in range(2):
        if ours[0] != LEAF:
            count = _add(ways, count, LOSE + side, 0, lost + ours[side], b * width + ours[1 - side], one)
        if theirs[0] != LEAF:
            gained = theirs[side] * width + len(target)
            count = _add(ways, count, GAIN + side, kind, gained, theirs[1 - side] * width + a, one)
        if ours[0] != LEAF and theirs[0] != LEAF:
            first, second = theirs[side] * width + ours[0], theirs[1 - side] * width + ours[1]
            count = _add(ways, count, MATCH + side, kind, first, second, one)
            for other in range(2):
                if target[ours[side]].left != LEAF and source[theirs[other]].left != LEAF:
                    (x, y, z), rows = _three(target, a, side), _three(source, b, other)
                    for order in range(len(ORDERS)):
                        i, j, k = rows[ORDERS[order, 0]], rows[ORDERS[order, 1]], rows[ORDERS[order, 2]]
                        count = _add(
                            ways, count, REGROUP + order, kind, i * width + x, j * width + y, k * width + z
                        )
    return count


@inline
def _three(tree: Array, node: int, side: int) -> tuple[int, int, int]:
    """The children of a node, once the one on this side is dissolved."""
    left, right = tree[node].left, tree[node].right
    return (left, tree[right].left, tree[right].right) if side else (tree[left].left, tree[left].right, right)


@inline
def _add(ways: Array, count: int, operation: int, kind: int, first: int, second: int, third: int) -> int:
    ways[count, 0], ways[count, 1] = operation, kind
    ways[count, 2], ways[count, 3], ways[count, 4] = first, second, third
    return count + 1


@kernel
def inside_chances(operations: Array, target: Array, source: Array, words: Array) -> Array:
    """(source + 1, target + 1). `words` is from `word_chances`."""
    table = np.ones((len(source) + 1, len(target) + 1))
    cells, ways, unprompted = table.reshape(-1), np.empty((_MOST_WAYS, 5), np.int64), np.empty(len(source))
    for a, node in enumerate(target):
        table[-1, a] = words[1 + a, 0] if node.left == LEAF else table[-1, node.left] * table[-1, node.right]
    for b, made in enumerate(source):
        for a, node in enumerate(target):
            chances, total = operations[node.label], 0.0
            if node.left == LEAF and made.left == LEAF:
                total = chances[WORD, 0] * words[1 + a, 1 + b]
            for n in range(_ways(target, source, a, b, ways)):
                total += (
                    chances[ways[n, 0], ways[n, 1]]
                    * cells[ways[n, 2]]
                    * cells[ways[n, 3]]
                    * cells[ways[n, 4]]
                )
            table[b, a] = total
        unprompted[b] = (
            words[0, 1 + b] if made.left == LEAF else unprompted[made.left] * unprompted[made.right]
        )
        table[b, -1] = (1 - CLONING) * unprompted[b] + CLONING * table[b, :-1].mean()
    return table


@kernel
def add_expected(operations: Array, target: Array, source: Array, table: Array, counts: Array) -> None:
    """Adds how often each operation is expected to be used. `table` is from `inside_chances`."""
    outside = np.zeros(table.shape)
    cells, around, ways = table.reshape(-1), outside.reshape(-1), np.empty((_MOST_WAYS, 5), np.int64)
    outside[-2, -2] = 1 / max(table[-2, -2], TINY)
    for b in range(len(source) - 1, -1, -1):
        for a in range(len(target) - 1, -1, -1):
            label, here = target[a].label, outside[b, a] + outside[b, -1] * CLONING / len(target)
            if target[a].left == LEAF and source[b].left == LEAF:
                counts[label, WORD, 0] += here * table[b, a]
            for n in range(_ways(target, source, a, b, ways)):
                weight = here * operations[label, ways[n, 0], ways[n, 1]]
                x, y, z = cells[ways[n, 2]], cells[ways[n, 3]], cells[ways[n, 4]]
                counts[label, ways[n, 0], ways[n, 1]] += weight * x * y * z
                around[ways[n, 2]] += weight * y * z
                around[ways[n, 3]] += weight * x * z
                around[ways[n, 4]] += weight * x * y


def train_operations(lexicon: Lexicon, sample: Sample, rounds: int = ROUNDS) -> Array:
    """(LABELS, OPERATIONS, CLASSES), by inside-outside. The words' chances stay Model 1's."""
    longer = np.maximum(sample.sources.lengths, sample.hypotheses.lengths)
    targets = binarize(sample.hypotheses.values, sample.syntax)
    sources = binarize(sample.sources.values, sample.source_syntax)
    pairs = [
        (
            targets.row(n),
            sources.row(n),
            word_chances(lexicon, sample.sources.row(n), sample.hypotheses.row(n))[0],
        )
        for n in np.flatnonzero(longer <= MAX_TRAINING_WORDS).tolist()
    ]
    operations = np.full((LABELS, OPERATIONS, len(CLASSES)), 1 / OPERATIONS)
    for _ in range(rounds):
        counts = np.zeros_like(operations)
        for target, source, words in pairs:
            add_expected(
                operations, target, source, inside_chances(operations, target, source, words), counts
            )
        operations = normalized(counts)
    return operations


def tree_to_tree(lexicon: Lexicon, operations: Array, n_best: NBest) -> Columns:
    """log p(source tree | tree)"""
    found, lengths = np.zeros(len(n_best)), n_best.hypotheses.lengths
    if 0 < len(n_best.source) <= MAX_WORDS and lengths.max() <= 2 * MAX_WORDS:
        chances, scale = word_chances(lexicon, n_best.source, n_best.types)
        targets = binarize(n_best.hypotheses.values, n_best.syntax)
        source = binarize(n_best.sources.values, n_best.source_syntax).row(0)
        types = Ragged(1 + n_best.type_numbers, n_best.hypotheses.offsets)
        for row in np.flatnonzero(lengths).tolist():
            words = chances[np.append(0, types.row(row))]
            found[row] = inside_chances(operations, targets.row(row), source, words)[-2, -2]
        found = logarithms(found) + scale
    return {"tree-to-tree": found}
