"""The list of errors, and the picker that gives each its category."""

from collections.abc import Collection

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widgets import Input, OptionList, Static

from mtcore.base.terminal import printable
from workbench.judging.worksheet import Worksheet
from workbench.taxonomy import Category, Taxonomy
from workbench.tui.content import error_lines


class ErrorList(OptionList, can_focus=False):
    BORDER_TITLE = "Errors"

    def show(self, sheet: Worksheet, selected: int | None) -> None:
        self.set_options(error_lines(sheet.item.mt, sheet.post_edit, sheet.errors))
        self.highlighted = selected
        self.set_class(not sheet.errors, "-none")


class _Matches(OptionList, can_focus=False):
    pass


class CategoryPicker(Vertical):
    """Categories found by key or by name, with the highlighted one's definition and example."""

    BORDER_TITLE = "Categories"

    class Picked(Message):
        """A category was clicked."""

    def __init__(self, taxonomy: Taxonomy) -> None:
        super().__init__()
        self._taxonomy = taxonomy
        self._operations: Collection[str] = ()
        self._query: str | None = None
        self._found: list[Category] = []
        self.search = Input(placeholder="Type a key, or part of a name", compact=True, disabled=True)
        self.search.cursor_blink = False
        self._matches = _Matches(compact=True)
        self._definition = Static(id="definition", markup=False)

    def compose(self) -> ComposeResult:
        yield from (self.search, self._matches, self._definition)

    def on_mount(self) -> None:
        self._filter()

    @property
    def category(self) -> Category | None:
        self._filter()
        return None if self._matches.highlighted is None else self._found[self._matches.highlighted]

    def offer(self, operations: Collection[str], current: str | None) -> None:
        """Start afresh, with the categories of these operations first."""
        self._operations, self._query = operations, None
        self.search.disabled = False
        self.search.value = ""
        self._filter()
        names = [category.name for category in self._found]
        self._matches.highlighted = names.index(current) if current in names else 0

    def rest(self) -> None:
        self.offer((), None)
        self.search.disabled = True
        self._matches.highlighted = None
        self._describe()

    def move(self, steps: int) -> None:
        self._filter()
        if self._matches.highlighted is not None:
            self._matches.highlighted = (self._matches.highlighted + steps) % len(self._found)

    @on(Input.Changed)
    def _filter(self) -> None:
        if self.search.value == self._query:
            return
        self._query = self.search.value
        self._found = self._taxonomy.search(self._query, self._operations)
        self._matches.set_options(
            Content.assemble((f"{printable(category.key or ''):<3} ", "bold"), printable(category.name))
            for category in self._found
        )
        self._matches.highlighted = 0 if self._found and not self.search.disabled else None
        self._describe()

    @on(OptionList.OptionHighlighted)
    def _describe(self) -> None:
        if category := self.category:
            example = printable(category.example), "italic"
            self._definition.update(Content.assemble(printable(category.definition), "\n", example))
        else:
            self._definition.update("" if self._found else "No category matches.")

    @on(OptionList.OptionSelected)
    def _clicked(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        self.post_message(self.Picked())
