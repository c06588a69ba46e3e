import json
import sys
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pytest

from mtcore.text.languages import LanguagePair
from workbench.cli import main
from workbench.records import Output, Segment
from workbench.study import Settings, Study
from workbench.taxonomy import load_taxonomy

SOURCES = ["Wir hoffen auf gute Nachrichten.", "Sie hat den Zaun gestrichen.", "Es regnet."]
REFERENCES = ["We are hoping for good news.", "She has painted the fence.", "It is raining."]
OUTPUTS = ["We hope on good news.", "She has the fence painted.", "It is raining."]


class Result(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def refusal(self):
        """The one line of a command that failed as it should."""
        assert (self.code, self.out, self.err.count("\n")) == (1, "", 1), self
        return self.err


@pytest.fixture(scope="session")
def taxonomy():
    return load_taxonomy()


@pytest.fixture
def make_study(tmp_path, taxonomy):
    """Makes an open study. The sources share a document, so they are judged in their order."""
    numbers = count(1)

    def make(sources=SOURCES, references=REFERENCES, lang="de-en", **systems):
        path = tmp_path / f"study{next(numbers)}.db"
        with Study.create(path, Settings(LanguagePair.parse(lang)), taxonomy) as study:
            study.put_segments(
                Segment(number, source, tuple(references[number - 1 : number]), "doc")
                for number, source in enumerate(sources, 1)
            )
            for name, lines in (systems or {"base": OUTPUTS}).items():
                study.add_system(name, {"kind": "file"}, dict(enumerate(map(Output, lines), 1)))
        return opened.enter_context(Study.open(path))

    with ExitStack() as opened:
        yield make


@pytest.fixture
def study(make_study):
    return make_study()


@pytest.fixture
def workbench(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder that holds source.de, reference.en and base.en."""
    monkeypatch.chdir(tmp_path)
    for name, lines in {"source.de": SOURCES, "reference.en": REFERENCES, "base.en": OUTPUTS}.items():
        (tmp_path / name).write_text("".join(f"{line}\n" for line in lines))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["workbench", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Result(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def report(workbench):
    return lambda path: json.loads(workbench("report", path, "--format", "json").out)["systems"]


@pytest.fixture
def record():
    return {
        "segment": 1,
        "source": SOURCES[0],
        "references": [],
        "system": "base",
        "mt": OUTPUTS[0],
        "judge": "a",
        "status": "confirmed",
        "post_edit": "We hope for good news.",
        "errors": [
            {
                "category": "Wrong function word - preposition",
                "mt_spans": [[8, 10]],
                "post_edit_spans": [[8, 11]],
                "severity": None,
                "note": None,
            }
        ],
    }


@pytest.fixture
def import_(workbench, tmp_path):
    def run(path, *records):
        (tmp_path / "in.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        return workbench("import", path, "in.jsonl", "--lang", "de-en")

    return run


@pytest.fixture
def write(tmp_path):
    """Writes text, bytes or a list of JSON objects to a file, and returns its name."""

    def run(name, content):
        if isinstance(content, list):
            content = "".join(json.dumps(item) + "\n" for item in content)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return run


@pytest.fixture
def imported(workbench):
    """Imports into s.db, checks that a second time changes nothing, and returns the study's records."""

    def run(*arguments):
        first = workbench("import", "s.db", *arguments)
        assert first.code == 0, first.err
        before = Path("s.db").read_bytes()
        assert workbench("import", "s.db", *arguments).code == 0
        assert Path("s.db").read_bytes() == before
        return [json.loads(line) for line in workbench("export", "s.db").out.splitlines()]

    return run
