import random
from dataclasses import replace

import pytest

from mtcore.base.errors import UserError
from tests.workbench.piloting import PREPOSITION, Parrot, burst, judging, place, shown, unhurried, until
from tests.workbench.piloting import own_preferences as own_preferences
from workbench.judging.guard import EnterGuard
from workbench.judging.session import Session
from workbench.records import Error, Judgment, Outcome, Preference, Status
from workbench.study.options import Options, write_options
from workbench.tui.actions import ACTIONS
from workbench.tui.app import WorkbenchApp

MT, FIXED = "We hope on good news.", "We hope for good news."
ON = Error(PREPOSITION, ((8, 10),), ((8, 11),))
NOUN = "Wrong content word - noun"
TO_CATEGORIES = ["ctrl+g", *"categories", "enter"]


@pytest.fixture
def rivals(make_study):
    return make_study(
        marian=[MT, "She has the fence painted.", "It rains."], moses=[FIXED, "[b]x [/", "It rains."]
    )


def judge(study, name, *errors):
    study.judgments.save(Judgment(1, MT, name, post_edit=FIXED if errors else MT, errors=errors))


def verdicts(study):
    current = study.judgments.current(1)
    return {it.judge: [error.category for error in it.errors] for it in current if it.status.is_verdict}


async def statistics(pilot, *keys):
    await burst(pilot, "ctrl+s")
    await burst(pilot, *keys)


async def test_a_count_opens_its_examples_and_an_edit_comes_back_to_the_new_figures(study):
    judge(study, "a", ON)
    async with judging(study) as pilot:
        await statistics(pilot, *TO_CATEGORIES, "enter")
        assert "We hope on¹ good news." in shown(pilot) and "We hope for¹ good news." in shown(pilot)
        await burst(pilot, "enter", "tab", *"wn", "enter", "enter")
        assert verdicts(study) == {"a": [NOUN]}
        await until(pilot, lambda: "No example is left" in shown(pilot))
        await burst(pilot, "escape")
        assert NOUN in shown(pilot) and PREPOSITION not in shown(pilot)


async def test_an_edit_of_another_judges_example_keeps_their_original(study):
    judge(study, "ben", ON)
    async with judging(study) as pilot:
        await statistics(pilot, *TO_CATEGORIES, "enter", "enter", "tab", *"wn", "enter", "enter")
    assert verdicts(study) == {"ben": [PREPOSITION], "(settled)": [NOUN]}


async def test_a_preference_with_no_output_has_nothing_to_edit(study):
    study.add_system("unseen", {}, {})
    study.add_system("unheard", {}, {})
    study.preferences.save(Preference(1, "ben", "unseen", "unheard", Outcome.BETTER))
    write_options(study, Options(show_systems=True))
    async with judging(study) as pilot:
        await statistics(pilot, "ctrl+g", *"human", "enter", "enter", "enter")
        assert "there is no translation of segment 1" in shown(pilot)


async def test_the_judging_screen_has_what_was_edited_in_an_example(study):
    judge(study, "a", ON)
    async with judging(study) as pilot:
        await burst(pilot, "pageup")
        await statistics(pilot, *TO_CATEGORIES, "enter", "enter", *"Oh ", "escape", "escape", "escape")
        assert pilot.app.screen is pilot.app.judging and pilot.app.session.sheet.post_edit == f"Oh {FIXED}"


async def test_the_statistics_follow_other_judges_and_a_click_opens_a_count(study):
    async with judging(study, size=(120, 50)) as pilot:
        await statistics(pilot)
        judge(study, "ben", ON)
        await until(pilot, lambda: "1 error " in shown(pilot))
        x, y = place(pilot, "1 error ")
        await pilot.click(offset=(shown(pilot).split("\n")[y].index("1", x + 1), y))
        await until(pilot, lambda: "judged by ben" in shown(pilot))


async def test_a_blind_study_names_no_system_until_the_judge_insists(rivals):
    judge(rivals, "a", ON)
    rivals.preferences.save(Preference(2, "a", "marian", "moses", Outcome.BETTER))
    async with judging(rivals, size=(120, 150)) as pilot:
        seen = ""
        steps = ["ctrl+s"], ["f2", "enter"], ["escape", "ctrl+g", *"human", "enter"], ["right", "left"]
        for keys in (*steps, [*TO_CATEGORIES, "enter"], ["enter"], ["escape", "escape", "f4"], ["enter"]):
            await burst(pilot, *keys)
            seen += shown(pilot)
        assert "Human preference" in seen and "your judgment" in seen
        assert "marian" not in seen and "moses" not in seen
        await burst(pilot, "f4", "down", "enter")
        assert "System marian" in shown(pilot)


async def test_the_list_of_a_blind_study_asks_before_it_filters_by_system(rivals):
    async with judging(rivals) as pilot:
        await burst(pilot, "ctrl+f", "f4")
        assert "judged blind" in shown(pilot) and "moses" not in shown(pilot)
        await burst(pilot, "down", "enter", *"moses", "enter")
        assert {it.system for it in pilot.app.screen.entries} == {"moses"}


async def test_typing_goes_on_after_an_undo_in_an_example(study):
    judge(study, "a", ON)
    async with judging(study) as pilot:
        await statistics(pilot, *TO_CATEGORIES, "enter", "enter")
        for key in ("delete", "ctrl+z", "backspace"):
            await burst(pilot, key)
        assert pilot.app.editing.session.sheet.post_edit == FIXED[1:]


async def test_a_hidden_reference_stays_out_of_the_examples(study):
    judge(study, "a", ON)
    write_options(study, Options(hide_reference=True))
    async with judging(study) as pilot:
        await statistics(pilot, *TO_CATEGORIES, "enter")
        assert "Post-edit" in shown(pilot) and "hoping" not in shown(pilot)


async def test_filters_and_breakdowns(study):
    judge(study, "ana", ON), judge(study, "ben")
    async with judging(study) as pilot:
        await statistics(pilot, "f3", *"judge", "enter")
        assert "By judge" in shown(pilot)
        await burst(pilot, "f2", *"judges", "enter", *"ben", "enter")
        assert pilot.app.screen.document.data.systems["base"].errors == 0
        await burst(pilot, "f2", *"scores", "enter", *"comet<1", "enter")
        assert "no score 'comet'" in shown(pilot)
        assert pilot.app.screen.document.data.filters == {"judges": ["ben"]}


async def test_settling_by_a_digit_by_an_edit_and_undoing(study):
    judge(study, "a", ON), judge(study, "ben")
    originals = verdicts(study)
    async with judging(study) as pilot:
        await burst(pilot, "alt+s")
        assert "has errors 0%" in shown(pilot) and "≠ 1  on → for" in shown(pilot)
        await burst(pilot, "2")
        assert verdicts(study) == originals | {"(settled)": []} and "0 open" in shown(pilot)
        await burst(pilot, "ctrl+z", "e", "tab", *"wn", "enter", "escape")
        assert verdicts(study) == originals and "unfinished" in shown(pilot)
        await burst(pilot, "e", "enter")
        assert verdicts(study) == originals | {"(settled)": [NOUN]} and "0 open" in shown(pilot)
    assert not any(it.status is Status.DRAFT for it in study.judgments.current())


async def test_a_preference_takes_one_key_and_names_no_system(rivals):
    async with judging(rivals, opening=lambda panes: panes.action_prefer()) as pilot:
        winner = "1" if shown(pilot).index(FIXED) < shown(pilot).index(MT) else "2"
        await burst(pilot, winner)
        assert "[b]x [/" in shown(pilot) and "marian" not in shown(pilot)
        [it] = rivals.preferences.current()
        assert (it.first if it.outcome is Outcome.BETTER else it.second) == "moses"
        await burst(pilot, "0")
        assert "No pair is left" in shown(pilot) and len(rivals.preferences.current()) == 3
        await burst(pilot, "ctrl+z", "ctrl+z")
        assert MT in shown(pilot) and not rivals.preferences.current()


async def test_a_held_key_answers_one_pair(rivals):
    now = [0.0]
    async with judging(rivals, EnterGuard(lambda: now[0])) as pilot:
        await burst(pilot, "alt+p")
        now[0] = 5
        for _ in range(12):
            await burst(pilot, "1")
            now[0] += 0.1
    assert len(rivals.preferences.current()) == 1


async def test_a_choice_that_cannot_be_saved_stays_on_the_screen(rivals, monkeypatch):
    def refuse(_preference):
        raise UserError("the disk is full")

    async with judging(rivals) as pilot:
        monkeypatch.setattr(rivals.preferences, "save", refuse)
        await burst(pilot, "alt+p", "1")
        assert "Not saved: the disk is full" in shown(pilot) and MT in shown(pilot)


@pytest.mark.parametrize(
    ("words", "title"), [("statis", "Overview"), ("settle", "nothing to settle"), ("better", "Which is")]
)
async def test_the_palette_opens_each_screen_which_has_its_own_help(rivals, words, title):
    async with judging(rivals) as pilot:
        await burst(pilot, "ctrl+p", *words, "enter")
        assert title in shown(pilot)
        about = pilot.app.screen.about
        await burst(pilot, "f1")
        assert about[:30] in shown(pilot)
        await burst(pilot, "escape", "escape")
        assert pilot.app.screen is pilot.app.judging


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param([["ctrl+s"], TO_CATEGORIES], id="statistics"),
        pytest.param([["ctrl+s"], [*TO_CATEGORIES, "enter"]], id="examples"),
        pytest.param([["alt+s"]], id="settle"),
        pytest.param([["alt+p"]], id="prefer"),
        pytest.param([], id="carried"),
    ],
)
def test_snapshot(snap_compare, make_study, monkeypatch, steps):
    async def drive(pilot):
        for keys in [[], *steps]:
            await burst(pilot, *keys)

    monkeypatch.delenv("NO_COLOR", raising=False)
    study = make_study(v1=[MT], v2=["We hope on excellent news."])
    judge(study, "a", ON), judge(study, "ben", replace(ON, category=NOUN))
    with Session(study, "a") as session:
        session.tally.wait()
        assert snap_compare(WorkbenchApp(session, None, unhurried(), Parrot()), run_before=drive)


async def test_a_page_key_moves_through_a_list(rivals):
    async with judging(rivals) as pilot:
        await burst(pilot, "ctrl+f")
        await burst(pilot, "pagedown", "enter")
        assert pilot.app.session.sheet.item.segment.number == 3


@pytest.mark.parametrize("opening", ["f4", "tab", "ctrl+f", "ctrl+p", "ctrl+g", "ctrl+s", "alt+s", "alt+p"])
async def test_no_run_of_keys_ends_in_a_traceback(rivals, opening):
    """It leaves out the keys that quit or start another program."""
    keys = sorted({key for it in ACTIONS for key in it.keys.split()} - {"ctrl+q", "f6", "alt+r", "ctrl+p"})
    choices = random.Random(opening).choices([*keys, *["enter", "backspace", *"wn "] * 4], k=50)
    judge(rivals, "a", ON), judge(rivals, "ben")
    async with judging(rivals) as pilot:
        await burst(pilot, "x", opening)
        await burst(pilot, "pagedown", "pageup")
        for start in range(0, len(choices), 10):
            await burst(pilot, *choices[start : start + 10])
        assert pilot.app.is_running and not rivals.database.run("PRAGMA foreign_key_check")
