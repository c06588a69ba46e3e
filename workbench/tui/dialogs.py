"""Small screens over another: a line of text, a menu, and the help."""

from collections.abc import Callable, Iterable
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.widgets import Input, Static

from mtcore.base.terminal import printable
from workbench.tui.actions import ACTIONS, DIALOG, PANES, Action, applies
from workbench.tui.content import plain
from workbench.tui.lines import Choices, RowKeys, spread
from workbench.tui.screen import ActionScreen, Command, call

_RULES = """\
1. Change the translation as little as makes it fluent and right in meaning.
   Leave style alone. The reference is one good translation among many.
2. Check the suggested tags. One error may cover several words or edits.
   Where too much is wrong to tell errors apart, it is one Muddle.

With an error selected, type a category's key, like wp, or part of its name.
Click an error to select it, and drag over words to mark or resize one.
In the bottom line, ^ is ctrl. 'workbench keys' tells how to change the keys."""


def text_field(placeholder: str, value: str = "") -> Input:
    field = Input(value, placeholder, compact=True, select_on_focus=False)
    field.cursor_blink = False
    return field


class Dialog(ActionScreen):
    mode = DIALOG
    AUTO_FOCUS = "Input"

    def box(self, title: str) -> Vertical:
        box = Vertical(id="box")
        box.border_title, box.border_subtitle = Content(printable(title)), "esc closes"
        return box

    def action_cancel(self) -> None:
        self.app.pop_screen()

    async def close_and(self, function: Callable[[], object]) -> None:
        self.app.pop_screen()
        with self.workbench.action_screen.showing_faults():
            await call(function)


class Prompt(Dialog):
    def __init__(
        self, title: str, then: Callable[[str], object], value: str = "", placeholder: str = ""
    ) -> None:
        super().__init__()
        self._title, self._then, self._value = title, then, value
        self._field = text_field(placeholder, printable(value))

    def compose(self) -> ComposeResult:
        with self.box(self._title):
            yield self._field

    async def action_accept(self) -> None:
        typed = self._field.value
        await self.close_and(
            partial(self._then, self._value if typed == printable(self._value) else typed.strip())
        )


class Menu(RowKeys, Dialog):
    """Commands found by any of the words in their titles."""

    def __init__(self, title: str, commands: Iterable[Command]) -> None:
        super().__init__()
        self._title = title
        self._commands = self._found = list(commands)
        self._field = text_field("Type to search")
        self._rows = Choices(lambda index: self.app.call_later(self.close_and, self._found[index].run))
        self._rows.styles.height = min(len(self._commands), 14)

    def compose(self) -> ComposeResult:
        with self.box(self._title):
            yield from (self._field, self._rows)

    def on_mount(self) -> None:
        self._filter()

    @on(Input.Changed)
    def _filter(self) -> None:
        words = self._field.value.casefold().split()
        found = [it for it in self._commands if all(word in it.title.casefold() for word in words)]
        self._found = sorted(found, key=lambda it: not it.title.casefold().startswith(" ".join(words)))
        self._rows.offer(len(self._found), self._row, 0)

    def _row(self, index: int) -> Content:
        title, _, key = self._found[index]
        return spread(
            Content(printable(title)),
            Content.styled(printable(key), "$text-accent"),
            self._rows.size.width - 3,
        )

    async def action_accept(self) -> None:
        if self._rows.highlighted is not None:
            await self.close_and(self._found[self._rows.highlighted].run)


class Question(Dialog):
    """Something to read whole before agreeing to it. Enter alone declines."""

    AUTO_FOCUS = ""

    def __init__(self, title: str, text: str, answer: str, then: Callable[[], object]) -> None:
        super().__init__()
        self._title, self._then = title, then
        self._text = VerticalScroll(Static(plain(text)), id="question")
        self._answers = [Content("No, go back"), Content(printable(answer))]
        self._choices = Choices(lambda index: self.app.call_later(self._answer, index))
        self._choices.styles.height = len(self._answers)

    def compose(self) -> ComposeResult:
        with self.box(self._title):
            yield from (self._text, self._choices)

    def on_mount(self) -> None:
        self._choices.offer(len(self._answers), self._answers.__getitem__, 0)

    async def action_accept(self) -> None:
        await self._answer(self._choices.highlighted or 0)

    def action_down(self) -> None:
        self._choices.move(1)

    action_up = action_down

    def action_page_up(self) -> None:
        self._text.scroll_page_up(animate=False)

    def action_page_down(self) -> None:
        self._text.scroll_page_down(animate=False)

    async def _answer(self, index: int) -> None:
        await self.close_and(self._then if index else lambda: None)


class Help(Dialog):
    AUTO_FOCUS = "VerticalScroll"

    def __init__(self, subject: ActionScreen) -> None:
        super().__init__()
        self._subject = subject

    def compose(self) -> ComposeResult:
        mode, groups = self._subject.mode, dict[str, list[Action]]()
        for action in ACTIONS:
            if applies(action, mode) if mode in PANES else action.modes[0] not in PANES:
                groups.setdefault(mode if mode in PANES else action.modes[0], []).append(action)
        lines = [Content(self._subject.about or _RULES)]
        for title, actions in groups.items():
            lines += [Content(), Content.styled(title, "bold underline")]
            for action in actions:
                keys = " ".join(self.workbench.keymap.keys[action.id]) or "(palette)"
                lines.append(Content.assemble((f"{keys:<19}", "bold $text-accent"), action.help))
        with self.box("Help" if mode in PANES else "Judging"), VerticalScroll():
            yield Static(Content("\n").join(lines))

    def action_accept(self) -> None:
        self.action_cancel()

    def action_up(self) -> None:
        self._scroll(-1)

    def action_down(self) -> None:
        self._scroll(1)

    def action_page_up(self) -> None:
        self._scroll(3 - self.size.height)

    def action_page_down(self) -> None:
        self._scroll(self.size.height - 3)

    def _scroll(self, rows: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=rows, animate=False)
