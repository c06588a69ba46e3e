import json
import shutil

from mtcore.base.progress import Progress
from mtcore.pipeline.model import Model
from mtcore.text.lines import read_lines
from workbench.engines.builtin import ModelEngine
from workbench.engines.versions import regenerate


def systems(command, study):
    return json.loads(command("workbench", "report", study, "--format", "json").stdout)["systems"]


def test_the_demo_makes_a_study_of_a_real_model_and_says_how_to_open_it(command, demo):
    assert systems(command, demo / "demo.db")["mtcore"]["bleu"] > 50
    again = command("workbench", "demo", demo)
    assert again.returncode == 0
    assert f"workbench annotate {demo / 'demo.db'}" in again.stdout + again.stderr


def test_regenerating_adds_a_version_and_keeps_the_old(command, demo, tmp_path):
    study = shutil.copy(demo / "demo.db", tmp_path)
    assert command("workbench", "regenerate", study, "again", "--model", demo / "model").returncode == 0
    found = systems(command, study)
    assert found["again"]["bleu"] == found["mtcore"]["bleu"]
    compared = json.loads(
        command("workbench", "compare", study, "mtcore", "again", "--format", "json").stdout
    )
    assert (compared["segments"]["changed"], set(compared["settings"]) - {"added"}) == (0, set())


def test_a_model_reports_the_segments_that_it_was_trained_on(demo, samples, make_study):
    seen = read_lines(samples / "train.de")[0]
    study = make_study(["Der Zaun\nist\tlila und singt.", seen.lower(), ""], [], base=["", "", ""])
    regenerate(study, "v2", ModelEngine(demo / "model", rescore=False), Progress())
    origin = study.find_system("v2").origin
    assert (origin["in_training"], origin["fingerprint"]) == ([2], Model.open(demo / "model").fingerprint)
    assert [bool(output.text) for output in study.outputs("v2").values()] == [True, True, False]
