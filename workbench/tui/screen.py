"""What every screen has: keys, a key bar and a palette, all from the table of actions."""

import inspect
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, cast

from textual import events
from textual.actions import SkipAction
from textual.content import Content
from textual.screen import Screen

from mtcore.base.errors import UserError, explained
from mtcore.base.terminal import printable
from workbench.tui.actions import ACTIONS, ANYWHERE, Action, applies
from workbench.tui.lines import Lines, spread

if TYPE_CHECKING:
    from workbench.tui.app import WorkbenchApp

NOT_SAVED = "Not saved: "


class Command(NamedTuple):
    """An entry of a menu."""

    title: str
    run: Callable[[], object]
    key: str = ""


async def call(function: Callable[[], object]) -> None:
    """Run an action, which may be a coroutine or open a screen."""
    result = function()
    if inspect.isawaitable(result):
        await result


class ActionScreen(Screen[None], inherit_bindings=False):
    """Subclasses set `mode`, and compose `hint` and `key_bar` last."""

    mode = ANYWHERE
    about = ""
    """What the help says before the keys, for a screen other than the judging screen and its list."""

    def __init__(self) -> None:
        super().__init__()
        self.hint = Lines("hint")
        self.key_bar = KeyBar()

    @property
    def workbench(self) -> "WorkbenchApp":
        return cast("WorkbenchApp", self.app)

    def handlers(self) -> tuple[object, ...]:
        """Where `action_<id>` is looked for."""
        return self, self.workbench.panes, self.app

    def offers(self, action: Action) -> bool:
        """Whether an action is worth showing now. Its key works regardless, and may say why not."""
        return True

    def commands(self) -> Iterator[Command]:
        """The palette. A screen adds what its state allows."""
        for action in self.offered():
            if action.in_palette:
                yield Command(
                    action.help, partial(self.perform, action), self.workbench.keymap.shown(action.id)
                )

    def offered(self) -> list[Action]:
        return [action for action in ACTIONS if applies(action, self.mode) and self.offers(action)]

    async def perform(self, action: Action) -> None:
        name = f"action_{action.id}"
        if handler := next((it for it in self.handlers() if hasattr(it, name)), None):
            # Any widget has Textual's page keys, which decline where there is nothing to scroll.
            with self.showing_faults(), suppress(SkipAction):
                await call(getattr(handler, name))

    async def take_key(self, event: events.Key) -> bool:
        """False leaves the key to the focused widget."""
        key = event.character if event.is_printable and event.key.count("+") == 0 else event.key
        action = self.workbench.keymap.action(self.mode, "space" if key == " " else key or "")
        if action:
            await self.perform(action)
        return action is not None

    def arm_guard(self) -> None:
        """Something new is to be decided. Once for keys that are already waiting, and again when it shows."""
        self.workbench.guard.arm()
        self.call_after_refresh(self.workbench.guard.arm)

    def say(self, message: str, *, alarm: bool = False) -> None:
        """An alarm takes as many lines as it needs."""
        if alarm:
            lines = Content.styled(f"! {printable(message)}", "bold $text-error").wrap(
                max(self.size.width - 2, 9)
            )
        else:
            lines = [Content(printable(message))]
        self.hint.show(lines)
        self.hint.set_height(len(lines))

    @contextmanager
    def showing_faults(self, prefix: str = "") -> Iterator[None]:
        """Say why the block failed, and go on."""
        try:
            yield
        except UserError as error:
            self.say(f"{prefix}{error}", alarm=True)
        except OSError as error:
            self.say(f"{prefix}{explained(error)}", alarm=True)

    def saving(self) -> AbstractContextManager[None]:
        return self.showing_faults(NOT_SAVED)


class KeyBar(Lines):
    """As many of the mode's keys as fit. Each can be clicked."""

    def __init__(self) -> None:
        super().__init__()
        self._places: list[tuple[range, Action]] = []

    def draw(self) -> None:
        screen = cast(ActionScreen, self.screen)
        keymap, width = screen.workbench.keymap, screen.size.width - 2

        def key(action: Action) -> tuple[str, str]:
            return keymap.shown(action.id).replace("ctrl+", "^"), "bold $text-accent"

        labels = {
            action: Content.assemble(key(action), f" {action.label}")
            for action in screen.offered()
            if action.label and keymap.shown(action.id)
        }
        constant = [action for action in labels if ANYWHERE in action.modes]
        if activity := screen.workbench.panes.activity:
            job = next(action for action in ACTIONS if action.id == "regenerate")
            shown = key(job) if applies(job, screen.mode) else ""
            labels[job] = Content.assemble(shown, (f" {printable(activity)}", "bold"))
            constant.insert(0, job)
        right = Content("  ").join(labels[action] for action in constant)
        left, self._places = Content(), []
        for action, label in labels.items():
            if (
                action not in constant
                and left.cell_length + label.cell_length + 2 <= width - right.cell_length
            ):
                self._places.append((range(left.cell_length, left.cell_length + label.cell_length), action))
                left += label + "  "
        x = width - right.cell_length
        for action in constant:
            self._places.append((range(x, x + labels[action].cell_length), action))
            x += labels[action].cell_length + 2
        self.show([spread(left.rstrip(), right, width)])

    def on_resize(self) -> None:
        self.draw()

    def on_click(self, event: events.Click) -> None:
        screen = cast(ActionScreen, self.screen)
        for cells, action in self._places:
            if event.x - self.gutter.left in cells and applies(action, screen.mode):
                self.app.call_later(screen.perform, action)
