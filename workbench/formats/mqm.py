"""Writing MQM TSV for WMT's tools. `tables` reads it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from workbench.formats.spans import marked
from workbench.records import Error, Record, Segment
from workbench.taxonomy import Taxonomy

_HEADER = b"system\tdoc\tdoc_id\tseg_id\trater\tsource\ttarget\tcategory\tseverity\tcomment\n"


def write(records: Iterable[Record], segments: Sequence[Segment], taxonomy: Taxonomy) -> Iterator[bytes]:
    """The format has no quoting, so tabs and line breaks become spaces."""
    seen: Counter[str | None] = Counter()
    positions = {}
    for segment in segments:
        seen[segment.document] += 1
        positions[segment.number] = seen[segment.document]
    names = {category.name: category.mqm or category.name for category in taxonomy.categories}
    yield _HEADER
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
