"""The SQLite file itself: opening it safely, transactions, and its failures as plain messages."""

import json
import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import MAXYEAR, MINYEAR, UTC, datetime
from pathlib import Path
from typing import Any, Self

from mtcore.base.errors import UserError
from workbench.study.schema import APPLICATION_ID, MIGRATIONS

Parameters = Sequence[Any] | Mapping[str, Any]

LOCK_SECONDS = 30.0
# A check on opening must not keep the first screen waiting. Past these, damage shows when it is reached.
_INDEX_CHECK_BYTES, _PAGE_CHECK_BYTES = 4 * 2**20, 64 * 2**20

_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))

DAMAGED = "the study is damaged; restore it from a copy"
_NOT_A_STUDY = "not a study; make one with 'workbench new'"
_READ_ONLY = "the study or its folder is read-only; change that, or work in a copy"
_REASONS = {
    sqlite3.SQLITE_NOTADB: _NOT_A_STUDY,
    sqlite3.SQLITE_CORRUPT: DAMAGED,
    sqlite3.SQLITE_BUSY: "another program keeps the study locked; try again when it is done",
    sqlite3.SQLITE_READONLY: _READ_ONLY,
    sqlite3.SQLITE_READONLY_DBMOVED: "the study was moved or replaced while it was open; put it back",
    sqlite3.SQLITE_READONLY_ROLLBACK: "a write was cut short; someone who may write the study must open it",
    sqlite3.SQLITE_CANTOPEN: "the study cannot be opened; check its permissions, its folder's, and the disk",
    sqlite3.SQLITE_FULL: "the disk is full; free some space and try again",
    # An exhausted quota comes as this, and not as a full disk.
    sqlite3.SQLITE_IOERR: "the disk failed; check its free space, your quota and the network, and try again",
    sqlite3.SQLITE_IOERR_LOCK: "this disk cannot lock files; move the study to one that can",
}


class Database:
    """One connection, for one thread at a time.

    It keeps SQLite's rollback journal, since WAL is unsafe on the network disks of clusters.
    """

    def __init__(self, path: Path) -> None:
        """Connect to a file that exists, with no check."""
        self.path = self._file = path
        self._read_only = False
        with self._explained():
            self._connection = _connect(f"{path.absolute().as_uri()}?mode=rw")

    @classmethod
    def create(cls, path: Path, draft: Path) -> Self:
        """A new database in `draft`, which will be moved to `path`, and goes by that name."""
        draft.touch()
        database = cls(draft)
        database.path = path
        with database._closed_on_failure():
            database.run(f"PRAGMA application_id = {APPLICATION_ID}")
            database._migrate()
        return database

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False) -> Self:
        """Open a study, or refuse it untouched. One in an older format is brought up to date."""
        if not path.is_file():
            raise UserError(f"{path}: no such study; check the path, or make it with 'workbench new'")
        database = cls(path)
        with database._closed_on_failure():
            with database.snapshot():
                database._check()
            database._read_only = read_only
            if database._version() < len(MIGRATIONS):
                if not database.writable:
                    database._turn_to_copy()
                database._migrate()
            database.run(f"PRAGMA query_only = {database._read_only}")
        return database

    @property
    def writable(self) -> bool:
        """The folder counts too, since the journal is made there."""
        places = self._file, self._file.resolve().parent
        return not self._read_only and all(os.access(place, os.W_OK) for place in places)

    def check_writable(self) -> None:
        if not self.writable:
            raise UserError(f"{self.path}: {_READ_ONLY}")

    def is_consistent(self) -> bool:
        """Whether every page is in order, and agrees with the indexes and with the rows that it names."""
        return self.value("PRAGMA integrity_check(1)") == "ok" and not self.run("PRAGMA foreign_key_check")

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
            # By default the journal's deletion is not synced, so a power cut could undo the commit.
            self._connection.execute("PRAGMA synchronous = EXTRA")
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """The reads of the block see one state of the file, whatever other judges save meanwhile."""
        self.run("SAVEPOINT snapshot")
        try:
            yield
        finally:
            if self._connection.in_transaction:  # Some failures end it.
                self.run("RELEASE snapshot")

    def _version(self) -> int:
        version = int(self.value("PRAGMA user_version"))
        if version > len(MIGRATIONS):
            raise UserError(f"{self.path}: {too_new(version)}")
        return version

    def _check(self) -> None:
        if self.value("PRAGMA application_id") != APPLICATION_ID:
            raise UserError(f"{self.path}: {_NOT_A_STUDY}")
        if self._version() < 1 or not self._is_whole():
            raise UserError(f"{self.path}: {DAMAGED}")

    def _is_whole(self) -> bool:
        size = self.path.stat().st_size
        if size % self.value("PRAGMA page_size"):  # SQLite would fill a cut page up with zeros.
            return False
        if size <= _INDEX_CHECK_BYTES:
            return self.is_consistent()
        return size > _PAGE_CHECK_BYTES or self.value("PRAGMA quick_check(1)") == "ok"

    def _turn_to_copy(self) -> None:
        original, self._read_only = self._connection, True
        with self._explained():
            self._connection = _connect("")  # A temporary file
            original.backup(self._connection)
        original.close()

    def _migrate(self) -> None:
        # A table is changed by making it anew, which its dependants allow only while keys go unchecked.
        self.run("PRAGMA foreign_keys = OFF")
        with self.transaction():
            for migration in MIGRATIONS[self._version() :]:
                for statement in migration:
                    self.run(statement)
            if self.run("PRAGMA foreign_key_check"):
                raise UserError(f"{self.path}: {DAMAGED}")
            self.run(f"PRAGMA user_version = {len(MIGRATIONS)}")
        self.run("PRAGMA foreign_keys = ON")

    @contextmanager
    def _closed_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self.close()
            if isinstance(error, UnicodeDecodeError):  # SQLite's complaint quotes the damaged bytes.
                raise UserError(f"{self.path}: {DAMAGED}") from None
            raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise  # A bug of ours, not a fault of the file.
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0)
            reason = _REASONS.get(code) or _REASONS.get(code & 0xFF) or f"{DAMAGED} ({str(error)[:60]})"
            raise UserError(f"{self.path}: {reason}") from None
        except UnicodeEncodeError as error:  # Arguments and the names of files may be in any encoding.
            near = error.object[max(error.start - 20, 0) : error.end + 20]
            raise UserError(f"{near!a} is not UTF-8; rename it, or set the terminal to UTF-8") from None


def _connect(address: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        address, timeout=LOCK_SECONDS, isolation_level=None, check_same_thread=False, uri=True
    )
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


def too_new(version: int) -> str:
    return f"it has format {version}, and this version reads up to {len(MIGRATIONS)}; upgrade MT Workbench"


def to_json(value: object) -> str:
    return _JSON.encode(value)


def to_timestamp(time: datetime) -> str:
    """Text that sorts as the times do."""
    if not MINYEAR < time.year < MAXYEAR:  # There must be room for a time zone, and for a later revision.
        raise UserError(f"{time:%Y-%m-%d} cannot be the date of any work; mend it")
    return time.astimezone(UTC).isoformat(timespec="microseconds")
