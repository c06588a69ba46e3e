"""The categories, found by key or by name, with the highlighted one's definition and example."""

from collections.abc import Callable, Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content

from mtcore.base.terminal import printable
from workbench.taxonomy import Category, Taxonomy
from workbench.tui.content import MUTED
from workbench.tui.lines import Choices, Lines


class CategoryPicker(Vertical):
    BORDER_TITLE = "Category"

    def __init__(self, on_pick: Callable[[Category], object]) -> None:
        super().__init__()
        self.definition_rows = 2
        self._found: list[Category] = []
        self.choices = Choices(lambda index: on_pick(self._found[index]))
        self.choices.on_move = self._describe
        self._query, self._definition = Lines("query"), Lines("definition")

    def compose(self) -> ComposeResult:
        yield from (self._query, self.choices, self._definition)

    def on_resize(self) -> None:
        self._describe()

    @property
    def category(self) -> Category | None:
        return None if self.choices.highlighted is None else self._found[self.choices.highlighted]

    def rest(self, taxonomy: Taxonomy) -> None:
        """Show all categories as a legend."""
        self._show(
            list(taxonomy.categories), None, Content.styled("Select an error to change its category", MUTED)
        )

    def search(self, taxonomy: Taxonomy, query: str, likeliest: Sequence[str]) -> None:
        """A key, or the very name, comes first; then the likeliest."""
        ranks = {name: rank for rank, name in reversed(list(enumerate(likeliest)))}
        words = query.casefold().split()

        def rank(category: Category) -> tuple[bool, bool, int]:
            name = category.name.casefold()
            exact = bool(words) and words in ([(category.key or "").casefold()], name.split())
            return (
                not exact,
                not all(f" {word}" in f" {name}" for word in words),
                ranks.get(category.name, len(likeliest)),
            )

        found = taxonomy.search(query)
        if len(query) == 1:  # The keys that begin so, for those who are learning them.
            keyed = [
                it for it in taxonomy.categories if (it.key or "").casefold().startswith(query.casefold())
            ]
            found = sorted(keyed, key=rank) + sorted((it for it in found if it not in keyed), key=rank)
        else:
            found.sort(key=rank)
        typed = (f"{printable(query)}▏", "bold") if query else ("Type a key or part of a name", MUTED)
        self._show(found, 0, Content.styled(*typed))

    def _show(self, found: list[Category], highlighted: int | None, prompt: Content) -> None:
        self._found = found
        self._query.show([prompt])
        self.choices.offer(len(found), self._row, highlighted)
        self._describe()

    def _row(self, index: int) -> Content:
        category = self._found[index]
        return Content.assemble(
            (f"{printable(category.key or ''):<3} ", "$text-accent"), printable(category.name)
        )

    def _describe(self) -> None:
        width, lines = max(self.content_size.width - 1, 10), []
        if category := self.category:
            parts = (
                Content(printable(category.definition)),
                Content.styled(printable(category.example), "italic"),
            )
            if self.definition_rows > 2:
                lines = [Content("─" * width), *(line for part in parts for line in part.wrap(width))]
            else:
                lines = [part.truncate(width, ellipsis=True) for part in parts]
        elif not self._found:
            lines = [Content("No category matches.")]
        self._definition.show(lines)
        self._definition.set_height(self.definition_rows)
