"""Threads and processes that work beside the screen, so that no key waits for them."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from threading import Event, Thread
from typing import Generic, TypeVar

from workbench.study import Study
from workbench.study.changes import fingerprint
from workbench.study.collector import without_collecting
from workbench.study.database import Database

T = TypeVar("T")

_POLL_SECONDS = 0.5
_REST = 4  # Times as long as the work took, since a reader keeps other judges from saving.


def reopen(path: Path) -> Study:
    """A further connection, without the check of every page that the session's own has made."""
    return Study(Database(path))


def spawn(module: str) -> "subprocess.Popen[bytes]":
    """Run the module's `serve` behind pipes, apart from the terminal and from the current folder."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {module}; {module}.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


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
                        with without_collecting():
                            made = self._make(study)
                        self._deliver(made)
            except Exception as error:
                self._deliver(error)
            self._wake.wait(max(_POLL_SECONDS, _REST * (time.monotonic() - began)))
            self._wake.clear()
