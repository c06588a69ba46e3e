"""Whether a topic has more errors than chance and the length of its texts explain.

Errors cluster in documents, so a document's excess is one observation, and whole documents are shuffled
against the topics. Each topic is held against the largest excess of *any* topic in a shuffle (Westfall and
Young's maximum), so the p-values allow for having looked at all of them.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mtcore.base.bootstrap import Floats, sum_by
from workbench.analysis.ledger import Indices

FEWEST_UNITS = 10
SIGNIFICANT = 0.01

_SHUFFLES = 9999
_MOST_UNITS = 300
_MOST_BANDS, _FEWEST_IN_A_BAND = 4, 15
_FITTING_STEPS = 12
_CLUSTERING = 0.2  # A guess at the variance of a document's own factor. It only weighs the fit.


class Excess(NamedTuple):
    """For each topic."""

    score: Floats
    """What ranks them: the excess in standard deviations."""
    p: Floats | None
    """None with too few units."""


def expected_errors(errors: Floats, words: Floats, document_words: Floats) -> Floats:
    """For each segment, by Poisson regression on its own length and its document's.

    Errors need not grow in step with words: a judge marks only so many, and short texts lack context.
    """
    length, context = np.log(words.clip(1)), np.log(document_words.clip(1))
    centred = length - length.mean()
    design = np.column_stack([np.ones(len(errors)), centred, centred**2, context - context.mean()])
    prior = np.diag([1e-9, 1, 1, 1])  # It keeps a few errors from bending the curve.
    even, weights = np.exp(length) * errors.sum() / np.exp(length).sum(), np.zeros(len(prior))
    # The segments of one document say less than as many apart, and a very long one must not set the curve.
    trusted = design.T / (1 + _CLUSTERING * document_words * errors.sum() / np.exp(length).sum())
    for _ in range(_FITTING_STEPS):
        expected = even * np.exp(design @ weights)
        slope, curvature = trusted @ (errors - expected) - prior @ weights, (trusted * expected) @ design
        step = np.linalg.solve(curvature + prior, slope)
        weights += step / max(1, np.abs(design @ step).max() / 2)
    return np.asarray(even * np.exp(design @ weights))


def excess(errors: Floats, expected: Floats, units: Indices, topics: Indices, size: int) -> Excess:
    """The arrays run over segments. A topic is below `size`, or else the segment has none of them."""
    units, topics = _pooled(units, topics), topics.clip(max=size)
    count = int(units.max()) + 1
    due = np.bincount(units * (size + 1) + topics, expected, count * (size + 1)).reshape(count, size + 1)
    surplus = errors - expected
    if count < FEWEST_UNITS or not expected.any():
        return Excess(np.bincount(topics, surplus, size)[:size] / due.sum(axis=0)[:size].clip(1e-9), None)
    whole, over = sum_by(np.column_stack([expected, surplus]), units).clip([1e-9, -np.inf]).T
    # A unit varies as its segments do, and by a factor of its own.
    within = np.square(surplus).sum() / expected.sum()
    between = max(0, (np.square(over) - within * whole).sum() / np.square(whole).sum())
    spread, order = np.sqrt(within * whole + between * whole**2).clip(1e-9), np.argsort(whole, kind="stable")
    scores, weights = (over / spread)[order], (due[:, :size] / spread[:, None])[order]
    for band in _bands(count):
        weights[band] -= weights[band].mean(axis=0)
    weights /= np.linalg.norm(weights, axis=0).clip(1e-9)
    found, by_chance = scores @ weights, np.sort((scores[_shuffles(count)] @ weights).max(axis=1))
    return Excess(found, (_SHUFFLES + 1 - np.searchsorted(by_chance, found - 1e-9)) / (_SHUFFLES + 1))


def _pooled(units: Indices, topics: Indices) -> Indices:
    """Numbered without gaps. Very many are pooled with others of their topic, which bounds the cost."""
    _, firsts, units = np.unique(units, return_index=True, return_inverse=True)
    if len(firsts) <= _MOST_UNITS:
        return units
    ranks = np.argsort(np.argsort(topics[firsts], kind="stable"))
    return np.asarray(ranks[units] * _MOST_UNITS // len(firsts))


def _bands(count: int) -> list[Indices]:
    """Units in order of size change places only within a band, since small ones have lopsided counts."""
    return np.array_split(np.arange(count), max(1, min(_MOST_BANDS, count // _FEWEST_IN_A_BAND)))


@lru_cache(maxsize=1)
def _shuffles(count: int) -> Indices:
    random = np.random.default_rng(0)
    return np.hstack([random.permuted(np.tile(band, (_SHUFFLES, 1)), axis=1) for band in _bands(count)])
