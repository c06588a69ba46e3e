"""How other tools mark an error: `<v>` tags in MQM TSV, and offsets in ESA and Pearmut."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Literal

from workbench.formats.columns import fold
from workbench.formats.files import checked
from workbench.records import Error, Spans

UNCATEGORISED = "Uncategorised"
_OMISSION = "Accuracy/Omission"
_TAG = re.compile("(</?v>)")
_END = 2**31  # An offset that is cut back to the end of any text.


def unmarked(text: str) -> str:
    return _TAG.sub("", text)


def marked_spans(text: str) -> Spans:
    """A tag that is never closed runs to the end, and one that is never opened marks nothing."""
    found, position, start = [], 0, None
    for piece in _TAG.split(text):
        if piece == "<v>":
            start = position if start is None else start
        elif piece != "</v>":
            position += len(piece)
        elif start is not None:
            found.append((start, position))
            start = None
    return tuple(found if start is None else [*found, (start, position)])


def marked(text: str, spans: Spans) -> str:
    pieces, position = [], 0
    for start, end in sorted(spans):
        start, end = max(start, position), max(end, position)
        pieces += [text[position:start], "<v>", text[start:end], "</v>"]
        position = end
    return "".join(pieces) + text[position:]


def error_of_row(cells: Mapping[str, str]) -> Error | None:
    """None for the row of a segment that has no error."""
    category, severity = cells["category"].strip(), cells.get("severity", "").strip()
    if {"noerror", "noerrors"} & {fold(category), fold(severity)} or not (category or severity):
        return None
    return Error(
        category or UNCATEGORISED,
        _stated(cells.get("mt_spans")) or marked_spans(cells.get("mt", "")),
        _stated(cells.get("post_edit_spans")),
        _stated(cells.get("source_spans")) or marked_spans(cells.get("source", "")),
        severity or None,
        cells.get("note", "").strip() or _note(cells.get("metadata", "")),
    )


def _stated(cell: str | None) -> Spans:
    return tuple((int(start), int(end)) for start, end in re.findall(r"(\d{1,9})\D+(\d{1,9})", cell or ""))


def _note(metadata: str) -> str | None:
    """The rater's remark. The rest of the column, often kilobytes a row, is a log of clicks."""
    from pydantic_core import from_json

    if not metadata.startswith("{"):
        return metadata.strip() or None
    with checked("its metadata"):
        note = from_json(metadata).get("note") if '"note"' in metadata else None
    return note if isinstance(note, str) and note else None


def listed_errors(listing: str) -> list[Error]:
    """The errors of a JSON list. `end_i` is the last character, and `end` the one after it."""
    errors = []
    for item in _listing().validate_json(listing):
        start = item.start if item.start_i is None else item.start_i
        end = item.end_i + 1 if isinstance(item.end_i, int) else item.end
        is_omission = start == "missing"
        if is_omission:
            start = end = _END
        found = () if start is None or end is None or start < 0 else ((start, max(start, end)),)
        category = item.category or item.error_type or (_OMISSION if is_omission else UNCATEGORISED)
        in_source = item.is_source_error or item.side in ("src", "source")
        errors.append(
            Error(
                category if isinstance(category, str) else "/".join(category),
                mt_spans=() if in_source else found,
                source_spans=found if in_source else (),
                severity=None if item.severity == "undecided" else item.severity,
            )
        )
    return errors


@cache
def _listing() -> Any:
    from pydantic import BaseModel, TypeAdapter

    class Listed(BaseModel):
        start_i: int | Literal["missing"] | None = None
        end_i: int | Literal["missing"] | None = None
        start: int | None = None
        end: int | None = None
        severity: str | None = None
        category: str | list[str] | None = None
        error_type: str | list[str] | None = None
        side: str | None = None
        is_source_error: bool = False

    return TypeAdapter(list[Listed])


def moved(spans: Sequence[tuple[int, int]], old: str | None, new: str) -> Spans:
    """The spans of `old` in `new`, a text that differs from it in little more than spaces."""
    if spans and old is not None and not old.startswith(new):
        from rapidfuzz.distance import Indel

        blocks = Indel.opcodes(old, new)

        def position(offset: int) -> int:
            block = next((it for it in blocks if it.src_start <= offset < it.src_end), None)
            return min(block.dest_start + offset - block.src_start, block.dest_end) if block else len(new)

        spans = [(position(start), position(end)) for start, end in spans]
    return tuple((min(start, len(new)), min(max(start, end), len(new))) for start, end in spans)
