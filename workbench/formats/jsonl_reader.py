"""Reading and checking our own records. docs/formats.md lists the keys."""

import re
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    Base64Bytes,
    BaseModel,
    BeforeValidator,
    Field,
    FiniteFloat,
    StrictInt,
    model_validator,
)

from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair
from workbench.formats.files import InputFile, checked
from workbench.records import (
    Error,
    Judgment,
    Link,
    Original,
    Output,
    Preference,
    Record,
    Revision,
    Segment,
    Spans,
    Status,
)
from workbench.study.archive import Archive
from workbench.study.database import to_timestamp, too_new
from workbench.study.intake import Delivery
from workbench.study.schema import MIGRATIONS
from workbench.validation import check_length

_LARGEST = 2**31 - 1


def _storable(time: datetime) -> datetime:
    to_timestamp(time)
    return time


def _read_status(value: object) -> object:
    name = value.strip().lower() if isinstance(value, str) else value
    if name not in list(Status):
        raise ValueError(f"'{value}' is none of {', '.join(it for it in Status if it != Status.WITHDRAWN)}")
    return name


class _Error(BaseModel, extra="allow"):
    category: str | None
    mt_spans: Spans = ()
    post_edit_spans: Spans = ()
    source_spans: Spans = ()
    severity: str | None = None
    note: str | None = None


class _Marks(BaseModel):
    """The further keys that the judging screen writes and reads."""

    flags: list[str] = []
    dismissed: list[tuple[StrictInt, StrictInt]] = []
    settles: list[str] = []


class _Judgment(BaseModel, extra="allow", coerce_numbers_to_str=True):
    mt: str | None = None
    judge: str | None = None
    status: Annotated[Status, BeforeValidator(_read_status)] | None = None
    post_edit: str | None = None
    errors: tuple[_Error, ...] | None = None
    rated_system: str | None = None
    settled: bool | None = None
    note: str | None = None
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    keystrokes: Annotated[int, Field(ge=0, le=_LARGEST)] | None = None
    id: str | None = None
    parent: str | None = None
    time: Annotated[AwareDatetime, AfterValidator(_storable)] | None = None

    def check(self, source: str) -> None:
        if self.judge is None and (self.errors or self.status or self.post_edit is not None):
            raise ValueError("a judgment needs a 'judge'; add the judge's name, or give --judge")
        if self.judge is not None and self.mt is None:
            raise ValueError("a judgment needs the translation; add it as 'mt'")
        _check_spelling(self)
        check_length("its texts", source, self.mt, self.post_edit)
        if self.model_extra:
            _Marks.model_validate(self.model_extra)
        for index, error in enumerate(self.errors or ()):
            if error.category is None and self.status in (None, Status.CONFIRMED):
                raise ValueError(f"errors[{index}]: a confirmed error needs a category")
            _check_spelling(error)
            _check_spans(f"errors[{index}].mt_spans", error.mt_spans, self.mt)
            _check_spans(f"errors[{index}].post_edit_spans", error.post_edit_spans, self.post_edit)
            _check_spans(f"errors[{index}].source_spans", error.source_spans, source)


class _Original(BaseModel):
    name: str
    content: Base64Bytes
    segments: tuple[int, ...]
    system: str | None


class _Whole(BaseModel, extra="forbid"):
    """What a whole export adds to a record. The last record carries what belongs to no judgment."""

    history: tuple[_Judgment, ...] = ()
    format: int = 1
    study: Archive | None = None
    preferences: tuple[Preference, ...] = ()
    originals: tuple[_Original, ...] = ()


class _Line(_Judgment):
    segment: Annotated[int, Field(ge=1, le=_LARGEST)]
    lang: str | None = None
    source: str
    references: tuple[str | None, ...] | None = None
    document: str | None = None
    domain: str | None = None
    system: str | None = None
    links: tuple[Link, ...] | None = None
    scores: dict[str, FiniteFloat | None] | None = None
    workbench: _Whole | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        self.check(self.source)
        check_length("references", *self.references or ())
        if (self.mt is not None or self.scores) and self.system is None:
            raise ValueError("a translation needs a 'system'; add its name, or give the file as NAME=FILE")
        if self.status is Status.WITHDRAWN:
            raise ValueError("only an earlier revision can be 'withdrawn'; leave the record out")
        _check_spans("links", (source for source, _ in self.links or ()), self.source)
        _check_spans("links", (target for _, target in self.links or ()), self.mt)
        for revision in self.workbench.history if self.workbench else ():
            revision.check(self.source)
        return self


def _check_spelling(model: BaseModel) -> None:
    """Other keys are welcome, but `Errors` kept as one of them would read as "no error"."""
    for key in model.model_extra or ():
        plain = re.sub(r"[\W_]", "", key).lower().removesuffix("s")
        for known in type(model).model_fields.keys() - model.model_fields_set - {"scores"}:
            if plain == known.replace("_", "").removesuffix("s"):
                raise ValueError(f"the key '{key}' is spelled '{known}'")


def _check_spans(key: str, spans: Iterable[tuple[int, int]], text: str | None) -> None:
    for start, end in spans:
        if text is None:
            raise ValueError(f"{key}: there is no text for the span [{start}, {end}]")
        if not 0 <= start <= end <= len(text):
            raise ValueError(f"{key}: [{start}, {end}] is not a span of a text of {len(text)} characters")


def read(file: InputFile) -> Delivery:
    records: list[Record] = []
    preferences: list[Preference] = []
    originals: list[Original] = []
    archive = None
    stated: set[str] = set()
    for place, keys in file.objects():
        if file.system is not None and keys.get("system") is not None:
            stated.add(str(keys["system"]))
        match keys.get("workbench"):
            case {"format": int(version)} if version > len(MIGRATIONS):
                raise UserError(f"{file}: {too_new(version)}")
        _fill_in(keys, file)
        with checked(place):
            line = _Line.model_validate(keys)
            records.append(_record(line, place))
        if whole := line.workbench:
            archive = whole.study or archive
            preferences += whole.preferences
            originals += (Original(**vars(original)) for original in whole.originals)
    if len(stated) > 1 or (stated and archive):
        raise UserError(f"{file}: it names its systems itself; give it without '{file.system}='")
    return Delivery(records, preferences, originals, archive, str(file))


def _fill_in(keys: dict[str, Any], file: InputFile) -> None:
    """Apply what the user said about the file, as the records of `suggest` may need."""
    if file.system is not None:
        keys["system"] = file.system
    if keys.get("judge") is None and (keys.get("errors") is not None or keys.get("post_edit") is not None):
        keys["judge"] = file.options.judge
    if file.options.confirm and str(keys.get("status")).strip().lower() == Status.SUGGESTED:
        keys.update(status=Status.CONFIRMED, id=None)


def _record(line: _Line, place: str) -> Record:
    history = line.workbench.history if line.workbench else ()
    return Record(
        Segment(line.segment, line.source, line.references or (), line.document, line.domain),
        line.system,
        None if line.mt is None else Output(line.mt, line.links or ()),
        _judgment(line, line),
        LanguagePair.parse(line.lang) if line.lang else None,
        place,
        {metric: value for metric, value in (line.scores or {}).items() if value is not None},
        tuple(filter(None, (_judgment(revision, line) for revision in history))),
    )


def _judgment(keys: _Judgment, line: _Line) -> Judgment | None:
    if keys.judge is None or keys.mt is None:
        return None
    return Judgment(
        segment=line.segment,
        mt=keys.mt,
        judge=keys.judge,
        status=keys.status or Status.CONFIRMED,
        post_edit=keys.post_edit,
        errors=tuple(Error(**vars(error), extra=error.model_extra or {}) for error in keys.errors or ()),
        system=keys.rated_system if "rated_system" in keys.model_fields_set else line.system,
        settled=bool(keys.settled),
        note=keys.note,
        seconds=keys.seconds,
        keystrokes=keys.keystrokes,
        extra=keys.model_extra or {},
        revision=Revision(keys.id, keys.parent, keys.time) if keys.id and keys.time else None,
    )
