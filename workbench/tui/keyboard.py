"""Keys in the order in which they were typed."""

from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

from textual import events
from textual.app import App
from textual.dom import DOMNode


class OrderedKeysApp(App[None]):
    """Holds each key back until the one before has had its effect.

    Textual types a letter as it reaches the widget, but runs a binding only once its key has bubbled up
    to the app. When a slow link delivers keys in a burst, letters would overtake arrows and Enter.
    A burst of typing is drawn as one frame.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self._held: deque[events.Event] = deque()
        self._frame = ExitStack()

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            if isinstance(event, events.Key) and event.key.startswith("alt+"):
                event.character = None  # Textual would type the letter, and never try the key's binding.
            self._held.append(event)
            if len(self._held) == 1:
                await self._deliver()
        else:
            await super().on_event(event)

    async def intercept(self, event: events.Event) -> bool:
        """Act on a key or a paste in its turn. False passes it on to the focused widget."""
        return False

    def caught_up(self) -> None:
        """Every key has had its effect, and the frame is about to be drawn."""

    async def _deliver(self) -> None:
        if await self.intercept(self._held[0]):
            self._frame.close()
            self._trail([self.screen])
        else:
            self._frame.enter_context(self.batch_update())
            path = (self.focused or self.screen).ancestors_with_self
            await super().on_event(self._held[0])
            self._trail(path)

    def _trail(self, path: Sequence[DOMNode]) -> None:
        """Queue behind the key at each node that it bubbles through."""
        for index, node in enumerate(path):
            if node.call_later(self._trail, path[index + 1 :]):
                return
        self.call_later(self._release)

    async def _release(self) -> None:
        self._held.popleft()
        if self._held:
            await self._deliver()
        else:
            self.caught_up()
            self._frame.close()
