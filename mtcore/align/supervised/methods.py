"""The methods: each is a choice of parts to score, a search and a trainer."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mtcore.align.supervised import combined, matrix, sequence
from mtcore.align.supervised.growing import beam_search, greedy_search
from mtcore.align.supervised.linear import Features
from mtcore.align.supervised.matching import best_matching, best_relaxed
from mtcore.align.supervised.training import Job, Search, averaged_perceptron, large_margin
from mtcore.base.arrays import Array


class Method(NamedTuple):
    kinds: tuple[str, ...]  # The Parts that it scores, besides links.
    fit: Callable[[Job], Array]  # From examples to weights.
    choose: Callable[[Features, Array], Array]  # From weights to whether each candidate is linked.
    example_cells: int = 3000  # How much gold is in one example, and so in one step of training.
    relinks: bool = False  # Whether a first model, without link counts, makes those of the second.


def _searched(kinds: tuple[str, ...], search: Search, trainer: Callable[[Search, Job], Array]) -> Method:
    def choose(features: Features, weights: Array) -> Array:
        return search(features.graph, features.scores(weights)).links > 0.5

    # A call of the solver costs more than a pair does, and the margin's trainer keeps a vector an example.
    return Method(kinds, partial(trainer, search), choose, 1000 if trainer is large_margin else 200)


DEFAULT_METHOD = "combined"
METHODS = {
    "combined": Method(("fertility", "pairs"), combined.fit, combined.choose),
    # Niehues and Vogel
    "matrix": Method(("fertility", "pairs"), matrix.fit, matrix.choose),
    # Blunsom and Cohn
    "sequence": Method(("fertility",), sequence.fit, sequence.choose),
    # Taskar, Lacoste-Julien and others
    "perceptron": _searched((), best_matching, averaged_perceptron),
    "matching": _searched((), best_matching, large_margin),
    "fertility": _searched(("fertility",), best_relaxed, large_margin),
    "quadratic": _searched(("fertility", "pairs"), best_relaxed, large_margin),
    # Liu and others
    "greedy": _searched(("fertility", "pairs", "shapes"), greedy_search, large_margin),
    # Moore
    "beam": _searched(("fertility", "shapes"), beam_search, averaged_perceptron)._replace(relinks=True),
}
