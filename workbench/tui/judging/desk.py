"""The body of the judging screen: which passages there are, and how they share the terminal."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.content import Content

from mtcore.base.terminal import printable
from workbench.analysis.carry.fates import Fate
from workbench.analysis.carry.proposal import Carried
from workbench.edits.errors import correction
from workbench.edits.links import behind, behind_cursor
from workbench.judging.adviser import MissedTerm
from workbench.judging.session import Session
from workbench.records import Error, Link, Span, Spans
from workbench.tui.content import (
    LINKED,
    MUTED,
    POINTED,
    QUIET,
    Annotated,
    error_lines,
    highlighted,
    marked,
    plain,
    word_diff,
)
from workbench.tui.judging.editor import Editor
from workbench.tui.judging.picker import CategoryPicker
from workbench.tui.lines import Choices
from workbench.tui.texts import Passage, Texts, share

SOURCE, TRANSLATION, POST_EDIT, CHANGES = "source", "translation", "post-edit", "changes"

_WIDE, _TALL = 130, 36
_PICKER_COLUMNS, _PICKER_ROWS = 54, 9
_BORDER = 2


class Pointed(NamedTuple):
    """Words or a place under the pointer, in the source, the translation or the post-edit."""

    side: str
    span: Span


@dataclass
class View:
    """What is shown around the worksheet."""

    reference: bool = True
    context: bool | None = None
    """None shows a known document's neighbours where there is room."""
    neighbours: Sequence[tuple[str, str | None] | None] = (None, None)
    earlier: str | None = None
    reuse_key: str = ""
    missed_terms: Sequence[MissedTerm] = ()
    links: Sequence[Link] = ()


class Desk(Container):
    def __init__(self, session: Session, texts: Texts, errors: Choices, picker: CategoryPicker) -> None:
        super().__init__()
        self.session = session
        self.view = View(reference=not session.options.hide_reference)
        self.texts, self.editor, self.errors, self.picker = texts, Editor(), errors, picker
        self._sheet = Vertical(texts, self.editor, errors, id="sheet")
        self.shows_context = False
        self.is_crowded = False
        """Whether some text is out of view, and so has to follow the cursor."""

    def compose(self) -> ComposeResult:
        yield from (self._sheet, self.picker)

    def draw(self, selected: int | None, pointed: Pointed | None, *, picking: bool) -> None:
        columns, rows = self.screen.size
        rows -= 3  # The status line, the hint and the key bar.
        wide, tall = columns >= _WIDE, rows + 3 >= _TALL
        width = columns - 2 - _PICKER_COLUMNS * wide
        self.set_class(wide, "-wide")
        self.picker.definition_rows = 6 if wide else 2
        if self.picker.display != (wide or picking):
            self.picker.display = wide or picking
        rows -= _PICKER_ROWS * (picking and not wide)

        sheet = self.session.sheet
        passages = list(self._passages(selected, pointed, tall=tall))
        has_editor = tall or selected is None
        others = [self.editor.wrapped_document.height * has_editor, len(sheet.errors)]
        rows -= _BORDER * has_editor + (not has_editor)
        while True:
            wishes = [Texts.wish(passage, width) for passage in passages] + others
            optional = [passage for passage in passages if passage.optional]
            if sum(wishes) + len(passages) * tall <= rows or not optional:
                break
            passages.remove(optional[-1] if optional[-1].name != "after" else optional[0])
        spaced = sum(wishes) + len(passages) + 1 <= rows and tall
        *heights, editor_rows, error_rows = share(rows - (len(passages) + 1) * spaced, wishes)

        self.is_crowded = sum(wishes) > rows
        self.shows_context = any(passage.name in ("before", "after") for passage in passages)
        self.texts.draw(passages, heights, width, spaced=spaced)
        self._fit_editor(editor_rows, spaced=spaced)
        item = sheet.item
        lines = error_lines(
            item.segment.source,
            item.mt,
            sheet.post_edit,
            sheet.errors,
            width,
            pending=sheet.awaits_suggestions,
        )
        self.errors.set_height(error_rows)
        self.errors.offer(len(lines), lines.__getitem__, selected)
        if selected is None:
            self.errors.reveal(self.error_at_cursor())

    def _fit_editor(self, rows: int, *, spaced: bool) -> None:
        editor = self.editor
        if editor.display != bool(rows):
            editor.display = bool(rows)
            self.errors.styles.margin = (not rows, 0, 0, 0)
        if rows and (editor.styles.height is None or editor.styles.height.cells != rows + _BORDER):
            editor.styles.height = rows + _BORDER
        if editor.styles.margin.top != spaced:
            editor.styles.margin = (spaced, 0, 0, 0)

    def error_at_cursor(self) -> int:
        cursor = self.editor.cursor_offset
        errors = self.session.sheet.errors
        starts = (
            (start, at) for at, it in enumerate(errors) for start, _ in it.post_edit_spans or it.mt_spans
        )
        return max((it for it in starts if it[0] <= cursor), default=(0, 0))[1]

    def _passages(self, selected: int | None, pointed: Pointed | None, *, tall: bool) -> Iterator[Passage]:
        sheet, view = self.session.sheet, self.view
        segment, mt = sheet.item.segment, sheet.item.mt
        error = None if selected is None else sheet.errors[selected]
        texts = {SOURCE: segment.source, TRANSLATION: mt, POST_EDIT: sheet.post_edit, CHANGES: mt}
        if pointed:
            progress = pointed.span[1] / max(len(texts[pointed.side]), 1)
        elif error and error.mt_spans:
            progress = error.mt_spans[0][0] / max(len(mt), 1)
        else:
            progress = self.editor.cursor_offset / max(len(sheet.post_edit), 1)

        def focus(text: str) -> int:
            return round(progress * len(text))

        def pointing(side: str) -> Annotated:
            assert pointed
            return highlighted(texts[side], [(pointed.span, f"bold {POINTED}")], focus(texts[side]))

        yield from self._neighbour(0, "before", "Before")
        styles = [(term.span, "underline") for term in view.missed_terms]
        styles += [(span, POINTED) for span in (error.source_spans if error else ())]
        lit = self._linked_words(error, pointed)
        styles += [(span, LINKED) for span in lit]
        source = highlighted(segment.source, styles, lit[0][0] if lit else focus(segment.source))
        yield Passage(SOURCE, "Source", pointing(SOURCE) if pointed and pointed.side == SOURCE else source)
        references = [text for text in segment.references if text is not None and view.reference]
        for number, text in enumerate(references, 1):
            label = f"Reference {number}" if len(references) > 1 else "Reference"
            yield Passage(
                label,
                label,
                highlighted(text, [((0, len(text)), QUIET)] * bool(text), focus(text)),
            )

        edited, unseen = sheet.post_edit != mt, sheet.item.carried.new_wording if sheet.item.carried else ()
        if pointed and pointed.side in (TRANSLATION, POST_EDIT):
            yield Passage(pointed.side, pointed.side.capitalize(), pointing(pointed.side))
        elif tall or not edited:  # The editor or the diff holds the same words.
            translation = marked(mt, sheet.errors, selected, focus(mt), unseen)
            yield Passage(
                TRANSLATION, "Translation", translation, optional=edited or not (sheet.errors or unseen)
            )
        if edited and (tall or not pointed or pointed.side in (SOURCE, CHANGES)):
            dragged = pointed.span if pointed and pointed.side == CHANGES else (0, 0)
            changes = word_diff(mt, sheet.post_edit, sheet.errors, selected, focus(mt), dragged, unseen)
            yield Passage(CHANGES, "Changes" if tall else "Translation", changes)
        yield from self._neighbour(1, "after", "After")
        yield from self._remarks()

    def _linked_words(self, error: Error | None, pointed: Pointed | None) -> Spans:
        """The source words behind the pointer, or else the selected error, or else the cursor."""
        sheet, links = self.session.sheet, self.view.links
        if not links:
            return ()
        if pointed:
            return behind(links, [pointed.span] * (pointed.side in (TRANSLATION, CHANGES)))
        if error:
            return () if error.source_spans else behind(links, error.mt_spans)
        return behind_cursor(links, sheet.item.mt, sheet.post_edit, sheet.errors, self.editor.cursor_offset)

    def _neighbour(self, index: int, name: str, label: str) -> Iterator[Passage]:
        wanted, neighbour = self.view.context, self.view.neighbours[index]
        if wanted is None:
            wanted = self.screen.size.height >= _TALL and self.session.sheet.item.segment.document is not None
        if wanted and neighbour:
            content = plain("\n".join(filter(None, neighbour))).stylize(f"italic {MUTED}")
            focus = len(content) if name == "before" else 0
            yield Passage(name, label, Annotated(content, focus=focus), optional=self.view.context is None)

    def _remarks(self) -> Iterator[Passage]:
        sheet, view = self.session.sheet, self.view
        carried = sheet.item.carried
        if carried and carried.fates:
            yield Passage("carried", "Old errors", Annotated(_fates(carried)))
        is_spent = sheet.item.is_judged or (carried and Fate.CHANGED not in carried.fates)
        if view.earlier and view.earlier != sheet.post_edit and not is_spent:
            earlier = Annotated(plain(view.earlier).stylize(MUTED))
            yield Passage("earlier", f"Yours ({view.reuse_key})"[:11], earlier, optional=bool(carried))
        if view.missed_terms:
            source = sheet.item.segment.source
            terms = (f"{source[slice(*span)]} → {' / '.join(targets)}" for span, targets in view.missed_terms)
            missed = Content.styled(printable(" · ".join(dict.fromkeys(terms))), "$text-warning")
            yield Passage("glossary", "Term missed", Annotated(missed))
        if remarks := [*sheet.work.flags, *filter(None, [sheet.work.note])]:
            yield Passage("note", "Note", Annotated(Content.styled(printable(" · ".join(remarks)), "italic")))


def _fates(carried: Carried) -> Content:
    """`1 fixed, 1 changed: on → for`. The changed ones are those that the judge must look for."""
    origin, fates = carried.origin, carried.fates
    counts = ", ".join(
        f"{fates.count(it)} {it}" for it in (Fate.FIXED, Fate.PERSISTING, Fate.CHANGED) if it in fates
    )
    changes = (
        correction(error, origin.mt, origin.post_edit or "")
        for error, fate in zip(origin.errors, fates, strict=True)
        if fate is Fate.CHANGED
    )
    return Content.assemble(counts, (printable(f": {' · '.join(changes)}") * (Fate.CHANGED in fates), MUTED))
