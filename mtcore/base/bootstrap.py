"""Bootstrap resampling (Koehn 2004) of statistics that add up over a corpus.

`statistics` has one row for each segment. A `Scorer` turns sums of rows, of shape (..., columns), into
scores of shape (...). `clusters` gives each row's document, so that documents are drawn whole.
"""

from collections.abc import Callable
from functools import lru_cache
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Clusters = NDArray[np.integer[Any]] | None
Scorer = Callable[[Floats], Floats]

RESAMPLES = 1000
SEED = 12345  # sacrebleu's, so that both draw the same segments.
_MOST_UNITS = 2500
_Z = NormalDist().inv_cdf(0.975)
_T_FOR_FEW = {1: 12.706, 2: 4.303, 3: 3.182}


class Interval(NamedTuple):
    """A 95% confidence interval."""

    low: float
    high: float


class Difference(NamedTuple):
    """New minus old. One unit gives no interval, and a p-value of 1."""

    value: float
    interval: Interval | None
    p: float


def sum_by(statistics: Floats, groups: NDArray[np.integer[Any]], size: int = 0) -> Floats:
    """Shape (groups, columns), with at least `size` groups."""
    sums = [np.bincount(groups, column, size) for column in statistics.T.copy()]
    return np.stack(sums, axis=1, dtype=np.float64)


def units_of(statistics: Floats, clusters: Clusters = None) -> Floats:
    """One row for each thing that is drawn."""
    if clusters is None:
        return statistics
    return sum_by(statistics, np.unique(clusters, return_inverse=True)[1])


def resample(units: Floats, resamples: int = RESAMPLES, seed: int = SEED) -> Floats:
    """The sums of each resample, of shape (resamples, columns). Equally many units get the same draws."""
    if len(units) > _MOST_UNITS:
        # Random pools of units have sums that spread as the units' do, and bound the cost.
        units = sum_by(units, np.random.default_rng(seed).permutation(len(units)) % _MOST_UNITS)
    return _times_drawn(len(units), resamples, seed) @ units


def interval(statistics: Floats, score: Scorer, clusters: Clusters = None) -> Interval | None:
    """None with fewer than two units."""
    units = units_of(statistics, clusters)
    return percentiles(score(resample(units)), len(units))


def paired_test(old: Floats, new: Floats, score: Scorer, clusters: Clusters = None) -> Difference:
    """Whether two systems differ on the same rows: a two-sided test that agrees with its interval."""
    value, differences, units = _differences(old, new, score, clusters)
    if units < 2:
        return Difference(value, None, 1.0)
    chance = np.abs(differences - differences.mean()) * _stretch(units)
    return Difference(value, percentiles(differences, units), _share(chance >= abs(value)))


def sacrebleu_p(old: Floats, new: Floats, score: Scorer) -> float:
    """The p-value of `sacrebleu --paired-bs`. It is about half of `paired_test`'s, and alarms more often."""
    value, differences, _ = _differences(old, new, score, None)
    return _share(np.abs(differences) - np.abs(differences).mean() > abs(value))


def percentiles(scores: Floats, units: int) -> Interval | None:
    """The middle 95% of resampled scores, widened for few units, whose resamples spread too little."""
    if units < 2:
        return None
    low, middle, high = np.sort(scores)[[len(scores) // 40, len(scores) // 2, -1 - len(scores) // 40]]
    stretch = _stretch(units)
    return Interval(float(middle - stretch * (middle - low)), float(middle + stretch * (high - middle)))


def student_quantile(freedom: int) -> float:
    """The 97.5th percentile of Student's t to two decimals, without the cost of importing SciPy."""
    terms = (
        _Z,
        (_Z**3 + _Z) / 4,
        (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96,
        (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384,
    )
    return _T_FOR_FEW.get(freedom) or sum(term / freedom**power for power, term in enumerate(terms))


def _differences(old: Floats, new: Floats, score: Scorer, clusters: Clusters) -> tuple[float, Floats, int]:
    value = float(score(new.sum(axis=0)) - score(old.sum(axis=0)))
    old, new = units_of(old, clusters), units_of(new, clusters)
    return value, score(resample(new)) - score(resample(old)), len(old)


def _share(extreme: NDArray[np.bool_]) -> float:
    return (int(extreme.sum()) + 1) / (len(extreme) + 1)


def _stretch(units: int) -> float:
    return float(np.sqrt(units / (units - 1))) * student_quantile(units - 1) / _Z


@lru_cache(maxsize=2)
def _times_drawn(units: int, resamples: int, seed: int) -> Floats:
    draws = np.random.default_rng(seed).integers(units, size=(resamples, units))
    return np.array([np.bincount(draw, minlength=units) for draw in draws], np.float64)
