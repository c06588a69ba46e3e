"""The application around the screens."""

import asyncio
import signal

from workbench.judging.guard import EnterGuard
from workbench.judging.session import Session
from workbench.tui.judging import JudgingScreen
from workbench.tui.keyboard import OrderedKeysApp


class WorkbenchApp(OrderedKeysApp, inherit_bindings=False):
    TITLE = "MT Workbench"
    CSS_PATH = "app.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(self, session: Session, guard: EnterGuard | None = None) -> None:
        super().__init__()
        self.session = session
        self._guard = guard or EnterGuard()

    def get_default_screen(self) -> JudgingScreen:
        return JudgingScreen(self.session, self._guard)

    def on_mount(self) -> None:
        if not self.is_headless:
            # Drafts are on disk whatever happens. This only hands the terminal back in good order.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
