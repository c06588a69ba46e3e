"""Errors a row each, for spreadsheets."""

import json
from collections.abc import Iterable, Iterator, Sequence

from workbench.edits.errors import excerpt
from workbench.formats.spreadsheet import Cell
from workbench.records import Record
from workbench.taxonomy import Taxonomy

_COLUMNS = (
    *("system", "segment", "document", "domain", "judge", "group", "category", "severity"),
    *("wrong words", "corrected words", "source words", "note", "source", "mt", "post_edit"),
    *("mt_spans", "post_edit_spans", "source_spans"),
)


def error_rows(records: Iterable[Record], taxonomy: Taxonomy) -> Iterator[Sequence[Cell]]:
    groups: dict[str | None, list[str]] = {}
    for group, members in taxonomy.groups.items():
        for member in members:
            groups.setdefault(taxonomy.by_id[member].name, []).append(group)
    yield _COLUMNS
    for record in records:
        if (judgment := record.judgment) is None:
            continue
        segment = record.segment
        texts = judgment.mt, judgment.post_edit or "", segment.source
        for error in judgment.errors:
            spans = error.mt_spans, error.post_edit_spans, error.source_spans
            yield [
                *(record.system, segment.number, segment.document, segment.domain, judgment.judge),
                *("; ".join(groups.get(error.category, ())), error.category, error.severity),
                *map(excerpt, texts, spans),
                *(error.note, segment.source, judgment.mt, judgment.post_edit),
                *(json.dumps(it) if it else None for it in spans),
            ]
