"""The application around the screens."""

import asyncio
import gc
import signal
from collections.abc import Awaitable, Callable

from textual import events

from mtcore.base.errors import UserError
from workbench.judging.advisers import Advisers
from workbench.judging.guard import EnterGuard
from workbench.judging.search import Search
from workbench.judging.session import Session
from workbench.study.listing import Criteria
from workbench.tui.judging.screen import JudgingScreen
from workbench.tui.keyboard import OrderedKeysApp
from workbench.tui.keymap import Keymap
from workbench.tui.panes import Panes
from workbench.tui.screen import NOT_SAVED, ActionScreen
from workbench.tui.theme import chosen_theme, toggled_theme


class WorkbenchApp(OrderedKeysApp, inherit_bindings=False):
    """Other screens are imported when they are opened, so that the first one comes up sooner."""

    TITLE = "MT Workbench"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self,
        session: Session,
        keymap: Keymap | None = None,
        guard: EnterGuard | None = None,
        advisers: Advisers | None = None,
        opening: Callable[[Panes], Awaitable[None]] | None = None,
    ) -> None:
        """`opening` opens another screen than the judging screen. The app then ends with that one."""
        super().__init__()
        self.session = session
        self.keymap = keymap or Keymap()
        self.theme = chosen_theme()
        self.guard = guard or EnterGuard()
        self.advisers = advisers or Advisers(session.study.path, session.judge)
        self.panes, self.opening = Panes(self), opening
        self.refusal: UserError | None = None
        """Why `opening` failed."""
        self._warned_of_loss = False
        self.last_search = Search(Criteria()), ""
        """The list opens as it was left."""

    def get_default_screen(self) -> JudgingScreen:
        self.judging = JudgingScreen(self.session, self.advisers)
        return self.judging

    @property
    def action_screen(self) -> ActionScreen:
        """The topmost screen that takes its keys from the table of actions."""
        return next(it for it in reversed(self.screen_stack) if isinstance(it, ActionScreen))

    @property
    def editing(self) -> JudgingScreen:
        """The topmost screen with an editor."""
        return next(it for it in reversed(self.screen_stack) if isinstance(it, JudgingScreen))

    def go_back(self) -> None:
        if self.opening and self.screen_stack[-2] is self.judging:
            self.action_leave()
        else:
            self.pop_screen()

    def open_output(self, segment: int, system: str | None = None) -> None:
        """Close all other screens, and edit this output. Raises UserError if there is none."""
        self.session.open(segment, system)
        self.return_to_judging()

    def return_to_judging(self) -> None:
        self.opening = None
        while self.screen is not self.judging:
            self.pop_screen()
        self.judging.turned()
        self.judging.start()

    async def on_mount(self) -> None:
        if not self.is_headless:
            # Drafts are on disk whatever happens. This only hands the terminal back in good order.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
            gc.freeze()  # A full collection would otherwise walk every imported module between two keys.
        if self.opening:
            try:
                await self.opening(self.panes)
            except UserError as error:
                self.refusal = error
                self.exit()

    def on_unmount(self) -> None:
        self.advisers.close()
        if self.panes.job:
            self.panes.job.cancel()

    def on_app_blur(self) -> None:
        self.editing.session.effort.pause()

    def on_app_focus(self) -> None:
        if self.screen is self.editing:
            self.editing.session.effort.touch()

    async def intercept(self, event: events.Event) -> bool:
        await self.judging.opened.wait()  # Keys may be typed ahead of the first screen.
        if self.screen is self.editing:
            self.editing.session.effort.touch(keystrokes=1)
        return (
            isinstance(event, events.Key)
            and self.screen is self.action_screen
            and await self.action_screen.take_key(event)
        )

    def caught_up(self) -> None:
        self.editing.read_editor()

    def action_list(self) -> Awaitable[None]:
        from workbench.tui.listing import ListScreen

        self.session.drafts.flush()
        self.session.effort.pause()
        return self.push_screen(ListScreen(self.session, *self.last_search))

    def action_palette(self) -> Awaitable[None]:
        from workbench.tui.dialogs import Menu

        return self.push_screen(Menu("Commands", self.action_screen.commands()))

    def action_help(self) -> Awaitable[None]:
        from workbench.tui.dialogs import Help

        self.editing.session.effort.pause()
        return self.push_screen(Help(self.action_screen))

    def action_theme(self) -> None:
        self.theme = toggled_theme(self.theme)

    def action_leave(self) -> None:
        try:
            self.editing.session.drafts.flush()
        except UserError as error:
            if not self._warned_of_loss:
                self._warned_of_loss = True
                while self.screen is not self.editing:
                    self.pop_screen()
                self.editing.say(f"{NOT_SAVED}{error}. Quit again to leave without it.", alarm=True)
                return
        self.exit()
