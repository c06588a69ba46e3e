"""How far two judges of the same output agree: on whether it has errors, where, and of which kind."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from mtcore.base.bootstrap import Floats
from workbench.analysis import mqm
from workbench.analysis.intervals import Rate, rates, resampled
from workbench.analysis.ledger import Indices, Ledger, number_distinct, severity_of
from workbench.analysis.ngrams import divide
from workbench.analysis.tally import UNTAGGED
from workbench.records import Spans, Status
from workbench.study.marks import Mark
from workbench.study.verdicts import Verdict

UNMARKED = "(not marked)"


class Level(NamedTuple):
    cases: int
    agreed: int
    share: Rate | None
    kappa: Rate | None = None
    """The share corrected for chance, with the judges' labels pooled (Fleiss' kappa for two)."""


@dataclass(frozen=True)
class Agreement:
    pairs: int
    """Of judgments of the same output."""
    has_errors: Level
    spans: Level
    """Of the errors that either judge marked, those that overlap one of the other's. This is their F1."""
    categories: Level
    """Of the pairs of overlapping errors, those of the same category."""


@dataclass(frozen=True)
class AgreementReport:
    overall: Agreement
    judges: dict[str, dict[str, Agreement]]
    """Each two judges once, in the order of their names."""
    confusion: dict[str, dict[str, int]]
    """By one judge's category, then the other's. A pair of different categories stands under both."""


class Meeting(NamedTuple):
    """Two judgments of one output."""

    place: int
    system: str
    first: Verdict
    second: Verdict


class Pairing:
    """Every meeting in a ledger, with the errors of each matched up."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self.meetings = list(_meetings(ledger))
        categories = [*ledger.taxonomy.categories, UNTAGGED]
        self.names = [*(category.name for category in categories), UNMARKED]
        index = {it.id: at for at, it in enumerate(categories) if not mqm.is_excused(it)}
        severities, unmarked = ledger.selection.severities, len(categories)

        def errors(verdict: Verdict) -> dict[int, Mark]:
            return {
                at: mark
                for at, mark in enumerate(verdict.errors)
                if mark.category in index and (not severities or severity_of(mark.severity) in severities)
            }

        links: list[int] = []
        for row, (_, _, first, second) in enumerate(self.meetings):
            ours, theirs = errors(first), errors(second)
            for i, j in match(ours, theirs):
                one = index[ours[i].category] if i >= 0 else unmarked
                other = index[theirs[j].category] if j >= 0 else unmarked
                links += row, i, j, one, other
        self.links = np.array(links, np.intp).reshape(-1, 5)
        """A meeting, an error's position with each judge or -1, and the index in `names` of each."""

    def report(self) -> AgreementReport | None:
        if not self.meetings:
            return None
        places = np.array([meeting.place for meeting in self.meetings])
        counts, (codes, pairs) = self.counts, self.judges
        judges: defaultdict[str, dict[str, Agreement]] = defaultdict(dict)
        overall = _agreement(counts, self._ledger.clusters(places))
        for first, second in sorted(pairs):
            rows = codes == pairs[first, second]
            own = overall if rows.all() else _agreement(counts[rows], self._ledger.clusters(places[rows]))
            judges[first][second] = own
        confusion: defaultdict[str, dict[str, int]] = defaultdict(dict)
        for cell, count in Counter(self.cells.tolist()).most_common():
            first, second = (self.names[at] for at in divmod(cell, len(self.names)))
            confusion[first][second] = confusion[second][first] = count
        return AgreementReport(overall, dict(judges), dict(confusion))

    @cached_property
    def cells(self) -> Indices:
        """A number for each link's two categories, whichever judge gave which."""
        return np.asarray(np.sort(self.links[:, 3:]) @ [len(self.names), 1])

    @cached_property
    def judges(self) -> tuple[Indices, dict[tuple[str, str], int]]:
        return number_distinct((it.first.judge, it.second.judge) for it in self.meetings)

    @cached_property
    def counts(self) -> Floats:
        """For each meeting: the judges who found errors, the errors, their matches, the matches of one
        category, and then how often each category that occurs was given in a match."""
        size, (row, ours, theirs, one, other) = len(self.meetings), self.links.T
        marked = [np.bincount(row, side >= 0, size) for side in (ours, theirs)]
        both = (ours >= 0) & (theirs >= 0)
        used, label = np.unique(np.concatenate([one[both], other[both]]), return_inverse=True)
        labels = np.bincount(np.tile(row[both], 2) * len(used) + label, minlength=size * len(used))
        columns = [np.sign(marked).sum(axis=0), sum(marked), np.bincount(row, both, size)]
        return np.column_stack(
            [*columns, np.bincount(row, one == other, size), labels.reshape(size, len(used))]
        )


def match(ours: Mapping[int, Mark], theirs: Mapping[int, Mark]) -> list[tuple[int, int]]:
    """Pair up errors one to one, the most overlapping first. -1 stands beside an error with no partner."""
    overlaps = [
        (-share, one.category != other.category, i, j)
        for i, one in ours.items()
        for j, other in theirs.items()
        if (share := _overlap(one, other))
    ]
    partners: dict[int, int] = {}
    taken = set()
    for _, _, i, j in sorted(overlaps):
        if i not in partners and j not in taken:
            partners[i] = j
            taken.add(j)
    return [(i, partners.get(i, -1)) for i in ours] + [(-1, j) for j in theirs if j not in taken]


def _overlap(one: Mark, other: Mark) -> float:
    if one.source and other.source:
        return max(_shared(one.mt, other.mt), _shared(one.source, other.source))
    if one.mt or other.mt or one.source or other.source:
        return _shared(one.mt, other.mt)
    # An error with no place, as some tools record an omission, matches another of its category.
    return one.category == other.category


def _shared(ours: Spans, theirs: Spans) -> float:
    """The best intersection over union of two spans. The place of a missing word is one character wide."""
    best = 0.0
    for start, end in ours:
        for low, high in theirs:
            if low <= end and start <= high:
                ends = max(end, start + 1), max(high, low + 1)
                best = max(best, (min(ends) - max(start, low)) / (max(ends) - min(start, low)))
    return best


def _meetings(ledger: Ledger) -> Iterator[Meeting]:
    """Each once, however many systems share the output.

    A settled judgment has seen the others, and an implied one has not seen the output.
    """
    seen = set()
    for system, entries in ledger.entries.items():
        for place, _, verdicts in entries:
            if len(verdicts) > 1:
                own = [
                    it for it in verdicts if it.status is Status.CONFIRMED and not (it.settled or it.implied)
                ]
                for first, second in combinations(own, 2):
                    if (key := (id(first), id(second))) not in seen:
                        seen.add(key)
                        yield Meeting(place, system, first, second)


def _agreement(counts: Floats, clusters: Indices) -> Agreement:
    faulting, errors, matches, alike = counts[:, :4].T
    votes = np.column_stack([faulting, 2 - faulting])
    return Agreement(
        len(counts),
        _level(np.ones(len(counts)), (faulting != 1).astype(float), clusters, votes),
        _level(errors, 2 * matches, clusters),
        _level(matches, alike, clusters, counts[:, 4:]),
    )


def _level(cases: Floats, agreed: Floats, clusters: Indices, labels: Floats | None = None) -> Level:
    if not cases.any():
        return Level(0, 0, None)
    [share] = rates(agreed[:, None], cases, clusters, shares=True)
    level = Level(int(cases.sum()), int(agreed.sum()), share)
    if labels is None or np.count_nonzero(labels.sum(axis=0)) < 2:
        return level
    value, *ends = resampled(np.column_stack([cases, agreed, labels]), _kappa, clusters)
    return level._replace(kappa=Rate(value or 0.0, *(end and min(1.0, max(-1.0, end)) for end in ends)))


def _kappa(sums: Floats) -> Floats:
    chance = np.square(divide(sums[..., 2:], 2 * sums[..., :1])).sum(axis=-1)
    return 1 - divide(1 - divide(sums[..., 1], sums[..., 0]), 1 - chance)
