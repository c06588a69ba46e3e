"""What the screens for reading and deciding share: a top line, labelled passages, and the way back."""

from collections.abc import Iterator, Sequence

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget

from mtcore.base.terminal import printable
from workbench.records import Segment
from workbench.tui.content import QUIET, Annotated, plain
from workbench.tui.lines import Lines, spread
from workbench.tui.screen import ActionScreen
from workbench.tui.texts import MARGIN, Passage, TextKeys, Texts, share


class Pane(TextKeys, ActionScreen):
    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.status = Lines("status")
        self.texts = Texts(lambda *_drag: None, self.draw)
        self.is_crowded = False
        """Whether some text is out of view."""

    def body(self) -> Sequence[Widget]:
        return [self.texts]

    def compose(self) -> ComposeResult:
        yield from (self.status, Vertical(*self.body(), id="body"), self.hint, self.key_bar)

    def draw(self) -> None:
        raise NotImplementedError

    def on_resize(self) -> None:
        self.draw()

    def draw_status(self, title: str, details: Sequence[str] = (), right: str = "") -> None:
        left = Content.assemble((printable(title), "bold"), printable(" · ".join(["", *details])))
        self.status.show([spread(left, Content(printable(right)), self.size.width - 2)])
        self.key_bar.draw()

    def draw_passages(self, passages: Sequence[Passage], rows: int) -> None:
        """Optional passages give way, the last first, and the others share the rows."""
        width, passages = self.size.width - 2, list(passages)
        while True:
            wishes = [Texts.wish(it, width) for it in passages]
            optional = [it for it in passages if it.optional]
            if sum(wishes) <= rows or not optional:
                break
            passages.remove(optional[-1])
        self.is_crowded = sum(wishes) > rows
        spaced = sum(wishes) + sum(bool(it.label) for it in passages) <= rows
        self.texts.draw(passages, share(rows, wishes), width, spaced=spaced)

    def source_passages(self, segment: Segment, focus: float = 0) -> Iterator[Passage]:
        """With the references, unless the judge is not to see them. `focus` is from 0 to 1."""
        yield Passage(
            "source", "Source", Annotated(plain(segment.source), (), round(focus * len(segment.source)))
        )
        references = segment.references if self.workbench.judging.desk.view.reference else ()
        for at, text in enumerate(filter(None, references)):
            shown = Annotated(plain(text).stylize(QUIET))
            yield Passage(f"reference {at}", "Reference", shown, optional=True)

    def action_cancel(self) -> None:
        self.workbench.go_back()


def label(text: str) -> str:
    """As much of a name as fits in the margin."""
    return Content(printable(text)).truncate(MARGIN - 1, ellipsis=True).plain
