"""The examples behind a count: a line for each, and the chosen one in full with its spans marked."""

from collections.abc import Awaitable, Callable, Iterator, Sequence

from textual.content import Content
from textual.widget import Widget

from mtcore.base.terminal import printable
from workbench.analysis.examples import Example, Hit
from workbench.analysis.examples import Passage as Side
from workbench.tui.actions import EXAMPLES, Action
from workbench.tui.content import MUTED, Annotated, numbered
from workbench.tui.lines import Choices, RowKeys
from workbench.tui.pane import Pane, label
from workbench.tui.texts import Passage

_LEAD = 24  # Characters before the marked words, in a line of the list.


class ExamplesScreen(RowKeys, Pane):
    mode = EXAMPLES
    about = "The errors that were counted are highlighted; the segment's others are only underlined."

    def __init__(
        self, title: str, hits: Sequence[Hit], edit: Callable[[Example], Awaitable[None]], first: int = 0
    ) -> None:
        super().__init__()
        self.hits = hits
        self._title, self._edit = title, edit
        self._rows = Choices(self._clicked, "examples")
        self._rows.on_move = self._moved
        self._rows.highlighted = first

    def body(self) -> Sequence[Widget]:
        return [self._rows, self.texts]

    def offers(self, action: Action) -> bool:
        return {"edit": bool(self.hits), "scroll_texts_down": self.is_crowded}.get(action.id, True)

    def update(self, hits: Sequence[Hit]) -> None:
        """The study has changed."""
        self.hits = hits
        self.draw()

    def draw(self) -> None:
        rows = min(len(self.hits), max(self.size.height // 5, 3))
        self._rows.set_height(rows and rows + 1)
        self._rows.offer(len(self.hits), self._row, self._rows.highlighted or 0)
        if (at := self._rows.highlighted) is None:
            self.draw_passages([], 0)
            self.draw_status(self._title)
            self.say("No example is left.")
            return
        hit, shows_references = self.hits[at], self.workbench.judging.desk.view.reference
        self.draw_passages(
            list(example_passages(hit, references=shows_references)), self.size.height - rows - 4
        )
        self.draw_status(self._title, right=f"{at + 1:,} of {len(self.hits):,}")
        segment, system, judge = hit.example[:3]
        self.say(" · ".join(filter(None, (f"Segment {segment}", system, judge and f"judged by {judge}"))))

    async def action_edit(self) -> None:
        if self._rows.highlighted is not None:
            await self._edit(self.hits[self._rows.highlighted].example)

    def _moved(self) -> None:
        self.texts.follow()
        self.draw()

    def _clicked(self, index: int) -> None:
        self._rows.highlighted = index
        self._moved()

    def _row(self, index: int) -> Content:
        example, focus = hit = self.hits[index]
        outputs = example.passages[1:] or example.passages
        side = next((it for it in outputs if any(error in focus for *_, error in it.marks)), outputs[0])
        content, _, start = marked_side(hit, side)
        if (cut := (start or 0) - _LEAD) > 0:
            content = Content.assemble(("…", MUTED), content[cut:])
        content = Content(printable(content.plain), list(content.spans))
        return Content.assemble((f"{example.segment:>6}  ", "$text-accent"), content)


def example_passages(hit: Hit, *, references: bool) -> Iterator[Passage]:
    example, focus = hit
    marked = [marked_side(hit, side) for side in example.passages]
    progress = next((it.focus / len(it.content) for it in marked if it.focus), 0)
    for at, (side, text) in enumerate(zip(example.passages, marked, strict=True)):
        is_reference = side.label.startswith("Reference")
        if references or not is_reference:
            text = text._replace(focus=round(progress * len(text.content))) if text.focus is None else text
            if label(side.label) != side.label:  # The names of versions often differ only at the end.
                name = Content.styled(f"{printable(side.label)}: ", "$text-accent")
                text = Annotated(name + text.content, focus=len(name) + (text.focus or 0))
            yield Passage(str(at), label(side.label), text, optional=is_reference and not side.marks)
    if example.errors:
        lines = [
            Content.styled(f"{at + 1}  {printable(text)}", "bold" if at in focus else MUTED if focus else "")
            for at, text in enumerate(example.errors)
        ]
        start = sum(len(it) + 1 for it in lines[: min(focus, default=0)])
        yield Passage("errors", "Errors", Annotated(Content("\n").join(lines), focus=start))


def marked_side(hit: Hit, side: Side) -> Annotated:
    """With no list of errors, the marks are mere differences and get no number."""
    marks = [(start, end, at if hit.example.errors else None) for start, end, at in side.marks]
    return numbered(side.text, marks, hit.focus, corrected=side.corrected)
