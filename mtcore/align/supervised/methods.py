"""The methods: each is a choice of parts to score, a search and a trainer."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mtcore.align.supervised import matrix, sequence
from mtcore.align.supervised.graph import parts_of
from mtcore.align.supervised.growing import beam_search, greedy_search, shaped_parts
from mtcore.align.supervised.linear import Features
from mtcore.align.supervised.matching import best_matching, best_relaxed
from mtcore.align.supervised.training import Job, Search, averaged_perceptron, large_margin
from mtcore.base.arrays import Array


class Method(NamedTuple):
    summary: str
    kinds: tuple[str, ...]  # The Parts that it scores, besides links.
    fit: Callable[[Job], Array]  # From examples to weights.
    choose: Callable[[Features, Array], Array]  # From weights to whether each candidate is linked.
    example_cells: int  # How much gold is in one example: a pair for a quick search, more for a solver.
    relinks: bool = False  # Whether a first model, without link counts, makes those of the second.


def _searched(
    summary: str,
    kinds: tuple[str, ...],
    search: Search,
    trainer: Callable[..., Array],
    example_cells: int = 1,
) -> Method:
    def choose(features: Features, weights: Array) -> Array:
        return search(features.graph, features.scores(weights)).links > 0.5

    measure = shaped_parts if "shapes" in kinds else parts_of
    return Method(summary, kinds, partial(trainer, search, measure), choose, example_cells)


_BOTH = ("fertility", "pairs")
DEFAULT_METHOD = "matrix"
METHODS = {
    "matrix": Method(
        "a CRF over the link matrix (Niehues and Vogel)", _BOTH, matrix.fit, matrix.choose, 25_000
    ),
    "sequence": Method(
        "a sequence CRF each way (Blunsom and Cohn)", ("fertility",), sequence.fit, sequence.choose, 25_000
    ),
    "perceptron": _searched(
        "one-to-one matching, by averaged perceptron", (), best_matching, averaged_perceptron
    ),
    "matching": _searched("one-to-one matching, by large margin (Taskar)", (), best_matching, large_margin),
    "fertility": _searched("matching with fertility", ("fertility",), best_relaxed, large_margin, 2000),
    "quadratic": _searched(
        "matching with fertility and first-order scores (Lacoste-Julien)",
        _BOTH,
        best_relaxed,
        large_margin,
        2000,
    ),
    "greedy": _searched(
        "a log-linear model, searched by gain (Liu)", (*_BOTH, "shapes"), greedy_search, large_margin
    ),
    "beam": _searched(
        "LLR and CLP stages, by beam search (Moore)",
        ("fertility", "shapes"),
        beam_search,
        averaged_perceptron,
    )._replace(relinks=True),
}
