"""Telling a deliberate Enter from a held or doubled one."""

import time
from collections.abc import Callable

READING_SECONDS = 0.5
_REPEAT_SECONDS = 0.15  # Longer than the pause between the repeats of a held key.


class EnterGuard:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._opens_at = 0.0

    def arm(self) -> None:
        """A new output has come into view."""
        self._opens_at = self._clock() + READING_SECONDS

    def admits(self) -> bool:
        """Whether this press counts. A held key keeps the guard shut until it is let go."""
        now = self._clock()
        if now >= self._opens_at:
            return True
        self._opens_at = max(self._opens_at, now + _REPEAT_SECONDS)
        return False
