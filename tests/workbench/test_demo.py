import json
import shutil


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
