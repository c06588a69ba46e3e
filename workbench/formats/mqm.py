"""Writing errors a row each: as MQM TSV for WMT's tools, and as a table for spreadsheets."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from workbench.edits.errors import excerpt
from workbench.formats.spans import marked
from workbench.formats.spreadsheet import Cell
from workbench.records import Error, Record, Segment
from workbench.taxonomy import Taxonomy

_HEADER = (
    "system",
    "doc",
    "doc_id",
    "seg_id",
    "rater",
    "source",
    "target",
    "category",
    "severity",
    "comment",
)
_COLUMNS = (
    *("system", "segment", "document", "domain", "judge", "group", "category", "severity"),
    *("wrong words", "corrected words", "source words", "note", "source", "mt", "post_edit"),
    *("mt_spans", "post_edit_spans", "source_spans"),
)


def write(records: Iterable[Record], segments: Sequence[Segment], taxonomy: Taxonomy) -> Iterator[bytes]:
    """The format has no quoting, so tabs and line breaks become spaces."""
    seen: Counter[str | None] = Counter()
    positions = {}
    for segment in segments:
        seen[segment.document] += 1
        positions[segment.number] = seen[segment.document]
    names = {category.name: category.mqm or category.name for category in taxonomy.categories}
    yield _line(_HEADER)
    for record in records:
        if (judgment := record.judgment) is None:
            continue
        segment = record.segment
        where = record.system, segment.document, positions[segment.number], segment.number, judgment.judge
        for error in judgment.errors or [Error("No-error", severity="No-error", note=judgment.note)]:
            # MQM marks one side: the source for an omission, and otherwise the translation.
            in_source = error.source_spans and all(start == end for start, end in error.mt_spans)
            source = marked(segment.source, error.source_spans if in_source else ())
            target = marked(judgment.mt, () if in_source else error.mt_spans)
            category = names.get(error.category or "", error.category)
            yield _line([*where, source, target, category, error.severity, error.note])


def _line(cells: Iterable[object]) -> bytes:
    return "\t".join(re.sub("[\t\r\n]", " ", "" if it is None else str(it)) for it in cells).encode() + b"\n"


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
