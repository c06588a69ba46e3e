"""Batch MIRA (Cherry and Foster 2012), over the k-best lists of all rounds so far."""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, offsets_of
from mtcore.base.kernels import helper, kernel
from mtcore.base.rows import distinct_rows
from mtcore.tune.bleu import REFERENCE_LENGTH, STATISTICS, bleu_of, corpus_bleu

_EPOCHS = 30
_MAX_STEP = 0.01
_DECAY = 0.999


class Candidates(NamedTuple):
    """Translations of one sentence."""

    features: Array  # (translations, features) float32
    statistics: Array  # (translations, STATISTICS)

    def merged(self, other: "Candidates") -> "Candidates":
        """Both lists, without repeats."""
        features, statistics = (np.concatenate(both) for both in zip(self, other, strict=True))
        rows = np.round(np.hstack([features, statistics]) * 64).astype(np.int64)
        _, distinct = distinct_rows(rows)
        return Candidates(features[distinct], statistics[distinct])


class Pool(NamedTuple):
    """The candidates of all sentences, end to end."""

    features: Array
    statistics: Array
    offsets: Array

    @classmethod
    def of(cls, lists: list[Candidates]) -> "Pool":
        features, statistics = zip(*lists, strict=True)
        return cls(np.concatenate(features), np.concatenate(statistics), offsets_of(list(map(len, features))))

    def bleu(self, weights: Array) -> float:
        """Of the candidates that these weights prefer."""
        scores = self.features @ weights.astype(np.float32)
        best = np.flatnonzero(
            scores == np.repeat(np.maximum.reduceat(scores, self.offsets[:-1]), np.diff(self.offsets))
        )
        firsts = best[np.searchsorted(best, self.offsets[:-1])]
        return corpus_bleu(self.statistics[firsts].sum(axis=0, dtype=float))


def optimize(pool: Pool, weights: Array, seed: int) -> Array:
    """The averaged weights of the epoch with the best BLEU."""
    random = np.random.default_rng(seed)
    current, summed = weights.astype(np.float32), np.zeros(len(weights))
    background = np.ones(STATISTICS)
    sentences = len(pool.offsets) - 1
    averages = []
    for epoch in range(1, _EPOCHS + 1):
        _epoch(pool, random.permutation(sentences), current, summed, background)
        averages.append(summed / (epoch * sentences))
    return max(averages, key=pool.bleu)


@kernel
def _epoch(pool: Pool, order: Array, weights: Array, summed: Array, background: Array) -> None:
    """Updates `weights`, their running sum, and the statistics of the document that BLEU is measured in."""
    scratch = np.empty(STATISTICS)
    for sentence in order:
        best = hope = fear = pool.offsets[sentence]
        best_score = hope_value = fear_value = -np.inf
        hope_gain = fear_gain = 0.0
        for row in range(pool.offsets[sentence], pool.offsets[sentence + 1]):
            score = _dot(pool.features[row], weights)
            for place in range(STATISTICS):
                scratch[place] = background[place] + pool.statistics[row, place]
            gain = bleu_of(scratch) * scratch[REFERENCE_LENGTH]
            if score > best_score:
                best, best_score = row, score
            if score + gain > hope_value:
                hope, hope_value, hope_gain = row, score + gain, gain
            if score - gain > fear_value:
                fear, fear_value, fear_gain = row, score - gain, gain
        difference = pool.features[hope] - pool.features[fear]
        loss = hope_gain - fear_gain - _dot(difference, weights)
        norm = _dot(difference, difference)
        if loss > 0 and norm > 0:
            for feature in range(len(weights)):
                weights[feature] += min(_MAX_STEP, loss / norm) * difference[feature]
        for feature in range(len(weights)):
            summed[feature] += weights[feature]
        for place in range(STATISTICS):
            background[place] = _DECAY * background[place] + pool.statistics[best, place]


@helper
def _dot(first: Array, second: Array) -> float:
    total = np.float32(0)
    for place in range(len(first)):
        total += first[place] * second[place]
    return float(total)
