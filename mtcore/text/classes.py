"""Word classes by the exchange algorithm (Kneser and Ney 1993; Och 1999).

Each word in turn moves to the class that most raises the likelihood of the text under a class bigram model.
"""

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.hashing import factorize, pack_all
from mtcore.base.kernels import helper, inline, kernel, row_of
from mtcore.text.vocabulary import BEGIN, END, RESERVED

_ROUNDS = 6
_NEIGHBOUR = np.dtype([("word", "i4"), ("count", "i4")])
_TABLE = 1 << 16


def cluster(text: Ragged, vocabulary_size: int, classes: int) -> Array:
    """Each word's class. The reserved words keep their ids as classes of their own; the others follow."""
    first, second = (
        np.insert(text.values, text.offsets[:-1], BEGIN),
        np.insert(text.values, text.offsets[1:], END),
    )
    numbers, places = factorize(pack_all(first, second))
    first, second, counts = first[places], second[places], np.bincount(numbers)

    frequencies = np.bincount(text.values, minlength=vocabulary_size)
    movable = len(RESERVED) + np.argsort(-frequencies[len(RESERVED) :], kind="stable")
    class_of = np.arange(vocabulary_size, dtype=np.int32)
    class_of[movable] = len(RESERVED) + np.arange(len(movable)) % classes
    pairs = np.zeros((len(RESERVED) + classes,) * 2, np.int64)
    np.add.at(pairs, (class_of[first], class_of[second]), counts)
    followers, leaders = (
        _grouped(*ends, counts, vocabulary_size) for ends in ((first, second), (second, first))
    )
    sizes = np.arange(_TABLE)
    table = sizes * np.log(np.maximum(sizes, 1))
    both_ways = np.stack([pairs, pairs.T])
    for _ in range(_ROUNDS):
        _exchange(movable, class_of, (followers, leaders), both_ways, pairs.sum(axis=1), table)
        pairs = both_ways[0]
    return class_of


def _grouped(words: Array, others: Array, counts: Array, vocabulary_size: int) -> Ragged:
    order = np.argsort(words, kind="stable")
    neighbours = np.empty(len(order), _NEIGHBOUR)
    neighbours["word"], neighbours["count"] = others[order], counts[order]
    return Ragged(neighbours, offsets_of(np.bincount(words, minlength=vocabulary_size)))


@kernel
def _exchange(
    words: Array, class_of: Array, neighbours: tuple[Ragged, Ragged], pairs: Array, sizes: Array, table: Array
) -> None:
    """One pass. `pairs` counts class bigrams, and again transposed; `table[n]` is n log n."""
    beside = np.zeros((2, len(sizes)), np.int64)  # The classes after the word, and before it.
    gains = np.empty(len(sizes))
    for word in words:
        beside[:] = 0
        repeats = 0
        for side in range(2):
            for other in row_of(neighbours[side], word):
                if other.word == word:
                    repeats = other.count
                else:
                    beside[side, class_of[other.word]] += other.count
        count = beside[0].sum() + repeats
        _move(class_of[word], -1, beside, repeats, pairs)
        sizes[class_of[word]] -= count
        for to in range(len(sizes)):
            same, after, before = pairs[0, to, to], beside[0, to], beside[1, to]
            # The loop below takes a class beside itself for two separate counts.
            gains[to] = _growth(table, same, after + before + repeats) - 2 * _growth(table, sizes[to], count)
            gains[to] -= _growth(table, same, after) + _growth(table, same, before)
        for side in range(2):
            for other in range(len(sizes)):
                if beside[side, other]:
                    for to in range(len(sizes)):
                        gains[to] += _growth(table, pairs[1 - side, other, to], beside[side, other])
        class_of[word] = len(RESERVED) + np.argmax(gains[len(RESERVED) :])
        _move(class_of[word], 1, beside, repeats, pairs)
        sizes[class_of[word]] += count


@helper
def _move(to: int, sign: int, beside: Array, repeats: int, pairs: Array) -> None:
    for side in range(2):
        pairs[side, to, to] += sign * repeats
        for other in range(beside.shape[1]):
            if beside[side, other]:
                pairs[side, to, other] += sign * beside[side, other]
                pairs[1 - side, other, to] += sign * beside[side, other]


@inline
def _growth(table: Array, count: int, added: int) -> float:
    """How much n log n grows."""
    if count + added < len(table):
        return float(table[count + added] - table[count])
    return float((count + added) * np.log(count + added) - count * np.log(max(count, 1)))
