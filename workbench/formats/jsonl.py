"""Our own format: one JSON object a line. docs/formats.md lists the keys."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field, ValidationError, model_validator

from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from workbench.records import Error, Judgment, Link, Output, Record, Revision, Segment, Spans, Status
from workbench.validation import first_problem

# JSON allows these raw, but terminals obey them and many readers end a line at them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")
_LARGEST = 2**31 - 1


def _read_status(value: object) -> object:
    name = value.strip().lower() if isinstance(value, str) else value
    allowed = [status.value for status in Status if status is not Status.WITHDRAWN]
    if name not in allowed:
        raise ValueError(f"'{value}' is none of {', '.join(allowed)}")
    return name


class _Error(BaseModel, extra="allow"):
    category: str | None
    mt_spans: Spans = ()
    post_edit_spans: Spans = ()
    source_spans: Spans = ()
    severity: str | None = None
    note: str | None = None


class _Line(BaseModel, extra="allow", coerce_numbers_to_str=True):
    segment: Annotated[int, Field(ge=1, le=_LARGEST)]
    lang: str | None = None
    source: str
    references: tuple[str | None, ...] | None = None
    document: str | None = None
    domain: str | None = None
    system: str | None = None
    mt: str | None = None
    links: tuple[Link, ...] = ()
    judge: str | None = None
    status: Annotated[Status, BeforeValidator(_read_status)] | None = None
    post_edit: str | None = None
    errors: tuple[_Error, ...] | None = None
    rated_system: str | None = None
    settled: bool = False
    note: str | None = None
    seconds: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    keystrokes: Annotated[int, Field(ge=0, le=_LARGEST)] | None = None
    id: str | None = None
    parent: str | None = None
    time: AwareDatetime | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.judge is None and (self.errors or self.status or self.post_edit is not None):
            raise ValueError("a judgment needs a 'judge'; add the judge's name")
        if self.judge is not None and self.mt is None:
            raise ValueError("a judgment needs the translation; add it as 'mt'")
        if self.mt is not None and self.system is None:
            raise ValueError("a translation needs a 'system'; add the system's name")
        _check_spelling(self)
        _check_spans("links", (source for source, _ in self.links), self.source)
        _check_spans("links", (target for _, target in self.links), self.mt)
        for index, error in enumerate(self.errors or ()):
            if error.category is None and self.status in (None, Status.CONFIRMED):
                raise ValueError(f"errors[{index}]: a confirmed error needs a category")
            _check_spelling(error)
            _check_spans(f"errors[{index}].mt_spans", error.mt_spans, self.mt)
            _check_spans(f"errors[{index}].post_edit_spans", error.post_edit_spans, self.post_edit)
            _check_spans(f"errors[{index}].source_spans", error.source_spans, self.source)
        return self


def _check_spelling(model: BaseModel) -> None:
    """Other keys are welcome, but `Errors` kept as one of them would read as "no error"."""
    for key in model.model_extra or ():
        plain = re.sub(r"[\W_]", "", key).lower().removesuffix("s")
        for known in type(model).model_fields:
            if known not in model.model_fields_set and plain == known.replace("_", "").removesuffix("s"):
                raise ValueError(f"the key '{key}' is spelled '{known}'")


def _check_spans(key: str, spans: Iterable[tuple[int, int]], text: str | None) -> None:
    for start, end in spans:
        if text is None:
            raise ValueError(f"{key}: there is no text for the span [{start}, {end}]")
        if not 0 <= start <= end <= len(text):
            raise ValueError(f"{key}: [{start}, {end}] is not a span of a text of {len(text)} characters")


def read(path: Path) -> Iterator[Record]:
    for number, text in enumerate(read_lines(path), 1):
        place = f"{path}, line {number}"
        text = text.removeprefix("\ufeff").strip()  # Files joined with cat keep each one's BOM.
        if not text:
            continue
        if not text.startswith("{") or text == "{":
            raise UserError(f"{place}: not a record; JSONL has one whole JSON object on each line")
        try:
            yield _record(_Line.model_validate_json(text), place)
        except ValidationError as error:
            raise UserError(f"{place}: {first_problem(error)}") from None
        except UserError as error:
            raise UserError(f"{place}: {error}") from None


def _record(line: _Line, place: str) -> Record:
    return Record(
        Segment(line.segment, line.source, line.references or (), line.document, line.domain),
        line.system,
        None if line.mt is None else Output(line.mt, line.links),
        _judgment(line),
        LanguagePair.parse(line.lang) if line.lang else None,
        place,
    )


def _judgment(line: _Line) -> Judgment | None:
    if line.judge is None or line.mt is None:
        return None
    return Judgment(
        segment=line.segment,
        mt=line.mt,
        judge=line.judge,
        status=line.status or Status.CONFIRMED,
        post_edit=line.post_edit,
        errors=tuple(Error(**vars(error), extra=error.model_extra or {}) for error in line.errors or ()),
        system=line.rated_system if "rated_system" in line.model_fields_set else line.system,
        settled=line.settled,
        note=line.note,
        seconds=line.seconds,
        keystrokes=line.keystrokes,
        extra=line.model_extra or {},
        revision=Revision(line.id, line.parent, line.time) if line.id and line.time else None,
    )


def write(records: Iterable[Record]) -> Iterator[bytes]:
    for record in records:
        line = json.dumps(_record_keys(record), ensure_ascii=False)
        yield _UNSAFE.sub(lambda match: f"\\u{ord(match.group()):04x}", line).encode() + b"\n"


def _record_keys(record: Record) -> dict[str, Any]:
    segment, output = record.segment, record.output
    return {
        "segment": segment.number,
        **_present(lang=record.languages and str(record.languages)),
        **_present(document=segment.document, domain=segment.domain),
        "source": segment.source,
        "references": segment.references,
        "system": record.system,
        "mt": output.text if output else None,
        **(_judgment_keys(record.judgment, record.system) if record.judgment else {"judge": None}),
        **_present(links=output and output.links),
    }


def _judgment_keys(judgment: Judgment, system: str | None) -> dict[str, Any]:
    keys = {
        "judge": judgment.judge,
        "status": judgment.status,
        "post_edit": judgment.post_edit,
        "errors": list(map(_error_keys, judgment.errors)),
        **_present(note=judgment.note, seconds=judgment.seconds, keystrokes=judgment.keystrokes),
        **judgment.extra,
    }
    if judgment.settled:
        keys["settled"] = True
    if judgment.system != system:
        keys["rated_system"] = judgment.system
    if revision := judgment.revision:
        keys |= {"id": revision.id, "parent": revision.parent, "time": revision.time.isoformat()}
    return keys


def _error_keys(error: Error) -> dict[str, Any]:
    return {
        "category": error.category,
        "mt_spans": error.mt_spans,
        "post_edit_spans": error.post_edit_spans,
        **_present(source_spans=error.source_spans),
        "severity": error.severity,
        "note": error.note,
        **error.extra,
    }


def _present(**keys: object) -> dict[str, object]:
    return {key: value for key, value in keys.items() if value not in (None, ())}
