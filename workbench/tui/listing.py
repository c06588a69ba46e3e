"""The list of segments, with search and filters."""

import time
from bisect import bisect_left
from collections.abc import Awaitable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from textual import on, work
from textual.app import ComposeResult
from textual.content import Content
from textual.message import Message
from textual.widgets import Input
from textual.worker import get_current_worker

from mtcore.base.errors import UserError
from mtcore.base.terminal import printable
from workbench.judging.items import Item
from workbench.judging.search import Search, metrics_of, segment_number
from workbench.judging.session import Session
from workbench.records import Status
from workbench.study.listing import STATES, Criteria, Entry
from workbench.tui.actions import LISTING
from workbench.tui.content import MUTED
from workbench.tui.dialogs import Menu, text_field
from workbench.tui.lines import Choices, Lines, RowKeys, spread
from workbench.tui.screen import ActionScreen, Command
from workbench.validation import plural

_UPDATE_SECONDS = 0.3
_SIDE_BY_SIDE = 120


class _Found(Message):
    def __init__(self, search: Search, entries: list[Entry] | UserError, *, complete: bool) -> None:
        super().__init__()
        self.search, self.entries, self.complete = search, entries, complete


class ListScreen(RowKeys, ActionScreen):
    """It searches on a thread, and shows the first matches while it looks for more."""

    mode = LISTING
    AUTO_FOCUS = "Input"

    def __init__(self, session: Session, filters: Search, typed: str = "") -> None:
        super().__init__()
        self.session = session
        self.filters = self._search = filters
        self.entries: list[Entry] = []
        self.is_loading = True
        self._metrics = metrics_of(session.study)
        self._items: dict[int, list[Item]] = {}
        self._status, self._preview = Lines("status"), Lines("preview")
        self._field = text_field("Search for words, a score such as chrF<40, or a #number", typed)
        self._rows = Choices(self._open, "entries")
        self._rows.on_move = self._moved
        self._browsed = False

    def compose(self) -> ComposeResult:
        yield from (self._status, self._field, self._rows, self._preview, self.hint, self.key_bar)

    def on_mount(self) -> None:
        self._restart()

    def on_unmount(self) -> None:
        self.workbench.last_search = self.filters, self._field.value

    def action_accept(self) -> None:
        if (number := self._typed_number()) is not None:
            self.workbench.open_output(number)
        elif self._rows.highlighted is not None:
            self._open(self._rows.highlighted)

    def action_cancel(self) -> None:
        self.app.pop_screen()

    def action_filter_status(self) -> Awaitable[None]:
        return self._choose("Status", "state", STATES)

    def action_filter_category(self) -> Awaitable[None]:
        return self._choose(
            "Category", "category", (it.name for it in self.session.study.taxonomy.categories)
        )

    def action_filter_system(self) -> Awaitable[None]:
        return self.workbench.panes.with_names(
            partial(self._choose, "System", "system", self.session.systems)
        )

    def action_sort(self) -> Awaitable[None]:
        commands = [Command("Number", partial(self._filter, None, metric=None))]
        for metric in self._metrics:
            commands.append(Command(f"{metric}, lowest first", partial(self._filter, False, metric=metric)))
            commands.append(Command(f"{metric}, highest first", partial(self._filter, True, metric=metric)))
        return self.app.push_screen(Menu("Sort by", commands))

    def _typed_number(self) -> int | None:
        return segment_number(self._field.value) if self._field.value.startswith("#") else None

    def _choose(self, title: str, field: str, values: Iterable[str]) -> Awaitable[None]:
        keep = partial(self._filter, self.filters.descending)
        commands = (Command(value or "any", partial(keep, **{field: value})) for value in (None, *values))
        return self.app.push_screen(Menu(title, commands))

    def _filter(self, descending: bool | None, **changes: Any) -> None:
        self.filters = Search(replace(self.filters.criteria, **changes), descending=descending)
        self._restart()

    @on(Input.Changed)
    def _restart(self) -> None:
        typed = self._field.value
        if typed == "#" or self._typed_number() is not None:
            self.say("Enter goes to the segment of this number.")
            return
        self._search, self.is_loading = self.filters.typed(typed, self._metrics), True
        self._rows.highlighted, self._browsed = None, False
        self._find(self._search)

    @work(thread=True, exclusive=True)
    def _find(self, search: Search) -> None:
        entries: list[Entry] = []
        due = 0.0
        try:
            for more in search.run(self.session.study.path, self.session.judge, self.session.systems):
                if get_current_worker().is_cancelled:
                    return
                entries += more
                if time.monotonic() > due:
                    entries = search.ordered(entries)
                    self.post_message(_Found(search, entries.copy(), complete=False))
                    due = time.monotonic() + _UPDATE_SECONDS
            self.post_message(_Found(search, search.ordered(entries), complete=True))
        except UserError as error:
            self.post_message(_Found(search, error, complete=True))

    @on(_Found)
    def _show(self, found: _Found) -> None:
        if found.search is not self._search:
            return
        self.is_loading = not found.complete
        if isinstance(found.entries, UserError):
            self.say(str(found.entries), alarm=True)
            return
        self.entries, criteria = found.entries, found.search.criteria
        self._rows.offer(
            len(self.entries), self._row, self._rows.highlighted if self._browsed else self._start()
        )
        self._draw_preview()
        order = None if found.search.descending is None else f"by {criteria.metric}"
        filters = " · ".join(
            filter(None, ("Segments", criteria.state, criteria.category, criteria.system, order))
        )
        count = f"{len(self.entries):,} found{', searching…' * self.is_loading}"
        self._status.show(
            [spread(Content.styled(printable(filters), "bold"), Content(count), self.size.width - 2)]
        )
        self.say("Enter opens it for editing." if self.entries else "Nothing matches." * found.complete)

    def _start(self) -> int:
        """The whole list opens at the segment in hand."""
        if self._search != Search(Criteria()):
            return 0
        return bisect_left(self.entries, self.session.sheet.item.segment.number, key=lambda it: it.segment)

    def _moved(self) -> None:
        self._browsed = True
        self._draw_preview()

    def _open(self, index: int) -> None:
        with self.showing_faults():
            self.workbench.open_output(*self.entries[index][:2])

    def _item(self, entry: Entry) -> Item:
        if entry.segment not in self._items:
            self._items[entry.segment] = self.session.items(entry.segment)
        return next(item for item in self._items[entry.segment] if entry.system in item.systems)

    def _row(self, index: int) -> Content:
        entry = self.entries[index]
        item = self._item(entry)
        cells = [Content.styled(f"{entry.segment:>6}", "$text-accent"), _state(item).truncate(9, pad=True)]
        if self._search.criteria.metric:
            cells.append(Content(" " * 6 if entry.score is None else f"{entry.score:>6.3g}"))
        if len(self.session.systems) > 1 and self.workbench.panes.shows_names:
            cells.append(Content(printable(entry.system)).truncate(14, ellipsis=True, pad=True))
        if self.size.width >= _SIDE_BY_SIDE:
            source = Content.styled(printable(item.segment.source[: self.size.width]), MUTED)
            cells.append(source.truncate(self.size.width * 2 // 5, ellipsis=True, pad=True))
        return Content("  ").join([*cells, Content(printable(item.mt[: self.size.width]))])

    def _draw_preview(self) -> None:
        lines: list[Content] = []
        if self._rows.highlighted is not None:
            item = self._item(self.entries[self._rows.highlighted])
            judgment = item.draft or item.judgment
            tags = " · ".join(error.category or "no tag" for error in judgment.errors)
            rows = {"Source": item.segment.source, "Post-edit": judgment.post_edit, "Errors": tags}
            lines = [
                Content.assemble((f"{label:<12}", "$text-accent"), printable(text[: self.size.width]))
                for label, text in rows.items()
                if text
            ]
        self._preview.show([line.truncate(max(self.size.width - 2, 1), ellipsis=True) for line in lines])


def _state(item: Item) -> Content:
    status, errors = item.judgment.status, len(item.judgment.errors)
    if item.draft:
        return Content.styled("draft", "$text-warning")
    if status is Status.CONFIRMED:
        return Content.styled(
            plural(errors, "error") if errors else "no error", "$text-error" if errors else "$text-success"
        )
    return Content.styled("·" if status is Status.DRAFT else status.value, MUTED)
