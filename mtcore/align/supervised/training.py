"""Ways to fit weights to gold links. None of them knows which search or model it serves.

Every alignment between the sure and the possible links is right, and a model may favour any of them.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mtcore.align.supervised.graph import Graph, Parts, no_parts
from mtcore.base.arrays import Array
from mtcore.base.progress import Advance

Search = Callable[[Graph, Parts], Parts]
"""From the scores to the parts of the best alignment that it finds."""

CLAMP = 30.0  # A score that decides a link.
_MISS_COST = 1.5  # Against 1 for a wrong link. A margin that weighed them alike would find too few links.
_PERCEPTRON_RATE = 0.03  # Only keeps the scores well within CLAMP.
_FEW = 8


class Example(NamedTuple):
    """A few gold pairs."""

    graph: Graph
    matrix: sparse.csr_array  # From weights to the scores of all parts.
    sure: Array  # For each candidate.
    possible: Array
    sure_links: int  # Those that are no candidates too.

    @property
    def worth(self) -> Array:
        """What each link adds to the numerator of 1 - AER."""
        return np.asarray(self.sure.astype(float) + self.possible)

    def scores(self, weights: Array) -> Parts:
        return no_parts(self.graph).like(self.matrix @ weights)

    def clamped(self, scores: Parts) -> Parts:
        """Scores that leave nothing to choose but the links that are only possible."""
        return scores._replace(links=scores.links + np.select([self.sure, self.possible], [CLAMP, 0], -CLAMP))

    def features(self, parts: Array) -> Array:
        """The sum of the features of these flat parts."""
        return np.asarray(self.matrix.T @ parts)


Loss = Callable[[Example, Array], tuple[float, Array]]
"""From the weights to an example's loss and its gradient."""


class Job(NamedTuple):
    examples: Sequence[Example]
    advance: Advance  # Counts to 1.

    @property
    def size(self) -> int:
        """How many weights there are."""
        return self.examples[0].matrix.shape[1]

    def share(self, part: float) -> "Job":
        """For a step that is this part of the work."""
        return self._replace(advance=lambda units: self.advance(units * part))

    def steps(self, epochs: int) -> Iterator[tuple[int, int, float]]:
        """Each step's time, its example's number, and the share of steps left. Each epoch has a new order."""
        random, size = np.random.default_rng(0), len(self.examples)
        # A few gold pairs need more epochs to get anywhere.
        order = np.concatenate([random.permutation(size) for _ in range(epochs * max(1, _FEW // size))])
        for step, number in enumerate(order.tolist()):
            yield step, number, 1 - step / len(order)
            self.advance(1 / len(order))


def averaged_perceptron(search: Search, job: Job, epochs: int = 10) -> Array:
    """Collins (2002)."""
    weights, average = np.zeros(job.size), np.zeros(job.size)
    for time, number, _ in job.steps(epochs):
        example = job.examples[number]
        scores = example.scores(weights)
        found, wanted = search(example.graph, scores), search(example.graph, example.clamped(scores))
        weights += _PERCEPTRON_RATE * example.features(wanted.flat - found.flat)
        average += (weights - average) / (time + 1)
    return average


def large_margin(search: Search, job: Job, penalty: float = 5, epochs: int = 20) -> Array:
    """A structural SVM, by block-coordinate Frank-Wolfe with averaging (Lacoste-Julien et al. 2013).

    It minimises `penalty / 2 * |weights|^2` plus the hinge losses. The search may be a relaxation.
    """
    weights, average = np.zeros(job.size), np.zeros(job.size)
    # Each example's share of the dual solution.
    shares, losses = np.zeros((len(job.examples), job.size)), np.zeros(len(job.examples))
    for time, number, _ in job.steps(epochs):
        example = job.examples[number]
        scores, costs = example.scores(weights), ~example.possible - _MISS_COST * example.sure
        rival = search(example.graph, scores._replace(links=scores.links + costs))
        wanted = search(example.graph, example.clamped(scores))
        direction = example.features(wanted.flat - rival.flat) / penalty - shares[number]
        more_loss = _dot(costs, rival.links - wanted.links) - losses[number]
        if curvature := penalty * _dot(direction, direction):
            step = np.clip((more_loss - penalty * _dot(direction, weights)) / curvature, 0, 1)
            shares[number] += step * direction
            losses[number] += step * more_loss
            weights += step * direction
        average += 2 / (time + 2) * (weights - average)
    return average


def descend(loss: Loss, job: Job, start: Array, penalty: float, epochs: int, rate: float) -> Array:
    """Minimise the examples' losses plus `penalty / 2 * |weights - start|^2`, by Adam at a falling rate.

    It needs only gradients. A line search would trust the loss, which under loopy belief propagation it
    can drive down without end where gold links come in blocks.
    """
    change, momentum, power = np.zeros((3, len(start)))
    for time, number, left in job.steps(epochs):
        _, gradient = loss(job.examples[number], start + change)
        gradient += penalty / len(job.examples) * change
        momentum += 0.2 * (gradient - momentum)
        power += max(0.02, 1 / (time + 1)) * (gradient**2 - power)
        # The large constant keeps the steps of rare features short.
        change -= rate * left * momentum / (np.sqrt(power) + 0.5)
    return np.asarray(start + change)


def _dot(first: Array, second: Array) -> float:
    # Not BLAS, which rounds differently on each number of cores.
    return float((first * second).sum())
