"""Tuning a combiner by minimum risk (Smith and Eisner 2006; Rosti et al. 2011).

Each list is a softmax over its scores, and the aim is the BLEU of the expected statistics. That is smooth,
so one optimiser serves with and without a hidden layer, and no feature needs a starting weight.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.rescore.combining import LENGTH, SCORE, Combiner, stack
from mtcore.rescore.rescorer import Columns
from mtcore.tune import bleu

Kind = Literal["linear", "network"]
_HIDDEN = 8
_PRIOR = 20.0  # The price of a squared weight, in BLEU points times sentences.
_SYSTEM_PRIOR = 300.0
_SOFTNESS = 0.002  # Of the brevity penalty's corner, as a share of the length.
_STEPS = 60
_BAGS = 3
_FOLDS = 3
_MARGIN = 0.1  # The BLEU by which a network must win on held-out lists; less is chance.


class Tuning(NamedTuple):
    """Lists with references, end to end."""

    names: list[str]  # SCORE, LENGTH, the system's own values, and the features'
    values: Ragged  # (hypotheses, names) float32, less the mean of their list
    statistics: Array  # (hypotheses, STATISTICS)
    known: int  # How many are the system's own, which its score already weighs.

    @classmethod
    def of(cls, tables: Sequence[Columns], statistics: Sequence[Array], system: Sequence[str]) -> Self:
        names = list(dict.fromkeys([SCORE, LENGTH, *system, *(name for table in tables for name in table)]))
        stacked = (stack(table, names) for table in tables)
        values = np.concatenate([values - values.mean(axis=0) for values in stacked], dtype=np.float32)
        offsets = offsets_of([len(rows) for rows in statistics])
        return cls(names, Ragged(values, offsets), np.concatenate(statistics), len(system))

    def take(self, numbers: Array) -> "Tuning":
        rows, offsets = Ragged(np.arange(len(self.statistics)), self.values.offsets).take(numbers)
        return self._replace(
            values=Ragged(self.values.values[rows], offsets), statistics=self.statistics[rows]
        )

    def scores(self, combiner: Combiner) -> Array:
        values = self.values.values
        return np.asarray(
            values @ combiner.weights + np.tanh(values @ combiner.inner + combiner.biases) @ combiner.outer
        )

    def winners(self, scores: Array) -> Array:
        """The row of each list's first best."""
        starts = self.values.offsets[:-1]
        best = np.flatnonzero(scores == np.repeat(np.maximum.reduceat(scores, starts), self.values.lengths))
        return np.asarray(best[np.searchsorted(best, starts)])

    def totals(self, scores: Array) -> Array:
        return np.asarray(self.statistics[self.winners(scores)].sum(axis=0, dtype=float))


class Tuned(NamedTuple):
    combiner: Combiner
    kind: Kind
    before: float  # The BLEU of the system's own choices,
    after: float  # and of those by combiners that had not seen the list.


def tune(lists: Tuning, kinds: Sequence[Kind], seed: int) -> Tuned:
    """Of these kinds of combiner, the one that does best on held-out lists, then tuned on all."""
    size = lists.values.size
    folds = np.random.default_rng(seed).permutation(size) % _FOLDS
    before = bleu.corpus_bleu(lists.totals(lists.values.values[:, 0]))

    def held_out(kind: Kind) -> float:
        totals = np.zeros(bleu.STATISTICS)
        for fold in range(_FOLDS):
            seen, unseen = (lists.take(np.flatnonzero(it)) for it in (folds != fold, folds == fold))
            totals += unseen.totals(unseen.scores(fit(seen, kind, seed, bags=1)))
        return bleu.corpus_bleu(totals)

    found = {kind: held_out(kind) if size >= _FOLDS else before for kind in kinds}
    kind = max(found, key=lambda kind: found[kind] - _MARGIN * (kind == "network"))
    return Tuned(fit(lists, kind, seed), kind, before, found[kind])


def fit(lists: Tuning, kind: Kind, seed: int, bags: int = _BAGS) -> Combiner:
    """The mean of several optima, each with the sentences weighted anew (Rubin's Bayesian bootstrap)."""
    from scipy.optimize import minimize

    random, hidden = np.random.default_rng(seed), _HIDDEN * (kind == "network")
    spreads = np.sqrt(np.square(lists.values.values).mean(axis=0, dtype=float))
    scales = np.divide(1, spreads, out=np.zeros_like(spreads), where=spreads > 1e-6)
    scaled = Ragged(lists.values.values * scales.astype(np.float32), lists.values.offsets)
    size, optima = len(lists.names), []
    usual, prices = np.zeros(size + (size + 2) * hidden), np.full(size + (size + 2) * hidden, _PRIOR)
    usual[0], prices[2 : 2 + lists.known] = 1, _SYSTEM_PRIOR
    for _ in range(bags):
        say = random.gamma(4, 1 / 4, scaled.size) if bags > 1 else np.ones(scaled.size)
        statistics = lists.statistics * np.repeat(say, scaled.lengths)[:, None].astype(np.float32)
        start = usual + np.append(np.zeros(size), random.normal(0, size**-0.5, len(usual) - size))
        arguments = (scaled, statistics, usual, prices / scaled.size)
        with threadpool_limits(1, "blas"):  # On a busy machine, threads mostly wait for each other.
            found = minimize(
                risk, start, arguments, "L-BFGS-B", jac=True, options={"maxiter": _STEPS, "ftol": 1e-6}
            )
        optima.append(_unpacked(found.x, size))
    weights, inner, biases, outer = zip(*optima, strict=True)
    return Combiner(
        lists.names,
        np.mean(weights, axis=0) * scales,
        np.hstack(inner) * scales[:, None],
        np.concatenate(biases),
        np.concatenate(outer) / bags,
    )


def _unpacked(parameters: Array, size: int) -> tuple[Array, Array, Array, Array]:
    layer = parameters[size:].reshape(size + 2, -1)
    return parameters[:size], layer[:size], layer[size], layer[size + 1]


def risk(
    parameters: Array, values: Ragged, statistics: Array, usual: Array, prices: Array
) -> tuple[float, Array]:
    """The price of leaving the usual parameters, less the expected BLEU; and its gradient."""
    weights, inner, biases, outer = _unpacked(parameters.astype(np.float32), values.values.shape[1])
    starts, lengths = values.offsets[:-1], values.lengths
    hidden = np.tanh(values.values @ inner + biases)
    scores = values.values @ weights + hidden @ outer
    chances = np.exp(np.maximum(scores - np.repeat(np.maximum.reduceat(scores, starts), lengths), -40))
    chances /= np.repeat(np.add.reduceat(chances, starts), lengths)
    score, slopes = _smooth_bleu((chances @ statistics).astype(float))
    gains = statistics @ slopes.astype(np.float32)
    pulls = chances * (gains - np.repeat(np.add.reduceat(chances * gains, starts), lengths))
    below = pulls[:, None] * outer * (1 - hidden**2)
    layer = np.vstack([values.values.T @ below, below.sum(axis=0), pulls @ hidden])
    gradient, moves = np.append(pulls @ values.values, layer), parameters - usual
    return float(prices @ moves**2) - score, 2 * prices * moves - gradient


def _smooth_bleu(totals: Array) -> tuple[float, Array]:
    """From 0 to 100, and its gradient."""
    totals = totals + 0.1  # A tiny dev set may have no long match.
    matches, ngrams = totals[bleu.MATCHES : bleu.TOTALS], totals[bleu.TOTALS :]
    ratio = totals[bleu.REFERENCE_LENGTH] / totals[bleu.LENGTH]
    penalty = np.logaddexp(0, (ratio - 1) / _SOFTNESS)
    score = 100 * np.exp(np.log(matches / ngrams).mean() - _SOFTNESS * penalty)
    lengths = np.expm1(-penalty) / totals[bleu.LENGTH] * np.array([-ratio, 1])
    return float(score), score * np.r_[lengths, 1 / (bleu.ORDER * matches), -1 / (bleu.ORDER * ngrams)]
