"""Taking records into a study: all or nothing, and twice is the same as once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import TypeVar

from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair
from workbench.records import Error, Judgment, Output, Record, Segment, Status
from workbench.study.study import Settings, Study
from workbench.taxonomy import Category, load_taxonomy
from workbench.validation import clean_name

T = TypeVar("T")


@dataclass
class Added:
    """What an import brought that the study did not have."""

    segments: int = 0
    outputs: int = 0
    judgments: int = 0
    categories: list[str] = field(default_factory=list)


def import_into(path: Path, records: Sequence[Record], languages: LanguagePair | None = None) -> Added:
    """Add records to the study at `path`, which is made if it is missing."""
    if path.exists():
        with Study.open(path) as study:
            _check_languages(study, languages)
            return import_records(study, records)
    languages = languages or next((record.languages for record in records if record.languages), None)
    if languages is None:
        raise UserError(f"{path} is a new study and needs its language pair; give it as --lang de-en")
    with Study.create(path, Settings(languages), load_taxonomy()) as study:
        return import_records(study, records)


def import_records(study: Study, records: Sequence[Record]) -> Added:
    with study.transaction():
        intake = _Intake(study)
        intake.take_segments(records)
        intake.take_outputs(records)
        intake.take_judgments(records)
    return intake.added


class _Intake:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._systems = {system.name.casefold(): system.name for system in study.systems()}
        self._judges = {judge.casefold(): judge for judge in study.judgments.judges()}
        self.added = Added()

    def take_segments(self, records: Sequence[Record]) -> None:
        known = {segment.number: segment for segment in self._study.segments()}
        changed: dict[int, Segment] = {}
        for record in records:
            number = record.segment.number
            with _at(record):
                _check_languages(self._study, record.languages)
                merged = _merge(known.get(number, record.segment), record.segment)
            if merged != known.get(number):
                self.added.segments += number not in known
                known[number] = changed[number] = merged
        self._study.put_segments(changed.values())

    def take_outputs(self, records: Sequence[Record]) -> None:
        known: dict[str, dict[int, Output]] = {}
        fresh: defaultdict[str, dict[int, Output]] = defaultdict(dict)
        for record in records:
            if record.system is None:
                continue
            with _at(record):
                system, number = self._system(record.system), record.segment.number
                if system not in known:
                    known[system] = self._study.outputs(system)
                if record.output is None:
                    continue
                if number not in known[system]:
                    known[system][number] = fresh[system][number] = record.output
                elif known[system][number].text != record.output.text:
                    raise UserError(
                        f"'{system}' already has another output for segment {number}; "
                        "give a new version a name of its own"
                    )
        for system, outputs in fresh.items():
            self._study.add_outputs(system, outputs)
            self.added.outputs += len(outputs)

    def take_judgments(self, records: Sequence[Record]) -> None:
        seen: dict[object, tuple[Judgment, str]] = {}
        for record in records:
            if record.judgment is None:
                continue
            with _at(record):
                judgment = self._in_study_terms(record.judgment)
                is_draft = judgment.status is Status.DRAFT
                slot = judgment.segment, judgment.mt, judgment.judge, judgment.system, is_draft
                first, place = seen.setdefault(slot, (judgment, record.place))
                if first != judgment and not (first.revision and judgment.revision):
                    raise UserError(f"'{judgment.judge}' judges this output differently in {place}; keep one")
                self.added.judgments += self._store(judgment)

    def _store(self, judgment: Judgment) -> bool:
        judgments, revision = self._study.judgments, judgment.revision
        history = judgments.history(judgment)
        if not judgment.status.is_verdict and any(_outranks(old, judgment) for old in history):
            return False
        if revision and not judgments.has_revision(revision.id):
            judgments.adopt(judgment, revision)
        elif judgment in history:
            return False
        else:
            judgments.append(judgment)
        return True

    def _in_study_terms(self, judgment: Judgment) -> Judgment:
        """Spell its names as the study does."""
        judge = clean_name(judgment.judge, "judge")
        return replace(
            judgment,
            judge=self._judges.setdefault(judge.casefold(), judge),
            system=judgment.system and self._system(judgment.system),
            errors=tuple(map(self._categorised, judgment.errors)),
        )

    def _system(self, name: str) -> str:
        key = clean_name(name, "system").casefold()
        if key not in self._systems:
            self._systems[key] = self._study.add_system(name, {"kind": "import"}, {})
        return self._systems[key]

    def _categorised(self, error: Error) -> Error:
        if error.category is None:
            return error
        category = self._study.taxonomy.find(error.category)
        if category is None:
            name = clean_name(error.category, "category")
            # An id made from the name is the same in every copy of the study.
            category = Category(f"imported:{name.casefold()}", name)
            self._study.categories.add(category)
            self.added.categories.append(name)
        return error if error.category == category.name else replace(error, category=category.name)


def _outranks(old: Judgment, unfinished: Judgment) -> bool:
    """A proposal or a draft from a file never displaces the judge's later work."""
    if old.status is Status.DRAFT:
        return unfinished.status is Status.DRAFT
    if not old.status.is_verdict:
        return False
    return not (old.revision and unfinished.revision) or old.revision.time >= unfinished.revision.time


def _merge(old: Segment, new: Segment) -> Segment:
    """Fill in what `old` lacks. Where both have a text, it must be the same."""
    if old == new:
        return old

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


def _check_languages(study: Study, languages: LanguagePair | None) -> None:
    if languages and languages != study.settings.languages:
        raise UserError(f"the study is {study.settings.languages}, not {languages}; use a study of its own")


@contextmanager
def _at(record: Record) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise UserError(f"{record.place}: {error}") from None
