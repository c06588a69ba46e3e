"""The benchmark of everything leaves nothing out, and its flags mean what they say."""

import importlib
import pkgutil
import re
import shlex
from pathlib import Path

import pytest
from textual.screen import Screen

import workbench.tui
from docs.generate import all_commands
from speed import commands, functions, screens
from speed.growth import Row
from speed.inputs import Inputs, Texts
from speed.processes import CaseError, Usage, timed

SIZES = 200, 2000, 20_000


def test_each_command_has_a_case_that_it_accepts():
    lines = (*commands.FIXED, *commands.CONSTANT, *commands.LINEAR, *screens.COMMANDS)
    for name, command in all_commands():
        own = [it for it in lines if f"{it} ".startswith(f"{name} ") and "--help" not in it]
        assert own, f"add a line for {name} to benchmarks/speed/commands.py"
        for line in own:
            command.make_context(name, shlex.split(re.sub(r" < \S+", "", line.removeprefix(name))))


def test_each_screen_has_a_case():
    found = pkgutil.walk_packages(workbench.tui.__path__, "workbench.tui.")
    defined = {
        it
        for module in found
        for it in vars(importlib.import_module(module.name)).values()
        if isinstance(it, type) and issubclass(it, Screen) and it.__module__ == module.name
    }
    bases = {"ActionScreen", "Pane", "Dialog"}
    assert {it.__name__ for it in defined} - bases == {"JudgingScreen", *(it.screen for it in screens.VISITS)}


def test_each_function_in_the_manual_has_a_case():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    members = " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))
    lines = "\n".join(functions.SCRIPTS.values()).splitlines()
    called, listed = (
        set(re.findall(r"(\w+)\(", it)) for it in (" ".join(it for it in lines if it[:1] != " "), members)
    )
    assert "report" in listed and listed <= called


@pytest.mark.parametrize(
    ("grows", "seconds", "flags"),
    [
        (True, (0.4, 0.9, 6.5), []),
        (True, (0.31, 0.3, 0.45), []),
        (True, (0.31, 0.5, 20), ["time 8.3× its due"]),
        (False, (0.3, 0.32, 0.33), []),
        (False, (0.3, 0.4, 1.4), ["time 3.4× its due"]),
    ],
)
def test_only_what_outgrows_its_job_is_flagged(grows, seconds, flags):
    assert list(Row("", grows, [Usage(it, it, 50) for it in seconds]).flags(SIZES)) == flags


def test_a_case_runs_on_its_inputs_and_a_failure_is_no_figure(tmp_path):
    line = "workbench merge fresh.db judged.db"
    Inputs(Texts.of_samples(), 5, tmp_path / "store").provide(line, tmp_path)
    usage = timed(line, tmp_path)
    assert usage.cpu > 0 and 10 < usage.megabytes < 150  # Less than this process has.
    with pytest.raises(CaseError, match="no such study"):
        timed("workbench report missing.db", tmp_path)
