import gzip
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from workbench.cli import app

NEW = ("new", "s.db", "--lang", "de-en", "--source", "source.de", "--reference", "reference.en")
COMMANDS = list(typer.main.get_command(app).commands)
MANUAL = "".join(f"\n## page\n{page.read_text()}" for page in Path(__file__).parents[2].glob("docs/*.md"))


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_and_all_its_options_in_the_manual(workbench, command):
    text = workbench(command, "--help").out
    assert f"Example:\n    workbench {command}" in text
    sections = (it.split("\n## ")[0] for it in MANUAL.split(f"## {command}\n")[1:])
    section = next(it for it in sections if f"workbench {command}" in it)  # mtcore has some of the names too.
    assert [option for option in re.findall(r"--[a-z-]+", text) if option not in section] == ["--help"]


def test_new_add_and_report(workbench, report, tmp_path):
    (tmp_path / "best.en.gz").write_bytes(gzip.compress((tmp_path / "reference.en").read_bytes()))
    assert workbench(*NEW, "--system", "base=base.en").code == 0
    assert workbench("add", "s.db", "best.en.gz").code == 0
    systems = report("s.db")
    assert systems["best"]["bleu"] == pytest.approx(100) and systems["base"]["bleu"] < 50
    assert [systems["base"][key] for key in ("segments", "judged", "hter", "mqm")] == [3, 0, None, None]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"one\ntwo\n", "bad.en has 2 lines but source.de has 3"),
        (b"one\n\xff\nthree\n", "bad.en, line 2: not UTF-8"),
        (None, "bad.en: no such file"),
    ],
)
def test_bad_input_leaves_no_study(workbench, tmp_path, content, cause):
    if content:
        (tmp_path / "bad.en").write_bytes(content)
    before = set(tmp_path.iterdir())
    assert cause in workbench(*NEW, "--system", "x=bad.en").refusal
    assert set(tmp_path.iterdir()) == before


def test_files_from_windows_give_the_same_study(workbench, tmp_path):
    workbench(*NEW, "--system", "base.en")
    for name in ("source.de", "reference.en", "base.en"):
        content = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r\n") + b"\r\n")
    workbench("new", "w.db", *NEW[2:], "--system", "base.en")
    assert workbench("export", "w.db", "--system", "base") == workbench("export", "s.db", "--system", "base")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (NEW, "already exists"),
        (("add", "s.db", "fresh=base.en", "BASE=base.en"), "already has a system 'base'"),
        (("add", "s.db", "=base.en"), "cannot name a system"),
        (("add", "s.db", "x=short.en"), "has 1 line but s.db has 3 segments"),
        (("add", "missing.db", "base.en"), "no such study"),
        (("report", "s.db", "--system", "other"), "no system 'other'; it has base"),
        (("report", "s.db", "--format", "pdf"), "no format 'pdf'"),
        (("export", "s.db", "-o", "s.db"), "is a study"),
        (("annotate", "s.db"), "needs a terminal"),
    ],
)
def test_a_mistake_changes_nothing(workbench, tmp_path, arguments, cause):
    workbench(*NEW, "--system", "base.en")
    (tmp_path / "short.en").write_text("one\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert cause in workbench(*arguments).refusal
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("arguments", [("report", "s.db", "--no-estimate"), ("demo", ".")])
def test_headless_commands_load_nothing_heavy(workbench, tmp_path, arguments):
    workbench(*NEW, "--system", "base.en")
    (tmp_path / "demo.db").write_bytes((tmp_path / "s.db").read_bytes())
    command = [sys.executable, "-X", "importtime", "-c", "from workbench.cli import main; main()", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports and not re.search(r"\| +(textual|numba|spacy|torch)$", imports, re.MULTILINE)
