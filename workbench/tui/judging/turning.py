"""The judging screen's actions that lead to another output: verdicts, paging, undo and redo."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from workbench.judging.adviser import Adviser
from workbench.records import Status

if TYPE_CHECKING:
    from workbench.tui.judging.screen import JudgingScreen


class Turning:
    def __init__(self, screen: "JudgingScreen") -> None:
        self._screen, self._session = screen, screen.session

    async def action_confirm(self) -> None:
        screen, sheet = self._screen, self._session.sheet
        if not screen.workbench.guard.admits():
            return
        seen = [error.category for error in sheet.errors]
        await screen.advice.settle()
        if untagged := sheet.untagged():
            screen.select(untagged[0])
        elif seen == [error.category for error in sheet.errors]:  # Nobody confirms tags unseen.
            with screen.saving():
                self._confirm()

    def action_skip(self) -> None:
        if self._screen.workbench.guard.admits():
            with self._screen.saving():
                self._session.skip()
                self._screen.turned()

    def action_next(self) -> None:
        self._turn(self._session.step, "This is the last translation.")

    def action_previous(self) -> None:
        self._turn(partial(self._session.step, backwards=True), "This is the first translation.")

    def action_undo(self) -> None:
        self._turn(self._session.undo, "There is nothing to undo.")

    def action_redo(self) -> None:
        self._turn(self._session.redo, "There is nothing to redo.")

    def _confirm(self) -> None:
        screen, session = self._screen, self._session
        sheet, was_behind = session.sheet, bool(session.behind)
        session.confirm()
        screen.advisers.ask(Adviser.learn, sheet.as_judgment(Status.CONFIRMED))
        screen.turned()
        if was_behind and not session.behind and sheet.item.carried:
            key = screen.workbench.keymap.shown("compare").capitalize()
            screen.notice(f"Caught up with the judged sample. {key} compares the versions.", alarm=False)

    def _turn(self, move: Callable[[], bool], refusal: str) -> None:
        screen, before = self._screen, self._session.sheet.item
        with screen.saving():
            has_moved, after = move(), self._session.sheet.item
            if not has_moved:
                screen.say(refusal)
            elif (before.segment, before.systems) == (after.segment, after.systems):
                screen.show_work()
            else:
                screen.turned()
