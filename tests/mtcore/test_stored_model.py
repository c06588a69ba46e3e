"""Each release must open the models of all earlier ones, and translate with them as they did.

models/format-N.tar.xz holds a model of the first 200 sample pairs, which are model-written: a phrase-based
version, and then a syntax version with a tiny network. Never replace one. For a new format, run this file.
"""

import json
import tarfile
import tempfile
from pathlib import Path

import pytest

from mtcore.align.text import Words
from mtcore.explain.explainer import Explainer
from mtcore.pipeline import export
from mtcore.pipeline.adaptation import adapt
from mtcore.pipeline.config import Config
from mtcore.pipeline.model import FORMAT, Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.training import train
from mtcore.pipeline.translator import Translator
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines, write_lines

STORED = Path(__file__).with_name("models")


def translations(model, lines, rescore):
    return [it.text for it in Translator(model, rescore=rescore, jobs=1).translate(lines)]


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, tmp_path):
    with tarfile.open(STORED / f"format-{request.param}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "model", json.loads((STORED / f"format-{request.param}.json").read_bytes())


def test_it_translates_as_it_did(stored):
    folder, expected = stored
    for run in expected["runs"]:
        model = Model.open(folder, run["version"])
        assert translations(model, expected["sources"], run["rescore"]) == run["translations"]


def test_its_other_parts_work(stored, tmp_path):
    folder, expected = stored
    parts = Parts(Model.open(folder))
    explanation = Explainer(parts.model).explain(expected["sources"][0])
    assert explanation.text == expected["runs"][-1]["translations"][0]
    links = parts.aligner.links(Words.of([["der", "Zug"]]), Words.of([["the", "train"]]))
    assert links.values.tolist() == [(0, 0), (1, 1)]
    assert any(line.startswith("Zug [X] ||| train [") for line in export.rule_table(parts))

    write_lines(tmp_path / "more.de", ["Wo ist das Xylofon?"])
    write_lines(tmp_path / "more.en", ["Where is the xylophone?"])
    adapted = adapt(folder, tmp_path / "more", jobs=1)
    assert translations(adapted, ["Wo ist das Xylofon?"], rescore=False) == ["Where is the xylophone?"]


def store(folder):
    samples, languages = Path(__file__).parents[2] / "samples", LanguagePair("de", "en")
    for language in languages:
        write_lines(folder / f"small.{language}", read_lines(samples / f"train.{language}")[:200])
    shared = {"lm": {"order": 3, "classes": 20, "class_order": 3}, "tune": {"rounds": 2, "sentences": 60}}
    network = {"attention": {"width": 16, "layers": 1, "epochs": 30}}
    phrase, syntax = (
        train(
            folder / "model", languages, [folder / "small"], samples / "dev", Config(**shared, **own), jobs=1
        )
        for own in (
            {"grammar": {"kind": "phrase", "source_symbols": 3}, "rescore": {"enabled": False}},
            {"grammar": {"source_symbols": 3}, "rescore": {"neural": {"models": network}}},
        )
    )
    sources = read_lines(samples / "test.de")[:12]
    runs = [
        {
            "version": model.fingerprint,
            "rescore": rescore,
            "translations": translations(model, sources, rescore),
        }
        for model, rescore in ((phrase, False), (syntax, False), (syntax, True))
    ]
    with tarfile.open(STORED / f"format-{FORMAT}.tar.xz", "x:xz") as archive:
        archive.add(
            folder / "model",
            "model",
            filter=lambda it: it.replace(mtime=0, uid=0, gid=0, uname="", gname="", deep=False),
        )
    write_lines(
        STORED / f"format-{FORMAT}.json",
        [json.dumps({"sources": sources, "runs": runs}, ensure_ascii=False, indent=1)],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        store(Path(scratch))
