"""Kills, full disks, read-only files, crowds and damage."""

import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
import typer

from mtcore.base.errors import UserError
from tests.workbench.piloting import burst, judging, shown, until
from tests.workbench.piloting import own_preferences as own_preferences
from workbench.cli import app
from workbench.records import Judgment, Status
from workbench.study import Study, database

STORED = Path(__file__).parent / "studies/1.db"
BENCHMARK = Path(__file__).parents[2] / "benchmarks/faults.py"
MORE_ARGUMENTS = {
    "add": ["base.en"],
    "compare": ["base", "v2"],
    "fix": ["1", "--add", "Zaun", "fence"],
    "import": ["base.en"],
    "merge": ["good.db"],
    "regenerate": ["v3", "--command", "cat"],
    "sample": ["all"],
}
HARMS = {
    "newer": (lambda it: it[:60] + (99).to_bytes(4) + it[64:], "has format 99, .* upgrade"),
    "no version": (lambda it: it[:60] + bytes(4) + it[64:], "damaged"),
    "halved": (lambda it: it[: len(it) // 2], "damaged"),
    "one byte short": (lambda it: it[:-1], "damaged"),
    "pages overwritten": (lambda it: it[:-8192] + b"\xff" * 8192, "damaged"),
    "schema": (lambda it: it.replace(b"CREATE TABLE scores", b"CREATE \xffABLE scores"), "damaged"),
    "stale index": (lambda it: it.replace(b"Zaun[", b"Zorn["), "damaged"),
    "settings": (lambda it: it.replace(b'{"languages"', b'["languages"'), "damaged"),
    "text": (lambda it: b"plain text\n" * 100, "not a study"),
    "empty": (lambda it: b"", "not a study"),
}


def test_a_short_run_of_all_the_trials():
    sizes = ["--kills=12", "--full-disks=12", "--read-only=6", "--judgments=24", "--damage=4"]
    done = subprocess.run([sys.executable, BENCHMARK, *sizes], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert all(it in done.stdout for it in ("inside a transaction", "refused", "24 judgments"))


@pytest.mark.parametrize("harm", HARMS)
def test_a_newer_or_damaged_file_is_refused_untouched(harm, tmp_path):
    path, (spoil, cause) = tmp_path / "spoilt.db", HARMS[harm]
    path.write_bytes(content := spoil(STORED.read_bytes()))
    with pytest.raises(UserError, match=cause):
        Study.open(path)
    assert path.read_bytes() == content


@pytest.mark.parametrize(("harm", "cause"), [("newer", "has format 99"), ("halved", "damaged")])
def test_every_command_refuses_it(harm, cause, workbench, write):
    write("s.db", content := HARMS[harm][0](STORED.read_bytes()))
    shutil.copy(STORED, "good.db")
    commands = typer.main.get_command(app).commands
    names = [name for name, it in commands.items() if any(each.name == "study" for each in it.params)]
    lines = [[name, "s.db", *MORE_ARGUMENTS.get(name, ())] for name in names if name != "new"]
    assert len(lines) > 15
    for line in [*lines, ["merge", "good.db", "s.db"]]:
        assert cause in workbench(*line).refusal, line
    assert Path("s.db").read_bytes() == content and Path("good.db").read_bytes() == STORED.read_bytes()


@pytest.mark.parametrize("command", ["report", "export"])
@pytest.mark.parametrize("value", [b'[{"category', b'[["category', b'[{"\xffategory'])
def test_damage_within_a_value_is_named_when_it_is_reached(command, value, workbench, write):
    write("s.db", STORED.read_bytes().replace(b'[{"category', value))
    result = workbench(command, "s.db")
    assert result.code == 0 if value == b'[{"category' else "s.db: the study is damaged" in result.refusal


def test_a_bug_is_not_laid_to_the_study(tmp_path):
    with pytest.raises(KeyError), Study.open(Path(shutil.copy(STORED, tmp_path))):
        raise KeyError


def test_the_journal_of_a_deleted_study_does_not_get_into_a_new_one(workbench, write):
    write("s.db-journal", b"\xd9\xd5\x05\xf9")
    refusal = workbench("new", "s.db", "--lang", "de-en", "--source", "source.de").refusal
    assert "s.db-journal is part of an earlier study" in refusal


@contextmanager
def full_disk(_study):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield "free space"
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def locked(study):
    with closing(sqlite3.connect(study.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield "locked"


@contextmanager
def moved(study):
    elsewhere = study.path.rename(study.path.with_name("elsewhere"))
    yield "moved"
    elsewhere.rename(study.path)


@pytest.mark.parametrize("fault", [full_disk, locked, moved])
async def test_the_screen_says_that_a_write_failed_and_keeps_the_work(fault, make_study, monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.2)
    study = make_study()
    async with judging(study, size=(200, 24)) as pilot:
        await until(pilot, lambda: pilot.app.session.tally.counts)
        with fault(study) as reason:
            await burst(pilot, "O")
            await until(pilot, lambda: "Not saved" in shown(pilot))
            await burst(pilot, "enter", "enter")
            screen = shown(pilot)
        assert "Not saved" in screen and reason in screen and "OWe hope on good news." in screen
        assert study.judgments.current() == []
        await burst(pilot, "enter")
    saved = [(it.status, it.post_edit) for it in study.judgments.current()]
    assert saved == [(Status.CONFIRMED, "OWe hope on good news.")]


def test_a_report_needs_no_room_on_the_disk(study):
    from workbench.report.value import build_report

    study.judgments.save(Judgment(3, "It is raining.", "a", post_edit="It is raining."))
    with full_disk(study):
        cramped = build_report(study)
    assert not study.database.run("SELECT 1 FROM statistics") and cramped == build_report(study)
