"""The order in which one judge meets the segments. Each step is one indexed query, whatever the size."""

from collections.abc import Iterator, Sequence

from workbench.study.database import to_json
from workbench.study.study import Study

_SLICE = 500
_VERDICT = "heads.judge = :judge AND heads.status IN ('confirmed', 'skipped')"
_UNJUDGED = f"""NOT EXISTS (
    SELECT 1 FROM heads WHERE heads.segment = outputs.segment AND heads.mt = outputs.text AND {_VERDICT}
)"""
CHOSEN = "outputs.system IN (SELECT id FROM systems WHERE name IN (SELECT value FROM json_each(:systems)))"
"""Whether a row of `outputs` is by one of the queue's systems."""


class Queue:
    """The judge's segments, or else the sampled ones, that have an output of one of `systems`."""

    def __init__(self, study: Study, judge: str, systems: Sequence[str]) -> None:
        self._database = study.database
        assignees = [name for (name,) in self._database.run("SELECT DISTINCT judge FROM assignments")]
        assignee = next((name for name in assignees if name.casefold() == judge.casefold()), None)
        self.parameters = {"judge": judge, "assignee": assignee, "systems": to_json(systems)}
        self.includes = "sampled = TRUE"
        """Whether a row of `segments` is in the queue, as SQL over `parameters`."""
        self._assigned = "TRUE"
        if assignee:
            self._assigned = "EXISTS (SELECT 1 FROM assignments WHERE judge = :assignee AND segment = number)"
            self.includes += f" AND {self._assigned}"

    def step(self, start: int | None, *, backwards: bool = False, unjudged: bool = False) -> int | None:
        """The number of the segment next to `start`; from None, the first or the last one."""
        beyond, direction = ("<", "DESC") if backwards else (">", "ASC")
        conditions = [
            self.includes,
            f"EXISTS (SELECT 1 FROM outputs WHERE segment = number AND {CHOSEN} "
            f"AND {_UNJUDGED if unjudged else 'TRUE'})",
        ]
        if start is not None:
            conditions.append(
                f"(rank, number) {beyond} ((SELECT rank FROM segments WHERE number = :start), :start)"
            )
        number: int | None = self._database.value(
            f"SELECT number FROM segments WHERE {' AND '.join(conditions)} "
            f"ORDER BY rank {direction}, number {direction} LIMIT 1",
            self.parameters | {"start": start},
        )
        return number

    def numbers(self) -> list[int]:
        """All of them, in order."""
        sql = f"SELECT number FROM segments WHERE {self.includes} ORDER BY rank, number"
        return [number for (number,) in self._database.run(sql, self.parameters)]

    def touched(self) -> list[int]:
        """In order, those of the judge's share that anyone has worked on, also beyond the sample."""
        rows = self._database.run(
            "SELECT number FROM segments WHERE number IN (SELECT segment FROM revisions) "
            f"AND {self._assigned} ORDER BY rank, number",
            self.parameters,
        )
        return [number for (number,) in rows]

    def left_behind(self, numbers: Sequence[int]) -> list[int]:
        """Those segments in which one output is judged and another awaits this judge.

        Another judge's work counts only on an older version, and only until someone has done the new one.
        """
        confirmed = "SELECT 1 FROM heads WHERE heads.segment = number AND status = 'confirmed'"
        rows = self._database.run(
            f"""SELECT number FROM segments
                WHERE number IN (SELECT value FROM json_each(:numbers)) AND EXISTS (
                    SELECT 1 FROM outputs WHERE segment = number AND {CHOSEN} AND {_UNJUDGED} AND (
                        EXISTS ({confirmed} AND judge = :judge)
                        OR NOT EXISTS ({confirmed} AND mt = text) AND EXISTS ({confirmed} AND mt IN (
                            SELECT old.text FROM systems CROSS JOIN outputs AS old ON old.system = systems.id
                            WHERE old.segment = number AND systems.id < outputs.system
                        ))
                    )
                ) ORDER BY rank, number""",
            self.parameters | {"numbers": to_json(numbers)},
        )
        return [number for (number,) in rows]

    def echoes(self) -> Iterator[list[tuple[int, str]]]:
        """For each slice: the outputs with no verdict of the judge's that equal one of their post-edits."""
        for bounds in self.slices():
            yield self._database.run(
                f"""SELECT number, text FROM (
                        SELECT DISTINCT segment AS edited, post_edit FROM revisions
                        WHERE segment BETWEEN :first AND :last AND judge = :judge AND post_edit != mt
                    ) CROSS JOIN segments ON number = edited
                    CROSS JOIN outputs ON segment = number AND {CHOSEN} AND text = post_edit
                    WHERE {self.includes} AND {_UNJUDGED}""",
                self.parameters | bounds,
            )

    def holds(self, number: int) -> bool:
        sql = f"SELECT 1 FROM segments WHERE number = :number AND {self.includes}"
        return bool(self._database.value(sql, self.parameters | {"number": number}))

    def latest_draft(self) -> tuple[int, str] | None:
        """The segment and the output text that the judge last left unfinished."""
        rows = self._database.run(
            f"""SELECT segment, mt FROM revisions WHERE status = 'draft' AND judge = :judge AND EXISTS (
                    SELECT 1 FROM outputs WHERE segment = revisions.segment AND text = mt AND {CHOSEN}
                ) ORDER BY time DESC LIMIT 1""",
            self.parameters,
        )
        return rows[0] if rows else None

    def latest_verdicts(self, count: int) -> list[tuple[int, float | None]]:
        """The segments that the judge last finished, newest first, each with the seconds that it took."""
        return self._database.run(
            "SELECT segment, seconds FROM revisions WHERE judge = :judge "
            "AND status IN ('confirmed', 'skipped') ORDER BY rowid DESC LIMIT :count",
            self.parameters | {"count": count},
        )

    def count(self) -> Iterator[tuple[int, int]]:
        """For each slice of the study: how many outputs have the judge's verdict, and how many there are."""
        for bounds in self.slices():
            yield self._database.run(
                f"""SELECT count(CASE WHEN number IN (
                        SELECT segment FROM revisions
                        WHERE segment BETWEEN :first AND :last AND judge = :judge
                    ) AND NOT {_UNJUDGED} THEN 1 END), count(*)
                    FROM segments NOT INDEXED CROSS JOIN outputs ON segment = number AND {CHOSEN}
                    WHERE number BETWEEN :first AND :last AND {self.includes}""",
                self.parameters | bounds,
            )[0]

    def slices(self) -> Iterator[dict[str, int]]:
        """Runs of segment numbers. A long read would keep every judge from saving, so it goes by these."""
        last = 0
        while True:
            [(first, last)] = self._database.run(
                "SELECT min(number), max(number) FROM "
                "(SELECT number FROM segments WHERE number > ? ORDER BY number LIMIT ?)",
                [last, _SLICE],
            )
            if first is None:
                return
            yield {"first": first, "last": last}
