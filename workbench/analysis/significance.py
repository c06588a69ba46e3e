"""Whether two systems' errors on the same segments differ by more than chance."""

import math

import numpy as np

from mtcore.base import bootstrap
from mtcore.base.bootstrap import Floats
from workbench.analysis.ledger import Indices

_FRACTIONS = 600  # Tenths of a penalty, averaged over up to six judges, are whole in these.
_MOST_SUMS = 2**16
_ROUNDING = 1e-9


def paired_test(differences: Floats, clusters: Indices) -> tuple[Floats, Floats]:
    """For the mean of each column: half its 95% interval, and a two-sided p-value.

    A change must pass two tests. Student's t over the clusters allows for errors that come by the document,
    and swapping the versions of random segments is exact however few the errors are.
    """
    size, totals = len(differences), differences.sum(axis=0)
    units = bootstrap.units_of(differences - totals / size, clusters)
    if len(units) < 2:
        return np.zeros(len(totals)), np.ones(len(totals))
    clustered = np.square(units).sum(axis=0) * len(units) / (len(units) - 1)
    spread = np.sqrt(np.maximum(clustered, np.square(differences).sum(axis=0)))
    by_document = [student_p(it, len(units) - 1) for it in totals / np.sqrt(clustered).clip(_ROUNDING)]
    reach = bootstrap.student_quantile(len(units) - 1) * spread / size
    return reach, np.maximum(by_document, list(map(_swapped, differences.T)))


def _swapped(differences: Floats) -> float:
    """The share of all ways to give them signs whose sum is as far from zero as theirs."""
    steps = np.rint(differences * _FRACTIONS).astype(np.int64)
    if not steps.any():
        return 1.0
    steps //= np.gcd.reduce(steps)
    total = int(np.abs(steps).sum())
    if total > _MOST_SUMS:  # So many sums are as good as normal.
        return math.erfc(abs(steps.sum()) / math.sqrt(2 * np.square(steps).sum()))
    # Each one is in the positive part or not, and the spectrum of a sum is the product of its terms'.
    size = 1 << total.bit_length()
    angles = np.pi * np.fft.rfftfreq(size)
    spectrum = np.exp(-1j * angles * total)
    for step, times in zip(*np.unique(np.abs(steps), return_counts=True), strict=True):
        spectrum *= np.cos(angles * step) ** times
    chances = np.fft.irfft(spectrum, size)[: (total - abs(int(steps.sum()))) // 2 + 1]
    return float(np.clip(2 * chances.sum(), 0, 1))


def student_p(t: float, freedom: int) -> float:
    """Two-sided, by a finite series, since importing SciPy would slow each report."""
    angle, odd = math.atan(abs(t) / math.sqrt(freedom)), freedom % 2
    steps = np.arange(1 + odd, freedom - 1, 2)
    series = math.sin(angle) * (1 + np.cumprod(steps / (steps + 1) * math.cos(angle) ** 2).sum())
    inside = (angle + series * math.cos(angle) * (freedom > 1)) * 2 / math.pi if odd else series
    return max(0.0, 1 - float(inside))
