"""Taking records into a study: all or nothing, and twice is the same as once."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import TypeVar

from mtcore.base.errors import UserError
from workbench.records import Error, Judgment, Original, Output, Preference, Record, Segment, Status
from workbench.study.archive import Archive, archive_of, join_categories, restore
from workbench.study.contents import whole_records
from workbench.study.judgments import thread_of
from workbench.study.sampling import deal
from workbench.study.study import Study
from workbench.study.threads import Fork, Threads
from workbench.validation import clean_name, same_languages

T = TypeVar("T")


@dataclass
class Delivery:
    """What one file brings, in the study's segment numbers."""

    records: Sequence[Record] = ()
    preferences: Sequence[Preference] = ()
    originals: Sequence[Original] = ()
    archive: Archive | None = None
    name: str = ""
    """Of the file, for messages."""
    origin: Mapping[str, str] = field(default_factory=lambda: {"kind": "import"})
    """Of the systems that are new."""
    is_log: bool = False
    """Whether a judge's second rating of an output revises the first. Otherwise it is a mistake."""


@dataclass
class Added:
    """What an import brought that the study did not have."""

    segments: int = 0
    references: int = 0
    outputs: int = 0
    judgments: int = 0
    scores: int = 0
    preferences: int = 0
    systems: list[str] = field(default_factory=list)
    categories: list[str] = field(default_factory=list)
    forks: list[Fork] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)
    """Other things that differ between the study and a copy of it."""


def whole_study(study: Study) -> Delivery:
    """What makes the same study when an empty one takes it."""
    with study.database.snapshot():
        parts = whole_records(study), study.preferences.history(), study.originals(), archive_of(study)
    return Delivery(*parts, name=str(study.path))


def take(study: Study, deliveries: Sequence[Delivery]) -> Added:
    with study.transaction():
        is_new = not study.database.value("SELECT 1 FROM segments")
        intake = _Intake(study)
        intake.take_segments([record for delivery in deliveries for record in delivery.records])
        for delivery in deliveries:
            intake.take(delivery, is_new=is_new)
            is_new = is_new and delivery.archive is None
        if intake.added.segments and not all(delivery.archive for delivery in deliveries):
            deal(study)
    return intake.added


class _Intake:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._systems = {system.name.casefold(): system.name for system in study.systems()}
        self._judges = {
            judge.casefold(): judge for judge in [*study.assignments(), *study.judgments.judges()]
        }
        self._spellings: dict[str, str] = {}
        self._categories: dict[str, str] = {}
        self._segments = {segment.number: segment for segment in study.segments()}
        self._delivery = Delivery()
        self.added = Added()

    def take_segments(self, records: Sequence[Record]) -> None:
        known, changed, pairs = self._segments, {}, {None, self._study.settings.languages}
        for record in records:
            new, old = record.segment, known.get(record.segment.number)
            if record.languages not in pairs:
                with _at(record.place):
                    check_languages(self._study.settings.languages, record.languages or ())
                pairs.add(record.languages)
            if old is new:
                continue
            with _at(record.place):
                merged = _merge(old, new) if old else new
            if merged != old:
                self.added.segments += old is None
                self.added.references += _count_references(merged) - (_count_references(old) if old else 0)
                changed[new.number] = merged
            known[new.number] = merged
        self._study.put_segments(changed.values())

    def take(self, delivery: Delivery, *, is_new: bool) -> None:
        self._delivery, self._categories = delivery, {}
        conflicts: list[str] = []
        if archive := delivery.archive:
            with _at(delivery.name):
                self._categories = join_categories(self._study, archive.taxonomy, conflicts)
                for system in archive.systems:
                    if system.name.casefold() not in self._systems:
                        self._note_system(
                            self._study.add_system(system.name, system.origin, {}, system.added)
                        )
                restore(self._study, archive, conflicts, is_new=is_new)
        self.added.conflicts += [f"{delivery.name}: {conflict}" for conflict in conflicts]
        self._take_outputs()
        self._take_scores()
        self._take_judgments()
        with _at(delivery.name):
            self.added.preferences += self._study.preferences.adopt(
                [self._preference(preference) for preference in delivery.preferences]
            )
            for original in delivery.originals:
                name = original.system and self._system(original.system)
                self._study.add_original(original._replace(system=name))

    def _take_outputs(self) -> None:
        known: dict[str, dict[int, Output]] = {}
        fresh: defaultdict[str, dict[int, Output]] = defaultdict(dict)
        for record in self._delivery.records:
            if record.system is None:
                continue
            system, number = self._system(record.system, record.place), record.segment.number
            if system not in known:
                known[system] = self._study.outputs(system)
            if record.output is None:
                continue
            if number not in known[system]:
                known[system][number] = fresh[system][number] = record.output
            elif known[system][number].text != record.output.text:
                raise UserError(
                    f"{record.place}: '{system}' already has another output for segment {number}; "
                    "give a new version a name of its own"
                )
        for system, outputs in fresh.items():
            self._study.add_outputs(system, outputs)
            self.added.outputs += len(outputs)

    def _take_scores(self) -> None:
        """A metric's new values replace its old ones."""
        columns: defaultdict[tuple[str, str], dict[int, float]] = defaultdict(dict)
        for record in self._delivery.records:
            for metric, value in record.scores.items():
                system = self._system(record.system or "", record.place)
                columns[system, metric][record.segment.number] = value
        for (system, spelled), values in columns.items():
            with _at(self._delivery.name):
                metric = clean_name(spelled, "metric")
            names = [name for (name,) in self._study.database.run("SELECT DISTINCT metric FROM scores")]
            metric = next((name for name in names if name.casefold() == metric.casefold()), metric)
            old = self._study.scores(system).get(metric, {})
            fresh = {number: value for number, value in values.items() if old.get(number) != value}
            self._study.put_scores(system, metric, fresh)
            self.added.scores += len(fresh)

    def _take_judgments(self) -> None:
        history: list[Judgment] = []
        current: list[Judgment] = []
        seen: dict[object, tuple[Judgment, str]] = {}
        for record in self._delivery.records:
            if record.judgment is None and not record.history:
                continue
            with _at(record.place):
                history += map(self._in_study_terms, record.history)
                if record.judgment is None:
                    continue
                current.append(judgment := self._in_study_terms(record.judgment))
                slot = thread_of(judgment), judgment.status is Status.DRAFT
                first, place = seen.setdefault(slot, (judgment, record.place))
                if first != judgment and not (
                    self._delivery.is_log or (first.revision and judgment.revision)
                ):
                    raise UserError(f"'{judgment.judge}' judges this output differently in {place}; keep one")
        threads = Threads(self._study.judgments, history + current)
        for judgment in history:
            threads.adopt(judgment)
        for judgment in current:
            if not threads.adopt(judgment):
                threads.revise(judgment)
        count, forks = threads.store()
        self.added.judgments += count
        self.added.forks += forks

    def _in_study_terms(self, judgment: Judgment) -> Judgment:
        """Spell its names as the study does."""
        judge, system = self._judge(judgment.judge), judgment.system and self._system(judgment.system)
        errors = tuple(map(self._categorised, judgment.errors))
        if (judge, system, errors) == (judgment.judge, judgment.system, judgment.errors):
            return judgment
        return replace(judgment, judge=judge, system=system, errors=errors)

    def _preference(self, preference: Preference) -> Preference:
        if preference.segment not in self._segments:
            raise UserError(f"a preference is for segment {preference.segment}, which the study lacks")
        first, second = self._system(preference.first), self._system(preference.second)
        return preference._replace(judge=self._judge(preference.judge), first=first, second=second)

    def _judge(self, name: str) -> str:
        if name.casefold() not in self._judges:
            name = clean_name(name, "judge")
        return self._judges.setdefault(name.casefold(), name)

    def _system(self, name: str, place: str = "") -> str:
        if name not in self._spellings:
            with _at(place):
                key = clean_name(name, "system").casefold()
            if key not in self._systems:
                self._note_system(self._study.add_system(name, self._delivery.origin, {}))
            self._spellings[name] = self._systems[key]
        return self._spellings[name]

    def _note_system(self, name: str) -> None:
        self._systems[name.casefold()] = name
        self.added.systems.append(name)

    def _categorised(self, error: Error) -> Error:
        if error.category is None:
            return error
        if error.category not in self._categories:
            category = self._study.categories.find(error.category)
            if category is None:
                category = self._study.categories.create(error.category)
                self.added.categories.append(category.name)
            self._categories[error.category] = category.name
        name = self._categories[error.category]
        return error if error.category == name else replace(error, category=name)


def check_languages(wanted: Sequence[str | None], stated: Sequence[str | None]) -> None:
    if not same_languages(wanted, stated):
        ours, theirs = ("-".join(code or "?" for code in pair) for pair in (wanted, stated))
        raise UserError(f"the study is {ours}, not {theirs}; use a study of its own")


def _count_references(segment: Segment) -> int:
    return len(segment.references) - segment.references.count(None)


def _merge(old: Segment, new: Segment) -> Segment:
    """Fill in what `old` lacks. Where both have a text, it must be the same."""
    if old == new:
        return new

    def agreed(what: str, first: T, second: T) -> T:
        if None not in (first, second) and first != second:
            raise UserError(
                f"segment {old.number} already has another {what}; check that the segments are in step"
            )
        return second if first is None else first

    return Segment(
        old.number,
        agreed("source", old.source, new.source),
        tuple(agreed("reference", *pair) for pair in zip_longest(old.references, new.references)),
        agreed("document", old.document, new.document),
        agreed("domain", old.domain, new.domain),
    )


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}" if place else str(error)) from None
