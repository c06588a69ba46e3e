"""A model outlasts a killed training, and one that is damaged or too new is refused and left as it is."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from mtcore.base import inventory
from mtcore.base.errors import UserError
from mtcore.cli import app
from mtcore.pipeline.config import Config
from mtcore.pipeline.draft import Draft
from mtcore.pipeline.model import Model
from tests.mtcore.conftest import contents
from workbench.cli import app as workbench_app

COMMANDS = [
    "train model --lang de-en --corpus text --dev text",
    "translate model",
    "config model",
    "prune model",
    "explain model --source Haus",
    "adapt model --corpus text",
    "rescore model text.de lists --tune text.de lists text.en",
    "ablate model --dev text --test text",
    "export model --arpa lm",
    "neural translate model",
    "neural neighbours model house",
    "neural analogy model a b c",
]


def test_training_that_is_killed_in_each_stage_ends_in_the_same_model(tmp_path, small_corpus, samples):
    line = [sys.executable, Path(__file__).with_name("killing.py"), tmp_path, small_corpus, samples / "dev"]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == [*Model.open(tmp_path / "straight").stages, "publishing"]
    killed, straight = (Model.open(tmp_path / name) for name in ("killed", "straight"))
    assert killed.fingerprint == straight.fingerprint
    assert sorted(it.name for it in killed.folder.iterdir()) == sorted(
        it.name for it in straight.folder.iterdir()
    )
    first, second = (contents(model.folder / "stages") for model in (killed, straight))
    assert first.keys() == second.keys()
    # A network's record says how long its training took.
    assert {Path(name).name for name in first if first[name] != second[name]} <= {"training.json"}


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-9])


def flip_a_bit(path, place=None):
    content = bytearray(path.read_bytes())
    content[Random(0).randrange(len(content)) if place is None else place] ^= 1
    path.write_bytes(content)


def edit_manifest(model, **changes):
    path = model.folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


DAMAGE = {
    "missing or cut short": lambda model: cut_short(model.path("grammar") / "rules.trie.npy"),
    "weights.json: missing": lambda model: (model.path("tune") / "weights.json").unlink(),
    "ngrams.npy: damaged": lambda model: flip_a_bit(model.path("lm") / "0.ngrams.npy"),
    "model.json: damaged": lambda model: cut_short(model.folder / "model.json"),
    "damaged; restore": lambda model: edit_manifest(model, stages={"text": model.stages["text"]}),
    "newer version": lambda model: edit_manifest(model, format=99, stages=["unlike", "ours"]),
}


def test_the_commands_are_all_that_take_a_model():
    def taking_a_model(group, prefix=""):
        for name, command in group.commands.items():
            if hasattr(command, "commands"):
                yield from taking_a_model(command, f"{name} ")
            elif any(it.name == "model" for it in command.params):
                yield prefix + name

    assert set(taking_a_model(get_command(app))) == {line.partition(" model")[0] for line in COMMANDS}


@pytest.mark.parametrize("message", DAMAGE)
def test_every_command_refuses_a_damaged_model_and_leaves_it_alone(demo, tmp_path, monkeypatch, message):
    monkeypatch.chdir(shutil.copytree(demo, tmp_path / "copy"))
    for name, text in (("text.de", "Haus"), ("text.en", "house"), ("lists", "0 ||| house ||| a= 1 ||| 1")):
        Path(name).write_text(text)
    DAMAGE[message](Model.open(Path("model")))
    before = contents(Path("model"))
    lines = [(app, line) for line in COMMANDS] + [(workbench_app, "regenerate demo.db new --model model")]
    for program, line in lines:
        with pytest.raises(UserError, match=message):
            CliRunner().invoke(program, line.split(), catch_exceptions=False)
        assert contents(Path("model")) == before, line


def test_a_damaged_stage_is_built_again_once_its_folder_is_deleted(small):
    model = small()
    whole = contents(model.folder)
    cut_short(model.path("lm") / "0.ngrams.npy")
    with pytest.raises(UserError, match="delete its stage's folder"):
        small()
    shutil.rmtree(model.path("lm"))
    assert contents(small().folder) == whole


@pytest.mark.parametrize("place", [0, -1])
def test_both_ends_of_a_large_file_are_checked(tmp_path, place):
    (file := tmp_path / "large").write_bytes(bytes(5 << 20))
    recorded = inventory.Inventory(format=1, **inventory.take_inventory(tmp_path, [file]))
    recorded.check(tmp_path, "")
    flip_a_bit(file, place)
    with pytest.raises(UserError, match="large: damaged"):
        recorded.check(tmp_path, "")


def test_a_setting_that_this_version_lacks_is_named(tmp_path):
    Draft(tmp_path, "de-en", {"search": {"temperature": 2}}).publish()
    with pytest.raises(UserError, match=r"its setting search\.temperature"):
        Config.of(Model.open(tmp_path))
