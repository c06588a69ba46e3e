"""The SQLite file itself: opening it safely, transactions, and its failures as plain messages."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from mtcore.base.errors import UserError
from workbench.study.schema import APPLICATION_ID, MIGRATIONS

Parameters = Sequence[Any] | Mapping[str, Any]

LOCK_SECONDS = 30.0
# A full check reads every page. In a larger file, damage shows when the page is needed.
_FULL_CHECK_BYTES = 64 * 2**20

_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))

_NOT_A_STUDY = "not a study; make one with 'workbench new'"
_DAMAGED = "the study is damaged; restore it from a copy"
_CAUSES = {
    sqlite3.SQLITE_NOTADB: _NOT_A_STUDY,
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_BUSY: "another program keeps the study locked; try again when it is done",
    sqlite3.SQLITE_READONLY: "the study cannot be written; check its permissions and its folder's",
    sqlite3.SQLITE_CANTOPEN: "the study cannot be opened; check its permissions and its folder's",
    sqlite3.SQLITE_FULL: "the disk is full; free some space and try again",
}


class Database:
    """One connection, for one thread at a time.

    It keeps SQLite's rollback journal, since WAL is unsafe on the network disks of clusters.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._explained():
            self._connection = sqlite3.connect(
                path.absolute(), timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._connection.execute("PRAGMA foreign_keys = ON")

    @classmethod
    def create(cls, path: Path) -> Self:
        database = cls(path)
        database.run(f"PRAGMA application_id = {APPLICATION_ID}")
        database._migrate()
        return database

    @classmethod
    def open(cls, path: Path) -> Self:
        """Open a study, or refuse it untouched."""
        if not path.is_file():
            raise UserError(f"{path}: no such study; check the path, or make it with 'workbench new'")
        database = cls(path)
        try:
            database._check()
            if database._version() < len(MIGRATIONS):
                database._migrate()
        except BaseException:
            database.close()
            raise
        return database

    @property
    def writable(self) -> bool:
        return os.access(self.path, os.W_OK) and os.access(self.path.resolve().parent, os.W_OK)

    def close(self) -> None:
        self._connection.close()

    def run(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        """All the rows at once: an open cursor would lock other judges out."""
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def run_many(self, sql: str, rows: Iterable[Parameters]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.run(sql, parameters)
        return rows[0][0] if rows else None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block is on disk when it ends, or none of it. An inner block joins the outer one."""
        if self._connection.in_transaction:
            yield
            return
        with self._explained(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """The reads of the block see one state of the file, whatever other judges save meanwhile."""
        self.run("SAVEPOINT snapshot")
        try:
            yield
        finally:
            self.run("RELEASE snapshot")

    def _version(self) -> int:
        return int(self.value("PRAGMA user_version"))

    def _check(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise UserError(f"{self.path}: {_NOT_A_STUDY}")
        if self._version() > len(MIGRATIONS):
            raise UserError(
                f"{self.path}: the study has format {self._version()}, and this version reads up to "
                f"{len(MIGRATIONS)}; upgrade MT Workbench"
            )
        if self.path.stat().st_size <= _FULL_CHECK_BYTES and self.value("PRAGMA quick_check(1)") != "ok":
            raise UserError(f"{self.path}: {_DAMAGED}")

    def _migrate(self) -> None:
        with self.transaction():
            for migration in MIGRATIONS[self._version() :]:
                for statement in migration:
                    self.run(statement)
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # A bug of ours, not a fault of the file.
        except sqlite3.DatabaseError as error:
            primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            raise UserError(f"{self.path}: {_CAUSES.get(primary_code, error)}") from None


def to_json(value: object) -> str:
    return _JSON.encode(value)


def to_timestamp(time: datetime) -> str:
    """Text that sorts as the times do."""
    return time.astimezone(UTC).isoformat(timespec="microseconds")
