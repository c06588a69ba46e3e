"""Keeping the screen supplied from the adviser, without ever making a key wait for it."""

import asyncio
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar

from mtcore.base.errors import UserError
from workbench.edits.tokens import tokenise
from workbench.judging.adviser import Advice, Adviser
from workbench.judging.reshaping import coincide
from workbench.records import Error, Span

if TYPE_CHECKING:
    from workbench.tui.judging.screen import JudgingScreen

T = TypeVar("T")

_PATIENCE_SECONDS = 0.5


class AdviceFeed:
    def __init__(self, screen: "JudgingScreen") -> None:
        self._screen, self._advisers = screen, screen.advisers
        self._words: dict[str, list[Span]] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._advising: asyncio.Task[None] | None = None
        self._advised: object = None
        self._started = self.has_failed = False
        self.ready = asyncio.Event()

    @property
    def is_ready(self) -> bool:
        return self.ready.is_set()

    def start(self) -> None:
        """Once the first screen is up."""
        if not self._started:
            self._started = True
            self._spawn(self._warm_up())
            self.update()

    def stop(self) -> None:
        self._started = False
        for task in self._tasks:
            task.cancel()

    def update(self) -> None:
        """The worksheet or its post-edit may have changed."""
        if self._started and (self._advising is None or self._advising.done()):
            self._advising = self._spawn(self._advise())

    async def settle(self) -> None:
        """Give suggestions that are on their way a moment to come."""
        if self._advising and self.is_ready and self._screen.session.sheet.awaits_suggestions:
            await asyncio.wait([self._advising], timeout=_PATIENCE_SECONDS)

    def words(self, text: str) -> list[Span]:
        """Until the adviser has split them, Chinese and Japanese go by character."""
        return self._words.get(text) or [(token.start, token.end) for token in tokenise(text)]

    def rank(self, error: Error, then: Callable[[list[str]], object]) -> None:
        sheet = self._screen.session.sheet
        texts = sheet.item.segment.source, sheet.item.mt, sheet.post_edit

        async def fetch() -> None:
            if names := await self._answer(self._advisers.ask(Adviser.alternatives, *texts, error)):
                then(names)

        self._spawn(fetch())

    async def _warm_up(self) -> None:
        notes = await self._answer(self._advisers.ask(Adviser.warm_up))
        self.ready.set()
        if notes:
            self._screen.notice(" ".join(notes))

    async def _advise(self) -> None:
        """One request at a time, so that fast typing builds up no queue."""
        session = self._screen.session
        while (session.sheet, session.sheet.post_edit) != self._advised or session.sheet.awaits_suggestions:
            sheet, post_edit = session.sheet, session.sheet.post_edit
            source, mt = sheet.item.segment.source, sheet.item.mt
            advice = await self._answer(self._advisers.ask(Adviser.advise, source, mt, post_edit))
            if sheet is session.sheet and post_edit == sheet.post_edit:
                self._advised = sheet, post_edit
                self._take(advice)
                if not {source, mt} <= self._words.keys():
                    self._words = await self._answer(self._advisers.ask(Adviser.words, source, mt)) or {}

    def _take(self, advice: Advice | None) -> None:
        """Suggestions for the present post-edit, or None if there will be none."""
        screen, sheet, view = self._screen, self._screen.session.sheet, self._screen.desk.view
        selected, before = screen.current.selected, sheet.errors
        screen.explaining.prepare()
        shown_terms, view.missed_terms = view.missed_terms, advice.missed_terms if advice else ()
        if not sheet.awaits_suggestions and list(shown_terms) == list(view.missed_terms):
            return
        if sheet.awaits_suggestions:
            holds_still = selected is not None and not sheet.untagged()  # The judge is at work on the list.
            sheet.suggest(sheet.suggested() if advice is None or holds_still else advice.errors)
        if sheet.errors != before:
            screen.session.keep_draft()
            if selected is not None:
                heirs = (at for at, it in enumerate(sheet.errors) if coincide(it, before[selected]))
                screen.select(next(heirs, None))
        screen.links.update()
        screen.draw()

    async def _answer(self, future: Future[T]) -> T | None:
        try:
            return await asyncio.wrap_future(future)
        except UserError as error:
            if not self.has_failed:
                self.has_failed = True
                self._screen.notice(f"No suggestions: {error}. Tag the errors yourself.")
            return None

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
