"""Making errors out of words that the judge points at, with keys or the mouse."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from workbench.edits.links import likely_source
from workbench.edits.spans import any_overlap
from workbench.judging.reshaping import Pointer, gaps
from workbench.records import Span
from workbench.tui.judging.desk import CHANGES, SOURCE, TRANSLATION, Pointed
from workbench.tui.judging.modes import Pointing, Tagging

if TYPE_CHECKING:
    from workbench.tui.judging.screen import JudgingScreen


class Marking:
    def __init__(self, screen: "JudgingScreen") -> None:
        self._screen = screen
        self._session = screen.session

    def action_mark(self) -> None:
        words = self._screen.advice.words(self._session.sheet.item.mt)
        self._point(TRANSLATION, words or [(0, 0)], "Which words are wrong?", self._mark)

    def action_omission(self) -> None:
        places = [(gap, gap) for gap in gaps(self._screen.advice.words(self._session.sheet.item.mt))]
        self._point(TRANSLATION, places, "Where is something missing?", self._place_omission)

    def action_muddle(self) -> None:
        categories = self._session.study.taxonomy.categories
        muddle = next((it.name for it in categories if "muddle" in (it.id, it.operation)), None)
        with self._session.changing() as sheet:
            index = sheet.muddle(muddle)
        self._screen.select(None if muddle else index)

    def point_to_source(self, index: int) -> None:
        sheet = self._session.sheet
        error, source = sheet.errors[index], sheet.item.segment.source
        pointer = Pointer(self._screen.advice.words(source) or [(0, 0)])
        if known := error.source_spans or likely_source(error, source, self._screen.desk.view.links):
            pointer.seek(known[0][0])
            pointer.seek(known[-1][1] - 1, extend=True)
        elif error.mt_spans:
            pointer.seek(error.mt_spans[0][0] * len(source) // max(len(sheet.item.mt), 1))
        then = partial(self._set_source, index)
        self._screen.enter(Pointing(self._screen, SOURCE, pointer, "Which source words?", then, index))

    def drag(self, passage: str, start: int, end: int, released: bool) -> None:
        """The mouse went from one character of a passage to another, or clicked one."""
        screen, mode, sheet = self._screen, self._screen.current, self._session.sheet
        side = TRANSLATION if passage == CHANGES else passage
        self._session.effort.touch()
        if isinstance(mode, Pointing):
            if side == mode.side:
                mode.pointer.seek(start)
                mode.pointer.seek(end, extend=True)
                mode.action_accept() if released else screen.draw()
            return
        text = {SOURCE: sheet.item.segment.source, TRANSLATION: sheet.item.mt}.get(side, "")
        if not (words := screen.advice.words(text)):
            return
        pointer = Pointer(words)
        pointer.seek(start)
        pointer.seek(end, extend=True)
        span = pointer.span
        if not released:
            if start != end:
                screen.draw(dragged=Pointed(passage, span))
        elif side == TRANSLATION:
            self._drop(span, start if start == end else None)
        elif isinstance(mode, Tagging):
            self._set_source(mode.selected, span)
        else:
            screen.app.copy_to_clipboard(text[slice(*span)])
            screen.draw()
            screen.say(f"Copied '{text[slice(*span)]}'; ctrl+v pastes it.")

    def _drop(self, span: Span, clicked: int | None) -> None:
        """A click selects an error or marks a word; a drag resizes the selected error or marks words."""
        mode, errors = self._screen.current, self._session.sheet.errors
        for index, error in enumerate(errors):
            if clicked is not None and any(
                first - (first == last) <= clicked < last for first, last in error.mt_spans
            ):
                mode.click_error(index)
                return
        if isinstance(mode, Tagging) and any_overlap([span], mode.error.mt_spans):
            mode.resize(span)
        elif clicked is None:
            self._mark(span)
        else:  # A stray click must not make an error, so it only puts the pointer there.
            self.action_mark()
            self.drag(TRANSLATION, clicked, clicked, released=False)

    def _point(self, side: str, stops: list[Span], question: str, then: Callable[[Span], object]) -> None:
        sheet, pointer = self._session.sheet, Pointer(stops)
        cursor = self._screen.desk.editor.cursor_offset
        pointer.seek(cursor * len(sheet.item.mt) // max(len(sheet.post_edit), 1))
        self._screen.enter(Pointing(self._screen, side, pointer, question, then))

    def _mark(self, span: Span) -> None:
        with self._session.changing() as sheet:
            index = sheet.mark(span)
        self._screen.select(index)

    def _place_omission(self, place: Span) -> None:
        with self._session.changing() as sheet:
            index = sheet.mark(place)
        self.point_to_source(index)

    def _set_source(self, index: int, span: Span) -> None:
        with self._session.changing() as sheet:
            index = sheet.amend(index, source_spans=(span,))
        self._screen.select(index)
