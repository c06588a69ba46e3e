"""Other programs' JSON, flattened to rows: ESA ratings, Pearmut logs, COMET's scores."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from mtcore.base.errors import UserError
from workbench.formats.columns import Columns
from workbench.formats.entries import Batch
from workbench.formats.files import InputFile, checked
from workbench.formats.grids import Grid
from workbench.formats.tables import NULL, read_rows
from workbench.validation import plural

_Object = tuple[str, dict[str, Any]]
_RESET = "__RESET__"


class _Model(BaseModel, coerce_numbers_to_str=True):
    pass


class _Rating(_Model):
    annotator: str | None = None
    score: float | None = None
    errors: list[dict[str, Any]] = []


class _RatedSegment(_Model):
    """A line of WMT's human evaluation."""

    doc_id: str
    src_text: str
    tgt_text: dict[str, str | None]
    scores: dict[str, list[_Rating]] = {}


class _Item(_Model):
    src: str = ""
    ref: str | None = None
    tgt: dict[str, str] | str = {}
    validation: Any = None


class _Response(_Model):
    score: float | None = None
    error_spans: list[dict[str, Any]] = []
    textfield: str | None = None


class _Page(_Model):
    """What one Pearmut user did on one document."""

    user_id: str
    item: list[_Item]
    annotation: list[dict[str, _Response] | None]


def read(file: InputFile) -> Batch:
    objects = list(_unwrapped(file))
    notes = []
    if any("annotation" in keys and "user_id" in keys for _, keys in objects):
        rows = list(_pearmut_rows(objects))
        objects = [(place, keys) for place, keys in rows if keys]
        if checks := len(rows) - len(objects):
            notes.append(f"left out {plural(checks, 'item')} that train or test the raters")
    elif objects and isinstance(objects[0][1].get("tgt_text"), dict):
        objects = [(place, row) for place, keys in objects for row in _wmt_rows(place, keys)]
    header = list(dict.fromkeys(key for _, keys in objects for key in keys))
    columns = Columns(header, file.options)
    if objects and not (columns.named or columns.references or columns.metrics):
        raise UserError(f"{file}: none of its keys is known; name them source, mt, reference or post_edit")
    cells = ((place, [_cell(keys.get(key)) for key in header]) for place, keys in objects)
    batch = read_rows(file, [Grid(header, cells)])
    batch.notes += notes
    return batch


def _cell(value: object) -> str:
    return NULL if value is None else value if isinstance(value, str) else json.dumps(value)


def _unwrapped(file: InputFile) -> Iterator[_Object]:
    """Pearmut lists its logs under campaigns' names, and `comet-score --to_json` its rows under files'."""
    for place, keys in file.objects():
        if keys and all(
            isinstance(it, list) and all(isinstance(row, dict) for row in it) for it in keys.values()
        ):
            for name, rows in keys.items():
                system = {"system": InputFile(Path(name)).default_system}
                for index, row in enumerate(rows, 1):
                    yield f"{file}, item {index} of '{name}'", system | row
        else:
            yield place, keys


def _wmt_rows(place: str, keys: dict[str, Any]) -> Iterator[dict[str, Any]]:
    with checked(place):
        line = _RatedSegment.model_validate(keys)
    document, _, identifier = line.doc_id.rpartition("_#_")
    for system, text in line.tgt_text.items():
        row = {
            "document": document,
            "segment": identifier,
            "source": line.src_text,
            "system": system,
            "mt": text,
        }
        for rating in line.scores.get(system, []):
            yield row | {"judge": rating.annotator, "ESA": rating.score, "errors": rating.errors}
        if text is not None and not line.scores.get(system):
            yield row


def _pearmut_rows(log: list[_Object]) -> Iterator[_Object]:
    """An empty row stands for a tutorial or an attention check."""
    resets = {
        str(it.get("user_id")): index for index, (_, it) in enumerate(log) if it.get("annotation") == _RESET
    }
    for index, (place, keys) in enumerate(log):
        if index <= resets.get(str(keys.get("user_id")), -1) or not isinstance(keys.get("annotation"), list):
            continue
        with checked(place):
            page = _Page.model_validate(keys)
        for item, responses in zip(page.item, page.annotation, strict=False):
            if item.validation:
                yield place, {}
                continue
            for system, response in (responses or {}).items():
                text = item.tgt if isinstance(item.tgt, str) else item.tgt.get(system, "")
                row = {"source": item.src, "reference": item.ref, "system": system, "mt": text}
                if response.score is None and not response.error_spans and not response.textfield:
                    yield place, row | {"errors": ""}  # Skipped, which is not the same as flawless.
                    continue
                errors = [_in_code_points(span, text) for span in response.error_spans]
                rating = {"judge": page.user_id, "ESA": response.score, "note": response.textfield}
                yield place, row | rating | {"errors": errors}


def _in_code_points(span: dict[str, Any], text: str) -> dict[str, Any]:
    """Pearmut counts UTF-16 units, as browsers do, and puts its `[missing]` button after the text."""
    start, end, units = span.get("start_i"), span.get("end_i"), text.encode("utf-16-le")
    if not (isinstance(start, int) and isinstance(end, int)):
        return span
    if 2 * start >= len(units):
        return span | {"start_i": "missing", "end_i": "missing"}
    start, end = (len(units[: 2 * offset].decode("utf-16-le", "ignore")) for offset in (start, end))
    return span | {"start_i": start, "end_i": end}
