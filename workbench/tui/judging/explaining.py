"""The judging screen's way to the model behind an output."""

from functools import partial
from typing import TYPE_CHECKING

from mtcore.base.errors import UserError
from workbench.engines.provenance import Provenance

if TYPE_CHECKING:
    from workbench.tui.judging.screen import JudgingScreen


class Explaining:
    """Only a model's outputs have causes, so in a blind study nothing differs until the judge has agreed."""

    def __init__(self, screen: "JudgingScreen") -> None:
        self._screen, self._session = screen, screen.session
        self._warmed: set[Provenance] = set()

    @property
    def is_possible(self) -> bool:
        """For any of the systems that are being judged."""
        return any(it.origin.get("kind") == "model" for it in self._session.versions)

    def prepare(self) -> None:
        """Load the model once its output has an error, so that the first cause is as quick as the rest."""
        sheet = self._session.sheet
        if sheet.errors and (made := self._provenance()) and made not in self._warmed:
            from workbench.judging.diagnostician import Diagnostician

            self._warmed.add(made)
            self._screen.advisers.ask(Diagnostician.warm_up, made, sheet.item.segment.source, sheet.item.mt)

    async def action_explain(self) -> None:
        await self._screen.advice.settle()
        selected = self._screen.current.selected
        if selected is None and self._session.sheet.errors:
            selected = self._screen.desk.error_at_cursor()
        await self._ask(selected)

    action_why = action_explain

    async def action_alternatives(self) -> None:
        await self._ask(None)

    async def _ask(self, position: int | None) -> None:
        if not self.is_possible:
            raise UserError("causes and alternatives are known only for the output of an mtcore model")
        await self._screen.workbench.panes.with_names(partial(self._open, position))

    async def _open(self, position: int | None) -> None:
        from workbench.tui.judging.causes import CauseScreen

        if (made := self._provenance()) is None:
            raise UserError("no mtcore model made this translation, so there is none to ask")
        self._session.effort.pause()
        await self._screen.app.push_screen(CauseScreen(self._screen, made, position))

    def _provenance(self) -> Provenance | None:
        """Of the latest version that made the output in hand."""
        versions = (
            it for it in reversed(self._session.versions) if it.name in self._session.sheet.item.systems
        )
        return next(filter(None, map(Provenance.of, versions)), None)
