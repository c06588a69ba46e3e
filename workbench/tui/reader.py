"""A screen for any report document. It follows the study, and each count opens its examples."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from textual import events
from textual.content import Content
from textual.widget import Widget

from mtcore.base.errors import UserError
from workbench.analysis.examples import Example
from workbench.judging.background import Watcher
from workbench.report.document import Document
from workbench.study import Study
from workbench.tui.actions import READING, Action
from workbench.tui.content import POINTED
from workbench.tui.dialogs import Menu
from workbench.tui.examples import ExamplesScreen
from workbench.tui.lines import Choices
from workbench.tui.pages import Address, Line, Link, Pages
from workbench.tui.pane import Pane
from workbench.tui.screen import Command

Maker = Callable[[Study], Document]

_CONTEXT_ROWS = 4


class DocumentScreen(Pane):
    mode = READING
    about = "Underlined counts open their examples. The figures follow the study as judges work."

    def __init__(self, title: str, make: Maker) -> None:
        """`make` is called on a thread, with a connection of its own."""
        super().__init__()
        self.document: Document | None = None
        self.is_loading = True
        self.wanted: str | None = None
        """The title of a table to go to, once the document is made."""
        self._title, self._make = title, make
        self._watcher: Watcher[Document] | None = None
        self._lines: list[Line] = []
        self._unfolded: set[str] = set()
        self._column = 0
        self._fault: str | None = None
        self._opened: tuple[ExamplesScreen, Address, str] | None = None
        self._rows = Choices(lambda _index: None, "entries")

    def body(self) -> Sequence[Widget]:
        return [self._rows]

    def on_mount(self) -> None:
        self.follow(self._make)

    def on_unmount(self) -> None:
        if self._watcher:
            self._watcher.stop()

    def on_screen_resume(self) -> None:
        self._opened = None

    def on_resize(self) -> None:
        self._lay_out()

    async def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self._rows)
        if offset is not None and (at := self._rows.index_at(offset.y)) is not None:
            line = self._lines[at]
            spans = [
                (line.content[: it.start].cell_length, line.content[: it.end].cell_length)
                for it in line.links
            ]
            hit = next((it for it, (start, end) in enumerate(spans) if start <= offset.x <= end + 1), None)
            if line.address:
                self._column = hit or 0
                self._rows.highlighted = at
                self.draw()
            if hit is not None or len(line.address) == 1:
                self.app.call_later(self.action_open)

    def follow(self, make: Maker) -> None:
        """Show another document, once it is made."""
        self.on_unmount()
        self._make, self.is_loading = make, True
        self._watcher = Watcher(
            self.workbench.session.study.path, make, lambda made: self.call_later(self._take, make, made)
        )
        self.draw()

    def show(self, document: Document) -> None:
        self.document = document
        self._lay_out()
        tables = ((it.title, table.title) for it in document.sections for table in it.tables())
        if self.wanted and (address := next((it for it in tables if it[1] == self.wanted), None)):
            self.go_to(address)
        self.wanted = None
        if self._opened:
            screen, row, title = self._opened
            links = (it for line in self._lines if line.address == row for it in line.links)
            screen.update(next((it.examples() for it in links if it.title == title), ()))

    def refused(self, error: UserError) -> None:
        """The document could not be made."""
        self._fault = str(error)
        self.draw()

    async def take_key(self, event: events.Key) -> bool:
        self._fault = None if self.document else self._fault
        return await super().take_key(event)

    def real_name(self, system: str) -> str:
        return system

    def offers(self, action: Action) -> bool:
        return {"open": self._link is not None, "right": len(self._line.links) > 1}.get(action.id, True)

    def draw(self) -> None:
        self._rows.offer(len(self._lines), self._row, self._rows.highlighted or 0)
        details = [self.document.subtitle] if self.document else []
        self.draw_status(self._title, details, "counting…" * self.is_loading)
        enter, address = self.workbench.keymap.shown("open").capitalize(), self._line.address
        if self._fault:
            self.say(self._fault, alarm=True)
        elif self._link:
            self.say(f"{enter} shows the examples: {self._link.title}")
        elif len(address) == 1 and self._is_foldable(address[0]):
            self.say(f"{enter} {'folds' if address[0] in self._unfolded else 'unfolds'} this section.")
        else:
            self.say(" · ".join(address[:2]))

    async def action_open(self) -> None:
        address = self._line.address
        if link := self._link:
            screen = ExamplesScreen(link.title, link.examples(), self._edit, link.first)
            self._opened = screen, address, link.title
            await self.app.push_screen(screen)
        elif len(address) == 1 and self._is_foldable(address[0]):
            self._unfolded ^= {address[0]}
            self._lay_out()

    def action_contents(self) -> Awaitable[None]:
        commands = [
            Command(f"{section.title}: {table.title}", partial(self.go_to, (section.title, table.title)))
            for section in (self.document.sections if self.document else ())
            for table in section.tables()
        ]
        return self.app.push_screen(Menu("Go to a table", commands))

    def go_to(self, address: Address) -> None:
        self._unfolded.add(address[0])
        self._lay_out()
        self._show_table(self._find(address))

    def action_up(self) -> None:
        self._move(-1)

    def action_down(self) -> None:
        self._move(1)

    def action_page_up(self) -> None:
        self._move(-self._rows.size.height)

    def action_page_down(self) -> None:
        self._move(self._rows.size.height)

    def action_left(self) -> None:
        self._column = max(min(self._column, len(self._line.links) - 1) - 1, 0)
        self.draw()

    def action_right(self) -> None:
        self._column = max(min(self._column + 1, len(self._line.links) - 1), 0)
        self.draw()

    def action_next_table(self) -> None:
        self._turn(1)

    def action_previous_table(self) -> None:
        self._turn(-1)

    @property
    def _line(self) -> Line:
        return Line(Content()) if self._rows.highlighted is None else self._lines[self._rows.highlighted]

    @property
    def _link(self) -> Link | None:
        links = self._line.links
        return links[min(self._column, len(links) - 1)] if links else None

    def _is_foldable(self, title: str) -> bool:
        return any(
            it.folded and it.title == title for it in (self.document.sections if self.document else ())
        )

    def _take(self, make: Maker, made: Document | Exception) -> None:
        if make is not self._make:
            return
        self.is_loading = False
        if isinstance(made, UserError):
            self.refused(made)
        elif isinstance(made, Exception):
            raise made
        else:
            self.show(made)

    def _lay_out(self) -> None:
        """The cursor keeps to its row, wherever that now is."""
        if self.document:
            address = self._line.address
            pages = Pages(self.size.width - 3, references=self.workbench.judging.desk.view.reference)
            self._lines = list(pages.lines(self.document, self._unfolded))
            self._rows.highlighted = self._find(address) if self._lines else None
        self.draw()

    def _find(self, address: Address) -> int:
        """The line of this address, or else of its table or section."""
        places = {line.address: at for at, line in reversed(list(enumerate(self._lines))) if line.address}
        return next((places[it] for it in (address, address[:2], address[:1]) if it in places), 0)

    def _move(self, steps: int) -> None:
        """To the nearest line beyond so many on which the cursor can rest."""
        if self._lines:
            last, direction = len(self._lines) - 1, 1 if steps > 0 else -1
            start = min(max((self._rows.highlighted or 0) + steps, 0), last)
            candidates = [*range(start, last + 1 if steps > 0 else -1, direction), *range(start, -1, -1)]
            at = next(it for it in candidates if self._lines[it].address)
            self._place(at, at + _CONTEXT_ROWS * direction)

    def _turn(self, direction: int) -> None:
        here = self._line.address[:2]
        tables = [
            at
            for at, line in enumerate(self._lines)
            if len(line.address) == 2
            or (
                len(line.address) == 1
                and line.address[0] not in self._unfolded
                and self._is_foldable(*line.address)
            )
        ][::direction]
        ahead = (at for at in tables if direction * (at - self._find(here)) > 0)
        if tables:
            self._show_table(next(ahead, tables[0]))

    def _show_table(self, title: int) -> None:
        """Its title goes to the top, and the cursor to its first row."""
        address = self._lines[title].address
        rows = (at for at in range(title + 1, len(self._lines)) if self._lines[at].address[:2] == address)
        self._rows.highlighted = next(rows, title)
        self._rows.scroll_to_row(title)
        self.draw()

    def _place(self, at: int, also_in_view: int) -> None:
        self._rows.highlighted = at
        self._rows.reveal(min(max(also_in_view, 0), len(self._lines) - 1))
        self.draw()

    def _row(self, index: int) -> Content:
        content, link = self._lines[index].content, self._link
        if link and index == self._rows.highlighted:
            return content.stylize(POINTED, link.start, link.end)
        return content

    def _edit(self, example: Example) -> Awaitable[None]:
        from workbench.tui.revising import revision_of

        assert self._watcher
        screen = revision_of(self.workbench, example._replace(system=self.real_name(example.system)))
        screen.on_closed = self._watcher.look
        return self.app.push_screen(screen)
