"""What both commands do at the terminal: messages and progress on stderr, and a clean exit."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

from mtcore.base.errors import UserError
from mtcore.base.progress import Advance, Progress, unwatched

_CONTROL_PICTURES = {code: 0x2400 + code for code in range(0x20)} | {0x7F: 0x2421}
_CONTROL_PICTURES |= dict.fromkeys(range(0x80, 0xA0), 0xFFFD)
_CONTROL_PICTURES |= dict.fromkeys((0x2028, 0x2029), 0x2424)


def printable(text: str) -> str:
    """Swap each control character for one visible sign, so that text cannot steer the terminal."""
    return text.translate(_CONTROL_PICTURES)


def say(message: str) -> None:
    """Print one line on stderr."""
    print(printable(message), file=sys.stderr, flush=True)


def example(*lines: str) -> str:
    """A help epilogue. The backspace keeps its lines from being wrapped."""
    return "\b\nExample:\n  " + " \\\n      ".join(lines)


class TerminalProgress(Progress):
    """A passing bar on a terminal; one line for each task in a log."""

    def note(self, message: str) -> None:
        say(message)

    @contextmanager
    def task(self, description: str, total: float | None = None) -> Iterator[Advance]:
        if not sys.stderr.isatty():
            say(f"{description}...")
            yield unwatched
            return
        from rich import console, progress

        with progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        ) as bar:
            task = bar.add_task(printable(description), total=total)
            yield lambda units: bar.advance(task, units)


def run(program: str, command: Callable[[], object]) -> None:
    """Run a command line, turning a user's mistake into one line and a non-zero exit."""
    try:
        try:
            command()
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes stdout again on exit, and would complain there.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except UserError as error:
        _fail(program, str(error))
    except OSError as error:
        _fail(program, f"{error.filename}: {error.strerror}" if error.filename else str(error))


def _fail(program: str, message: str) -> NoReturn:
    say(f"{program}: {message}")
    sys.exit(1)
