"""The judgments behind a count, with their spans marked."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple, overload

import numpy as np

from workbench.analysis.agreement import Pairing
from workbench.analysis.ledger import Indices, Ledger
from workbench.analysis.preferences import Votes
from workbench.analysis.tally import BUCKETS, UNTAGGED, Errors, Tally
from workbench.records import Status
from workbench.study.verdicts import Verdict


class Passage(NamedTuple):
    label: str
    text: str
    language: str
    marks: Sequence[tuple[int, int, int]] = ()
    """The start and end of each span, and the index in `Example.errors` of its error."""
    corrected: bool = False
    """Whether the marks show what is right, and not what is wrong."""


class Example(NamedTuple):
    """`segment`, `system` and `judge` say what to open for editing. An estimate has no judge."""

    segment: int
    system: str
    judge: str
    passages: tuple[Passage, ...]
    errors: tuple[str, ...] = ()
    """A line for each: its category, severity and note."""


class Hit(NamedTuple):
    example: Example
    focus: Sequence[int] = ()
    """The errors that the count is of. None stands out where it counts whole segments."""


class Hits(Sequence[Hit]):
    """Made as they are read, so that a count of thousands opens at once."""

    def __init__(self, size: int, make: Callable[[int], Hit]) -> None:
        self._range, self._make = range(size), make

    def __len__(self) -> int:
        return len(self._range)

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice) -> list[Hit]: ...
    def __getitem__(self, index: int | slice) -> Hit | list[Hit]:
        chosen = self._range[index]
        return self._make(chosen) if isinstance(chosen, int) else list(map(self._make, chosen))


def chained(parts: Sequence[Sequence[Hit]]) -> Hits:
    starts = [0, *accumulate(map(len, parts))]
    return Hits(starts[-1], lambda at: parts[(part := bisect_right(starts, at) - 1)][at - starts[part]])


class Finder:
    """Looks up the examples of one tally's counts."""

    def __init__(self, tally: Tally) -> None:
        self._tally = tally
        self._examples: dict[int, Example] = {}
        self._parts: dict[str, dict[str, Indices]] = {}

    def within(self, places: Collection[int]) -> "Finder":
        part = Finder(self._tally.within(places))
        part._examples = self._examples
        return part

    def judged(self, *, bucket: str | None = None, part: tuple[str, str] | None = None) -> Hits:
        """The judgments with so many errors, or of a part such as `("domain", "news")`."""
        rows = self._rows(part)
        if bucket is not None:
            rows = rows[self._tally.buckets[rows] == BUCKETS.index(bucket)]
        return self._whole(rows)

    def at(self, places: Indices) -> Hits:
        """The judgments of these segments."""
        tally = self._tally
        rows = np.flatnonzero(np.isin(tally.place, places, kind="table"))
        return self._whole(rows[tally.weight[rows] > 0])

    def errors_at(self, places: Indices, kind: Callable[[Tally], np.ndarray] | None = None) -> Hits:
        """The judgments of these segments that have errors, or errors that `kind` picks."""
        tally = self._tally
        errors = tally.errors.where(kind(tally)) if kind else tally.errors
        return self._hits(errors.where((np.isin(tally.place, places) & (tally.weight > 0))[errors.row]))

    def errors(
        self,
        categories: Collection[str] | None = None,
        *,
        part: tuple[str, str] | None = None,
        correction: tuple[str, str | None] | None = None,
        excused: bool = False,
    ) -> Hits:
        """The judgments with errors of these categories, or of any."""
        tally = self._tally
        errors = tally.excused if excused else tally.errors
        chosen = np.ones(len(errors.row), bool)
        if categories is not None:
            wanted = np.array([category.name in categories for category in tally.categories])
            chosen = wanted[errors.category]
            if correction:
                codes, known = tally.corrections
                chosen &= codes == known[int(wanted.argmax()), *correction]
        if part and part[0] == "severity":
            chosen &= errors.severity == tally.severities.index(part[1])
        inside = np.zeros(len(tally.place), bool)
        inside[self._rows(part)] = True
        return self._hits(errors.where(np.flatnonzero(chosen & inside[errors.row])))

    def chosen(self, indices: Sequence[int]) -> Hits:
        """The judgments with these of the tally's errors."""
        return self._hits(self._tally.errors.where(np.array(indices, np.intp)))

    def set_aside(self, statuses: Collection[Status]) -> Hits:
        return self._of(self._tally.set_aside(statuses))

    def flagged(self, flag: str) -> Hits:
        return self._of(self._tally.flagged[flag])

    def _whole(self, rows: Indices) -> Hits:
        return Hits(len(rows), lambda at: Hit(self._example(int(rows[at]))))

    def _of(self, found: Sequence[Verdict]) -> Hits:
        return Hits(len(found), lambda at: Hit(example(self._tally.ledger, self._tally.system, found[at])))

    def _rows(self, part: tuple[str, str] | None) -> Indices:
        if part is None or part[0] == "severity":
            return self._tally.rows
        if part[0] not in self._parts:
            self._parts[part[0]] = self._tally.parts(part[0])
        return self._parts[part[0]][part[1]]

    def _hits(self, errors: Errors) -> Hits:
        starts = np.flatnonzero(np.diff(errors.row, prepend=-1, append=-1))

        def make(at: int) -> Hit:
            start, end = starts[at : at + 2].tolist()
            return Hit(self._example(int(errors.row[start])), errors.position[start:end].tolist())

        return Hits(max(0, len(starts) - 1), make)

    def _example(self, row: int) -> Example:
        if row not in self._examples:
            self._examples[row] = example(self._tally.ledger, self._tally.system, self._tally.verdicts[row])
        return self._examples[row]


def example(ledger: Ledger, system: str, *verdicts: Verdict) -> Example:
    """One output as one judge marked it, or as several did, one below the other."""
    segment = ledger.segments[ledger.places[verdicts[0].segment]]
    source, target = ledger.languages
    errors: list[str] = []
    in_source: list[tuple[int, int, int]] = []
    passages = []
    for verdict in verdicts:
        sides = {"source": in_source, "mt": [], "post_edit": []}
        for mark in verdict.errors:
            for marks, spans in zip(sides.values(), (mark.source, mark.mt, mark.post_edit), strict=True):
                for start, end in spans:
                    marks.append((start, end, len(errors)))
            category = ledger.taxonomy.by_id.get(mark.category, UNTAGGED).name
            judge = verdict.judge if len(verdicts) > 1 else None
            errors.append(" · ".join(filter(None, (judge, category, mark.severity, mark.note))))
        passages.append(
            Passage(verdict.judge if len(verdicts) > 1 else "Output", verdict.mt, target, sides["mt"])
        )
        if verdict.post_edit not in (None, verdict.mt):
            label = "Post-edit" if verdict.judge else "Reference"
            passages.append(Passage(label, verdict.post_edit or "", target, sides["post_edit"], True))
    if verdicts[0].judge:
        passages += [Passage("Reference", text, target) for text in segment.references if text]
    first = Passage("Source", segment.source, source, in_source)
    return Example(segment.number, system, verdicts[0].judge, (first, *passages), tuple(errors))


def outputs(ledger: Ledger, system: str, places: Indices) -> Hits:
    """The selected outputs of these segments beside their references, judged or not."""
    entries = ledger.entries[system]
    found = ((bisect_left(entries, place, key=attrgetter("place")), place) for place in places.tolist())
    chosen = [at for at, place in found if at < len(entries) and entries[at].place == place]

    def make(at: int) -> Hit:
        entry, (source, target) = entries[chosen[at]], ledger.languages
        segment = ledger.segments[entry.place]
        passages = [Passage("Source", segment.source, source), Passage("Output", entry.mt, target)]
        passages += [Passage("Reference", text, target) for text in segment.references if text]
        return Hit(Example(segment.number, system, "", tuple(passages)))

    return Hits(len(chosen), make)


class Disputes:
    """Looks up the examples of the agreement's counts."""

    def __init__(self, ledger: Ledger, pairing: Pairing) -> None:
        self._ledger, self._pairing = ledger, pairing
        self._examples: dict[int, Example] = {}

    def meetings(self, judges: tuple[str, str]) -> Hits:
        codes, pairs = self._pairing.judges
        rows = np.flatnonzero(codes == pairs[judges])
        return Hits(len(rows), lambda at: Hit(self._example(int(rows[at]))))

    def confusion(self, ours: Collection[str], theirs: Collection[str]) -> Hits:
        """The errors to which one judge gave one of the first categories, and the other one of the second."""
        one, other = (np.array([it in side for it in self._pairing.names]) for side in (ours, theirs))
        wanted = np.outer(one, other) | np.outer(other, one)
        return self._hits(self._pairing.links[wanted.ravel()[self._pairing.cells]])

    def cases(self, level: str, *, agreed: bool) -> Hits:
        """What was compared at a level of `Agreement`, or only what the judges agreed on."""
        links = self._pairing.links
        if level == "has_errors":
            rows = np.flatnonzero((self._pairing.counts[:, 0] != 1) | (not agreed))
            return Hits(len(rows), lambda at: Hit(self._example(int(rows[at]))))
        if level == "categories" or agreed:
            links = links[(links[:, 1:3] >= 0).all(axis=1)]
        return self._hits(links[links[:, 3] == links[:, 4]] if level == "categories" and agreed else links)

    def _hits(self, links: Indices) -> Hits:
        def make(at: int) -> Hit:
            row, ours, theirs = links[at, :3].tolist()
            offset = len(self._pairing.meetings[row].first.errors)
            return Hit(self._example(row), [ours] * (ours >= 0) + [offset + theirs] * (theirs >= 0))

        return Hits(len(links), make)

    def _example(self, row: int) -> Example:
        if row not in self._examples:
            self._examples[row] = example(self._ledger, *self._pairing.meetings[row][1:])
        return self._examples[row]


def duels(ledger: Ledger, votes: Votes, first: str, second: str, outcomes: Iterable[int]) -> Hits:
    """The two outputs wherever the vote for `first` was one of these: 1, 0 or -1."""
    places, cast = votes.between(first, second)
    chosen = sorted(places[np.isin(cast, list(outcomes))].tolist())

    def make(at: int) -> Hit:
        segment, (source, target) = ledger.segments[chosen[at]], ledger.languages
        outputs = [Passage(it, ledger.output(it, chosen[at]) or "", target) for it in (first, second)]
        return Hit(Example(segment.number, first, "", (Passage("Source", segment.source, source), *outputs)))

    return Hits(len(chosen), make)
