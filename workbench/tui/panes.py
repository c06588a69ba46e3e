"""The actions that open the other screens. Each is imported only then."""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from workbench.tui.screen import ActionScreen, call

if TYPE_CHECKING:
    from workbench.judging.regeneration import Recipe, Regeneration
    from workbench.tui.app import WorkbenchApp


class Panes:
    def __init__(self, app: "WorkbenchApp") -> None:
        self._app, self._session = app, app.session
        self.job: Regeneration | None = None
        """The latest run that makes a version."""
        self._names_wanted = self._ending_seen = False

    @property
    def activity(self) -> str:
        """What goes on in the background, for the key bar."""
        if self.job is None or self._ending_seen:
            return ""
        _, done, total = self.job.stage
        state = f"{done / total:.0%}" if total else "…"
        if ending := self.job.ending:
            state = "stopped" if ending.fault else "ready"
        return f"{self.job.name[:12]} {state}"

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

    async def action_compare(self) -> None:
        from workbench.tui.comparing import ask_for_versions

        await self.with_names(lambda: ask_for_versions(self._app, self.compare))

    def compare(self, old: str, new: str) -> Awaitable[None]:
        from workbench.tui.comparing import compare_screen

        return self._open(lambda: compare_screen(self._session.study, (old, new)))

    async def action_regenerate(self) -> None:
        """Show the run, unless its end has been seen. Else ask for a new one."""
        from workbench.tui.regenerating import ask_for_recipe

        async def start(name: str, recipe: "Recipe") -> None:
            self.regenerate(name, recipe)
            await self._show_job()

        await (self._show_job() if self.activity else ask_for_recipe(self._app, start))

    def regenerate(self, name: str, recipe: "Recipe") -> None:
        from workbench.judging.regeneration import Regeneration

        path, self._ending_seen = self._session.study.path, False
        self.job = Regeneration(path, name, recipe, lambda: self._app.call_later(self._job_changed))

    async def _show_job(self) -> None:
        from workbench.tui.regenerating import RegenerationScreen

        if not isinstance(self._app.screen, RegenerationScreen):
            await self._open(RegenerationScreen)
        self._job_changed()

    def _job_changed(self) -> None:
        from workbench.tui.regenerating import RegenerationScreen

        for screen in self._app.screen_stack:
            if isinstance(screen, RegenerationScreen) and screen.is_mounted:
                self._ending_seen = self.job is not None and self.job.ending is not None
                screen.draw()
        for screen in self._app.screen_stack:
            if isinstance(screen, ActionScreen) and screen.key_bar.is_mounted:
                screen.key_bar.draw()

    def _open(self, make: Callable[[], ActionScreen]) -> Awaitable[None]:
        self._session.drafts.flush()
        self._session.effort.pause()
        return self._app.push_screen(make())
