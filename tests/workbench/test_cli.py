import gzip
import re
import subprocess
import sys
from pathlib import Path

import pytest

NEW = ("new", "s.db", "--lang", "de-en", "--source", "source.de", "--reference", "reference.en")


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


def test_suggestions_load_spacy_without_torch(workbench):
    texts = "--source", "source.de", "--mt", "base.en", "--post-edit", "reference.en"
    command = [sys.executable, "-X", "importtime", "-m", "workbench", "suggest", "--lang", "de-en", *texts]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "preposition" in done.stdout and not re.search(r"\| +torch\.nn$", done.stderr, re.MULTILINE)


def test_add_says_how_many_outputs_need_no_judge(workbench, import_, record):
    import_("s.db", record, record | {"judge": "b"}, record | {"segment": 2, "status": "suggested"})
    Path("same.en").write_text(f"{record['mt']}\n" * 2)
    assert "2 outputs, 1 of them identical" in workbench("add", "s.db", "same.en").err
