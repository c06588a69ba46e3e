"""The order in which one judge meets the segments. Each step is one indexed query, whatever the size."""

from collections.abc import Sequence

from workbench.study.database import to_json
from workbench.study.study import Study

_CHOSEN = "system IN (SELECT id FROM systems WHERE name IN (SELECT value FROM json_each(:systems)))"
_VERDICT = "heads.judge = :judge AND heads.status IN ('confirmed', 'skipped')"
_UNJUDGED = f"""NOT EXISTS (
    SELECT 1 FROM heads WHERE heads.segment = outputs.segment AND heads.mt = outputs.text AND {_VERDICT}
)"""


class Queue:
    """The sampled segments that have an output of one of `systems`."""

    def __init__(self, study: Study, judge: str, systems: Sequence[str]) -> None:
        self._database = study.database
        self._parameters = {"judge": judge, "systems": to_json(systems)}

    def step(self, start: int | None, *, backwards: bool = False, unjudged: bool = False) -> int | None:
        """The number of the segment next to `start`; from None, the first or the last one."""
        beyond, direction = ("<", "DESC") if backwards else (">", "ASC")
        conditions = [
            "sampled = TRUE",
            f"EXISTS (SELECT 1 FROM outputs WHERE segment = number AND {_CHOSEN} "
            f"AND {_UNJUDGED if unjudged else 'TRUE'})",
        ]
        if start is not None:
            conditions.append(
                f"(rank, number) {beyond} ((SELECT rank FROM segments WHERE number = :start), :start)"
            )
        number: int | None = self._database.value(
            f"SELECT number FROM segments WHERE {' AND '.join(conditions)} "
            f"ORDER BY rank {direction}, number {direction} LIMIT 1",
            self._parameters | {"start": start},
        )
        return number

    def latest_draft(self) -> tuple[int, str] | None:
        """The segment and the output text that the judge last left unfinished."""
        rows = self._database.run(
            f"""SELECT segment, mt FROM revisions WHERE status = 'draft' AND judge = :judge AND EXISTS (
                    SELECT 1 FROM outputs WHERE segment = revisions.segment AND text = mt AND {_CHOSEN}
                ) ORDER BY time DESC LIMIT 1""",
            self._parameters,
        )
        return rows[0] if rows else None

    def total(self) -> int:
        """How many outputs there are to judge."""
        return self._count(
            f"""SELECT count(*) FROM outputs WHERE {_CHOSEN}
                AND segment NOT IN (SELECT number FROM segments WHERE sampled = FALSE)"""
        )

    def done(self) -> int:
        """How many of those have the judge's verdict."""
        return self._count(
            f"""SELECT count(*) FROM (SELECT DISTINCT segment, mt FROM heads WHERE {_VERDICT}) AS judged
                CROSS JOIN segments ON number = judged.segment AND sampled
                CROSS JOIN outputs ON outputs.segment = number AND text = mt AND {_CHOSEN}"""
        )

    def _count(self, sql: str) -> int:
        return int(self._database.value(sql, self._parameters))
