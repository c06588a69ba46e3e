"""Keeping a result up to date while judges work, without making a key wait for it."""

import time
from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread
from typing import Generic, TypeVar

from workbench.judging.connections import reopen
from workbench.study import Study
from workbench.study.changes import fingerprint

T = TypeVar("T")

_POLL_SECONDS = 0.5
_REST = 4  # Times as long as the work took, since a reader keeps other judges from saving.


class Watcher(Generic[T]):
    """Calls `make` on a thread, with a connection of its own, and again whenever the study has changed.

    `deliver` is called from that thread, with the result or with what `make` raised.
    """

    def __init__(
        self, path: Path, make: Callable[[Study], T], deliver: Callable[[T | Exception], object]
    ) -> None:
        self._path, self._make, self._deliver = path, make, deliver
        self._wake, self._stopped = Event(), False
        Thread(target=self._watch, name="watcher", daemon=True).start()

    def look(self) -> None:
        """Look for a change now."""
        self._wake.set()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()

    def _watch(self) -> None:
        seen = None
        while not self._stopped:
            began = time.monotonic()
            try:
                with reopen(self._path) as study:
                    if seen != (seen := fingerprint(study)):
                        self._deliver(self._make(study))
            except Exception as error:
                self._deliver(error)
            self._wake.wait(max(_POLL_SECONDS, _REST * (time.monotonic() - began)))
            self._wake.clear()
