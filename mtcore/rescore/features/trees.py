"""Binary trees from dependencies, and what the two translation models over them have in common."""

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import mix
from mtcore.base.kernels import helper, kernel
from mtcore.rescore.features.lexicon import INVERSE, Lexicon
from mtcore.rescore.syntax import CLASSES, Syntax
from mtcore.syntax.dependencies import ROOT
from mtcore.text.vocabulary import BEGIN

LEAF = -1
NODE = np.dtype(
    [("left", "i4"), ("right", "i4"), ("label", "i4"), ("kind", "i4"), ("height", "i4"), ("key", "i8")]
)
"""A sentence's nodes are its words, then its phrases, children first; `left` and `right` are such places.

`kind` is the head's word class. A phrase's `label` adds the dependent's class and side. Equal subtrees have
equal keys.
"""
_KINDS = len(CLASSES)
LABELS = _KINDS + 2 * _KINDS * _KINDS
MAX_WORDS = 60  # The models say nothing about a longer sentence, since their time grows steeply.
MAX_TRAINING_WORDS = 25
ROUNDS = 4
TINY = 1e-300
_SMOOTHING = 5.0


@kernel
def binarize(words: Array, syntax: Syntax) -> Ragged:
    """A head takes its right dependents, then its left ones, from the inside out. Roots are joined last."""
    offsets = np.zeros(len(syntax.offsets), np.int64)
    nodes = np.empty(2 * len(words), NODE)
    for row in range(len(offsets) - 1):
        start, end = syntax.offsets[row], syntax.offsets[row + 1]
        heads, size = syntax.heads[start:end], end - start
        tree, tops, depths = nodes[offsets[row] :], np.arange(size), np.zeros(size, np.int64)
        for word in range(len(heads)):
            leaf = tree[word]
            leaf.left = leaf.right = LEAF
            leaf.label = leaf.kind = syntax.classes[start + word]
            leaf.height, leaf.key = 0, mix(mix(1, words[start + word]), leaf.kind)
            above = heads[word]
            while above != ROOT:
                depths[word], above = depths[word] + 1, heads[above]
        for head in np.argsort(-depths):
            for step in range(1, len(heads)):
                word = head + step if head + step < len(heads) else len(heads) - 1 - step
                if heads[word] == head:
                    _join(tree, size, tops[head], tops[word], word < head)
                    tops[head], size = size, size + 1
        whole = LEAF
        for word in range(len(heads)):
            if heads[word] == ROOT and whole == LEAF:
                whole = tops[word]
            elif heads[word] == ROOT:
                _join(tree, size, whole, tops[word], False)
                whole, size = size, size + 1
        offsets[row + 1] = offsets[row] + size
    return Ragged(nodes[: offsets[-1]], offsets)


@helper
def _join(tree: Array, place: int, head: int, dependent: int, on_left: bool) -> None:
    node = tree[place]
    node.left, node.right = (dependent, head) if on_left else (head, dependent)
    node.kind = tree[head].kind
    node.label = _KINDS + 2 * (node.kind * _KINDS + tree[dependent].kind) + on_left
    node.height = 1 + max(tree[head].height, tree[dependent].height)
    node.key = mix(mix(mix(1, node.label), tree[node.left].key), tree[node.right].key)


def word_chances(lexicon: Lexicon, source: Array, target: Array) -> tuple[Array, float]:
    """(1 + target, 1 + source): p(source word | target word), with the empty word first on both sides.

    Each source word's chances are scaled up against underflow. The logarithm of all that comes with them.
    """
    inverse = lexicon.matrix(source, np.append(BEGIN, target))[:, :, INVERSE].T
    unlinked, scales = np.append(0, lexicon.unlinked_share(target))[:, None], inverse.max(axis=0)
    return np.hstack([unlinked, (1 - unlinked) * inverse / scales]), float(np.log(scales).sum())


def normalized(counts: Array) -> Array:
    """From (LABELS, ...) expected counts to chances. A rare label leans on all words, or on all phrases."""
    rows = counts.reshape(LABELS, -1).copy()
    for part in (rows[:_KINDS], rows[_KINDS:]):
        usual = part.sum(axis=0) + 0.01
        part += _SMOOTHING * usual / usual.sum()
    return np.asarray(rows / rows.sum(axis=1, keepdims=True)).reshape(counts.shape)


def logarithms(chances: Array) -> Array:
    """What cannot be ties with the worst that can, and so does not dwarf the other differences."""
    return np.asarray(np.log(np.maximum(chances, chances[chances > TINY].min(initial=chances.max() + TINY))))
