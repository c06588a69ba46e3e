"""Pairwise preferences. They are append-only: a change of mind is a further row that names its parent."""

import uuid
from collections.abc import Iterable
from datetime import UTC, datetime

from workbench.records import Outcome, Preference
from workbench.study.database import Database, Parameters, to_timestamp
from workbench.study.schema import SYSTEM_ID

_STANDING = "outcome IS NOT NULL AND id NOT IN (SELECT parent FROM preferences WHERE parent IS NOT NULL)"
_OUTCOMES = {outcome.value: outcome for outcome in Outcome}


class Preferences:
    def __init__(self, database: Database) -> None:
        self._database = database

    def current(self, judge: str | None = None) -> list[Preference]:
        """Those that were neither replaced nor withdrawn, of one judge or of all, oldest first."""
        if judge is None:
            return self._read(_STANDING)
        return self._read(f"{_STANDING} AND judge = ?", [judge])

    def totals(self) -> list[tuple[str, str, str, Outcome, int]]:
        """How many current ones there are of each judge, two systems and outcome."""
        names = self._names()
        rows = self._database.run(
            "SELECT judge, first, second, outcome, count(*) FROM preferences "
            f"WHERE {_STANDING} GROUP BY judge, first, second, outcome"
        )
        return [(judge, names[one], names[other], Outcome(it), size) for judge, one, other, it, size in rows]

    def history(self) -> list[Preference]:
        return self._read("TRUE")

    def save(self, preference: Preference) -> Preference:
        """Store a judge's choice under a new id. Set `parent` to replace an earlier one."""
        saved = preference._replace(id=uuid.uuid4().hex, time=datetime.now(UTC))
        self.adopt([saved])
        return saved

    def withdraw(self, preference: Preference) -> None:
        self.save(preference._replace(outcome=None, parent=preference.id))

    def adopt(self, preferences: Iterable[Preference]) -> int:
        """Store preferences under the ids that they already have. Returns how many were new."""
        with self._database.transaction():
            before = self._count()
            self._database.run_many(
                "INSERT INTO preferences "
                "(segment, judge, first, second, outcome, ranking, seconds, id, parent, time) "
                f"VALUES (?, ?, {SYSTEM_ID}, {SYSTEM_ID}, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO NOTHING",
                ((*it[:-1], it.time and to_timestamp(it.time)) for it in preferences),
            )
            return self._count() - before

    def _count(self) -> int:
        return int(self._database.value("SELECT count(*) FROM preferences"))

    def _names(self) -> dict[int, str]:
        return dict(self._database.run("SELECT id, name FROM systems"))

    def _read(self, condition: str, parameters: Parameters = ()) -> list[Preference]:
        names = self._names()
        rows = self._database.run(
            "SELECT segment, judge, first, second, outcome, ranking, seconds, id, parent, time "
            f"FROM preferences WHERE {condition} ORDER BY time, segment, id",
            parameters,
        )
        return [
            Preference(
                segment,
                judge,
                names[first],
                names[second],
                _OUTCOMES.get(outcome),
                ranking,
                seconds,
                identifier,
                parent,
                time and datetime.fromisoformat(time),
            )
            for segment, judge, first, second, outcome, ranking, seconds, identifier, parent, time in rows
        ]
