"""Rates with their 95% intervals.

A rate is a ratio of two sums over documents or segments, so the variance that resampling those would
find has a closed form. It goes into a score interval, which unlike percentiles holds for rare categories.
"""

from typing import NamedTuple

import numpy as np

from mtcore.base import bootstrap
from mtcore.base.bootstrap import Clusters, Floats, Scorer
from workbench.analysis.ngrams import divide

# Few events cannot show how they cluster, so the variance starts from this many independent ones.
_PRIOR_EVENTS = 5
_FEWEST_DOCUMENTS = 5


class Rate(NamedTuple):
    value: float
    low: float | None = None
    high: float | None = None

    def times(self, factor: float) -> "Rate":
        return Rate(*(end and end * factor for end in self))  # type: ignore[arg-type]


def rates(amounts: Floats, base: Floats, clusters: Clusters, *, shares: bool = False) -> list[Rate]:
    """For each column of `amounts`, its sum over the sum of `base`. Shares are of `base`, and end at 1."""
    units = bootstrap.units_of(np.column_stack([base, amounts]), clusters)
    base, amounts, size = units[:, :1], units[:, 1:], len(units)
    counts, whole = amounts.sum(axis=0), base.sum()
    values = divide(counts, np.asarray(whole))
    if size < 2 or not whole:
        return list(map(Rate, values.tolist()))
    variance = np.square(amounts - values * base).sum(axis=0) * size / (size - 1)
    independent = counts * (1 - values).clip(0) if shares else counts
    spread = (variance + _PRIOR_EVENTS) / (independent + _PRIOR_EVENTS)
    k = bootstrap.student_quantile(size - 1) ** 2 * spread
    middle, reach = counts + k / 2, np.sqrt(k * independent + k**2 / 4)
    scale = whole + k * shares  # Wilson's interval for a share, and its limit for a count.
    low, high = ((middle - reach) / scale).clip(0), (middle + reach) / scale
    return list(map(Rate, values.tolist(), low.tolist(), high.tolist()))


def resampled(statistics: Floats, score: Scorer, clusters: Clusters) -> Rate:
    """For a score that is no plain ratio, such as BLEU."""
    return Rate(float(score(statistics.sum(axis=0))), *bootstrap.interval(statistics, score, clusters) or ())


def ratio(sums: Floats) -> Floats:
    """The `Scorer` of two columns: an amount and its base."""
    return divide(sums[..., 0], sums[..., 1])


def enough_documents(documents: np.ndarray) -> bool:
    """Whether to resample these documents. With fewer, only segments say anything about the spread."""
    return int(np.count_nonzero(np.bincount(documents))) >= _FEWEST_DOCUMENTS
