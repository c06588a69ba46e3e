"""Labelled passages that share the rows that there are. Each scrolls by itself, after the cursor."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

import regex
from rich.cells import cell_len
from textual import events
from textual.content import Content

from workbench.tui.content import MUTED, Annotated
from workbench.tui.lines import Lines

MARGIN = 12
_WIDE = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
# What stays on one line: a word with its spaces, or a Chinese or Japanese character with its punctuation.
_UNBREAKABLE = regex.compile(
    rf"\n|(?:[\p{{Ps}}\p{{Pi}}]*(?={_WIDE})\X[\p{{Pe}}\p{{Pf}}\p{{Po}}]*|[[^ \n]--{_WIDE}]+) *| +",
    regex.VERSION1,
)
_CHARACTER = regex.compile(r"\X")


class Passage(NamedTuple):
    name: str
    label: str
    """Empty for one that goes with the passage above."""
    text: Annotated
    optional: bool = False
    """Whether it gives way when rows are scarce."""


@lru_cache(maxsize=64)
def line_starts(text: str, width: int) -> tuple[int, ...]:
    starts, used = [0], 0
    for unit in _UNBREAKABLE.finditer(text):
        if unit[0] == "\n":
            starts.append(unit.end())
            used = 0
            continue
        too_long = cell_len(unit[0].rstrip(" ")) > width
        for piece in _CHARACTER.finditer(text, *unit.span()) if too_long else [unit]:
            if used and used + cell_len(piece[0].rstrip(" ")) > width and piece[0].strip(" "):
                starts.append(piece.start())
                used = 0
            used += cell_len(piece[0])
    return tuple(starts)


def share(rows: int, wishes: Sequence[int]) -> list[int]:
    """Modest wishes are met, and the others get equal parts of the rest, but at least one row."""
    granted = list(wishes)
    for rank, index in enumerate(sorted(range(len(wishes)), key=wishes.__getitem__)):
        granted[index] = min(wishes[index], max(rows // (len(wishes) - rank), 1))
        rows -= granted[index]
    return granted


class Texts(Lines):
    def __init__(
        self, on_drag: Callable[[str, int, int, bool], object], on_scroll: Callable[[], object]
    ) -> None:
        """`on_drag` gets a passage's name, two offsets in its text, and whether the button is up again."""
        super().__init__()
        self._on_drag, self._on_scroll = on_drag, on_scroll
        self._rows: list[tuple[Passage, int, int] | None] = []
        self._pressed: tuple[str, int] | None = None
        self._reached = 0
        self._scrolled: dict[str, int] = {}
        self._tops: dict[str, int] = {}

    @staticmethod
    def wish(passage: Passage, width: int) -> int:
        return len(line_starts(passage.text.content.plain, max(width - MARGIN, 2)))

    def draw(self, passages: Sequence[Passage], heights: Sequence[int], width: int, *, spaced: bool) -> None:
        lines: list[Content] = []
        self._rows = []
        for passage, height in zip(passages, heights, strict=True):
            if spaced and passage.label:
                lines.append(Content())
                self._rows.append(None)
            content = passage.text.content
            starts = line_starts(content.plain, max(width - MARGIN, 2))
            top = self._top(passage, starts, height)
            pieces = (
                content.divide(starts[1:]) if content.plain.strip() else [Content.styled("(empty)", MUTED)]
            )
            for row in range(top, top + height):
                piece = pieces[row] if row < len(pieces) else Content()
                piece = piece[:-1] if piece.plain.endswith("\n") else piece
                lines.append(_margin(passage, row, top, height, len(starts)) + piece)
                self._rows.append((passage, starts[row], starts[row] + len(piece)))
        self.show(lines)
        self.set_height(len(lines))

    def scroll_all(self, rows: int) -> None:
        self._scrolled = {name: top + rows for name, top in self._tops.items()}
        self._on_scroll()

    def follow(self) -> None:
        """Let the passages follow their focus again."""
        self._scrolled.clear()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._scroll(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._scroll(event, -1)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if pressed := self._hit(event):
            self._pressed, self._reached = pressed, pressed[1]
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        self._drag(event, released=False)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        self._drag(event, released=True)
        self._pressed = None
        self.release_mouse()

    def _top(self, passage: Passage, starts: Sequence[int], height: int) -> int:
        focus = bisect_right(starts, passage.text.focus or 0) - 1
        top = self._scrolled.get(passage.name, focus - (height - 1) // 2)
        self._tops[passage.name] = max(min(top, len(starts) - height), 0)
        return self._tops[passage.name]

    def _scroll(self, event: events.MouseEvent, rows: int) -> None:
        if row := self._row_at(event):
            self._scrolled[row[0].name] = self._tops[row[0].name] + rows
            self._on_scroll()

    def _drag(self, event: events.MouseEvent, *, released: bool) -> None:
        if self._pressed:
            name, start = self._pressed
            if (hit := self._hit(event)) and hit[0] == name:
                self._reached = hit[1]
            self._scrolled[name] = self._tops[name]  # The text must hold still under the mouse.
            self._on_drag(name, start, self._reached, released)

    def _row_at(self, event: events.MouseEvent) -> tuple[Passage, int, int] | None:
        return self._rows[event.y] if 0 <= event.y < len(self._rows) else None

    def _hit(self, event: events.MouseEvent) -> tuple[str, int] | None:
        """The passage under the mouse, and the offset in its text."""
        row = self._row_at(event)
        if row is None or not (row[0].text.origins and row[0].text.content.plain.strip()):
            return None
        passage, start, end = row
        shown, x = passage.text.content.plain, event.x - self.gutter.left - MARGIN
        index = next((it for it in range(start, end) if cell_len(shown[start : it + 1]) > x), max(end - 1, 0))
        return passage.name, passage.text.origins[index]


class TextKeys:
    """The scrolling of a screen that has passages."""

    texts: Texts

    def action_scroll_texts_up(self) -> None:
        self.texts.scroll_all(-1)

    def action_scroll_texts_down(self) -> None:
        self.texts.scroll_all(1)


def _margin(passage: Passage, row: int, top: int, height: int, length: int) -> Content:
    """The label on the first row in view, and how many rows are out of view on the last."""
    above, below = top, length - top - height
    hidden = " ".join(filter(None, (f"↑{above}" * (above > 0), f"↓{below}" * (below > 0))))
    if row == top:
        label = passage.label if height > 1 or not hidden else f"{passage.label[: MARGIN - 2]}↕"
        style = MUTED if passage.name in ("before", "after") else "$text-accent"
        return Content.styled(label, style).truncate(MARGIN, pad=True)
    return Content.styled((hidden if row == top + height - 1 else "").ljust(MARGIN), MUTED)
