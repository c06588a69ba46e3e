"""Driving the app as a judge would."""

import asyncio
from concurrent.futures import Future
from contextlib import asynccontextmanager
from dataclasses import replace
from itertools import count

import pytest
from textual import events

from workbench.edits.errors import complete
from workbench.judging.adviser import Advice, Adviser
from workbench.judging.guard import EnterGuard
from workbench.judging.session import Session
from workbench.tui.app import WorkbenchApp

PREPOSITION = "Wrong function word - preposition"
PATIENCE = 120


@pytest.fixture(autouse=True)
def own_preferences(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.tui.keymap.user_config_path", lambda name: tmp_path / name)
    # On a busy machine, even an answer that is ready may take longer to arrive.
    monkeypatch.setattr("workbench.tui.judging.advice._PATIENCE_SECONDS", PATIENCE)


class Parrot:
    """Stands in for the adviser's process, and calls every edit a wrong preposition."""

    def __init__(self, missed=()):
        self.missed = list(missed)

    def ask(self, method, *args):
        future = Future()
        if method is Adviser.advise:
            errors = [replace(error, category=PREPOSITION) for error in complete([], *args[1:])]
            future.set_result(Advice(errors, self.missed))
        else:
            future.set_result(None)
        return future

    def close(self):
        pass


def unhurried():
    """A guard for which a second passes between any two events."""
    return EnterGuard(count().__next__)


def is_working(app):
    """Whether a key, an answer or a count is still on its way to the screen."""
    editing, counting = app.editing, app.session.tally._thread
    return (
        app._held
        or editing.advice._tasks
        or (editing.links._task and not editing.links._task.done())
        or (counting and counting.is_alive())
        or getattr(app.screen, "is_loading", False)
    )


def is_drawing(app):
    """Whether a message, a layout or what comes after a frame is still to be seen to."""
    widgets = app.screen.walk_children(with_self=True)
    return (
        app.screen._callbacks
        or any(it.message_queue_size or it._next_callbacks for it in (app, *widgets))
        or any(it._layout_required or it._repaint_required for it in widgets)
    )


async def drawn(pilot, *busy):
    """Returns once the frame is final. It goes by the app's state, and so holds under any load."""
    async with asyncio.timeout(PATIENCE):
        calm = 0
        while calm < 2:  # A handler that is under way shows in no queue.
            assert pilot.app._exception is None
            await pilot.pause(0.002)
            calm = 0 if any(it(pilot.app) for it in (is_drawing, *busy)) else calm + 1


async def until(pilot, condition):
    await drawn(pilot, is_working, lambda _app: not condition())


async def burst(pilot, *keys):
    """Deliver keys all at once, as a slow link does, and wait for their effect."""
    for key in keys:
        pilot.app.post_message(events.Key(key, key if len(key) == 1 else None))
    await drawn(pilot, is_working)


@asynccontextmanager
async def judging(study, guard=None, adviser=None, keymap=None, size=(80, 24), systems=(), opening=None):
    with Session(study, "a", systems) as session:
        app = WorkbenchApp(session, keymap, guard or unhurried(), adviser or Parrot(), opening)
        async with app.run_test(size=size) as pilot:
            await burst(pilot)
            yield pilot


def shown(pilot):
    return "\n".join(strip.text for strip in pilot.app.screen._compositor.render_strips())


def place(pilot, text):
    """Where the text first is on the screen."""
    return next((line.index(text), y) for y, line in enumerate(shown(pilot).split("\n")) if text in line)
