"""The change in each error rate between two versions, and whether it is more than chance."""

import math
from typing import NamedTuple

import numpy as np

from mtcore.base import bootstrap
from mtcore.base.bootstrap import Floats
from workbench.analysis.intervals import Rate
from workbench.analysis.ledger import Indices
from workbench.analysis.tally import Tally
from workbench.analysis.versions.basis import Basis

LEVEL = 0.05
_FRACTIONS = 600  # Tenths of a penalty, averaged over up to six judges, are whole in these.
_MOST_SUMS = 2**16
_ROUNDING = 1e-9


class Shift(NamedTuple):
    """Rates for a segment."""

    old: float
    new: float
    change: Rate
    p: float

    @property
    def verdict(self) -> str:
        if self.p >= LEVEL:
            return "no clear difference"
        return "better" if self.change.value < 0 else "worse"


class Shifts(NamedTuple):
    errors: Shift
    mqm: Shift | None
    categories: dict[str, Shift]
    """Those that either version has. Their p-values are corrected for their number."""


def shifts(old: Tally, new: Tally, basis: Basis) -> Shifts:
    """The basis must have a sample."""
    before, differences, scale = _measured(old, new, basis)
    rated = not (np.isnan(before[1]) or np.isnan(differences[:, 1]).any())
    differences = np.nan_to_num(differences)
    reach, p = paired_test(differences, old.ledger.clusters(_sorted(basis.sample)))
    occurring = [at for at in range(2, len(p)) if before[at] or differences[:, at].any()]
    p[occurring] = holm(p[occurring])

    def shift(at: int) -> Shift:
        rate, change, margin = (
            float(before[at]),
            float(differences[:, at].mean() * scale),
            float(reach[at] * scale),
        )
        ends = (change - margin, change + margin) if margin else ()
        return Shift(round(rate, 9), max(0.0, round(rate + change, 9)), Rate(change, *ends), float(p[at]))

    return Shifts(
        shift(0), shift(1) if rated else None, {old.categories[at - 2].name: shift(at) for at in occurring}
    )


def estimated_rates(old: Tally, new: Tally, basis: Basis) -> tuple[float, dict[str, float]]:
    """The new version's errors for a segment of the old one's sample: all, and by category."""
    before, differences, scale = _measured(old, new, basis)
    errors, _, *rest = (before + differences.mean(axis=0) * scale).clip(0).round(9).tolist()
    return errors, {category.name: rate for category, rate in zip(old.categories, rest, strict=True)}


def paired_test(differences: Floats, clusters: Indices) -> tuple[Floats, Floats]:
    """For the mean of each column: half its 95% interval, and a two-sided p-value.

    A change must pass two tests. Student's t over the clusters allows for errors that come by the document,
    and swapping the versions of random segments is exact however few the errors are.
    """
    from scipy.special import stdtr

    size, totals = len(differences), differences.sum(axis=0)
    units = bootstrap.units_of(differences - totals / size, clusters)
    if len(units) < 2:
        return np.zeros(len(totals)), np.ones(len(totals))
    clustered = np.square(units).sum(axis=0) * len(units) / (len(units) - 1)
    spread = np.sqrt(np.maximum(clustered, np.square(differences).sum(axis=0)))
    by_document = 2 * stdtr(len(units) - 1, -np.abs(totals) / np.sqrt(clustered).clip(_ROUNDING))
    reach = bootstrap.student_quantile(len(units) - 1) * spread / size
    return reach, np.maximum(by_document, list(map(_swapped, differences.T)))


def holm(p: Floats) -> Floats:
    """Corrected so that the chance of any false alarm among them stays at the level."""
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return corrected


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
    turns, spectrum = np.exp(-2j * np.pi * np.fft.rfftfreq(size)), np.ones(size // 2 + 1, complex)
    for step, times in zip(*np.unique(np.abs(steps), return_counts=True), strict=True):
        spectrum *= ((1 + turns**step) / 2) ** times
    chances = np.fft.irfft(spectrum, size)[: (total - abs(int(steps.sum()))) // 2 + 1]
    return float(np.clip(2 * chances.sum(), 0, 1))


def _measured(old: Tally, new: Tally, basis: Basis) -> tuple[Floats, Floats, float]:
    """The old rates, each sampled segment's differences, and the factor that makes their mean the whole's.

    The sample may hold more than its share of the changed segments, and that share is known.
    """
    whole, sample = _sorted(basis.whole), _sorted(basis.sample)
    before = by_segment(old)
    scale = 1.0
    if basis.waiting:
        scale = len(basis.changed) / len(whole) * len(sample) / len(basis.changed & basis.sample)
    return before[whole].mean(axis=0), (by_segment(new)[sample] - before[sample]).round(9), scale


def by_segment(tally: Tally) -> Floats:
    """A row for each place. Columns: the errors, the MQM penalty, then the errors of each category."""
    errors = tally.errors.where(tally.weight[tally.errors.row] > 0)
    place, weight = tally.place[errors.row], tally.weight[errors.row]
    size, width = len(tally.ledger.segments), len(tally.categories)
    totals = bootstrap.sum_by(np.column_stack([weight, weight * errors.penalty]), place, size)
    counts = np.bincount(place * width + errors.category, weight, size * width)
    return np.hstack([totals, counts.reshape(size, width)])


def _sorted(places: set[int]) -> Indices:
    return np.array(sorted(places), np.intp)
