import asyncio
import os
import pty
import select
import signal
import subprocess
import sys
from contextlib import asynccontextmanager
from itertools import count

import pytest
from textual import events

from mtcore.base.errors import UserError
from workbench.judging.guard import EnterGuard
from workbench.judging.session import Session
from workbench.records import Error, Status
from workbench.tui.app import WorkbenchApp

ON_TO_FOR = [*["right"] * 8, "delete", "delete", *"for"]


def unhurried():
    """A guard for which a second passes between any two events."""
    return EnterGuard(count().__next__)


async def burst(pilot, *keys):
    """Deliver keys all at once, as a slow link does, and wait for their effect."""
    for key in keys:
        pilot.app.post_message(events.Key(key, key if len(key) == 1 else None))
    await pilot.pause()
    while pilot.app._held:
        await asyncio.sleep(0.005)
    await pilot.pause()


@asynccontextmanager
async def judging(study, guard=None):
    with Session(study, "a") as session:
        async with WorkbenchApp(session, guard or unhurried()).run_test(size=(80, 24)) as pilot:
            yield pilot


def hint(pilot):
    return str(pilot.app.screen.query_one("#hint").content)


async def test_enter_on_an_unchanged_translation_records_no_error_and_moves_on(study):
    async with judging(study) as pilot:
        await burst(pilot, "enter")
        [judgment] = study.judgments.current()
        assert (judgment.status, judgment.errors, judgment.post_edit) == (Status.CONFIRMED, (), judgment.mt)
        assert pilot.app.focused.text == "She has the fence painted."


async def test_a_burst_of_keys_edits_tags_and_confirms_in_order(study):
    async with judging(study) as pilot:
        await burst(pilot, *ON_TO_FOR, "enter", *"prep", "enter", "enter", "X")
    confirmed, draft = study.judgments.current()
    assert confirmed.post_edit == "We hope for good news."
    assert confirmed.errors == (Error("Wrong function word - preposition", ((8, 10),), ((8, 11),)),)
    assert (draft.status, draft.post_edit) == (Status.DRAFT, "XShe has the fence painted.")


async def test_a_doubled_enter_judges_one_segment(study):
    now = [0.0]
    async with judging(study, EnterGuard(lambda: now[0])) as pilot:
        await pilot.pause()
        now[0] = 1.0
        await burst(pilot, "enter", "enter", "enter")
    assert len(study.judgments.current()) == 1


async def test_two_edits_join_into_one_error(study):
    async with judging(study) as pilot:
        await burst(pilot, *ON_TO_FOR, "end", "!", "tab", "tab", "ctrl+g", *"mm", "enter", "enter")
    [error] = study.judgments.current()[0].errors
    assert (error.category, len(error.mt_spans)) == ("Muddle", 2)


async def test_going_back_to_retag_makes_a_revision(study):
    async with judging(study) as pilot:
        await burst(pilot, *ON_TO_FOR, "enter", *"wp", "enter", "enter")
        await burst(pilot, "ctrl+p", "tab", "down", "enter", "enter")
    history = study.judgments.history(study.judgments.current()[0])
    assert [it.errors[0].category.split()[-1] for it in history] == ["preposition", "determiner"]


async def test_revert_drops_the_draft_and_can_be_undone(study):
    async with judging(study) as pilot:
        await burst(pilot, *ON_TO_FOR, "ctrl+r")
        pilot.app.session.drafts.flush()
        assert study.judgments.current() == []
        await burst(pilot, "ctrl+z")
        assert pilot.app.session.sheet.post_edit == "We hope for good news."


async def test_awkward_text_shows_as_text_and_comes_back_unchanged(make_study):
    mt = "[UNK] x [/ \x1b[2J\t\r\u2028\x85\U00100000 e\u0301 👩‍🔬 猫\nend\n"
    study = make_study([mt], [mt], base=[mt])
    async with judging(study) as pilot:
        await burst(pilot, "a", " ", "enter", *"mm", "enter")
        picture = pilot.app.export_screenshot()
        assert "[UNK]" in picture and "␛" in picture and "\x1b" not in picture
        await burst(pilot, "enter")
    assert study.judgments.current()[0].post_edit == f"a {mt}"


async def test_a_judgment_that_cannot_be_saved_stays_on_screen_with_the_reason(study, monkeypatch):
    def refuse(_judgment):
        raise UserError("the disk is full")

    monkeypatch.setattr(study.judgments, "save", refuse)
    async with judging(study) as pilot:
        await burst(pilot, "enter")
        assert (hint(pilot), pilot.app.focused.text) == (
            "Not saved: the disk is full",
            "We hope on good news.",
        )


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
        pytest.param((80, 24), [*ON_TO_FOR, "enter", *"prep"], id="tagging"),
        pytest.param((80, 24), ["f1"], id="help"),
        pytest.param((200, 50), [*ON_TO_FOR, "enter", *"wp", "enter"], id="large"),
    ],
)
def test_snapshot(snap_compare, study, monkeypatch, size, keys):
    monkeypatch.delenv("NO_COLOR", raising=False)
    with Session(study, "a") as session:
        app = WorkbenchApp(session, unhurried())
        assert snap_compare(app, terminal_size=size, run_before=lambda pilot: burst(pilot, *keys))


async def test_errors_and_categories_can_be_clicked(study):
    async with judging(study) as pilot:
        await burst(pilot, *ON_TO_FOR)
        await pilot.click("ErrorList", offset=(3, 1))
        await pilot.click("CategoryPicker OptionList", offset=(3, 1))
        await burst(pilot, "enter")
    assert study.judgments.current()[0].errors[0].category == "Wrong content word - verb"


async def test_a_paste_is_text_and_never_a_key(study):
    async with judging(study) as pilot:
        pilot.app.post_message(events.Paste("One\rtwo\x1b "))
        await burst(pilot)
        assert pilot.app.session.sheet.post_edit == "One\ntwo\x1b We hope on good news."
