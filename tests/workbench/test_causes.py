"""With a stand-in for the model. The tutorial's test has the real one."""

import json
from concurrent.futures import Future
from pathlib import Path

import pytest

from mtcore.base.errors import UserError
from mtcore.explain import values
from mtcore.explain.values import Alternative, Diagnosis, Explanation, Gap, Lack, Part, Rule, Step, Verdict
from tests.workbench.piloting import Parrot, burst, drawn, judging, shown
from tests.workbench.piloting import own_preferences as own_preferences
from workbench.analysis.causes import diagnosis
from workbench.edits.errors import complete
from workbench.engines.provenance import Provenance, fixes_path
from workbench.judging.diagnostician import Diagnostician
from workbench.records import Error, Judgment, Output
from workbench.report.layout import lay_out
from workbench.report.renderers import FORMATS, render
from workbench.report.value import build_report

SOURCE, MT, POST_EDIT = "Wir warten auf die Fähre.", "We wait on the Fähre.", "We wait for the ferry."
PREPOSITION, UNKNOWN = "Wrong function word - preposition", "Wrong content word - noun"
ON = Rule("auf [1]", "on [1]", "PP", ("NP",), "00000000000000ab", 1200)
COPY = Rule("Fähre", "Fähre", "X", (), "", 0)
ORIGIN = {"kind": "model", "path": "/nowhere", "fingerprint": "abc"}
DIAGNOSES = {
    "We wait for the Fähre.": Diagnosis(
        Verdict.MODEL_ERROR, "It scores 0.4 lower.", [ON], margin=-0.4, decided_by=[Part("lm", 1, -0.4)]
    ),
    "We wait on the ferry.": Diagnosis(
        Verdict.UNREACHABLE, "It is [unknown].", [COPY], [Gap(Lack.UNKNOWN_WORD, "Fähre", "ferry", (19, 24))]
    ),
}


class Explainer:
    """It knows only the targets that have one error corrected."""

    def __init__(self, fixes=()):
        self.fixes = fixes

    def with_fixes(self, fixes):
        return Explainer(fixes)

    def explain(self, source, target=None, runners_up=5):
        text = MT
        for fix in self.fixes:
            text = text.replace(fix.source, fix.target) if fix.action == "add" else text.replace("on", "at")
        tree = Step(ON, (11, 24), (8, 20), {}, 0, (Step(COPY, (19, 24), (15, 20), {}, 0, ()),))
        others = [Alternative("We are waiting for the Fähre.", -1.25)][:runners_up]
        links = [((11, 14), (8, 10)), ((19, 24), (15, 20))]
        return Explanation(
            source, text, -1, [], [tree], links, others, None, DIAGNOSES[target] if target else None
        )

    def examples(self, rule):
        pairs = [("auf dem Tisch", "on the table"), ("auf dem Dach", "on the roof")]
        return [
            values.Example("news", a.split(), b.split(), [(0, 0), (2, 2)], (0, 3), (0, 3)) for a, b in pairs
        ]


class InProcess(Parrot):
    def __init__(self, study):
        super().__init__()
        self.diagnostician, self.held = Diagnostician(study.path, "a"), None

    def ask(self, method, *args):
        if method not in (Diagnostician.examine, Diagnostician.mend):
            return super().ask(method, *args)
        if self.held:
            return self.held
        future = Future()
        try:
            future.set_result(method(self.diagnostician, *args))
        except UserError as error:
            future.set_exception(error)
        return future


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(diagnosis, "load_explainer", lambda made: Explainer())


@pytest.fixture
def study(make_study):
    study = make_study([SOURCE] * 3, [], other=["They wait."] * 3)
    study.add_system("ours", ORIGIN, dict.fromkeys((1, 2, 3), Output(MT)))
    judge(study, 1)
    return study


def judge(study, number, name="a", post_edit=POST_EDIT):
    errors = (
        Error(category, it.mt_spans, it.post_edit_spans)
        for category, it in zip((PREPOSITION, UNKNOWN), complete([], MT, post_edit), strict=False)
    )
    study.judgments.save(Judgment(number, MT, name, post_edit=post_edit, errors=tuple(errors)))


def test_the_report_counts_stored_causes_without_the_model(study, workbench, report, monkeypatch):
    judge(study, 2)
    judge(study, 2, "b", "We wait for the Fähre.")
    study.judgments.save(Judgment(3, MT, "a", errors=(Error(UNKNOWN, ((15, 20),)),)))
    assert report(study.path)["ours"]["causes"]["totals"] == {"not explained": 4.5}
    assert "'workbench explain' finds" in " ".join(workbench("report", study.path).out.split())
    assert "the model is not at /nowhere" in workbench("explain", study.path).refusal
    with monkeypatch.context() as patch:
        patch.setattr(diagnosis, "load_explainer", lambda made: Explainer())
        told = workbench("explain", study.path)
    assert "6 confirmed errors, 5 with a definite cause" in told.err
    assert workbench("explain", study.path).out == told.out
    first = json.loads(workbench("explain", study.path, "--format", "json").out.splitlines()[0])
    assert (first["category"], first["cause"]["culprit"]["source"]) == (PREPOSITION, "auf [1]")

    systems = report(study.path)
    causes = systems["ours"]["causes"]
    assert causes["categories"] == {
        UNKNOWN: {"unknown word": 1.5, "not corrected": 1},
        PREPOSITION: {"model error": 2},
    }
    assert causes["unknown_words"] == [{"word": "Fähre", "errors": 1.5}]
    assert [(it["rule"]["target"], it["errors"]) for it in causes["rules"]] == [("on [1]", 2)]
    assert systems["other"]["causes"] is None
    document = lay_out(build_report(study))
    [words] = (it for section in document.sections for it in section.tables() if it.title == "Unknown words")
    assert [(it.example.segment, it.focus) for it in words.rows[0][1].examples()] == [(1, [1]), (2, [1])]
    for name in {*FORMATS} - {"json", "xlsx"}:
        assert b"Rules to blame" in render(document, name), name


def test_a_cause_belongs_to_one_model_with_its_fixes(study, model, workbench, report):
    workbench("explain", study.path)
    origins = {
        "twin": {"path": "/x"},
        "retrained": {"fingerprint": "def"},
        "fixed": {"fixes": [["add", *"abc"]]},
    }
    for name, origin in origins.items():
        study.add_system(name, ORIGIN | origin, {1: Output(MT)})
    systems = report(study.path)
    assert [name for name in origins if "not explained" in systems[name]["causes"]["totals"]] == [*origins][
        1:
    ]


def test_an_output_that_the_model_does_not_make_gets_no_cause(study, model, workbench, report):
    study.add_system("odd", ORIGIN, {2: Output("We stay.")})
    study.judgments.save(Judgment(2, "We stay.", "a", errors=(Error(UNKNOWN, ((3, 7),)),)))
    assert "translates this segment differently" in workbench("explain", study.path, "--system", "odd").out
    assert report(study.path)["odd"]["causes"]["totals"] == {"not explained": 1}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("explain", "--system", "other"), "no mtcore model made 'other'"),
        (("explain", "--segment", "9"), "has no segment 9"),
        (("explain", "--model", "."), "holds no model that made"),
        (("fix", "1"), "give either --add"),
        (("fix", "9", "--add", "a", "b"), "has no segment 9"),
        (("fix", "1", "--add", "a", " "), "not a fix"),
        (("fix", "1", "--add", "a", "b", "--fixes", "base.en"), "base.en, line 1: not a fix"),
        (("regenerate", "v2", "--command", "cat", "--fixes", "x"), "fixes lie over an mtcore model"),
        (("regenerate", "v2", "--like", "other", "--fixes", "x"), "takes no fixes"),
    ],
)
def test_a_mistake_changes_nothing(study, model, workbench, arguments, cause):
    before = {it: it.read_bytes() for it in Path().iterdir()}
    assert cause in workbench(arguments[0], study.path, *arguments[1:]).refusal
    assert {it: it.read_bytes() for it in Path().iterdir()} == before


def test_a_new_file_of_fixes_starts_with_the_versions_own(study, model, workbench):
    study.add_system("fixed", ORIGIN | {"fixes": [["add", "Fähre", "ferry", ""]]}, {1: Output(MT)})
    assert workbench("fix", study.path, 1, "--block", "auf [1]", "on [1]").out == "We wait at the ferry.\n"


async def test_from_an_error_to_its_cause_and_a_fix(study, model):
    async with judging(study, adviser=InProcess(study), systems=["ours"]) as pilot:
        pilot.app.open_output(1)
        await burst(pilot, "tab", "?")
        for text in ("Model error. It scores 0.4 lower.", "lm -0.40", "auf [1] → on [1]", "auf¹ dem Tisch²"):
            assert text in shown(pilot)
        await burst(pilot, "enter")
        assert "on¹ the roof²" in shown(pilot)
        await burst(pilot, "escape", "b")
        assert "We wait at the Fähre." in shown(pilot) and "The error has changed." in shown(pilot)
        await burst(pilot, "ctrl+z")
        assert not fixes_path(study).exists()
        await burst(pilot, "tab")
        assert "Unknown word. It is [unknown]." in shown(pilot)
        for key in ("a", "enter", "enter"):
            await burst(pilot, key)
        assert "We wait on the ferry." in shown(pilot) and "The error is fixed." in shown(pilot)
        await burst(pilot, "escape", "escape", "alt+r")
        assert f"with the fixes in {fixes_path(study).name}" in shown(pilot)
    assert fixes_path(study).read_text() == f"add ||| Fähre ||| ferry ||| {SOURCE}\n"
    assert build_report(study).systems["ours"].causes.totals == {"unknown word": 1, "model error": 1}


async def test_an_alternative_starts_the_post_edit(study, model):
    async with judging(study, adviser=InProcess(study), systems=["ours"]) as pilot:
        await burst(pilot, "alt+k")
        assert "-0.25      We are waiting for the Fähre." in shown(pilot)
        await burst(pilot, "enter")
        assert pilot.app.session.sheet.post_edit == "We are waiting for the Fähre."
        await burst(pilot, "ctrl+z")
        assert pilot.app.session.sheet.post_edit == MT


async def test_the_screen_waits_neither_for_a_slow_model_nor_for_a_missing_one(study):
    adviser = InProcess(study)
    async with judging(study, adviser=adviser, systems=["ours"]) as pilot:
        await burst(pilot, "alt+k")
        assert "the model is not at /nowhere" in shown(pilot)
        await burst(pilot, "escape")
        adviser.held = Future()
        await pilot.press("alt+k")
        await drawn(pilot)
        assert "asking the model" in shown(pilot)
        await burst(pilot, "escape", "x")
        assert pilot.app.session.sheet.post_edit == f"x{MT}"


@pytest.mark.parametrize("system", ["ours", "other"])
async def test_a_blind_study_asks_before_it_gives_a_system_away(study, model, system):
    async with judging(study, adviser=InProcess(study)) as pilot:
        pilot.app.open_output(2, system)
        await burst(pilot, "x")
        assert "alt+e Why" in shown(pilot)
        await burst(pilot, "alt+k")
        assert "judged blind" in shown(pilot)
        await burst(pilot, "enter")
        assert pilot.app.screen is pilot.app.judging and "mtcore" not in shown(pilot)
        for key in ("alt+k", "down", "enter"):
            await burst(pilot, key)
        assert ("Alternatives" if system == "ours" else "no mtcore model made") in shown(pilot)


def test_an_origin_of_any_shape_is_no_model(study):
    for at, origin in enumerate([{"kind": "model"}, ORIGIN | {"fixes": 3}, ORIGIN | {"kind": "command"}]):
        study.add_system(f"s{at}", origin, {})
    assert [it.name for it in study.systems() if Provenance.of(it)] == ["ours"]


async def test_a_segment_that_a_version_learned_from_is_marked(study, workbench):
    study.add_system("v2", ORIGIN | {"in_training": [2], "from_fixes": [3]}, {2: Output(MT), 3: Output(MT)})
    async with judging(study) as pilot:
        marks = []
        for number in (1, 2, 3):
            pilot.app.open_output(number)
            await burst(pilot)
            marks.append([it for it in ("trained on", "fixed here") if it in shown(pilot)])
    assert marks == [[], ["trained on"], ["fixed here"]]
    assert "v2 came from 2 of the segments" in " ".join(
        workbench("report", study.path, "--no-estimate").out.split()
    )
