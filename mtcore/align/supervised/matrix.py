"""Training the CRF over the link matrix: for likelihood, then for smoothed AER (Niehues and Vogel 2008)."""

from functools import partial

import numpy as np

from mtcore.align.supervised.graph import Parts, parts_of
from mtcore.align.supervised.linear import Features
from mtcore.align.supervised.propagation import propagate
from mtcore.align.supervised.training import Example, Job, descend
from mtcore.base.arrays import Array
from mtcore.base.threads import ordered_map

_CLAMP = 30.0  # A score that decides a link.
DOUBT = 1.0  # What each link that is only possible costs a gold alignment.
_NUDGE = 0.01
_TRAINING_TOLERANCE, _TOLERANCE = 1e-4, 1e-2
L2, L2AER, STEPS, STEPSAER = 1.0, 3.0, 50, 25


def fit(job: Job) -> Array:
    likely = descend(partial(surprise, job), np.zeros(job.size), L2, STEPS, job.share(0.6).advance)
    return descend(partial(smoothed_errors, job), likely, L2AER, STEPSAER, job.share(0.4).advance)


def choose(features: Features, weights: Array) -> Array:
    beliefs, _ = propagate(features.graph, features.scores(weights), _TOLERANCE)
    return beliefs.links > 0.5


def surprise(job: Job, weights: Array, tolerance: float = _TRAINING_TOLERANCE) -> tuple[float, Array]:
    """Minus the log-probability of all alignments between the sure and the possible links; its gradient."""

    def of(example: Example) -> tuple[float, Array]:
        graph, scores = example.graph, example.scores(weights)
        free, log_all = propagate(graph, scores, tolerance)
        if (example.sure == example.possible).all():
            gold = parts_of(graph, example.sure)
            log_gold = float(gold.flat @ scores.flat)
        else:
            clamps = np.select([example.sure, example.possible], [_CLAMP, -DOUBT], -_CLAMP)
            gold, log_gold = propagate(graph, scores._replace(links=scores.links + clamps), tolerance)
            log_gold -= _CLAMP * example.sure.sum()
        return log_all - log_gold, example.features(free.flat - gold.flat)

    return job.total(of)


def smoothed_errors(job: Job, weights: Array, tolerance: float = _TRAINING_TOLERANCE) -> tuple[float, Array]:
    """AER with each link counted by its probability, times twice the number of sure links; its gradient.

    The derivatives of beliefs by scores are symmetric, so the gradient is how the beliefs respond to
    scores that are nudged along the loss's slope (Domke 2010). That needs no backward pass.
    """

    def believe(example: Example) -> tuple[Parts, Parts]:
        scores = example.scores(weights)
        return scores, propagate(example.graph, scores, tolerance)[0]

    states = dict(zip(map(id, job.examples), ordered_map(believe, job.examples, job.jobs), strict=True))
    sure = sum(example.sure_links for example in job.examples)
    found = sum(beliefs.links.sum() for _, beliefs in states.values())
    credit = sum(states[id(example)][1].links @ example.worth for example in job.examples)
    quality = credit / (found + sure)

    def respond(example: Example) -> tuple[float, Array]:
        scores, beliefs = states[id(example)]
        slope = (quality - example.worth) * 2 * sure / (found + sure)
        nudged, _ = propagate(example.graph, scores._replace(links=scores.links + _NUDGE * slope), tolerance)
        return 0, example.features(nudged.flat - beliefs.flat) / _NUDGE

    return 2 * sure * (1 - quality), job.total(respond)[1]
