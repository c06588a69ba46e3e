"""Reading judgments in bulk, with only what a report needs and a tenth of the objects."""

import json
from typing import Any, NamedTuple

from workbench.records import Status
from workbench.study.study import Study

Mark = dict[str, Any]
"""An error as it is stored, with any of `category` (an id), `severity`, `note`, and the spans `mt`,
`post_edit` and `source`."""


class Verdict(NamedTuple):
    """The fields of a `Judgment` of the same name."""

    segment: int
    mt: str
    judge: str
    status: Status
    post_edit: str | None
    errors: list[Mark]
    system: str | None = None
    settled: bool = False
    seconds: float | None = None
    keystrokes: int | None = None
    extra: dict[str, Any] | None = None


def read_verdicts(study: Study) -> list[Verdict]:
    """The standing revision of each thread, without the drafts."""
    rows = study.database.run(
        "SELECT segment, mt, judge, status, post_edit, errors, system, settled, seconds, keystrokes, extra "
        "FROM heads WHERE status != 'draft'"
    )
    if not rows:
        return []
    names = dict(study.database.run("SELECT id, name FROM systems"))
    statuses = {status.value: status for status in Status}
    columns: list[Any] = list(zip(*rows, strict=True))
    columns[3], columns[6] = map(statuses.get, columns[3]), map(names.get, columns[6])
    for column in (5, 10):
        columns[column] = json.loads(f"[{','.join(text or 'null' for text in columns[column])}]")
    return list(map(Verdict._make, zip(*columns, strict=True)))


def read_outputs(study: Study, system: str) -> list[tuple[int, str]]:
    """Segment numbers with their text, in order."""
    return study.database.run(
        "SELECT segment, text FROM outputs JOIN systems ON id = system WHERE name = ? ORDER BY segment",
        [system],
    )


def judging_order(study: Study) -> list[int]:
    """The numbers of the sampled segments, in the random order in which judges meet them."""
    rows = study.database.run("SELECT number FROM segments WHERE sampled = TRUE ORDER BY rank, number")
    return [number for (number,) in rows]
