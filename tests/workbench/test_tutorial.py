import json
import re
import shutil
from pathlib import Path

from mtcore.pipeline.model import Model
from tests.workbench.manual import PAGES, Shell, examples
from tests.workbench.piloting import own_preferences as own_preferences

TUTORIAL = PAGES["tutorial.md"].read_text()


def test_the_tutorial_does_what_it_says(demo, samples, tmp_path, monkeypatch):
    def value(line):
        return json.loads(run(f"workbench {line} --format json"))

    run = Shell(tmp_path, monkeypatch)
    Path("samples").symlink_to(samples)
    shutil.copytree(demo, "demo")
    # The study names the shared model, which has to stay as it is.
    run("workbench explain demo/demo.db --model demo/model")
    first = Model.open(Path("demo/model")).fingerprint
    said = {text: run(text) for language, text in examples("tutorial.md") if language == "sh"}

    def output(part):
        return next(text for line, text in said.items() if part in line)

    assert re.search(r"Unfortunately the braunen .*", TUTORIAL)[0] in output("--segment 10")
    assert "Unknown word." in output("--segment 10")
    assert all(it in output("report") for it in ("Category by cause", "braunen", "Rules to blame"))
    assert output("workbench fix") == "Unfortunately the brown boots are not on offer.\n"
    assert "Left out" in output("mtcore fixed")
    causes = value("report demo/demo.db --system mtcore")["systems"]["mtcore"]["causes"]["totals"]
    assert {"unknown word", "model error"} <= causes.keys() and "not explained" not in causes
    fixed = value("compare demo/demo.db mtcore fixed")
    assert (fixed["from_fixes"], fixed["left_out"]["errors"]["fixed"]) == ({"fixed": [10]}, 1)
    adapted = value("compare demo/demo.db mtcore adapted")
    assert {*range(1, 41)} <= {it["segment"] for it in adapted["left_out"]["segments"]}
    assert adapted["left_out"]["errors"]["fixed"] > 10 and adapted["segments"]["shared"] > 60

    # The model has moved on, and its first version still explains what that one made.
    assert Model.open(Path("demo/model")).fingerprint != first
    assert "Unknown word." in run("workbench explain demo/demo.db --system mtcore --segment 10 --again")
