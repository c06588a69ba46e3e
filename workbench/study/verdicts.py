"""Reading judgments in bulk, with only what a report needs, several times as fast as whole records."""

import json
from collections import Counter
from operator import itemgetter
from typing import Any

import msgspec

from workbench.records import Error, Status
from workbench.study.database import to_json
from workbench.study.marks import Mark, decode_marks
from workbench.study.study import Study

_COLUMNS = "segment, mt, judge, status, post_edit, errors, system, settled, seconds, keystrokes, extra"


class Verdict(msgspec.Struct, gc=False):
    """The fields of a `Judgment` of the same name."""

    segment: int
    mt: str
    judge: str
    status: Status
    post_edit: str | None
    errors: tuple[Mark, ...]
    system: str | None = None
    settled: bool = False
    seconds: float | None = None
    keystrokes: int | None = None
    extra: dict[str, Any] | None = None
    implied: bool = False
    """Whether the judge wrote this text as the post-edit of another, and never saw it as an output."""


def errors_of(verdict: Verdict) -> list[Error]:
    """Each with its category's id for a name."""
    return [Error(it.category, it.mt, it.post_edit) for it in verdict.errors]


def read_verdicts(study: Study) -> list[Verdict]:
    """The standing revision of each thread, without the drafts."""
    # The view `heads` looks for a later revision of each one, which most segments do not have.
    rows = study.database.run(f"SELECT {_COLUMNS} FROM revisions WHERE status != 'draft'")
    threads = Counter(map(itemgetter(0, 1, 2, 6), rows))
    revised = {thread[0] for thread, revisions in threads.items() if revisions > 1}
    rows = [row for row in rows if row[0] not in revised and row[3] != "withdrawn"]
    rows += study.database.run(
        f"SELECT {_COLUMNS} FROM heads WHERE status != 'draft' "
        "AND segment IN (SELECT value FROM json_each(?))",
        [to_json(sorted(revised))],
    )
    if not rows:
        return []
    names = dict(study.database.run("SELECT id, name FROM systems"))
    statuses = {status.value: status for status in Status}
    columns: list[Any] = list(zip(*rows, strict=True))
    columns[3], columns[5] = map(statuses.get, columns[3]), map(decode_marks, columns[5])
    columns[6], columns[10] = map(names.get, columns[6]), (it and json.loads(it) for it in columns[10])
    return list(map(Verdict, *columns))


def read_outputs(study: Study, system: str) -> list[tuple[int, str]]:
    """Segment numbers with their text, in order."""
    return study.database.run(
        "SELECT segment, text FROM outputs JOIN systems ON id = system WHERE name = ? ORDER BY segment",
        [system],
    )


def read_statistics(study: Study, metric: str) -> dict[int, bytes]:
    """All that are stored, which is quicker than looking up most of them."""
    return dict(study.database.run("SELECT digest, counts FROM statistics WHERE metric = ?", [metric]))
