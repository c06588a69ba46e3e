import asyncio
import os
import pty
import select
import signal
import subprocess
import sys
from concurrent.futures import Future
from contextlib import nullcontext

import pytest
from textual import events

from mtcore.base.errors import UserError
from tests.workbench.piloting import PREPOSITION, Parrot, burst, drawn, judging, place, shown, unhurried
from tests.workbench.piloting import own_preferences as own_preferences
from workbench.judging.adviser import Advice, Adviser, MissedTerm
from workbench.judging.advisers import Advisers
from workbench.judging.guard import EnterGuard
from workbench.judging.session import Session
from workbench.records import Error, Judgment, Status
from workbench.study.options import Options, write_options
from workbench.taxonomy import Taxonomy
from workbench.tui.app import WorkbenchApp
from workbench.tui.keymap import Keymap
from workbench.tui.theme import LIGHT, chosen_theme

ON_TO_FOR = [*["right"] * 8, "delete", "delete", *"for"]


@pytest.fixture(scope="module")
def taxonomy(taxonomy):
    """A few categories, so that the snapshots do not change with the bundled ones."""
    keys = ("wn", "wv", "wp", "wd", "mn", "ad", "aa", "cc", "mm")
    return Taxonomy("few", tuple(it for it in taxonomy.categories if it.key in keys))


class Broken(Parrot):
    def ask(self, method, *args):
        future = Future()
        future.set_exception(UserError("out of memory"))
        return future


def errors(pilot):
    return [(error.category, error.mt_spans) for error in pilot.app.session.sheet.errors]


async def test_enter_on_an_unchanged_translation_records_no_error_and_moves_on(study):
    async with judging(study) as pilot:
        await burst(pilot, "right", "enter")
        [judgment] = study.judgments.current()
        assert (judgment.status, judgment.errors, judgment.post_edit) == (Status.CONFIRMED, (), judgment.mt)
        assert (judgment.keystrokes, pilot.app.focused.text) == (2, "She has the fence painted.")


async def test_suggestions_appear_while_typing_and_one_key_confirms_them(study):
    async with judging(study) as pilot:
        await burst(pilot, *ON_TO_FOR)
        assert f"on → for  {PREPOSITION}?" in shown(pilot)
        await burst(pilot, "enter", "X")
    confirmed, draft = study.judgments.current()
    assert confirmed.errors == (Error(PREPOSITION, ((8, 10),), ((8, 11),)),)
    assert (draft.status, draft.post_edit) == (Status.DRAFT, "XShe has the fence painted.")


async def test_tags_that_come_only_after_enter_are_shown_and_not_confirmed(study):
    class Slow(Parrot):
        def ask(self, method, *args):
            answer = super().ask(method, *args)
            if method is not Adviser.advise or args[1] == args[2]:
                return answer
            late, loop = Future(), asyncio.get_running_loop()
            on_enter.add_done_callback(lambda _: loop.call_soon_threadsafe(late.set_result, answer.result()))
            return late

    class Telling(EnterGuard):
        def admits(self):
            on_enter.set_result(None)
            return True

    on_enter = Future()
    async with judging(study, Telling(), Slow()) as pilot:
        await burst(pilot, "X", "enter")
        assert (pilot.app.session.sheet.item.segment.number, len(errors(pilot))) == (1, 1)


async def test_a_note_follows_its_error_when_late_suggestions_regroup_them(study):
    class Late(Parrot):
        def ask(self, method, *args):
            return late if method is Adviser.advise and args[1] != args[2] else super().ask(method, *args)

    late, whole = Future(), Error("Muddle", ((0, 21),), ((0, 25),))
    async with judging(study, adviser=Late()) as pilot:
        pilot.app.judging.overwrite("Oh We hope on good news.!")
        pilot.app.judging.select(1)
        await pilot.press("f2")
        await drawn(pilot)
        late.set_result(Advice([whole], []))
        await burst(pilot)
        await burst(pilot, *"odd", "enter")
        assert [(it.category, it.note) for it in pilot.app.session.sheet.errors] == [("Muddle", "odd")]


async def test_an_imported_records_own_use_of_a_key_does_no_harm(study):
    extra = {"flags": 5, "dismissed": "no"}
    study.judgments.save(Judgment(1, "We hope on good news.", "b", Status.SUGGESTED, extra=extra))
    async with judging(study) as pilot:
        await burst(pilot, "f7", "enter")
    assert {it.judge: it.extra for it in study.judgments.current()} == {
        "a": {"flags": ["bad source"]},
        "b": extra,
    }


async def test_a_key_tags_at_once_and_a_name_that_starts_like_one_is_still_found(study):
    async with judging(study) as pilot:
        await burst(pilot, *ON_TO_FOR, "tab", *"ad")
        assert errors(pilot)[0][0] == "Added function word - determiner"
        await burst(pilot, *"verb")
        assert errors(pilot)[0][0] == PREPOSITION
        await burst(pilot, "enter", "end", "!")
        assert [it[0] for it in errors(pilot)] == ["Added content word - adverb", PREPOSITION]


async def test_with_no_adviser_the_judge_is_told_and_tags_alone(study):
    async with judging(study, adviser=Broken()) as pilot:
        assert "No suggestions: out of memory" in shown(pilot)
        await burst(pilot, *ON_TO_FOR, "enter", *"prep", "enter", "enter")
    assert study.judgments.current()[0].errors[0].category == PREPOSITION


async def test_a_doubled_enter_judges_one_segment(study):
    now = [0.0]
    async with judging(study, EnterGuard(lambda: now[0])) as pilot:
        now[0] = 1.0
        await burst(pilot, "enter", "enter", "enter")
    assert len(study.judgments.current()) == 1


async def test_errors_are_merged_split_resized_and_deleted(study):
    async with judging(study) as pilot:
        await burst(pilot, *"Oh ", *ON_TO_FOR, "end", "!", "tab", "+", "tab", "enter", *"mm")
        assert errors(pilot) == [("Muddle", ((0, 0), (21, 21))), (PREPOSITION, ((8, 10),))]
        await burst(pilot, "|")
        assert [it[1] for it in errors(pilot)] == [((0, 0),), ((8, 10),), ((21, 21),)]
        await burst(pilot, "delete", "left", "shift+right", "tab", "delete", "escape", "home", *"Ah ")
        assert errors(pilot) == [(PREPOSITION, ((3, 15),))]
        assert pilot.app.session.sheet.post_edit == "Ah Oh We hope for good news.!"


async def test_marks_omissions_severities_notes_and_flags_are_stored(study):
    async with judging(study) as pilot:
        await burst(pilot, "ctrl+t", "right", ">", "enter", *"wv!!", "f2", *"odd", "enter", "escape")
        await burst(pilot, "ctrl+o", "down", "enter", "up", "shift+right", "enter", *"mn", "enter")
        await burst(pilot, "f7", "f8", "f8", "f2", *"[b]", "enter", "enter")
    [judgment] = study.judgments.current()
    assert judgment.errors == (
        Error("Wrong content word - verb", ((3, 10),), severity="major", note="odd"),
        Error("Missing content word - noun", ((21, 21),), source_spans=((0, 10),)),
    )
    assert (judgment.post_edit, judgment.note, judgment.extra) == (None, "[b]", {"flags": ["bad source"]})


async def test_a_muddle_a_skip_and_undo_back_through_both(study):
    async with judging(study) as pilot:
        await burst(pilot, *ON_TO_FOR, "f9", "enter", "ctrl+l")
        muddled, skipped = study.judgments.current()
        assert (muddled.errors[0].mt_spans, skipped.status) == (((0, 21),), Status.SKIPPED)
        await burst(pilot, *["ctrl+z"] * 4)
        assert pilot.app.focused.text == "We hope on good news."
        await burst(pilot, "ctrl+y", "ctrl+r", "ctrl+z")
        assert errors(pilot) == [(PREPOSITION, ((8, 10),))]


async def test_the_mouse_marks_resizes_selects_and_tags(study):
    async def drag(first, last):
        await pilot.mouse_down(offset=place(pilot, first))
        await burst(pilot)
        await pilot.mouse_up(offset=place(pilot, last))
        await burst(pilot)

    async def click(text):
        await pilot.click(offset=place(pilot, text))
        await burst(pilot)

    study.database.run("UPDATE segments SET refs = '[]'")
    async with judging(study) as pilot:
        await drag("hope on", "on good")
        await drag("on¹", "news")
        await drag("hoffen", "gute")
        await click("Wrong content word - verb")
        [error] = pilot.app.session.sheet.errors
        assert error == Error("Wrong content word - verb", ((8, 20),), source_spans=((4, 19),))
        await click("good")
        await click("Delete")
        assert errors(pilot) == []


async def test_a_click_on_a_blank_translation_does_nothing(make_study):
    async with judging(make_study(["x"], [], base=[" "])) as pilot:
        await pilot.click(offset=place(pilot, "pty)"))
        await burst(pilot)
        assert errors(pilot) == []


async def test_the_reference_hides_and_the_neighbours_show(study):
    async with judging(study) as pilot:
        assert "are hoping" in shown(pilot) and "Zaun" not in shown(pilot)
        await burst(pilot, "f3", "f4")
        assert "Zaun" in shown(pilot) and "are hoping" not in shown(pilot)
    write_options(study, Options(hide_reference=True))
    async with judging(study) as pilot:
        await burst(pilot, "f3")
        assert "keeps the reference hidden" in shown(pilot) and "are hoping" not in shown(pilot)


async def test_systems_are_unnamed_and_an_earlier_post_edit_is_on_offer(make_study):
    study = make_study(["x"], [], alpha=["A b."], beta=["A c."])
    async with judging(study, size=(200, 50)) as pilot:
        await burst(pilot, "end", "!")
        first = pilot.app.focused.text
        await burst(pilot, "enter", "f5")
        assert pilot.app.focused.text == first
        assert "alpha" not in shown(pilot) and "beta" not in shown(pilot)


async def test_a_missed_term_is_flagged(study):
    async with judging(study, adviser=Parrot([MissedTerm((20, 31), ("tidings",))])) as pilot:
        assert "Nachrichten → tidings" in shown(pilot)


async def test_the_list_searches_filters_sorts_and_opens(study):
    async with judging(study) as pilot:
        await burst(pilot, "enter", "ctrl+f", "f2", *"unj", "enter", "f5", *"high", "enter")
        assert [entry.segment for entry in pilot.app.screen.entries] == [3, 2]
        await burst(pilot, *"zaun")
        await burst(pilot, "enter", "X")
        assert pilot.app.focused.text == "XShe has the fence painted."
        await burst(pilot, "ctrl+g", "3", "enter", "ctrl+g", *"99", "enter")
        assert "Segment 3" in shown(pilot) and "no translation of segment 99" in shown(pilot)


async def test_the_palette_adds_and_renames_categories_and_switches_the_theme(study):
    async with judging(study) as pilot:
        await burst(
            pilot, *ON_TO_FOR, "tab", "ctrl+p", *"add a", "enter", *"Tone", "enter", *"xt", "enter", "enter"
        )
        await burst(pilot, *"xt", "enter", "ctrl+p", *"rename", "enter", *"tone", "enter", "!", "enter")
        await burst(pilot, "enter", "ctrl+p", *"light", "enter")
        assert chosen_theme() == LIGHT and not pilot.app.current_theme.dark
    assert study.judgments.current()[0].errors[0].category == "Tone!"


async def test_a_remapped_key_takes_the_place_of_the_default(study):
    async with judging(study, keymap=Keymap({"skip": "f12"})) as pilot:
        await burst(pilot, "ctrl+l", "f12")
        assert "f12 Skip" in shown(pilot)
    assert [it.status for it in study.judgments.current()] == [Status.SKIPPED]


async def test_an_outside_editor_changes_the_post_edit_or_its_failure_is_explained(study, monkeypatch):
    monkeypatch.setattr(WorkbenchApp, "suspend", lambda _: nullcontext())
    async with judging(study) as pilot:
        monkeypatch.setenv("VISUAL", "sh -c 'echo We hope for good news. > \"$0\"'")
        await burst(pilot, "f6")
        assert errors(pilot) == [(PREPOSITION, ((8, 10),))]
        monkeypatch.setenv("VISUAL", "false")
        await burst(pilot, "f6")
        assert "'false' ended with an error" in shown(pilot)


async def test_inline_tags_are_stepped_over_kept_and_moved_by_cutting(make_study):
    async with judging(make_study(["<1>a</1> b<2/>"], [], base=["<1>c</1> d"])) as pilot:
        await burst(pilot, "right", "backspace", "X", "delete", "delete")
        assert pilot.app.focused.text == "<1>X</1> d"
        await burst(pilot, "shift+left", "ctrl+x", "end", "ctrl+v", "ctrl+p", *"insert", "enter")
        assert pilot.app.focused.text == "<1>X d</1><2/>"


async def test_a_letter_and_its_accents_are_one_unit(make_study):
    async with judging(make_study(["x"], [], base=["e\u0301👩‍🔬o\u0308"])) as pilot:
        await burst(pilot, "right", "-", "delete", "end", "backspace")
        assert pilot.app.focused.text == "e\u0301-"


async def test_awkward_text_shows_as_text_and_comes_back_unchanged(make_study):
    mt = "[UNK] x [/ \x1b[2J\t\r\u2028\x85\U00100000 e\u0301 👩‍🔬 猫\nend\n"
    study = make_study([mt], [mt], base=[mt])
    async with judging(study) as pilot:
        await burst(pilot, "a", " ")
        for keys in (["ctrl+f"], ["escape"]):
            await burst(pilot, *keys)
            assert "[UNK] x [/ ␛" in shown(pilot) and "\x1b" not in shown(pilot)
        await burst(pilot, "enter")
    assert study.judgments.current()[0].post_edit == f"a {mt}"


async def test_long_texts_follow_the_cursor(make_study):
    texts = [" ".join(f"{letter}{number}" for number in range(300)) for letter in "srt"]
    async with judging(make_study(texts[:1], texts[1:2], base=texts[2:])) as pilot:
        assert "s0 " in shown(pilot) and "s299" not in shown(pilot)
        await burst(pilot, *["down"] * 30)
        assert all(f"{letter}299" in shown(pilot) for letter in "srt")


@pytest.mark.parametrize("mt", ["", " ", "猫"])
async def test_no_key_fails_on_the_least_of_texts_and_terminals(make_study, mt):
    keys = (
        "ctrl+t > enter | + ! @ enter left > f9 ctrl+o right enter enter delete x tab | ctrl+z f4 f5 ctrl+up"
    )
    async with judging(make_study([""], [], base=[mt]), size=(20, 6)) as pilot:
        await burst(pilot, *keys.split(), "escape", "ctrl+l")
        assert pilot.app.session.sheet.item.judgment.status is Status.SKIPPED


async def test_a_judgment_that_cannot_be_saved_stays_on_screen_with_the_reason(study, monkeypatch):
    def refuse(_judgment):
        raise UserError("the disk is full")

    monkeypatch.setattr(study.judgments, "save", refuse)
    async with judging(study) as pilot:
        await burst(pilot, "enter")
        assert "Not saved: the disk is full" in shown(pilot) and "Segment 1" in shown(pilot)


async def test_a_letter_with_alt_is_never_typed(study):
    async with judging(study) as pilot:
        for letter in "dz":  # As a terminal's are parsed.
            pilot.app.post_message(events.Key(f"alt+{letter}", letter))
        await burst(pilot)
        assert pilot.app.session.sheet.post_edit == " hope on good news."


async def test_a_paste_is_text_and_never_a_key(study):
    async with judging(study) as pilot:
        pilot.app.post_message(events.Paste("One\rtwo\x1b "))
        await burst(pilot)
        assert pilot.app.session.sheet.post_edit == "One\ntwo\x1b We hope on good news."


def test_the_advisers_process_suggests_what_the_judge_chose_before(make_study):
    study = make_study(lang="de-xx")
    texts = "Wir hoffen auf gute Nachrichten.", "We hope on good news.", "We hope for good news."
    retagged = (Error("Casing", ((8, 10),), ((8, 11),)),)
    study.judgments.save(Judgment(1, texts[1], "a", post_edit=texts[2], errors=retagged))
    adviser = Advisers(study.path, "a")
    try:
        [error] = adviser.ask(Adviser.advise, *texts).result().errors
        assert (error.category, error.mt_spans) == ("Casing", ((8, 10),))
        adviser._workers["Adviser"].process.kill()
        with pytest.raises(UserError, match="stopped"):
            adviser.ask(Adviser.advise, *texts).result()
    finally:
        adviser.close()


@pytest.mark.parametrize("death", [signal.SIGHUP, signal.SIGKILL])
def test_a_half_typed_post_edit_survives(study, death):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", "from workbench.cli import main; main()", "annotate", study.path]
    process = subprocess.Popen([*command, "--judge", "a"], stdin=theirs, stdout=theirs, stderr=theirs)
    screen = b""

    def watch_until(condition):
        nonlocal screen
        for _ in range(3000):
            if condition():
                return
            if select.select([ours], [], [], 0.02)[0]:
                screen += os.read(ours, 2**16)
        pytest.fail(screen.decode(errors="replace"))

    try:
        watch_until(lambda: b"Confirm" in screen)
        os.write(ours, b"Half ")
        watch_until(lambda: any(it.post_edit.startswith("Half ") for it in study.judgments.current()))
    finally:
        process.send_signal(death)
        process.wait()
        os.close(ours)
        os.close(theirs)
    with Session(study, "a") as session:
        assert session.sheet.post_edit == "Half We hope on good news."


@pytest.mark.parametrize(
    ("size", "keys"),
    [
        pytest.param((80, 24), ON_TO_FOR, id="editing"),
        pytest.param((80, 24), [*ON_TO_FOR, "tab", *"word"], id="tagging"),
        pytest.param((80, 24), ["f1"], id="help"),
        pytest.param((80, 24), ["enter", "ctrl+f"], id="list"),
        pytest.param((200, 50), [*ON_TO_FOR, "tab"], id="large"),
    ],
)
def test_snapshot(snap_compare, study, monkeypatch, size, keys):
    monkeypatch.delenv("NO_COLOR", raising=False)
    with Session(study, "a") as session:
        session.tally.wait()
        app = WorkbenchApp(session, None, unhurried(), Parrot())
        assert snap_compare(app, terminal_size=size, run_before=lambda pilot: burst(pilot, *keys))
