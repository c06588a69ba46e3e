"""A damaged file is refused with a UserError, or else leaves a study that works."""

import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair
from tests.fuzzing import mutants
from tests.workbench.specimens import SPECIMENS
from workbench.engines.command import CommandEngine
from workbench.engines.journal import open_journal
from workbench.formats import xliff
from workbench.formats.exporter import WRITERS, Export
from workbench.formats.files import InputFile, Options
from workbench.formats.importer import Import
from workbench.records import Output
from workbench.study import Study
from workbench.study.health import is_sound
from workbench.study.verdicts import read_verdicts
from workbench.taxonomy import load_taxonomy

LANGUAGES = LanguagePair("de", "en")
TAXONOMY = b"""name: Ours
categories:
  - Muddle
  - &a {name: Wrong noun, key: n, operation: wrong, word_class: noun, mqm: Accuracy}
  - name: "Tone"
    definition: >
      Too formal.
groups:
  All: [muddle, Tone]
"""


@pytest.fixture(autouse=True)
def no_suggestions(monkeypatch):
    """A mutant may hold a post-edit in any language, whose pipeline is not to be fetched."""
    monkeypatch.setattr("workbench.formats.delivery.Courier._with_suggestions", lambda _, records: records)


def bring(file, path, into=None):
    """Into a copy of a study, or a new one."""
    path.unlink(missing_ok=True)
    work = Import(Options(LANGUAGES, metric="COMET" if "scores" in file.name else None), Progress())
    work.read([InputFile(file)])
    if into:
        with Study.open(shutil.copyfile(into, path)) as study:
            work.into(study)
    else:
        with work.new_study(path) as study:
            work.into(study)


def use(path):
    with Study.open(path) as study:
        assert is_sound(study.database)
        read_verdicts(study)
        for name in ("mqm", "csv", "text", "tmx"):
            with suppress(UserError):
                list(WRITERS[name](Export(study)))
        for original in study.originals():
            with suppress(UserError):
                edits = {it.number: f"{it.source}!" for it in study.segments()}
                xliff.hand_back(original, edits, LANGUAGES)
        return b"".join(Export(study).jsonl())


@pytest.mark.parametrize("name", SPECIMENS)
def test_imports(name, study, tmp_path):
    file, path, whole = tmp_path / name, tmp_path / "fuzzed.db", tmp_path / "exported.jsonl"
    into = None if name == "whole.jsonl" else study.path
    file.write_bytes(SPECIMENS[name])
    bring(file, path, into)
    for content in mutants(SPECIMENS[name], 6 if into else 30):
        file.write_bytes(content)
        try:
            bring(file, path, into)
        except UserError:
            assert not path.exists() or path.read_bytes() == into.read_bytes()
            continue
        whole.write_bytes(exported := use(path))
        bring(whole, path)
        assert use(path).count(b"\n") == exported.count(b"\n")


def test_taxonomies(tmp_path):
    path, names = tmp_path / "ours.yaml", set()
    for content in [TAXONOMY, *mutants(TAXONOMY, 60)]:
        path.write_bytes(content)
        with suppress(UserError):
            names.add(load_taxonomy(str(path)).name)
    assert "Ours" in names


def test_the_outputs_of_an_unfinished_run(study):
    job = study.path, "v2", CommandEngine("cat"), ["eins", "zwei"]
    with open_journal(*job) as journal:
        journal.add(first := Output("one", (((0, 4), (0, 3)),)))
    [path] = Path(study.path.parent).glob("*.unfinished")
    kept = []
    for content in mutants(path.read_bytes(), 60):
        path.write_bytes(content)
        with open_journal(*job) as journal:
            kept += journal.outputs
    assert first in kept
