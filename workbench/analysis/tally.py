"""One system's confirmed judgments and their errors as arrays, from which every count is a sum."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from copy import copy
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from mtcore.base.bootstrap import Floats
from workbench.analysis import mqm
from workbench.analysis.counts import speaking
from workbench.analysis.ledger import Entry, Indices, Ledger, number_distinct, severity_of
from workbench.records import Spans, Status
from workbench.study.verdicts import Verdict
from workbench.taxonomy import Category

BUCKETS = ("0", "1", "2", "3", ">3")
FACETS = ("judge", "document", "domain", "length", "severity")
BREAKDOWNS = (*FACETS, "topic")
UNTAGGED = Category("", "Untagged")
_LENGTHS = ("0-9", "10-19", "20-29", "30-39", "40-")


class Errors(NamedTuple):
    """Parallel arrays, in the order of the judgments."""

    row: Indices
    position: Indices
    """Among the errors of its judgment."""
    category: Indices
    severity: Indices
    penalty: Floats
    """NaN without a known severity."""

    def where(self, chosen: np.ndarray) -> "Errors":
        return Errors._make(column[chosen] for column in self)


class Tally:
    """A row is a confirmed judgment. The judges of a segment share a weight of 1; the overruled have 0."""

    def __init__(self, ledger: Ledger, system: str, entries: Sequence[Entry] | None = None) -> None:
        self.ledger, self.system = ledger, system
        self.verdicts: list[Verdict] = []
        places, weights, confirmed = [], [], Status.CONFIRMED
        for entry in ledger.entries[system] if entries is None else entries:
            found = [verdict for verdict in entry.verdicts if verdict.status is confirmed]
            voices = len(speaking(found)) if len(found) > 1 else 1
            for verdict in found:
                self.verdicts.append(verdict)
                places.append(entry.place)
                weights.append((verdict.settled or voices == len(found)) / voices)
        self.place, self.weight = np.array(places, np.intp), np.array(weights, np.float64)
        self.categories = [*ledger.taxonomy.categories, UNTAGGED]
        marks, self.severities = self._marks()
        if wanted := ledger.selection.severities:
            marks = marks.where(np.array([it in wanted for it in self.severities], bool)[marks.severity])
        excused = np.array(list(map(mqm.is_excused, self.categories)))[marks.category]
        self.errors, self.excused = marks.where(~excused), marks.where(excused)

    def _marks(self) -> tuple[Errors, list[str]]:
        sizes = np.array([len(verdict.errors) for verdict in self.verdicts], np.intp)
        row = np.repeat(np.arange(len(sizes)), sizes)
        kind, kinds = number_distinct(
            (mark.category, mark.severity) for it in self.verdicts for mark in it.errors
        )
        index = {category.id: at for at, category in enumerate(self.categories)}
        category = [index[identifier] for identifier, _ in kinds]
        labels = [severity_of(severity) for _, severity in kinds]
        severity, severities = number_distinct(labels)
        penalty = [mqm.penalty(self.categories[at], it) for at, it in zip(category, labels, strict=True)]
        position = np.arange(len(row)) - (np.cumsum(sizes) - sizes)[row]
        categories, penalties = np.array(category, np.intp)[kind], np.array(penalty, np.float64)[kind]
        return Errors(row, position, categories, severity[kind], penalties), list(severities)

    def within(self, places: Collection[int]) -> Self:
        """The same tally, counting only these segments."""
        part = copy(self)
        part.weight = self.weight * np.isin(self.place, list(places))
        return part

    @property
    def rows(self) -> Indices:
        """Those that count."""
        return np.flatnonzero(self.weight)

    @property
    def judged(self) -> set[int]:
        """The places of the segments."""
        return set(self.place[self.rows].tolist())

    @cached_property
    def seen(self) -> set[int]:
        """The places of the judged outputs, without those that are only known from a post-edit."""
        return {at for at, it in zip(self.place.tolist(), self.verdicts, strict=True) if not it.implied}

    @cached_property
    def texts(self) -> dict[int, str]:
        """Each output by its place."""
        return {entry.place: entry.mt for entry in self.ledger.entries[self.system]}

    @cached_property
    def sizes(self) -> Floats:
        """The errors of each row."""
        return np.bincount(self.errors.row, minlength=len(self.place)).astype(np.float64)

    @cached_property
    def penalties(self) -> Floats:
        """The MQM penalty of each row, NaN where an error has no severity."""
        return np.bincount(self.errors.row, self.errors.penalty, len(self.place)).astype(np.float64)

    @cached_property
    def buckets(self) -> Indices:
        return np.minimum(self.sizes, len(BUCKETS) - 1).astype(np.intp)

    @cached_property
    def corrections(self) -> tuple[Indices, dict[tuple[int, str, str | None], int]]:
        """A number for each error, by its category, its words and what a post-edit made of them."""
        found = []
        for row, position, category in zip(*(column.tolist() for column in self.errors[:3]), strict=True):
            verdict = self.verdicts[row]
            mark, post_edit = verdict.errors[position], verdict.post_edit
            new = _excerpt(post_edit, mark.post_edit) if mark.post_edit and post_edit is not None else None
            found.append((category, _excerpt(verdict.mt, mark.mt), new))
        return number_distinct(found)

    def by_unit(self, rows: Indices, codes: Indices, size: int) -> Floats:
        """Shape (documents or segments, size): the weight of the events of each code, given their rows."""
        counting, unit = self.rows, np.zeros(len(self.place), np.intp)
        distinct, unit[counting] = np.unique(self.clusters(counting), return_inverse=True)
        if not len(distinct):
            return np.zeros((0, size))
        counts = np.bincount(unit[rows] * size + codes, self.weight[rows], len(distinct) * size)
        return counts.reshape(len(distinct), size).astype(np.float64, copy=False)

    def totals(self, errors: Errors, codes: Indices, size: int = 0) -> list[float]:
        return list(map(tidy, np.bincount(codes, self.weight[errors.row], size).tolist()))

    def set_aside(self, statuses: Collection[Status]) -> list[Verdict]:
        """For each output with no confirmed judgment, one of these statuses if it has any."""
        judged = set(self.place.tolist())
        rest = (it.verdicts for it in self.ledger.entries[self.system] if it.place not in judged)
        return [found[0] for own in rest if own and (found := [it for it in own if it.status in statuses])]

    @cached_property
    def flagged(self) -> dict[str, list[Verdict]]:
        """For each flag, one judgment of each output that has it."""
        found: defaultdict[str, dict[int, Verdict]] = defaultdict(dict)
        for entry in self.ledger.entries[self.system]:
            for verdict in entry.verdicts:
                if verdict.extra and isinstance(flags := verdict.extra.get("flags"), list):
                    for flag in flags:
                        found[str(flag)][entry.place] = verdict
        return {flag: list(found[flag].values()) for flag in sorted(found)}

    def clusters(self, rows: Indices) -> Indices:
        return self.ledger.clusters(self.place[rows])

    def parts(self, facet: str) -> dict[str, Indices]:
        """The rows of each judge, document, domain or length. A judge keeps the rows that were overruled."""
        rows = np.arange(len(self.place)) if facet == "judge" else self.rows
        if facet == "judge":
            codes, names = number_distinct(verdict.judge for verdict in self.verdicts)
        elif facet == "length":
            codes, names = (
                np.minimum(self.ledger.words[self.place[rows]] // 10, 4),
                dict.fromkeys(_LENGTHS, 0),
            )
        else:
            segments = map(self.ledger.segments.__getitem__, self.place[rows].tolist())
            codes, names = number_distinct(getattr(segment, facet) or "(none)" for segment in segments)
        groups = np.split(rows[np.argsort(codes, kind="stable")], np.cumsum(np.bincount(codes))[:-1])
        return dict(sorted((name, group) for name, group in zip(names, groups, strict=False) if len(group)))


def tidy(count: float) -> float:
    """Three thirds are 1, and neither 1.0 nor 0.9999999."""
    count = round(float(count), 6)
    return int(count) if count == int(count) else count


def _excerpt(text: str, spans: Spans) -> str:
    if len(spans) == 1:
        [(start, end)] = spans
        return text[start:end]
    return " … ".join([text[start:end] for start, end in spans if start < end])
