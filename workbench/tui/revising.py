"""The judging screen for one output, over the screen that it was opened from."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.content import Content

from mtcore.base.errors import UserError
from mtcore.base.terminal import printable
from workbench.analysis.examples import Example
from workbench.judging.disputes import hearings
from workbench.judging.revising import Revising
from workbench.tui.actions import Action
from workbench.tui.judging.screen import JudgingScreen
from workbench.tui.lines import spread
from workbench.validation import plural

if TYPE_CHECKING:
    from workbench.tui.app import WorkbenchApp

_ELSEWHERE = {"next", "previous", "list", "jump", "rename_category"}
_ELSEWHERE |= {"statistics", "settle", "prefer", "compare", "regenerate"}


class RevisionScreen(JudgingScreen):
    session: Revising

    def __init__(self, app: "WorkbenchApp", session: Revising, origin: str = "") -> None:
        """`origin` is the judge whose work a settlement starts from."""
        super().__init__(session, app.advisers)
        self.on_closed: Callable[[], object] = lambda: None
        self.desk.view.reference = app.judging.desk.view.reference
        self._origin = origin

    def start(self) -> None:
        self.advice.start()
        self.links.start()

    def on_unmount(self) -> None:
        self.session.drafts.close()

    def offers(self, action: Action) -> bool:
        return action.id == "close" or (not self._bars(action) and super().offers(action))

    async def perform(self, action: Action) -> None:
        if self._bars(action):
            self.say(f"Not from here. {self.workbench.keymap.shown('close').capitalize()} goes back.")
        else:
            await super().perform(action)

    def turned(self) -> None:
        if self.session.verdict:
            self.action_close()
        else:
            super().turned()

    def status_line(self) -> Content:
        sheet = self.session.sheet
        what = f"a settlement, from {self._origin}" if self.session.settlement else "your judgment"
        details = printable(f" · {what}{' · draft' * sheet.is_changed}")
        left = Content.assemble((f"Segment {sheet.item.segment.number}", "bold"), details)
        return spread(left, Content(printable(self.session.judge)), self.size.width - 2)

    def editing_hint(self) -> str:
        sheet, enter = self.session.sheet, self.workbench.keymap.shown("confirm").capitalize()
        if sheet.untagged() or sheet.item.carried:
            return super().editing_hint()
        errors = plural(len(sheet.errors), "error")
        if self.session.settlement:
            return f"{enter} settles it with {errors}. The originals are kept."
        return f"{enter} confirms {errors}, and goes back."

    def action_close(self) -> None:
        self.session.drafts.flush()
        app = self.workbench
        app.pop_screen()
        if not self.session.settlement:
            app.session.refresh()
            app.judging.turned()
            app.session.effort.pause()
        self.on_closed()

    def _bars(self, action: Action) -> bool:
        return action.id in _ELSEWHERE or (action.id == "skip" and self.session.settlement is not None)


def revision_of(app: "WorkbenchApp", example: Example) -> RevisionScreen:
    """One's own judgment is revised. A change to another's is a settlement, so that the original stays."""
    main, (number, system, judge) = app.session, example[:3]
    heard = next(hearings(main.study, number, [system]), None)
    if heard is None:  # An imported preference may come without the outputs.
        raise UserError(f"there is no translation of segment {number}")
    shown = sorted(heard.sides, key=lambda it: (it.judge != judge, it.judge != main.judge))
    theirs = heard.settlement or next(iter(shown), None)
    if theirs is None or (theirs.judge == main.judge and not theirs.settled):
        return RevisionScreen(app, Revising(main, number, system))
    settlement = heard.settled_as(theirs, main.judge)
    return RevisionScreen(app, Revising(main, number, system, settlement, heard.draft), theirs.judge)
