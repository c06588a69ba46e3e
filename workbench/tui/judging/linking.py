"""Keeping the screen supplied with word links, and suggesting source words from them."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from mtcore.base.errors import UserError
from workbench.edits.links import likely_source
from workbench.judging.adviser import Linker
from workbench.judging.worksheet import Work, Worksheet
from workbench.records import Link

if TYPE_CHECKING:
    from workbench.tui.judging.screen import JudgingScreen


class LinkFeed:
    def __init__(self, screen: "JudgingScreen") -> None:
        self._screen, self._session = screen, screen.session
        self._task: asyncio.Task[None] | None = None
        self._linked: Worksheet | None = None
        self._sourced: Work | None = None
        self._is_on = False

    def start(self) -> None:
        self._is_on = True
        self.update()

    def stop(self) -> None:
        self._is_on = False
        if self._task:
            self._task.cancel()

    def update(self) -> None:
        """There may be another output in hand, or new suggestions."""
        if self._is_on and (self._task is None or self._task.done()):
            self._task = asyncio.create_task(self._follow())

    async def _follow(self) -> None:
        """One request at a time. An answer that comes too late is dropped."""
        view = self._screen.desk.view
        try:
            while True:
                sheet = self._session.sheet
                if sheet is not self._linked:
                    links = self._session.own_links() or await self._links(sheet, sheet.item.mt)
                    if sheet is self._session.sheet:
                        self._linked, view.links = sheet, links
                elif view.links and sheet.unsourced() and sheet.work is not self._sourced:
                    await self._suggest_sources(sheet)
                else:
                    return
                self._screen.draw()
        except UserError as error:
            self._is_on = False
            if not self._screen.advice.has_failed:  # That matters more, and likely has the same reason.
                self._screen.notice(f"No word links: {error}.")

    async def _suggest_sources(self, sheet: Worksheet) -> None:
        work, links = sheet.work, self._screen.desk.view.links
        new = await self._links(sheet, work.post_edit)
        if sheet is self._session.sheet and sheet.work is work:
            source = sheet.item.segment.source
            sheet.suggest_sources(partial(likely_source, source=source, links=links, post_edit_links=new))
            self._sourced = sheet.work
            if sheet.work != work:
                self._session.keep_draft()

    async def _links(self, sheet: Worksheet, text: str) -> list[Link]:
        await self._screen.advice.ready.wait()  # Suggestions get the processor first.
        asked = self._screen.advisers.ask(Linker.links, sheet.item.segment.source, text)
        return await asyncio.wrap_future(asked) or []
