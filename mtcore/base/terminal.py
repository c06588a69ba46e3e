"""What both programs show on stderr: messages, and how far long work has come."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import cycle
from threading import Event, Thread
from typing import TypeVar

from mtcore.base.progress import Advance, Progress, unwatched

_Item = TypeVar("_Item")

_CONTROL_PICTURES = {code: 0x2400 + code for code in range(0x20)} | {0x7F: 0x2421}
_CONTROL_PICTURES |= dict.fromkeys(range(0x80, 0xA0), 0xFFFD)
_CONTROL_PICTURES |= dict.fromkeys((0x2028, 0x2029), 0x2424)

_ERASE_LINE = "\r\x1b[K"
_SPINNER = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_BAR_CELLS = 20
_QUICK_SECONDS, _FRAME_SECONDS, _LOG_SECONDS = 0.4, 0.1, 30.0


def printable(text: str) -> str:
    """Swap each control character for one visible sign, so that text cannot steer the terminal."""
    return text.translate(_CONTROL_PICTURES)


def say(message: str) -> None:
    """Print one line on stderr."""
    _write(f"{_ERASE_LINE if _under_way and _can_redraw() else ''}{printable(message)}\n")


def example(*lines: str) -> str:
    """A help epilogue. The backspace keeps its lines from being wrapped."""
    return "\b\nExample:\n  " + " \\\n      ".join(lines)


class TerminalProgress(Progress):
    """As `working`, and a log also gets a line when a task begins."""

    def note(self, message: str) -> None:
        say(message)

    @contextmanager
    def task(self, description: str, total: float | None = None) -> Iterator[Advance]:
        if not _can_redraw():
            say(f"{description}...")
        with working(description, total) as advance:
            yield advance


@contextmanager
def working(description: str, total: float | None = None, *, prints: bool = False) -> Iterator[Advance]:
    """Show work once it proves long: as a passing line on a terminal, and now and then in a log.

    Of nested work, the innermost shows. Results that work `prints` on the terminal are its own progress.
    """
    if prints and sys.stdout.isatty():
        yield unwatched
        return
    work, ended = _Work(printable(description), total), Event()
    watcher = None if _under_way else Thread(target=_watch, args=[ended], daemon=True)
    _under_way.append(work)
    try:
        if watcher:
            watcher.start()
        yield work.advance
    finally:
        ended.set()
        _under_way.remove(work)
        if watcher and watcher.is_alive():
            watcher.join()


def counted(items: Iterable[_Item], advance: Advance) -> Iterator[_Item]:
    """The items, each of which is a unit of work."""
    for item in items:
        yield item
        advance(1)


@dataclass(eq=False)
class _Work:
    description: str
    total: float | None
    done: float = 0
    start: float = field(default_factory=time.monotonic)

    def advance(self, units: float) -> None:
        self.done += units

    def line(self, bar_cells: int = 0) -> str:
        """Such as `Parsing  40%  0:12, 0:18 left`."""
        seconds = time.monotonic() - self.start
        if not self.total:
            return f"{self.description}{f'  {self.done:,.0f} done' if self.done else ''}  {_clock(seconds)}"
        share = min(self.done / self.total, 1)
        bar = f" {'━' * int(share * bar_cells):─<{bar_cells}}" if bar_cells else ""
        left = f", {_clock(seconds / share - seconds)} left" if 0.05 < share < 1 else ""
        return f"{self.description}{bar} {share:4.0%}  {_clock(seconds)}{left}"


_under_way: list[_Work] = []


def _watch(ended: Event) -> None:
    with suppress(OSError, IndexError):  # Stderr has gone, or the work has just ended.
        if not _can_redraw():
            _log(ended)
        elif not ended.wait(_QUICK_SECONDS):
            _animate(ended)


def _log(ended: Event) -> None:
    """Only what is new, since a translator may wait for its input for days."""
    logged = None
    while not ended.wait(_LOG_SECONDS):
        work = _under_way[-1]
        if time.monotonic() - work.start >= _LOG_SECONDS and logged != (work, work.done):
            logged = work, work.done
            say(work.line())


def _animate(ended: Event) -> None:
    try:
        for frame in cycle(_SPINNER):
            width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
            _write(_ERASE_LINE + f"{frame} {_under_way[-1].line(_BAR_CELLS)}"[: width - 1])
            if ended.wait(_FRAME_SECONDS):
                return
    finally:
        _write(_ERASE_LINE)


def _can_redraw() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def _write(text: str) -> None:
    sys.stderr.write(text)
    sys.stderr.flush()


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(int(seconds), 60))
