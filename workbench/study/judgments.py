"""Judgments as append-only revisions.

The revisions that share a segment, an output text, a judge and a rated system form a thread, and the
newest one stands. A thread may also have one draft. That is a working copy: it is overwritten, and it
never displaces what the judge confirmed.
"""

import json
import uuid
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from workbench.records import Error, Judgment, Revision, Status
from workbench.study.categories import Categories
from workbench.study.database import Database, Parameters, to_json, to_timestamp
from workbench.study.marks import Mark, decode_marks, encode_marks
from workbench.study.schema import SYSTEM_ID

Thread = tuple[int, str, str, str | None]
TICK = timedelta(microseconds=1)

_THREAD = f"segment = ? AND judge = ? AND mt = ? AND system IS {SYSTEM_ID}"
_SELECT = """
    SELECT segment, mt, judge, status, post_edit, errors, (SELECT name FROM systems WHERE id = system),
           settled, note, seconds, keystrokes, extra, id, parent, time
"""
_INSERT = f"""
    INSERT INTO revisions (segment, judge, mt, system, status, post_edit, errors,
                           settled, note, seconds, keystrokes, extra, id, parent, time)
    VALUES (?, ?, ?, {SYSTEM_ID}, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
"""


class Judgments:
    def __init__(self, database: Database, categories: Categories) -> None:
        self._database = database
        self._categories = categories

    def current(self, segment: int | None = None) -> list[Judgment]:
        """The standing revision and the draft of each thread, in one segment or in all."""
        if segment is None:
            return self._read("heads")
        return self._read("heads WHERE segment = ?", [segment])

    def history(self, judgment: Judgment) -> list[Judgment]:
        """Every revision in the thread of `judgment`, oldest first."""
        return self._read(f"revisions WHERE {_THREAD} ORDER BY time, id", thread_of(judgment))

    def revisions(self, segments: Iterable[int] | None = None) -> list[Judgment]:
        """Every revision and draft, in these segments or in all, oldest first."""
        if segments is None:
            return self._read("revisions ORDER BY time, id")
        clause = "revisions WHERE segment IN (SELECT value FROM json_each(?)) ORDER BY time, id"
        return self._read(clause, [to_json(list(segments))])

    def revisions_except(self, identifiers: Iterable[str]) -> list[Judgment]:
        clause = "revisions WHERE id NOT IN (SELECT value FROM json_each(?)) ORDER BY time, id"
        return self._read(clause, [to_json(list(identifiers))])

    def judges(self) -> list[str]:
        return [judge for (judge,) in self._database.run("SELECT DISTINCT judge FROM revisions ORDER BY 1")]

    def count_confirmed(self, system: str) -> int:
        """The system's outputs whose text a judge has confirmed a judgment of."""
        judged = "SELECT 1 FROM heads WHERE segment = outputs.segment AND mt = text AND status = 'confirmed'"
        query = f"SELECT count(*) FROM outputs WHERE system = {SYSTEM_ID} AND EXISTS ({judged})"
        return int(self._database.value(query, [system]))

    def known_ids(self, identifiers: Iterable[str]) -> set[str]:
        query = "SELECT id FROM revisions WHERE id IN (SELECT value FROM json_each(?))"
        return {identifier for (identifier,) in self._database.run(query, [to_json(list(identifiers))])}

    def save(self, judgment: Judgment) -> Judgment:
        """Store a judge's own work, in place of their draft. It is on disk when this returns."""
        with self._database.transaction():
            self.discard_draft(judgment)
            return self.append(judgment)

    def discard_draft(self, judgment: Judgment) -> None:
        self._database.run(f"DELETE FROM revisions WHERE {_THREAD} AND status = 'draft'", thread_of(judgment))

    def append(self, judgment: Judgment) -> Judgment:
        """Make `judgment` the newest revision of its thread."""
        with self._database.transaction():
            newest = self._database.run(
                f"SELECT id, time FROM revisions WHERE {_THREAD} AND status != 'draft' "
                "ORDER BY time DESC, id DESC LIMIT 1",
                thread_of(judgment),
            )
            parent = Revision(newest[0][0], None, datetime.fromisoformat(newest[0][1])) if newest else None
            revision = successor(parent)
            self.adopt_all([(judgment, revision)])
        return replace(judgment, revision=revision)

    def adopt_all(self, revisions: Iterable[tuple[Judgment, Revision]]) -> None:
        """Store revisions under the ids, parents and times that they already have."""
        self._database.run_many(_INSERT, [self._row(*pair) for pair in revisions])

    def _row(self, judgment: Judgment, revision: Revision) -> Parameters:
        return (
            *thread_of(judgment),
            judgment.status.value,
            judgment.post_edit,
            encode_marks(list(map(self._mark, judgment.errors))).decode(),
            judgment.settled,
            judgment.note,
            judgment.seconds,
            judgment.keystrokes,
            to_json(judgment.extra) if judgment.extra else None,
            revision.id,
            revision.parent,
            to_timestamp(revision.time),
        )

    def _read(self, clause: str, parameters: Parameters = ()) -> list[Judgment]:
        return list(map(self._judgment, self._database.run(f"{_SELECT} FROM {clause}", parameters)))

    def _judgment(self, row: Any) -> Judgment:
        segment, mt, judge, status, post_edit, errors, system, settled = row[:8]
        note, seconds, keystrokes, extra, identifier, parent, time = row[8:]
        return Judgment(
            segment,
            mt,
            judge,
            Status(status),
            post_edit,
            tuple(map(self._error, decode_marks(errors))),
            system,
            bool(settled),
            note,
            seconds,
            keystrokes,
            json.loads(extra) if extra else {},
            Revision(identifier, parent, datetime.fromisoformat(time)),
        )

    def _mark(self, error: Error) -> Mark:
        category = self._categories.id_of(error.category) if error.category else ""
        spans = error.mt_spans, error.post_edit_spans, error.source_spans
        return Mark(category, *spans, error.severity, error.note, error.extra or None)

    def _error(self, mark: Mark) -> Error:
        name = self._categories.name_of(mark.category) if mark.category else None
        return Error(name, mark.mt, mark.post_edit, mark.source, mark.severity, mark.note, mark.extra or {})


def prevailing(judgments: Iterable[Judgment], system: str, mt: str) -> list[Judgment]:
    """Of one segment's current judgments, the one of each judge that holds for this system's output.

    Identical output is judged once, so any judgment of the text will do. A verdict goes before a
    proposal; then a rating of this very system, a judgment of the text alone, and another system's rating.
    An output with a confirmed rating of its own borrows none from other systems, whoever gave them.
    """

    def precedence(judgment: Judgment) -> tuple[bool, bool, str]:
        return not judgment.status.is_verdict, judgment.system != system, judgment.system or ""

    held = [it for it in judgments if it.mt == mt and it.status is not Status.DRAFT]
    if any(it.system == system and it.status is Status.CONFIRMED for it in held):
        held = [it for it in held if it.system in (system, None)]
    chosen: dict[str, Judgment] = {}
    for judgment in held:
        rival = chosen.get(judgment.judge)
        if rival is None or precedence(judgment) < precedence(rival):
            chosen[judgment.judge] = judgment
    return [chosen[judge] for judge in sorted(chosen)]


def successor(parent: Revision | None) -> Revision:
    """A new revision. It is later than its parent, even one from a machine whose clock runs ahead."""
    now = datetime.now(UTC)
    if parent is None:
        return Revision(uuid.uuid4().hex, None, now)
    return Revision(uuid.uuid4().hex, parent.id, max(now, parent.time + TICK))


def thread_of(judgment: Judgment) -> Thread:
    return judgment.segment, judgment.judge, judgment.mt, judgment.system
