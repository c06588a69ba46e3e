"""studies/ has a study of each format version with its whole export. They are never changed.

Their texts and judgments are model-written.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mtcore.base.errors import UserError
from workbench.judging.session import Session
from workbench.study import Study, database
from workbench.study.schema import MIGRATIONS

STORED = Path(__file__).parent / "studies"
VERSIONS = range(1, len(MIGRATIONS) + 1)
# As a real one would, it makes a table anew on which others depend.
NEXT = (
    "CREATE TABLE wider (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, added TEXT, origin TEXT, note)",
    "INSERT INTO wider SELECT *, 'new' FROM systems",
    "DROP TABLE systems",
    "ALTER TABLE wider RENAME TO systems",
)


def copy(version, to):
    return Path(shutil.copy(STORED / f"{version}.db", to))


def schema(path):
    with closing(sqlite3.connect(path)) as file:
        return sorted(file.execute("SELECT type, name, sql FROM sqlite_master"))


def holds(new, old):
    """A later version may add keys."""
    if isinstance(old, dict):
        return all(key == "format" or holds(new[key], value) for key, value in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


@pytest.mark.parametrize("version", VERSIONS)
@pytest.mark.parametrize("stored_as", ["db", "jsonl"])
def test_a_stored_study_opens_whole(version, stored_as, workbench, report):
    export = STORED / f"{version}.jsonl"
    assert copy(version, "s.db") if stored_as == "db" else workbench("import", "s.db", export).code == 0
    now, then = workbench("export", "s.db").out, export.read_text(encoding="utf-8")
    assert holds(*(list(map(json.loads, it.splitlines())) for it in (now, then)))
    systems = report("s.db")
    assert [(it["judged"], it["errors"]) for it in systems.values()] == [(2, 2), (3, 2)]
    assert systems["v2"]["causes"]["totals"]["model error"] == 1
    assert "<target>We hope for good news.</target>" in workbench("export", "s.db", "--format", "xliff").out
    with Study.open(Path("s.db")) as study, Session(study, "ben") as session:
        assert session.sheet.post_edit == "She has painted the fence."  # His draft
        session.confirm()


def test_the_newest_uses_every_table_and_has_the_schema_of_a_new_study(study, tmp_path):
    path = copy(VERSIONS[-1], tmp_path)
    assert schema(path) == schema(study.path), "the schema changes only by a further migration"
    with Study.open(path) as stored:
        tables = [name for kind, name, _ in schema(path) if kind == "table"]
        assert [name for name in tables if not stored.database.run(f"SELECT 1 FROM {name}")] == []


@pytest.fixture
def old(tmp_path, monkeypatch):
    """A study that is one version behind."""
    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, NEXT))
    return copy(VERSIONS[-1], tmp_path)


def test_an_older_study_is_migrated_once(old):
    for _ in range(2):
        with Study.open(old) as study:
            assert study.database.run("SELECT note FROM systems") == [("new",), ("new",)]
            assert study.database.value("PRAGMA user_version") == len(MIGRATIONS) + 1
            assert len(study.outputs("base")) == 4 and study.database.value("PRAGMA foreign_keys")


@pytest.mark.parametrize("last_step", ["SELECT missing", "DELETE FROM systems"])
def test_a_migration_that_fails_or_leaves_orphans_changes_nothing(old, monkeypatch, last_step):
    monkeypatch.setattr(database, "MIGRATIONS", (*MIGRATIONS, (*NEXT, last_step)))
    before = old.read_bytes()
    with pytest.raises(UserError):
        Study.open(old)
    assert old.read_bytes() == before


def test_an_older_study_can_be_read_without_being_changed(old):
    before = old.read_bytes()
    with Study.open(old, read_only=True) as study:
        assert study.database.value("SELECT note FROM systems") == "new"
        with pytest.raises(UserError, match="read-only"):
            study.set_glossary([])
    assert old.read_bytes() == before


def test_an_export_of_a_newer_version_is_refused(workbench, write):
    text = (STORED / "1.jsonl").read_text(encoding="utf-8").replace('"format": 1', '"format": 99, "more": 1')
    assert "has format 99" in workbench("import", "s.db", write("newer.jsonl", text)).refusal
