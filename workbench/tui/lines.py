"""Widgets that draw ready-made lines. Only a line that has changed is rendered and sent again."""

from collections.abc import Callable, Sequence

from textual import events
from textual.cache import LRUCache
from textual.content import Content
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

HIGHLIGHT = "bold on $primary 30%"
_CACHED_LINES = 256


class Lines(Widget):
    ALLOW_SELECT = False

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self.lines: Sequence[Content] = ()
        self._strips: LRUCache[object, Strip] = LRUCache(_CACHED_LINES)

    def show(self, lines: Sequence[Content]) -> None:
        old, self.lines = self.lines, lines
        for y in range(max(len(old), len(lines))):
            if y >= min(len(old), len(lines)) or not old[y].is_same(lines[y]):
                self.refresh(Region(0, y, self.size.width, 1))

    def set_height(self, rows: int) -> None:
        """A layout takes longer than all else in a frame, so it is asked for only by a change."""
        if self.display != bool(rows):
            self.display = bool(rows)
        if rows and (self.styles.height is None or self.styles.height.cells != rows):
            self.styles.height = rows

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else Content()
        key = line.plain, tuple(line.spans), self.size.width
        if (strip := self._strips.get(key)) is None:
            style = self.visual_style
            strip = Strip(line.render_segments(style)).adjust_cell_length(self.size.width, style.rich_style)
            self._strips[key] = strip
        return strip

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self._strips.clear()


class Choices(Lines):
    """A list of any length with one highlighted row. Only the rows in view are made."""

    def __init__(self, on_pick: Callable[[int], object], id: str | None = None) -> None:
        super().__init__(id)
        self.on_move: Callable[[], object] = lambda: None
        self.highlighted: int | None = None
        self.count = 0
        self._row: Callable[[int], Content] = lambda _index: Content()
        self._on_pick = on_pick
        self._top = 0

    def offer(self, count: int, row: Callable[[int], Content], highlighted: int | None) -> None:
        self.count, self._row = count, row
        self.highlighted = None if highlighted is None or not count else min(highlighted, count - 1)
        self._draw()

    def move(self, steps: int) -> None:
        """Single steps go round the ends."""
        if self.highlighted is not None:
            target = self.highlighted + steps
            self.highlighted = target % self.count if abs(steps) == 1 else min(max(target, 0), self.count - 1)
            self._draw()
            self.on_move()

    def reveal(self, index: int) -> None:
        """Bring a row into view without highlighting it."""
        self._top = min(max(self._top, index - self.size.height + 1), index)
        self._draw()

    def scroll_to_row(self, index: int) -> None:
        self._top = index
        self._draw()

    def index_at(self, y: int) -> int | None:
        return self._top + y if self._top + y < self.count else None

    def on_resize(self) -> None:
        self._draw()

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) and (index := self.index_at(offset.y)) is not None:
            self._on_pick(index)

    def on_mouse_scroll_down(self) -> None:
        self._scroll(2)

    def on_mouse_scroll_up(self) -> None:
        self._scroll(-2)

    def _scroll(self, rows: int) -> None:
        self._top += rows
        self._draw(follow=False)

    def _draw(self, *, follow: bool = True) -> None:
        width, height = self.size
        if self.highlighted is not None and follow:
            self._top = min(max(self._top, self.highlighted - height + 1), self.highlighted)
        self._top = max(min(self._top, self.count - height), 0)
        lines = []
        for index in range(self._top, min(self._top + height, self.count)):
            chosen = index == self.highlighted
            line = Content.assemble("▸" if chosen else " ", self._row(index))
            line = line.truncate(max(width - 1, 1), ellipsis=True, pad=True)
            above = index == self._top > 0
            below = index == self._top + height - 1 < self.count - 1
            line += "↓" if below else "↑" if above else " "
            lines.append(line.stylize_before(HIGHLIGHT) if chosen else line)
        self.show(lines)


class RowKeys:
    """The motions of a screen that is a list. It goes first among the bases, since widgets have some too."""

    _rows: Choices

    def action_up(self) -> None:
        self._rows.move(-1)

    def action_down(self) -> None:
        self._rows.move(1)

    def action_page_up(self) -> None:
        self._rows.move(-self._rows.size.height)

    def action_page_down(self) -> None:
        self._rows.move(self._rows.size.height)


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with `right` at its end. It is `left` that gives way."""
    return left.truncate(max(width - right.cell_length - 2, 1), ellipsis=True, pad=True) + "  " + right
