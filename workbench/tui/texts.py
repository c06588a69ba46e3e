"""The source, the references, the translation and the live diff."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalScroll
from textual.content import Content
from textual.widgets import Label, Static

from workbench.edits.diff import find_edits
from workbench.judging.worksheet import Worksheet
from workbench.tui.content import marked, plain, word_diff


class Passage(HorizontalGroup):
    """A text with its label in the margin."""

    def __init__(self, label: str) -> None:
        self._text = Static(classes="text", markup=False)
        super().__init__(Label(label), self._text, id=label.lower())

    def show(self, content: Content) -> None:
        if content.plain.strip():
            self._text.update(content)
        else:
            self._text.update(Content.styled("(empty)", "italic $text-muted"))


class Texts(VerticalScroll, can_focus=False):
    def compose(self) -> ComposeResult:
        yield from map(Passage, ("Source", "Reference", "Translation", "Changes"))

    def open(self, sheet: Worksheet) -> None:
        segment = sheet.item.segment
        references = [text for text in segment.references if text is not None]
        if len(references) > 1:
            references = [f"{number}. {text}" for number, text in enumerate(references, 1)]
        self._passage("source").show(plain(segment.source))
        self._passage("reference").show(plain("\n".join(references)))
        self._passage("reference").display = bool(references)
        self.scroll_home(animate=False)

    def show(self, sheet: Worksheet, selected: int | None) -> None:
        mt = sheet.item.mt
        self._passage("translation").show(marked(mt, sheet.errors, selected))
        self._passage("changes").show(word_diff(mt, sheet.post_edit, sheet.errors, selected))
        self.set_class(bool(find_edits(mt, sheet.post_edit)), "-edited")

    def reveal_changes(self) -> None:
        self.scroll_to_widget(self._passage("changes"), animate=False)

    def _passage(self, name: str) -> Passage:
        return self.get_child_by_id(name, Passage)
