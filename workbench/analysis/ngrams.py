"""BLEU and chrF for many segments at once. Tests hold the statistics and the scores equal to sacrebleu's."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtcore.base.bootstrap import Floats

Integers = NDArray[np.int64]
Pair = tuple[str, tuple[str, ...]]
"""An output and the texts that it is measured against, of which there is at least one."""

_WORD_ORDER = 4
_CHARACTER_ORDER = 6
_BETA = 2


class _Texts(NamedTuple):
    symbols: Integers
    """Of one text after another: each pair has `sides` texts, the output first."""
    lengths: Integers
    """Shape (pairs, sides)."""


def bleu_statistics(pairs: Sequence[Pair], split: Callable[[str], list[str]]) -> Floats:
    """Columns: the output's length, the closest reference's, then matches and totals for each order."""
    texts = [split(text) for text in _sides(pairs)]
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    symbols = np.fromiter(map(numbers.__getitem__, chain.from_iterable(texts)), np.int64)
    lengths = np.fromiter(map(len, texts), np.int64).reshape(len(pairs), -1)
    matches = [
        np.bincount(pair, np.minimum(counts[0], counts[1:].max(axis=0)), len(pairs))
        for pair, counts in _shared_ngrams(_Texts(symbols, lengths), _WORD_ORDER)
    ]
    output, references = lengths[:, :1], np.sort(lengths[:, 1:])
    closest = np.take_along_axis(references, np.abs(references - output).argmin(axis=1)[:, None], axis=1)
    totals = np.maximum(output - np.arange(_WORD_ORDER), 0)
    return np.column_stack([output, closest, *matches, totals]).astype(np.float64)


def bleu(sums: Floats) -> Floats:
    """From 0 to 100, with exponential smoothing."""
    length, wanted = sums[..., 0], sums[..., 1]
    matches, totals = sums[..., 2 : 2 + _WORD_ORDER], sums[..., 2 + _WORD_ORDER :]
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    precision = divide(smoothed, totals).prod(axis=-1) ** (1 / _WORD_ORDER)
    brevity = np.exp(np.minimum(0, 1 - divide(wanted, length)))
    return np.asarray(100 * precision * brevity * matches.any(axis=-1))


def chrf_statistics(pairs: Sequence[Pair]) -> Floats:
    """Columns, for each order: the n-grams of the output, of its best reference, and of both."""
    texts = ["".join(text.split()) for text in _sides(pairs)]
    symbols = np.frombuffer("".join(texts).encode("utf-32-le"), "<u4").astype(np.int64)
    lengths = np.fromiter(map(len, texts), np.int64).reshape(len(pairs), -1)
    statistics = np.zeros((len(pairs), lengths.shape[1] - 1, _CHARACTER_ORDER, 3))
    for order, (pair, counts) in enumerate(_shared_ngrams(_Texts(symbols, lengths), _CHARACTER_ORDER)):
        totals = np.maximum(lengths - order, 0)
        statistics[:, :, order, 0] = totals[:, :1] * (totals[:, 1:] > 0)
        statistics[:, :, order, 1] = totals[:, 1:]
        for reference, found in enumerate(counts[1:]):
            statistics[:, reference, order, 2] = np.bincount(pair, np.minimum(counts[0], found), len(pairs))
    each = statistics.reshape(*statistics.shape[:2], -1)
    return np.asarray(each[np.arange(len(pairs)), chrf(each).argmax(axis=1)])


def chrf(sums: Floats) -> Floats:
    """From 0 to 100."""
    output, reference, both = sums[..., 0::3], sums[..., 1::3], sums[..., 2::3]
    orders = ((output > 0) & (reference > 0)).sum(axis=-1).astype(np.float64)
    precision = divide(divide(both, output).sum(axis=-1), orders)
    recall = divide(divide(both, reference).sum(axis=-1), orders)
    return 100 * divide((1 + _BETA**2) * precision * recall, _BETA**2 * precision + recall)


def divide(above: Floats, below: Floats) -> Floats:
    """Zero where there is nothing to divide by."""
    return np.divide(above, below, out=np.zeros(np.broadcast(above, below).shape), where=below != 0)


def _sides(pairs: Sequence[Pair]) -> Iterator[str]:
    """Equally many texts for each pair. Repeating a reference changes neither metric."""
    most = max(len(references) for _, references in pairs)
    for output, references in pairs:
        yield from (output, *references, *references[:1] * (most - len(references)))


def _shared_ngrams(texts: _Texts, orders: int) -> Iterator[tuple[Integers, Integers]]:
    """For each order, the distinct n-grams of each pair: their pair, and counts of shape (sides, n-grams).

    An n-gram is numbered by the number of its prefix and its last symbol. Only those that the output
    shares with a reference are extended, so that each order has less to sort.
    """
    sides, lengths = texts.lengths.shape[1], texts.lengths.ravel()
    ends, alphabet = np.cumsum(lengths), int(texts.symbols.max(initial=0)) + 1
    text, position = np.repeat(np.arange(len(lengths)), lengths), np.arange(len(texts.symbols))
    prefix = text // sides
    for _ in range(orders):
        keys = prefix * alphabet + texts.symbols[position]
        order = np.argsort(keys)
        text, position = text[order], position[order]
        first = np.diff(keys[order], prepend=-1) != 0
        ngram, distinct = np.cumsum(first) - 1, int(first.sum())
        counts = np.bincount(text % sides * distinct + ngram, minlength=sides * distinct)
        counts = counts.reshape(sides, distinct)
        yield text[first] // sides, counts
        shared = (counts[0] > 0) & counts[1:].any(axis=0)
        longer = np.flatnonzero(shared[ngram] & (position + 1 < ends[text]))
        text, position, prefix = text[longer], position[longer] + 1, ngram[longer]
