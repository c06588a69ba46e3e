"""The change in each error rate between two versions, and whether it is more than chance."""

from typing import NamedTuple

import numpy as np

from mtcore.base import bootstrap
from mtcore.base.bootstrap import Floats
from workbench.analysis.intervals import Rate
from workbench.analysis.ledger import Indices
from workbench.analysis.significance import paired_test
from workbench.analysis.tally import Tally
from workbench.analysis.versions.basis import Basis

LEVEL = 0.05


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


def holm(p: Floats) -> Floats:
    """Corrected so that the chance of any false alarm among them stays at the level."""
    order, corrected = np.argsort(p), np.empty(len(p))
    corrected[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)).clip(max=1)
    return corrected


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
