"""The networks as stages of a model, and the commands that use them alone."""

import shutil
from contextlib import contextmanager

import pytest
from typer.testing import CliRunner

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.cli import app
from mtcore.pipeline.config import Config
from mtcore.pipeline.model import Model
from mtcore.pipeline.networks import translate_alone
from mtcore.pipeline.training import train
from mtcore.pipeline.translator import Translator
from mtcore.rescore.neural import training
from mtcore.text.languages import LanguagePair

SMALL = {"words": 2000, "epochs": 2, "layers": 1}


class Log(Progress):
    """Interrupts a network's training when it is more than half done, if asked to."""

    def __init__(self, interrupt=False):
        self.tasks, self._interrupt = [], interrupt

    @contextmanager
    def task(self, description, total=None):
        steps = []

        def advance(units):
            steps.append(units)
            if self._interrupt and "network" in description and sum(steps) > 0.5:
                raise KeyboardInterrupt

        self.tasks.append(description)
        yield advance


def test_each_network_is_a_stage_that_resumes(demo, samples, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_SECONDS_TO_A_CHECKPOINT", 0)
    folder = shutil.copytree(demo / "model", tmp_path / "model")

    def run(log, ensemble):
        models = {"lstm": SMALL | {"ensemble": ensemble}, "dependency": {"epochs": 1}}
        config = Config().changed("rescore", k_best=3, neural={"models": models})
        return train(folder, LanguagePair("de", "en"), [samples / "train"], samples / "dev", config, log)

    with pytest.raises(KeyboardInterrupt):
        run(Log(interrupt=True), 1)
    model = run(log := Log(), 2)
    assert [task for task in log.tasks if "network" in task] == [
        "Resuming the network 'lstm'",
        "Training the network 'lstm.2'",
        "Training the network 'dependency'",
    ]
    assert not list(folder.glob("stages/*.checkpoint"))
    (translation,) = Translator(model).translate(["Der Zug kommt."])
    assert translation.features["lstm right-to-left"] < 0 > translation.features["dependency"]
    with pytest.raises(UserError, match="no network that can translate named 'dependency'; choose from lstm"):
        translate_alone(model, "dependency", [], 5)


def test_a_network_alone_gives_one_line_for_each(demo, command):
    lines = "Der Zug kommt. Wir warten.\r\n\n  \n北京 ☃\n"
    done = command("mtcore", "neural", "translate", demo / "model", stdin=lines)
    assert done.returncode == 0, done.stderr
    assert [bool(line) for line in done.stdout.split("\n")] == [True, False, False, True, False]


def test_neighbours_are_other_words_in_order(demo):
    done = CliRunner().invoke(app, ["neural", "neighbours", str(demo / "model"), "The", "--top", "4"])
    words, cosines = zip(*(line.split("\t") for line in done.stdout.splitlines()), strict=True)
    assert len(set(words) - {"the"}) == 4
    assert list(map(float, cosines)) == sorted(map(float, cosines), reverse=True)


def test_a_model_with_no_network_says_so(demo):
    model = Model.open(demo / "model")
    del model.stages["neural.attention"]
    with pytest.raises(UserError, match="has no network that can translate; name one"):
        translate_alone(model, None, [], 5)
