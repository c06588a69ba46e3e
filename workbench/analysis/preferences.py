"""Pairwise preferences: which of two systems the judges prefer, and a ranking of more."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mtcore.base import bootstrap
from mtcore.base.bootstrap import Floats
from workbench.analysis.intervals import Rate, rates
from workbench.analysis.ledger import Indices, Ledger
from workbench.records import Outcome, Preference

_VOTES = {Outcome.BETTER: 1, Outcome.TIE: 0, Outcome.WORSE: -1}
_PRIOR_GAMES = 0.5  # A draw against an average system keeps the strength of an unbeaten one finite.
_ROUNDS = 50
_RESAMPLES = 400


class Duel(NamedTuple):
    """Counts of segments. Several judges of one segment have one vote: their majority's."""

    first: str
    second: str
    wins: int
    ties: int
    losses: int
    preferred: Rate | None
    """The first system's share of the segments that were not tied."""
    p: float


class Standing(NamedTuple):
    system: str
    score: Rate
    """The chance of being preferred to another of the systems, by the Bradley-Terry model."""
    best_rank: int
    worst_rank: int
    cluster: int
    """The ranks of a cluster's systems overlap with no other cluster's."""


@dataclass(frozen=True)
class PreferenceReport:
    judgments: int
    pairs: list[Duel]
    ranking: list[Standing]
    """Best first. Empty for two systems, or if some were never compared even through others."""


class Votes:
    """One vote for each segment and two systems, of which the first was added to the study first."""

    def __init__(self, ledger: Ledger, preferences: Iterable[Preference]) -> None:
        self._ledger = ledger
        index = {system: at for at, system in enumerate(ledger.systems)}
        left_out = {
            system: {it.place for it in ledger.outputs[system]} - {it.place for it in ledger.entries[system]}
            for system in ledger.systems
        }
        judges, self.judgments = ledger.selection.judges, 0
        balance: dict[tuple[int, int, int], int] = {}
        for segment, judge, first, second, outcome, *_ in preferences:
            place = ledger.places[segment]
            if outcome is None or first not in index or second not in index or first == second:
                continue
            if (judges and judge not in judges) or place in left_out[first] or place in left_out[second]:
                continue
            one, other, vote = index[first], index[second], _VOTES[outcome]
            key, vote = ((one, other, place), vote) if one < other else ((other, one, place), -vote)
            balance[key] = balance.get(key, 0) + vote
            self.judgments += 1
        self.first, self.second, self.place = np.array(list(balance), np.intp).reshape(-1, 3).T
        self.vote = np.sign(np.array(list(balance.values()), np.intp))

    def report(self) -> PreferenceReport | None:
        return (
            PreferenceReport(self.judgments, list(self._duels()), self._ranking()) if self.judgments else None
        )

    def between(self, first: str, second: str) -> tuple[Indices, Indices]:
        """The places at which they met, and the vote for `first` at each."""
        one, other = map(self._ledger.systems.index, (first, second))
        rows = (self.first == min(one, other)) & (self.second == max(one, other))
        return self.place[rows], self.vote[rows] * (1 if one < other else -1)

    def _duels(self) -> Iterator[Duel]:
        for pair in sorted(set(zip(self.first.tolist(), self.second.tolist(), strict=True))):
            first, second = (self._ledger.systems[at] for at in pair)
            places, votes = self.between(first, second)
            losses, ties, wins = np.bincount(votes + 1, minlength=3).tolist()
            won, decided = (votes > 0)[:, None].astype(float), (votes != 0).astype(float)
            [share] = rates(won, decided, self._ledger.clusters(places), shares=True)
            yield Duel(
                first, second, wins, ties, losses, share if wins + losses else None, sign_test(wins, losses)
            )

    def _ranking(self) -> list[Standing]:
        systems, sides = np.unique(np.concatenate([self.first, self.second]), return_inverse=True)
        size, (first, second) = len(systems), sides.reshape(2, -1)
        unit = np.unique(self._ledger.clusters(self.place), return_inverse=True)[1]
        points = np.zeros((unit.max() + 1, size, size))
        np.add.at(points, (unit, first, second), (1 + self.vote) / 2)
        np.add.at(points, (unit, second, first), (1 - self.vote) / 2)
        total = points.sum(axis=0)
        if size < 3 or not _connected(total + total.T > 0):
            return []
        scores = _bradley_terry(total[None])[0]
        draws = bootstrap.resample(points.reshape(len(points), -1), _RESAMPLES)
        spread = _bradley_terry(draws.reshape(-1, size, size))
        ends = [bootstrap.percentiles(column, len(points)) for column in spread.T]
        # ahead[i, j]: i beats j in 97.5% of the resamples, or as many more as so few units call for.
        gaps = [[bootstrap.percentiles(one - other, len(points)) for other in spread.T] for one in spread.T]
        ahead = np.array([[gap is not None and gap.low > 1e-9 for gap in row] for row in gaps])
        order, standings, cluster = np.argsort(-scores, kind="stable"), [], 0
        for rank, at in enumerate(order):
            cluster += bool(ahead[np.ix_(order[:rank], order[rank:])].all())
            score = Rate(float(scores[at]), *(min(1.0, max(0.0, end)) for end in ends[at] or ()))
            best, worst = 1 + int(ahead[:, at].sum()), size - int(ahead[at].sum())
            standings.append(Standing(self._ledger.systems[systems[at]], score, best, worst, cluster))
        return standings


def sign_test(wins: int, losses: int) -> float:
    """The exact two-sided p-value."""
    games = wins + losses
    first = math.lgamma(games + 1) - games * math.log(2)
    tail = (first - math.lgamma(it + 1) - math.lgamma(games - it + 1) for it in range(min(wins, losses) + 1))
    return min(1.0, 2 * math.fsum(map(math.exp, tail)))


def _bradley_terry(points: Floats) -> Floats:
    """From (draws, systems, systems) points won, each system's mean chance against the others.

    The fixed point is Newman's (2023), which converges in tens of rounds.
    """
    size = points.shape[1]
    strength = np.ones(points.shape[:2])
    for _ in range(_ROUNDS):
        before = strength.copy()
        for at in range(size):
            own = strength[:, at : at + 1]
            prior = _PRIOR_GAMES / (own[:, 0] + 1)
            won = (points[:, at] * strength / (own + strength)).sum(axis=1)
            lost = (points[:, :, at] / (own + strength)).sum(axis=1)
            strength[:, at] = (prior + won) / (prior + lost)
        strength /= np.exp(np.log(strength).mean(axis=1, keepdims=True))
        if np.allclose(strength, before, rtol=1e-6):
            break
    chances = strength[:, :, None] / (strength[:, :, None] + strength[:, None, :])
    return np.asarray((chances.sum(axis=2) - 0.5) / (size - 1))


def _connected(met: np.ndarray) -> bool:
    return bool(np.linalg.matrix_power(met | np.eye(len(met), dtype=bool), len(met)).all())
