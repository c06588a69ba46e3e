"""From regenerating in the app, through judging what is new, to the comparison."""

import shlex
import sys
import threading

import pytest

from tests.workbench.piloting import PREPOSITION, Parrot, burst, judging, shown, until
from tests.workbench.piloting import own_preferences as own_preferences
from workbench.judging.session import Session
from workbench.records import Error, Judgment, Output, Status
from workbench.report.comparison.value import build_comparison
from workbench.report.value import Options, build_report
from workbench.study.sampling import extend_sample
from workbench.tui.app import WorkbenchApp

MT, FIXED = "We hope on good news.", "We hope for good news."
ON = Error(PREPOSITION, ((8, 10),), ((8, 11),))
REST = ["She has the fence painted.", "It is raining."]


def judge_old(study, name="a"):
    study.judgments.save(Judgment(1, MT, name, post_edit=FIXED, errors=(ON,)))


def judged(study, system):
    return build_report(study, None, Options(estimate=False)).systems[system].judged


def walk(session):
    """Confirms all that comes, and returns the segments."""
    met = []
    while not session.sheet.item.is_judged:
        met.append(session.sheet.item.segment.number)
        session.confirm()
    return met


async def start(pilot, command, name=""):
    await burst(pilot, "alt+r", "enter", *command, "enter", *name, "enter")


async def test_a_persisting_error_comes_corrected_and_counts_only_after_one_key(make_study):
    study = make_study(v1=[MT, *REST], v2=["We hope on excellent news.", *REST])
    judge_old(study)
    async with judging(study, systems=["v2"]) as pilot:
        assert "We hope [-on-]{+for+}¹ excellent news." in shown(pilot) and "1 persisting" in shown(pilot)
        line = next(it for it in pilot.app.judging.desk.texts.lines if "excellent" in it.plain)
        assert [line.plain[it.start : it.end] for it in line.spans if "italic" in it.style] == ["excellent"]
        assert pilot.app.judging.desk.editor.cursor_offset == len("We hope for ")
        await burst(pilot, "pagedown", "pageup")
        assert judged(study, "v2") == 0
        await burst(pilot, "enter")
        assert "Caught up" in shown(pilot)
        assert build_comparison(study, "v1", "v2").errors["persisting"] == judged(study, "v2") == 1
        await burst(pilot, "ctrl+z")
        assert judged(study, "v2") == 0 and "1 persisting" in shown(pilot)


@pytest.mark.parametrize("first_judge", ["a", "someone else"])
def test_the_old_versions_judged_sample_comes_first(make_study, first_judge):
    old, new = ([f"Old {at}." for at in range(1, 7)], [f"New {at}." for at in range(1, 7)])
    study = make_study(list("abcdef"), [], v1=old, v2=new)
    for number in (5, 2, 3):
        study.judgments.save(Judgment(number, old[number - 1], first_judge))
    with Session(study, "a", ["v2"]) as session:
        assert session.sheet.item.segment.number == 2
        session.confirm()
    with Session(study, "a", ["v2"]) as session:
        assert walk(session) == [3, 5, 1, 4, 6]


def test_another_judges_work_on_a_later_system_leaves_the_order_alone(make_study):
    study = make_study(list("ab"), [], v1=list("AB"), v2=list("YZ"))
    study.judgments.save(Judgment(2, "Z", "someone else"))
    with Session(study, "a", ["v1"]) as session:
        assert walk(session) == [1, 2]


def test_in_a_large_study_the_rest_of_it_is_found_in_the_background(make_study, monkeypatch):
    monkeypatch.setattr("workbench.judging.backlog._OUTPUTS_AT_ONCE", 1)
    study = make_study(list("abcde"), [], v1=list("ABCDE"), v2=list("VWXYZ"))
    for number in (2, 4, 5):
        study.judgments.save(Judgment(number, "ABCDE"[number - 1], "a"))
    with Session(study, "a", ["v2"]) as session:
        for thread in threading.enumerate():
            if thread.name == "backlog":
                thread.join()
        assert walk(session) == [2, 4, 5, 1, 3]


def test_that_sample_may_reach_beyond_the_studys_own(make_study):
    study = make_study(list("abcd"), [], v1=list("ABCD"), v2=list("WXYZ"))
    extend_sample(study, 1)
    outside = min({1, 2, 3, 4} - {*study.sample()})
    study.judgments.save(Judgment(outside, "ABCD"[outside - 1], "a"))
    with Session(study, "a", ["v2"]) as session:
        assert walk(session) == [outside, *study.sample()]


def test_an_output_that_equals_the_judges_post_edit_is_not_asked_about(make_study):
    study = make_study(v1=[MT, *REST], v2=[FIXED, *REST])
    judge_old(study)
    with Session(study, "a", ["v2"]) as session:
        assert session.tally.wait() == (judged(study, "v2"), 3) == (1, 3)
        assert walk(session) == [2, 3]
        assert session.tally.counts == (3, 3)


def test_but_it_is_if_an_error_was_only_marked(make_study):
    study = make_study(v1=[MT, *REST], v2=[FIXED, *REST])
    marked = Error("Wrong content word - noun", ((16, 20),))
    study.judgments.save(Judgment(1, MT, "a", post_edit=FIXED, errors=(ON, marked)))
    with Session(study, "a", ["v2"]) as session:
        assert session.tally.wait() == (0, 3)
        assert session.sheet.item.judgment.status is Status.CARRIED
        assert [it.category for it in session.sheet.errors] == [marked.category]


async def test_a_version_is_made_in_the_background_judged_and_compared(study, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "x").write_text("until [ -e gate ]; do sleep 0.05; done; sed s/^/x/")
    judge_old(study)
    async with judging(study) as pilot:
        await start(pilot, "sh x")
        await burst(pilot, "escape", *"Typed ")
        (tmp_path / "gate").touch()
        await until(pilot, lambda: "v2 ready" in shown(pilot))
        assert pilot.app.session.sheet.post_edit.startswith("Typed ")
        await burst(pilot, "alt+r", "enter")
        assert pilot.app.session.sheet.item.mt == "xWir hoffen auf gute Nachrichten."
        await burst(pilot, "alt+c", "down", "enter")
        assert "v2 against base" in shown(pilot) and "No verdict yet" in shown(pilot)
        await burst(pilot, "ctrl+g", *"became", "enter", "enter")
        assert f"changed: {PREPOSITION}" in shown(pilot)
        await burst(pilot, "enter", "enter")
        assert judged(study, "v2") == 1


async def test_a_failing_command_shows_its_own_error_and_changes_nothing(study):
    async with judging(study) as pilot:
        await start(pilot, "echo '[oom]' >&2; exit 3", "base")
        assert "already has a system" in shown(pilot)
        await burst(pilot, "2", "enter")
        await until(pilot, lambda: "Failed" in shown(pilot))
        assert "[oom]" in shown(pilot).split("Failed")[1]
    assert [it.name for it in study.systems()] == ["base"]


async def test_a_cancelled_run_continues(study, tmp_path):
    script, gate = tmp_path / "slow.py", tmp_path / "gate"
    script.write_text(
        "import os, sys, time\n"
        "for line in sys.stdin:\n"
        f"    while 'regnet' in line and not os.path.exists({str(gate)!r}): time.sleep(0.05)\n"
        "    print(line.strip().upper())\n"
    )
    async with judging(study) as pilot:
        await burst(pilot, "alt+r", "enter")
        pilot.app.screen.query_one("Input").value = shlex.join([sys.executable, str(script)])
        await burst(pilot, "enter", "enter")
        await until(pilot, lambda: "2 of 3" in shown(pilot))
        await burst(pilot, "c")
        await until(pilot, lambda: "Cancelled" in shown(pilot))
        assert len(study.systems()) == 1
        gate.touch()
        await burst(pilot, "enter")
        await until(pilot, lambda: "Done" in shown(pilot))
        assert "Continuing an unfinished run after 2" in shown(pilot)
    assert study.outputs("v2")[3].text == "ES REGNET."


async def test_a_stored_command_runs_only_once_it_is_shown_and_confirmed(study, tmp_path):
    trace = tmp_path / "ran"
    study.add_system("theirs", {"kind": "command", "command": f"touch {trace}; cat"}, {1: Output("x")})
    async with judging(study) as pilot:
        await burst(pilot, "alt+r", *"theirs", "enter")
        assert "touch" in shown(pilot)
        await burst(pilot, "enter")
        assert pilot.app.screen is pilot.app.judging and pilot.app.panes.job is None
        await burst(pilot, "alt+r", *"theirs", "enter", "down", "enter", "enter")
        await until(pilot, lambda: "Done" in shown(pilot))
    assert trace.exists()


async def test_a_screen_that_cannot_open_ends_the_app_with_the_reason(study):
    with Session(study, "a") as session:
        app = WorkbenchApp(session, advisers=Parrot(), opening=lambda panes: panes.compare("base", "v9"))
        await app.run_async(headless=True)
    assert "no system 'v9'" in str(app.refusal) and app.return_code == 0


def test_an_unrelated_output_opens_afresh(make_study):
    study = make_study(v1=[MT, *REST], v2=["Pleasant tidings are awaited.", *REST])
    judge_old(study)
    with Session(study, "a", ["v2"]) as session:
        assert session.sheet.item.judgment.status is Status.DRAFT and session.behind


async def test_comparing_needs_two_versions(study):
    async with judging(study) as pilot:
        await burst(pilot, "alt+c")
        assert "only one version" in shown(pilot)
