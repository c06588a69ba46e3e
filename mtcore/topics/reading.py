"""Reading documents with topics that stay as they are: their mixtures, and how well each class explains them.

The talk estimates a document's likelihood by the harmonic mean of samples, and finds it noisy. Here the
mixture is iterated to its mean under the tokens' expected slots, and the likelihood is that mixture's. So a
document's result is the same in each run, and whatever other documents come with it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mtcore.base.arrays import Array
from mtcore.base.kernels import kernel
from mtcore.base.lanes import LANES, load, spread, store, total
from mtcore.topics.words import Bags

_MOST_STEPS = 50
_SETTLED = 1e-5  # The squared length of a step that ends the iteration.


class Reading(NamedTuple):
    """Documents as if they were of one class."""

    mixtures: Array  # (documents, slots)
    chances: Array  # Of the word of each entry of the bags, under its document's mixture.


class Reader:
    """`topics` has shape (topics, words), and holds each word's chance."""

    def __init__(self, bags: Bags, topics: Array, alpha: Array) -> None:
        used, columns = np.unique(bags.indices, return_inverse=True)
        self._topics, self._alpha = topics[:, used], alpha
        self._entries = bags.data.astype(np.float32), columns, bags.indptr.astype(np.int64)
        self._lengths = bags.sum(axis=1)

    def read(self, transformation: Array) -> Iterator[Reading]:
        """Once for each class."""
        slots = len(self._alpha)
        padding = (0, -slots % LANES)
        alpha = np.pad(self._alpha, padding).astype(np.float32)
        for routes in transformation:
            reached = routes.any(axis=0)
            by_slot = self._topics[reached].T @ np.pad(routes[:, reached].T, ((0, 0), padding))
            mixtures, chances = _settle(*self._entries, np.ascontiguousarray(by_slot, np.float32), alpha)
            yield Reading(mixtures[:, :slots], chances)

    def evidence(self, reading: Reading) -> Array:
        """Each document's log-likelihood over the root of its length: its words are not independent."""
        return np.asarray(
            self._like_bags(np.log(reading.chances)).sum(axis=1, dtype=np.float64) / self._roots
        )

    def gradient(self, reading: Reading, weights: Array) -> Array:
        """Of the weighted sum of the evidence, by the class's (slots, topics), at fixed mixtures."""
        weighted = reading.mixtures * (weights / self._roots).astype(np.float32)[:, None]
        return np.asarray(self._topics @ (self._like_bags(1 / reading.chances).T @ weighted)).T

    @property
    def _roots(self) -> Array:
        return np.asarray(np.sqrt(self._lengths.clip(1)))

    def _like_bags(self, values: Array) -> csr_array:
        """Each entry's value, times its tokens."""
        counts, columns, offsets = self._entries
        return csr_array((counts * values, columns, offsets), shape=(len(offsets) - 1, self._topics.shape[1]))


@kernel
def _settle(counts: Array, words: Array, offsets: Array, by_slot: Array, alpha: Array) -> tuple[Array, Array]:
    """The fields of a `Reading`. `by_slot` is (words, slots), and the slots are filled up to whole lanes."""
    width, prior = len(alpha), alpha.sum()
    mixtures = np.empty((len(offsets) - 1, width), np.float32)
    chances = np.empty(len(words), np.float32)
    for document in range(len(mixtures)):
        mixture, start, end = mixtures[document], offsets[document], offsets[document + 1]
        for slot in range(width):
            mixture[slot] = alpha[slot] / prior
        share, moved = 1 / (counts[start:end].sum() + prior), 1.0
        for step in range(_MOST_STEPS + 1):
            for entry in range(start, end):
                sums = spread(0)
                for at in range(0, width, LANES):
                    sums += load(by_slot, words[entry] * width + at) * load(mixture, at)
                chances[entry] = total(sums)
            if moved < _SETTLED or step == _MOST_STEPS:
                break
            moved = 0.0
            for at in range(0, width, LANES):
                sums = spread(0)
                for entry in range(start, end):
                    sums += load(by_slot, words[entry] * width + at) * (counts[entry] / chances[entry])
                old = load(mixture, at)
                new = (sums * old + load(alpha, at)) * share
                moved += total((new - old) * (new - old))
                store(mixture, at, new)
    return mixtures, chances
