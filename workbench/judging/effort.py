"""The time and the keystrokes that a judgment takes."""

import time
from collections.abc import Callable
from dataclasses import replace

from workbench.records import Judgment

_THINKING_SECONDS = 45.0
_READING_SECONDS_A_CHARACTER = 0.06


class Effort:
    """A pause longer than reading the texts and thinking could take is idle, and left out whole."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._seconds, self._keystrokes = 0.0, 0
        self._patience = _THINKING_SECONDS
        self._since: float | None = None

    def start(self, characters: int, seconds: float | None = None, keystrokes: int | None = None) -> None:
        """There are so many characters to read. It counts on from any effort that they have had."""
        self._seconds, self._keystrokes = seconds or 0.0, keystrokes or 0
        self._patience = _THINKING_SECONDS + _READING_SECONDS_A_CHARACTER * characters
        self._since = self._clock()

    def touch(self, keystrokes: int = 0) -> None:
        """The judge is at work now."""
        now = self._clock()
        if self._since is not None and now - self._since <= self._patience:
            self._seconds += now - self._since
        self._since = now
        self._keystrokes += keystrokes

    def pause(self) -> None:
        """The judge has turned to something else, until the next touch."""
        self.touch()
        self._since = None

    @property
    def seconds(self) -> float:
        return round(self._seconds, 2)

    def stamp(self, judgment: Judgment) -> Judgment:
        return replace(judgment, seconds=self.seconds, keystrokes=self._keystrokes)
