"""Writing our own format: one JSON object a line. docs/formats.md lists the keys."""

import base64
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic_core import to_jsonable_python

from workbench.records import Error, Judgment, Original, Record
from workbench.study.intake import Delivery
from workbench.study.schema import MIGRATIONS

# JSON allows these raw, but terminals obey them and many readers end a line at them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028\u2029]")
_JSON = json.JSONEncoder(ensure_ascii=False)


def write(records: Iterable[Record]) -> Iterator[bytes]:
    return map(_encoded, map(_record_keys, records))


def write_whole(study: Delivery) -> Iterator[bytes]:
    """Every line is a record, so that no reader has to know the rest in order to skip it."""
    if not study.records:
        return
    yield from write(study.records[:-1])
    keys = _record_keys(study.records[-1])
    keys["workbench"] = keys.pop("workbench", {}) | {
        "format": len(MIGRATIONS),
        "study": to_jsonable_python(study.archive),
        **_present(preferences=to_jsonable_python([it._asdict() for it in study.preferences])),
        **_present(originals=_original_keys(study.originals)),
    }
    yield _encoded(keys)


def _original_keys(originals: Sequence[Original]) -> list[dict[str, Any]]:
    return [it._asdict() | {"content": base64.b64encode(it.content).decode()} for it in originals]


def _encoded(keys: dict[str, Any]) -> bytes:
    line = _JSON.encode(keys)
    return _UNSAFE.sub(lambda match: f"\\u{ord(match.group()):04x}", line).encode() + b"\n"


def _record_keys(record: Record) -> dict[str, Any]:
    segment, output = record.segment, record.output
    history = [{"mt": it.mt, **_judgment_keys(it, record.system)} for it in record.history]
    return {
        "segment": segment.number,
        **_present(lang=record.languages and str(record.languages)),
        **_present(document=segment.document, domain=segment.domain),
        "source": segment.source,
        "references": segment.references,
        "system": record.system,
        "mt": output.text if output else None,
        **(_judgment_keys(record.judgment, record.system) if record.judgment else {"judge": None}),
        **_present(links=output and output.links, scores=record.scores),
        **_present(workbench=_present(history=history)),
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
    return {key: value for key, value in keys.items() if value or value in (0, "")}
