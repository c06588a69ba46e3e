"""A study's outputs with their judgments, read once and cut down to a selection."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple, Self, cast

import numpy as np
from numpy.typing import NDArray

from mtcore.text.languages import base_language
from workbench.analysis.carry.vouching import Text, vouched
from workbench.analysis.intervals import enough_documents
from workbench.analysis.selection import Selection, parse_bound, parse_length, spelled_as_known
from workbench.records import Lesson, Segment, Status
from workbench.study import Study
from workbench.study.judgments import prevailing
from workbench.study.verdicts import Verdict, read_outputs, read_verdicts

Indices = NDArray[np.intp]

UNRATED = "unrated"
_UNSPACED_LANGUAGES = ("zh", "yue", "ja", "th", "lo", "km", "my", "bo")
_UNSPACED = "\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"


class Entry(NamedTuple):
    """One system's output of one segment."""

    place: int
    """In `Ledger.segments`."""
    mt: str
    verdicts: Sequence[Verdict]
    """At most one for each judge, of any status but draft."""


class Ledger:
    """It holds all that it needs, so it outlives the study's connection."""

    def __init__(self, study: Study, selection: Selection | None = None) -> None:
        selection = selection or Selection()
        self.languages = study.settings.languages
        self.versions = {system.name: system for system in study.select_systems(selection.systems)}
        self.systems = list(self.versions)
        self.scores = {system: study.scores(system) for system in self.systems}
        outputs = {system: read_outputs(study, system) for system in self.systems}
        verdicts = read_verdicts(study)
        # Others may be adding to the study, so what the rest refers to is read last.
        study.categories.forget()
        self.taxonomy, self.segments = study.taxonomy, study.segments()
        self.places = {segment.number: place for place, segment in enumerate(self.segments)}
        self.selection = self._as_known(selection, verdicts, study)
        judged: defaultdict[Text, list[Verdict]] = defaultdict(list)
        for verdict in verdicts:
            if not self.selection.judges or verdict.judge in self.selection.judges:
                judged[verdict.segment, verdict.mt].append(verdict)
        judged.update(_implied(judged, set().union(*outputs.values())))
        self.outputs = {
            system: [Entry(self.places[it[0]], it[1], _holding(judged.get(it, ()), system)) for it in own]
            for system, own in outputs.items()
        }
        """Of every segment, selected or not."""
        self.entries = {system: self._selected(system) for system in self.systems}

    @cached_property
    def words(self) -> Indices:
        """The length of each source. In a script without spaces, a character is a word."""
        split: Callable[[str], list[str]] = str.split
        if base_language(self.languages.source) in _UNSPACED_LANGUAGES:
            split = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+").findall
        return np.array([len(split(segment.source)) for segment in self.segments], np.intp)

    @cached_property
    def documents(self) -> Indices:
        """A number for each segment's document. A segment with none stands alone."""
        return number_distinct(it.number if it.document is None else it.document for it in self.segments)[0]

    def divide(self, places: Collection[int]) -> tuple[Self, Self]:
        """One without these segments, and one with them alone."""
        without, within = copy(self), copy(self)
        for part, inside in ((without, False), (within, True)):
            part.entries = {
                system: [it for it in own if (it.place in places) == inside]
                for system, own in self.entries.items()
            }
        return without, within

    def learned(self, system: str) -> dict[int, Lesson]:
        """The places of the segments that a version's training data or fixes came from."""
        found = ((number, how) for how in Lesson for number in self.versions[system].learned(how) or ())
        return {self.places[number]: how for number, how in found if number in self.places}

    def output(self, system: str, place: int) -> str | None:
        entries = self.outputs[system]
        at = bisect_left(entries, place, key=lambda entry: entry.place)
        return entries[at].mt if at < len(entries) and entries[at].place == place else None

    def clusters(self, places: Indices) -> Indices:
        """What to resample for these segments: their documents, or else themselves."""
        return self.documents[places] if enough_documents(self.documents[places]) else places

    def _as_known(self, selection: Selection, verdicts: Sequence[Verdict], study: Study) -> Selection:
        known: dict[str, tuple[str, Callable[[], Iterable[str | None]]]] = {
            "judges": (
                "judge",
                lambda: {it.judge for it in verdicts} | {it.judge for it in study.preferences.current()},
            ),
            "documents": ("document", lambda: (segment.document for segment in self.segments)),
            "domains": ("domain", lambda: (segment.domain for segment in self.segments)),
            "severities": (
                "severity",
                lambda: (severity_of(it.severity) for v in verdicts for it in v.errors),
            ),
        }
        spelled: dict[str, Any] = {
            field: tuple(spelled_as_known(wanted, set(filter(None, names())), kind))
            for field, (kind, names) in known.items()
            if (wanted := getattr(selection, field))
        }
        return replace(selection, systems=self.systems if selection.systems else (), **spelled)

    def _selected(self, system: str) -> list[Entry]:
        selection, entries = self.selection, self.outputs[system]

        def having(wanted: Callable[[Segment], bool]) -> list[Entry]:
            return [entry for entry in entries if wanted(self.segments[entry.place])]

        if selection.documents:
            entries = having(lambda segment: segment.document in selection.documents)
        if selection.domains:
            entries = having(lambda segment: segment.domain in selection.domains)
        if ranges := list(map(parse_length, selection.lengths)):
            fits = np.any([(least <= self.words) & (self.words <= most) for least, most in ranges], axis=0)
            entries = [entry for entry in entries if fits[entry.place]]
        for name, holds, limit in map(parse_bound, selection.scores):
            [metric] = spelled_as_known([name], {it for own in self.scores.values() for it in own}, "score")
            passing = {at for at, value in self.scores[system].get(metric, {}).items() if holds(value, limit)}
            entries = [entry for entry in entries if self.segments[entry.place].number in passing]
        return entries


def severity_of(stated: str | None) -> str:
    return (stated or UNRATED).casefold()


def number_distinct(values: Iterable[Any]) -> tuple[Indices, dict[Any, int]]:
    """The number of each value, and of each distinct one, counting from 0 as they first occur."""
    numbers: defaultdict[Any, int] = defaultdict()
    numbers.default_factory = numbers.__len__
    return np.fromiter(map(numbers.__getitem__, values), np.intp), numbers


def _implied(judged: Mapping[Text, Sequence[Verdict]], outputs: set[Text]) -> dict[Text, list[Verdict]]:
    """A verdict of no errors for each output that a judge has written as a post-edit."""
    found: defaultdict[Text, dict[str, Verdict]] = defaultdict(dict)
    for (number, text), judge in vouched(judged, outputs):
        found[number, text][judge] = Verdict(number, text, judge, Status.CONFIRMED, text, (), implied=True)
    return {text: list(own.values()) for text, own in found.items()}


def _holding(verdicts: Sequence[Verdict], system: str) -> Sequence[Verdict]:
    if len(verdicts) < 2:
        return verdicts
    if not any(map(attrgetter("system"), verdicts)):  # Then each judge has one.
        return sorted(verdicts, key=attrgetter("judge"))
    return cast("list[Verdict]", prevailing(cast("Any", verdicts), system, verdicts[0].mt))
