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


@pytest.fixture(autouse=True)
def own_preferences(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.tui.preferences.user_config_path", lambda name: tmp_path / name)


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


def is_busy(screen):
    return getattr(screen, "is_searching", False) or getattr(screen, "is_loading", False)


async def until(pilot, condition):
    async with asyncio.timeout(30):
        while not condition():
            assert pilot.app._exception is None
            await asyncio.sleep(0.01)
    await burst(pilot)


async def burst(pilot, *keys):
    """Deliver keys all at once, as a slow link does, and wait for their effect."""
    for key in keys:
        pilot.app.post_message(events.Key(key, key if len(key) == 1 else None))
    await pilot.pause(0)
    app = pilot.app
    while app._held or app.editing.advice._tasks or is_busy(app.screen):
        assert app._exception is None
        await asyncio.sleep(0.005)
    await pilot.pause(0.01)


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


async def appears(pilot, text):
    """On a busy machine, a widget that has just changed its height is drawn a few frames later."""
    for _ in range(100):
        if text in shown(pilot):
            return True
        await pilot.pause(0.02)
    return False
