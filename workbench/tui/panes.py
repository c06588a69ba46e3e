"""The actions that open the other screens. Each is imported only then."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from workbench.tui.screen import ActionScreen, call

if TYPE_CHECKING:
    from workbench.tui.app import WorkbenchApp


class Panes:
    def __init__(self, app: "WorkbenchApp") -> None:
        self._app, self._session = app, app.session
        self._names_wanted = False

    @property
    def shows_names(self) -> bool:
        """Whether the judge may see which system wrote what."""
        return self._names_wanted or not self._session.is_blind

    async def with_names(self, then: Callable[[], object]) -> None:
        """Go on to something that names the systems. In a blind study the judge must first ask for it."""
        from workbench.tui.dialogs import Question

        def agree() -> object:
            self._names_wanted = True
            return then()

        if self.shows_names:
            await call(then)
        else:
            text = "This study is judged blind. Knowing which system wrote what may sway your judgments."
            await self._app.push_screen(Question("Name the systems?", text, "Show the names", agree))

    def action_statistics(self) -> Awaitable[None]:
        from workbench.tui.statistics import StatisticsScreen

        return self._open(lambda: StatisticsScreen(self._session, named=self.shows_names))

    def action_settle(self) -> Awaitable[None]:
        from workbench.tui.settling import SettleScreen

        return self._open(lambda: SettleScreen(self._session))

    def action_prefer(self) -> Awaitable[None]:
        from workbench.judging.preferring import Preferring
        from workbench.tui.preferring import PreferScreen

        study, systems = self._session.study, self._session.systems
        if len(systems) < 2:
            systems = [it.name for it in study.systems()]
        return self._open(lambda: PreferScreen(Preferring(study, self._session.judge, systems)))

    def _open(self, make: Callable[[], ActionScreen]) -> Awaitable[None]:
        self._session.drafts.flush()
        self._session.effort.pause()
        return self._app.push_screen(make())
