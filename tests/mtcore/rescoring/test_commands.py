import json
import re
import shutil
from pathlib import Path
from random import Random

import numpy as np
import pytest
from sacrebleu.metrics import BLEU

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.pipeline import training
from mtcore.pipeline.catalog import CATALOG
from mtcore.pipeline.config import Config
from mtcore.pipeline.foreign import ForeignRescorer, read_items
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.rescoring import trainable
from mtcore.pipeline.translator import Translator
from mtcore.rescore import plugins
from mtcore.syntax.dependencies import ROOT
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from mtcore.text.nbest import Entry, read_nbest

MANUAL = (Path(__file__).parents[3] / "docs" / "rescoring.md").read_text()


@pytest.fixture(scope="module")
def retrain(demo, samples, tmp_path_factory):
    """A new version of a copy of the demo's model, with these features and no network."""
    model = Model.open(shutil.copytree(demo / "model", tmp_path_factory.mktemp("copy") / "model"))

    def run(*features):
        config = Config.of(model).changed("rescore", features=features, neural={"models": {}})
        return training.train(model.folder, model.languages, [samples / "train"], samples / "dev", config)

    return run


@pytest.fixture(scope="module")
def foreign(samples, tmp_path_factory):
    """A system that writes tokenised lower case, and scores a reference no higher than its damaged copies."""
    folder, random = tmp_path_factory.mktemp("foreign"), Random(0)
    for part, size in (("dev", 60), ("test", 30)):
        sources, references = (read_lines(samples / f"{part}.{end}")[:size] for end in ("de", "en"))
        lines = []
        for number, reference in enumerate(references):
            words = re.findall(r"'?\w+|\S", reference.lower())
            swapped = [[*words[:n], random.choice(["soup", "red"]), *words[n + 1 :]] for n in range(3)]
            for rank, text in enumerate(random.sample([words, *swapped], 4)):
                escaped = " ".join(text).replace("'", "&apos;")
                lines.append(f"{number} ||| {escaped} ||| LM0= {random.random()} 1 ||| {-rank} ||| 0-0")
        for end, content in (("de", sources), ("en", references), ("nbest", lines)):
            (folder / f"{part}.{end}").write_text("\n".join(content) + "\n")
    return folder


def test_parses_read_off_derivations_are_forests_that_mostly_agree_with_the_parser(demo, samples):
    lists, same = Lists(Parts(Model.open(demo / "model"))), []
    for line in read_lines(samples / "test.de")[:40]:
        n_best = lists.search(source := lists.sentences(line)[0], 20)
        above = n_best.syntax.parents
        for _ in range(6):
            above = above[above]
        assert (n_best.syntax.heads[above] == ROOT).all()
        read, parsed = (
            n_best.syntax.take(np.array([0])),
            lists.foreign(source, n_best.words[:1], np.zeros(1))[1].syntax,
        )
        same += zip(read.heads == parsed.heads, read.tags == parsed.tags, strict=True)
    assert (np.mean(same, axis=0) > 0.8).all()


def test_a_table_is_trained_only_for_a_feature_that_is_on(retrain):
    assert retrain("Missing_Words").stages.keys() - retrain().stages.keys() == {"lexicon"}
    with pytest.raises(UserError, match="did you mean missing-words"):
        retrain("missing-word")


def test_all_features_work_together_on_any_line_and_any_number_of_threads(retrain, tmp_path):
    model = retrain(*CATALOG)
    lines = ["Wir warten (seit gestern) auf den „Zug“. Wo ist er?", "", "(", "Qqq", "der Zug " * 45]
    one, three = (list(Translator(model, jobs=jobs).n_best(lines, 150)) for jobs in (1, 3))
    assert [[it[:4] for it in found] for found in one] == [[it[:4] for it in found] for found in three]
    assert np.isfinite([it.score for found in one for it in found]).all()
    assert any(piece.added_by for found in one for it in found for piece in it.pieces)
    assert all(f"`{name}`" in MANUAL for name in CATALOG)

    (tmp_path / "de").write_text("Wo ist der Zug?\nJa\n")
    entries = ["0 ||| ||| ||| 0", "0 ||| Where ( is the train? ||| ||| 0", "1 ||| ||| ||| 0"]
    (tmp_path / "nbest").write_text("\n".join(entries))
    rescorer, items = ForeignRescorer(model), read_items(tmp_path / "de", tmp_path / "nbest", tmp_path / "de")
    first, second = rescorer.rescore(items, rescorer.tune(items))
    assert {entry.text for entry in first} >= {"", "Where ( is the train?", "Where is the train?"}
    assert [entry.text for entry in second] == [""]


def test_another_systems_lists_are_tuned_on_and_rescored(command, retrain, foreign, tmp_path):
    test = retrain("inverse-model-1", "direct-model-1").folder, foreign / "test.de", foreign / "test.nbest"
    dev = [foreign / f"dev.{end}" for end in ("de", "nbest", "en")]
    tuned = command("mtcore", "rescore", *test, "--tune", *dev, "--save", tmp_path / "weights.json")
    lists = read_nbest(foreign / "test.nbest").values()
    right = [not re.search("soup|red", text) for text in tuned.stdout.splitlines()]
    assert sum(right) > 20 > 12 > sum(not re.search("soup|red", entries[0].text) for entries in lists)

    again = command("mtcore", "rescore", *test, "--weights", tmp_path / "weights.json", "--nbest", 1)
    assert [line.split(" ||| ")[1] for line in again.stdout.splitlines()] == tuned.stdout.splitlines()
    retrain("inverse-model-1")
    assert (
        "not for this model"
        in command("mtcore", "rescore", *test, "--weights", tmp_path / "weights.json").stderr
    )
    assert "give --tune" in command("mtcore", "rescore", *test).stderr


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ("d: 0 -7.5 lm: -4e1", {"d_1": 0, "d_2": -7.5, "lm": -40}),
        ("LM0= -3  pp_a=b= 1", {"LM0": -3, "pp_a=b": 1}),
        ("Glue=2 LM=-1.5e-1", {"Glue": 2, "LM": -0.15}),
        ("1 2", {"feature_1": 1, "feature_2": 2}),
        ("", {}),
    ],
)
def test_the_dialects_of_n_best_lists_are_read(tmp_path, values, expected):
    (tmp_path / "list").write_text(
        f"1||| it &apos;s a&#124;b @-@ ri@@ ng  ||| {values} |||-2 ||| 0-0\r\n\r\n"
    )
    ((entry,),) = read_nbest(tmp_path / "list").values()
    assert entry == Entry("it &apos;s a|b @-@ ri@@ ng", expected, -2)
    assert entry.plain == "it's a|b-ring"


def test_a_real_moses_list_is_read(data):
    lists = read_nbest(data / "formats" / "moses-nbest" / "NBEST")
    assert [len(entries) for entries in lists.values()] == [100] * 3
    assert {len(entry.features) for entries in lists.values() for entry in entries} == {15}


@pytest.mark.parametrize(
    ("lists", "message"),
    [
        ("0 ||| a ||| ||| 0\nplain text", "line 2: it has 1 of 4 fields"),
        ("0 ||| a ||| x= nan ||| 0", "line 1: 'nan' is not a finite number"),
        ("-1 ||| a ||| ||| 0", "not a line's number"),
        ("1 ||| a ||| ||| 0\n2 ||| b ||| ||| 0", "has a list numbered 2, but"),
        ("0 ||| a ||| ||| 0", "line 2: .* has no list numbered 1"),
        (f"0 ||| {'a ' * 1001} ||| ||| 0", "line 1: over 1,000 words"),
    ],
)
def test_faults_in_lists_are_named(tmp_path, lists, message):
    (tmp_path / "source").write_text("eins\nzwei\n")
    (tmp_path / "lists").write_text(lists)
    with pytest.raises(UserError, match=message):
        read_items(tmp_path / "source", tmp_path / "lists")


def test_the_manuals_own_feature_runs_only_at_the_users_word(command, retrain, tmp_path, monkeypatch):
    code = re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1]
    assert len(code.splitlines()) <= 15
    (tmp_path / "mine.py").write_text(code)
    monkeypatch.setattr(plugins, "_registered", {})
    monkeypatch.setenv(plugins.VARIABLE, str(tmp_path / "mine.py"))
    model = retrain("repeats")
    (translation,) = Translator(model).translate(["Der Bahnhof und der Bahnhof"])
    assert translation.features["repeats"] == 1

    monkeypatch.delenv(plugins.VARIABLE)
    refused = command("mtcore", "translate", model.folder, stdin="Zug")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert "repeats is not built in; if you trust its file" in refused.stderr


@pytest.mark.parametrize(
    ("body", "message"), [("[1]", "one finite number for each"), ("1 / 0", "line 4: ZeroDivisionError")]
)
def test_faults_in_an_own_feature_are_named(world, tmp_path, monkeypatch, body, message):
    code = f"from mtcore.rescore.plugins import feature\n@feature\ndef it(n_best):\n    return {body}\n"
    (tmp_path / "mine.py").write_text(code)
    monkeypatch.setattr(plugins, "_registered", {})
    monkeypatch.setenv(plugins.VARIABLE, str(tmp_path / "mine.py"))
    with pytest.raises(UserError, match=message):
        plugins.plugins()["it"](world.n_best("x", ["a", "b"]))


def test_the_ablation_scores_what_translate_writes_and_leaves_the_model_as_it_was(command, retrain, samples):
    model, sets = retrain("inverse-model-1"), ("--dev", samples / "dev", "--test", samples / "test")
    line = (
        "mtcore",
        "ablate",
        model.folder,
        *sets,
        "--feature",
        "word-penalties",
        "--feature",
        "Recombination",
    )
    rows = {row["name"]: row for row in json.loads(command(*line, "--format", "json").stdout)["rows"]}
    assert list(rows)[:5] == ["search", "no feature", "word-penalties", "recombination", "model's set"]
    assert Model.open(model.folder) == model

    def score(rescore):
        outputs = [
            it.text for it in Translator(model, rescore=rescore).translate(read_lines(samples / "test.de"))
        ]
        return BLEU().corpus_score(outputs, [read_lines(samples / "test.en")]).score

    assert rows["search"]["bleu"] == pytest.approx(score(False))
    assert rows["model's set"]["bleu"] == pytest.approx(score(True), abs=0.7)  # The mean of three seeds.
    assert rows["oracle"]["gain"] > 5
    assert rows["oracle"]["p"] < 0.01
    assert rows["recombination"]["milliseconds"] > 0

    again = command(*line)
    assert "Translating" not in again.stderr
    assert re.search(
        rf"^\| oracle +\| search +\| {rows['oracle']['bleu']:.2f} \|", again.stdout, re.MULTILINE
    )


@pytest.mark.parametrize(("pair", "kept"), [("de-en", 3), ("sco-en", 2), ("de-sco", 1)])
def test_features_are_left_out_where_spacy_has_no_parser_for_them(pair, kept):
    names = ["group-overlap", "parser", "tag-counts"]
    config = trainable(Config().changed("rescore", features=names), LanguagePair.parse(pair), Progress())
    assert config.rescore.features == names[:kept]
