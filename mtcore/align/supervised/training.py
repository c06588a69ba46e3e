"""Ways to fit weights to gold links. None of them knows which search or model it serves."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from mtcore.align.supervised.graph import Graph, Parts, no_parts
from mtcore.base.arrays import Array
from mtcore.base.progress import Advance
from mtcore.base.threads import ordered_map

Search = Callable[[Graph, Parts], Parts]
"""From the scores to the parts of the best alignment that it finds."""

Measure = Callable[[Graph, Array], Parts]
"""From the chosen links to all the parts that they switch on."""

_MISS_COST = 3.0  # Against 1 for a wrong link. A margin that weighed them alike would find too few links.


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

    def features(self, parts: Array) -> Array:
        """The sum of the features of these flat parts."""
        return np.asarray(self.matrix.T @ parts)


class Job(NamedTuple):
    examples: Sequence[Example]
    jobs: int
    advance: Advance  # Counts to 1.

    @property
    def size(self) -> int:
        """How many weights there are."""
        return self.examples[0].matrix.shape[1]

    def share(self, part: float) -> "Job":
        """For a step that is this part of the work."""
        return self._replace(advance=lambda units: self.advance(units * part))

    def total(self, loss: Callable[[Example], tuple[float, Array]]) -> tuple[float, Array]:
        """A loss and its gradient, summed over the examples."""
        value, gradient = 0.0, np.zeros(())
        for more, slope in ordered_map(loss, self.examples, self.jobs):
            value, gradient = value + more, gradient + slope
        return value, gradient

    def epochs(self, count: int) -> Iterator[int]:
        """The examples' numbers, in a new order each time round."""
        random = np.random.default_rng(0)
        for _ in range(count):
            yield from random.permutation(len(self.examples)).tolist()
            self.advance(1 / count)


def averaged_perceptron(search: Search, measure: Measure, job: Job, epochs: int = 10) -> Array:
    """Collins (2002). A possible link is right if the search took it, and right if it did not."""
    weights, total = np.zeros(job.size), np.zeros(job.size)
    for number in job.epochs(epochs):
        example = job.examples[number]
        found = search(example.graph, example.scores(weights))
        wanted = measure(example.graph, example.sure | (example.possible & (found.links > 0.5)))
        weights += RATE * example.features(wanted.flat - found.flat)
        total += weights
    return total / (epochs * len(job.examples))


RATE = 0.03


def large_margin(search: Search, measure: Measure, job: Job, penalty: float = 10, epochs: int = 20) -> Array:
    """A structural SVM, by block-coordinate Frank-Wolfe with averaging (Lacoste-Julien et al. 2013).

    It minimises `penalty / 2 * |weights|^2` plus the hinge losses. The search may be a relaxation.
    """
    weights, average = np.zeros(job.size), np.zeros(job.size)
    # Each example's share of the dual solution.
    shares, losses = np.zeros((len(job.examples), job.size)), np.zeros(len(job.examples))
    wanted = [measure(example.graph, example.sure).flat for example in job.examples]
    for time, number in enumerate(job.epochs(epochs)):
        example = job.examples[number]
        scores, costs = example.scores(weights), ~example.possible - _MISS_COST * example.sure
        rival = search(example.graph, scores._replace(links=scores.links + costs))
        direction = example.features(wanted[number] - rival.flat) / penalty - shares[number]
        more_loss = costs @ (rival.links - example.sure) - losses[number]
        if curvature := penalty * direction @ direction:
            step = np.clip((more_loss - penalty * direction @ weights) / curvature, 0, 1)
            shares[number] += step * direction
            losses[number] += step * more_loss
            weights += step * direction
        average += 2 / (time + 2) * (weights - average)
    return average


def descend(
    loss: Callable[[Array], tuple[float, Array]], start: Array, penalty: float, steps: int, advance: Advance
) -> Array:
    """Minimise a smooth loss plus `penalty / 2 * |weights - start|^2`, by L-BFGS."""

    def objective(change: Array) -> tuple[float, Array]:
        value, gradient = loss(start + change)
        return value + penalty / 2 * float(change @ change), gradient + penalty * change

    result = optimize.minimize(
        objective,
        np.zeros_like(start),
        jac=True,
        method="L-BFGS-B",
        callback=lambda _: advance(1 / steps),
        options={"maxiter": steps, "maxfun": 2 * steps},
    )
    advance(1 - result.nit / steps)
    return np.asarray(start + result.x)
