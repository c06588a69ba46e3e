"""What one system's errors add up to: Koehn's tables, with an interval for each rate."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mtcore.base.bootstrap import Floats
from workbench.analysis import mqm
from workbench.analysis.intervals import Rate, rates
from workbench.analysis.ledger import Indices
from workbench.analysis.tally import BUCKETS, Tally, tidy

_CORRECTIONS_SHOWN = 5


@dataclass(frozen=True)
class Profile:
    """A count is fractional where the judges of a segment differ. Rates are for one segment."""

    judged: int
    errors: float
    distribution: dict[str, float]
    distribution_shares: dict[str, Rate]
    categories: dict[str, float]
    """Those that occur, most frequent first."""
    category_rates: dict[str, Rate]
    groups: dict[str, float]
    group_rates: dict[str, Rate]
    operations: dict[str, dict[str, float]]
    """Errors by operation, then by word class."""
    excused: dict[str, float]
    """Marks that are no errors of the system's, such as faults of the source."""


class Correction(NamedTuple):
    old: str
    new: str | None
    errors: float


class Part(NamedTuple):
    """The figures for one judge, document, domain, length or severity."""

    judged: int
    errors: float
    errors_per_sentence: Rate
    errors_per_100_words: Rate
    mqm: Rate | None


def profile(tally: Tally) -> Profile:
    categories, errors = tally.categories, tally.errors
    totals = tally.totals(errors, errors.category, len(categories))
    found = sorted((at for at, total in enumerate(totals) if total), key=lambda at: -totals[at])
    table = tally.by_unit(errors.row, errors.category, len(categories))[:, found]
    groups = tally.ledger.taxonomy.groups
    members = np.array([[categories[at].id in group for group in groups.values()] for at in found], float)
    grouped = table @ members.reshape(len(found), len(groups))
    buckets = tally.by_unit(np.arange(len(tally.place)), tally.buckets, len(BUCKETS))
    operations: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for at in found:
        if operation := categories[at].operation:
            row, word_class = operations[operation], categories[at].word_class or "any"
            row[word_class] = tidy(row.get(word_class, 0) + totals[at])
    excused = tally.totals(tally.excused, tally.excused.category)
    judged, names = round(tally.weight.sum()), [categories[at].name for at in found]

    def rated(labels: Iterable[str], amounts: Floats, *, shares: bool = False) -> dict[str, Rate]:
        if not judged:
            return {}
        return dict(zip(labels, rates(amounts, buckets.sum(axis=1), None, shares=shares), strict=True))

    return Profile(
        judged=judged,
        errors=tidy(float(tally.weight @ tally.sizes)),
        distribution=dict(zip(BUCKETS, map(tidy, buckets.sum(axis=0)), strict=True)),
        distribution_shares=rated(BUCKETS, buckets, shares=True),
        categories={categories[at].name: totals[at] for at in found},
        category_rates=rated(names, table),
        groups=dict(zip(groups, map(tidy, grouped.sum(axis=0)), strict=True)),
        group_rates=rated(groups, grouped),
        operations=dict(operations),
        excused={categories[at].name: total for at, total in enumerate(excused) if total},
    )


def frequent_corrections(tally: Tally) -> dict[str, list[Correction]]:
    """The most frequent of each category."""
    codes, corrections = tally.corrections[0], list(tally.corrections[1])
    totals = np.bincount(codes, tally.weight[tally.errors.row], len(corrections))
    category = np.zeros(len(corrections), np.intp)
    category[codes] = tally.errors.category
    found = {}
    for at in np.flatnonzero(np.bincount(category, totals)).tolist():
        own = np.flatnonzero((category == at) & (totals > 0))
        # Two more than are shown, in case errors with no words at all are among them.
        best = own[np.argsort(-totals[own], kind="stable")[: _CORRECTIONS_SHOWN + 2]].tolist()
        listed = [Correction(corrections[it][1], corrections[it][2], tidy(totals[it])) for it in best]
        listed = [it for it in listed if it.old or it.new]
        found[tally.categories[at].name] = listed[:_CORRECTIONS_SHOWN]
    return found


def breakdown(tally: Tally, facet: str) -> dict[str, Part]:
    if facet != "severity":
        weight = np.ones_like(tally.weight) if facet == "judge" else tally.weight
        parts = tally.parts(facet).items()
        return {name: _part(tally, rows, weight, tally.sizes, tally.penalties) for name, rows in parts}
    found, size, gravest_first = {}, len(tally.weight), [*mqm.SEVERITIES, *sorted(tally.severities)]
    for name in sorted(tally.severities, key=gravest_first.index):
        errors = tally.errors.where(tally.errors.severity == tally.severities.index(name))
        sizes, penalties = (np.bincount(errors.row, it, size).astype(float) for it in (None, errors.penalty))
        found[name] = _part(tally, tally.rows, tally.weight, sizes, penalties)
    return {name: part for name, part in found.items() if part.errors}


def _part(tally: Tally, rows: Indices, weights: Floats, sizes: Floats, penalties: Floats) -> Part:
    weight, clusters = weights[rows], tally.clusters(rows)
    errors, penalty = weight * sizes[rows], weight * penalties[rows]
    per_sentence, score = rates(np.column_stack([errors, np.nan_to_num(penalty)]), weight, clusters)
    [per_word] = rates(errors[:, None], weight * tally.ledger.words[tally.place[rows]], clusters)
    return Part(
        round(weight.sum()),
        tidy(errors.sum()),
        per_sentence,
        per_word.times(100),
        None if np.isnan(penalty).any() else score,
    )
