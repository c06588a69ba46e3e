"""Training the CRF over the link matrix: for likelihood, then for smoothed AER (Niehues and Vogel 2008)."""

from functools import partial

import numpy as np
from scipy.special import expit

from mtcore.align.supervised.graph import parts_of
from mtcore.align.supervised.linear import Features
from mtcore.align.supervised.propagation import propagate
from mtcore.align.supervised.training import CLAMP, Example, Job, descend
from mtcore.base.arrays import Array

THRESHOLD = 0.4  # For the least AER, a link should be kept at rather less than even odds.
_STEEPNESS = 16.0
_NUDGE = 0.02
_TOLERANCE = 0.01


def fit(job: Job) -> Array:
    likely = fit_likelihood(job.share(0.7))
    loss = partial(risk, quality=smoothed_quality(job, likely))
    return descend(loss, job.share(0.3), likely, penalty=10, epochs=4, rate=0.01)


def fit_likelihood(job: Job) -> Array:
    return descend(surprise, job, np.zeros(job.size), penalty=0.5, epochs=40, rate=0.3)


def choose(features: Features, weights: Array) -> Array:
    return beliefs(features, weights) > THRESHOLD


def beliefs(described: Features | Example, weights: Array, tolerance: float = _TOLERANCE) -> Array:
    return propagate(described.graph, described.scores(weights), tolerance)[0].links


def surprise(example: Example, weights: Array, tolerance: float = _TOLERANCE) -> tuple[float, Array]:
    """Minus the log-probability of all alignments between the sure and the possible links."""
    graph, scores = example.graph, example.scores(weights)
    free, log_all = propagate(graph, scores, tolerance)
    if (example.sure == example.possible).all():
        gold = parts_of(graph, example.sure)
        log_gold = float((gold.flat * scores.flat).sum())
    else:
        gold, log_gold = propagate(graph, example.clamped(scores), tolerance)
        log_gold -= CLAMP * example.sure.sum()
    return log_all - log_gold, example.features(free.flat - gold.flat)


def smoothed_quality(job: Job, weights: Array, tolerance: float = _TOLERANCE) -> float:
    """1 - AER, with each link counted by a sigmoid of its probability."""
    credit = size = 0.0
    for example in job.examples:
        kept = _kept(beliefs(example, weights, tolerance))
        credit += (kept * example.worth).sum()
        size += kept.sum() + example.sure_links
    return credit / size


def risk(
    example: Example, weights: Array, quality: float, tolerance: float = _TOLERANCE / 10
) -> tuple[float, Array]:
    """The example's part in the smoothed AER, to first order around that quality, and times its denominator.

    The derivatives of beliefs by scores are symmetric, so the gradient is how the beliefs respond to
    scores that are nudged along the loss's slope (Domke 2010). That needs no backward pass.
    """
    graph, scores, costs = example.graph, example.scores(weights), quality - example.worth
    kept = _kept(propagate(graph, scores, tolerance)[0].links)
    slope = costs * _STEEPNESS * kept * (1 - kept)
    up, down = (
        propagate(graph, scores._replace(links=scores.links + nudge * slope), tolerance)[0].flat
        for nudge in (_NUDGE, -_NUDGE)
    )
    return (costs * kept).sum(), example.features(up - down) / (2 * _NUDGE)


def _kept(chances: Array) -> Array:
    return np.asarray(expit(_STEEPNESS * (chances - THRESHOLD)))
