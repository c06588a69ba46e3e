import gzip
import shutil
from contextlib import contextmanager
from importlib.resources import files

import pytest
from sacrebleu.metrics import BLEU

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress, unwatched
from mtcore.pipeline import training
from mtcore.pipeline.config import Config
from mtcore.pipeline.draft import prune, writing
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.translator import Translator
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from tests.mtcore.conftest import QUICK

DE_EN = LanguagePair("de", "en")


class Log(Progress):
    def __init__(self, interrupt=None):
        self.lines, self._interrupt = [], interrupt

    def note(self, message):
        self.lines.append(message)

    @contextmanager
    def task(self, description, total=None):
        if description == self._interrupt:
            raise KeyboardInterrupt
        self.lines.append(description)
        yield unwatched


@pytest.fixture
def corpus(tmp_path, samples):
    extra = {"de": ["", "Wort " * 200, "Ja"], "en": ["Empty.", "word " * 200, "yes " * 30]}
    for language in DE_EN:
        lines = read_lines(samples / f"train.{language}")[:200] + extra[language]
        (tmp_path / f"small.{language}.gz").write_bytes(gzip.compress("\r\n".join(lines).encode()))
    return tmp_path / "small"


@pytest.fixture
def train(tmp_path, corpus, samples):
    def run(folder="model", log=None, files=None, **sections):
        config = Config.model_validate(QUICK | sections)
        return training.train(tmp_path / folder, DE_EN, [corpus], samples / "dev", config, log, **files or {})

    return run


def test_a_changed_setting_repeats_only_what_it_touches_and_keeps_the_old_version(train):
    old = train(log=(first := Log()))
    assert (
        "Kept 200 of 203 sentence pairs; dropped 1 empty, 1 over 100 words, 1 of very unequal length."
        in first.lines
    )
    assert train(log=(again := Log())) == old
    assert again.lines == []
    new = train(lm={"order": 3})
    assert {stage for stage in new.stages if new.stages[stage] != old.stages[stage]} == {"lm", "tune"}
    assert Model.open(new.folder, old.fingerprint) == old != Model.open(new.folder)

    assert prune(new.folder) > 0
    with pytest.raises(UserError, match="pruned"):
        Model.open(new.folder, old.fingerprint)
    assert next(Translator(Model.open(new.folder)).translate(["der Zug"])).text == "the train"


def test_an_interrupted_run_continues_at_its_stage(train, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(log=Log(interrupt="Extracting rules"))
    with pytest.raises(UserError, match="did not finish"):
        Model.open(tmp_path / "model")
    train(log=(log := Log()))
    assert log.lines[0] == "Extracting rules"


def test_moving_the_constraints_repeats_no_stage(train, tmp_path):
    (tmp_path / "mine.yaml").write_bytes((files("mtcore.grammar.constraints") / "en.yaml").read_bytes())
    assert train().stages == train(syntax={"constraints": str(tmp_path / "mine.yaml")}).stages


def test_without_torch_it_trains_and_says_so_once(train, monkeypatch):
    monkeypatch.setattr("mtcore.pipeline.rescoring.has_torch", lambda: False)
    model = train(log=(log := Log()), rescore={"enabled": True})
    assert sum("neural" in line for line in log.lines) == 1
    assert "rescore" in model.stages
    assert not any(stage.startswith("neural") for stage in model.stages)


def test_a_language_with_no_parser_gets_a_phrase_based_model(tmp_path, samples):
    for part in ("train", "dev"):
        shutil.copy(samples / f"{part}.de", tmp_path)
        shutil.copy(samples / f"{part}.en", tmp_path / f"{part}.sco")
    pair, config = (
        LanguagePair("de", "sco"),
        Config.model_validate(QUICK).changed("tune", rounds=3, sentences=200),
    )
    model = training.train(tmp_path / "model", pair, [tmp_path / "train"], tmp_path / "dev", config)
    assert model.settings["grammar"]["kind"] == "phrase"
    outputs = [
        translation.text for translation in Translator(model).translate(read_lines(samples / "test.de"))
    ]
    assert BLEU().corpus_score(outputs, [read_lines(samples / "test.en")]).score > 45


def test_a_dictionary_and_monolingual_text_are_used(train, tmp_path):
    (tmp_path / "terms.tsv").write_text("Xylofon\txylophone\nQuirl\twhisk\nQuirl\tbeater\n")
    for word in ("whisk", "beater"):
        (tmp_path / "more.en").write_text(f"Where is the {word}?\n" * 5)
        model = train(files={"dictionary": tmp_path / "terms.tsv", "monolingual": [tmp_path / "more.en"]})
        outputs = [
            it.text for it in Translator(model).translate(["Wo ist der Quirl?", "Wo ist das Xylofon?"])
        ]
        assert outputs == [f"Where is the {word}?", "Where is the xylophone?"]


def test_gold_links_teach_the_aligner(train, tmp_path):
    gold = [tmp_path / f"gold.{end}" for end in ("de", "en", "links")]
    pairs = [
        ("Wo ist der Bahnhof ?", "Where is the station ?", "0-0 1-1 2-2 3-3 4-4"),
        ("Wir haben die U-Bahn verpasst .", "We missed the underground .", "0-0 2-2 3-3 4-1 5-4"),
    ]
    for path, lines in zip(gold, zip(*pairs, strict=True), strict=True):
        path.write_text("\n".join(lines))
    with pytest.raises(UserError, match="add --gold"):
        train(align={"method": "matching"})
    links = Parts(train(files={"gold": gold}, align={"method": "matching"})).treebank.links
    assert len(links.values) > links.size
    # Matching is one to one, unlike the default.
    assert all(len(set(links.row(n)["source"])) == len(links.row(n)) for n in range(links.size))


def test_a_single_pair_is_enough(tmp_path):
    (tmp_path / "one.de").write_text("Haus\n")
    (tmp_path / "one.en").write_text("house\n")
    model = training.train(tmp_path / "model", DE_EN, [tmp_path / "one"], tmp_path / "one")
    assert next(Translator(model).translate(["Haus"])).text == "House"


@pytest.mark.parametrize(
    ("german", "english", "message"),
    [
        (b"a\nb\n", b"a\n", "has 2 lines but"),
        (b"a\n", None, "bad.en: no such file"),
        (b"a\n\xfc\n", b"a\nb\n", "bad.de, line 2: not UTF-8"),
        (b"\n", b"\n", "hold no sentence pair"),
        (b"a " * 300, b"a " * 300, "no sentence pair is left"),
    ],
)
def test_bad_input_leaves_no_model(tmp_path, samples, german, english, message):
    for language, content in zip(DE_EN, (german, english), strict=True):
        if content is not None:
            (tmp_path / f"bad.{language}").write_bytes(content)
    with pytest.raises(UserError, match=message):
        training.train(tmp_path / "model", DE_EN, [tmp_path / "bad"], samples / "dev")
    assert not (tmp_path / "model").exists()


def test_other_folders_and_models_in_training_are_left_alone(train, tmp_path):
    with pytest.raises(UserError, match="is not a model"):
        train(".")
    with writing(tmp_path / "model"), pytest.raises(UserError, match="another process"):
        train()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("search:\n  pop: 3\n", "search.pop: no such setting"),
        ("lm: {order: 1}\n", "lm.order: input should be greater than or equal to 2"),
        ("lm: 3\n", "lm: must hold"),
        ("lm:\n\torder: 3\n", "line 2: not YAML"),
    ],
)
def test_faults_in_the_settings_are_named(tmp_path, text, message):
    (tmp_path / "settings.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        Config.load(tmp_path / "settings.yaml")


def test_settings_are_read_as_people_type_them(tmp_path):
    (tmp_path / "settings.yaml").write_bytes(
        b"\xef\xbb\xbfGrammar:\r\n  Kind: Phrase\r\nlm:\r\ntext: {max-words: 9}"
    )
    expected = Config().changed("grammar", kind="phrase").changed("text", max_words=9)
    assert Config.load(tmp_path / "settings.yaml") == expected


def test_the_printed_settings_read_back(command, tmp_path):
    (tmp_path / "settings.yaml").write_text(command("mtcore", "config").stdout)
    assert Config.load(tmp_path / "settings.yaml") == Config()
