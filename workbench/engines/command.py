"""Any shell command as an engine: lines in, lines out."""

import os
import re
import shlex
import signal
import subprocess
import tempfile
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import IO

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.text.lines import stream_lines
from workbench.engines import Engine, OutOfStepError, one_line
from workbench.records import Output

PATIENCE = 600.0
"""The seconds for which a command may write no line."""
HIDDEN = "<hidden>"

_SECRET = re.compile(
    r"((?:(?:api|access|auth|hf|secret)[-_]?(?:key|token)|secret|password)(?:=|:? +)|Bearer +)"
    r"""(?!["']?\$|-)(?:"[^"]*"|'[^']*'|[^\s"'&]+)""",
    re.IGNORECASE,
)
_POLL_SECONDS = 0.1
_GRACE_SECONDS = 2.0
_LOG_BYTES, _LOG_LINES = 4000, 15


class CommandEngine(Engine):
    """The command runs once, for all the sources, so that it loads its model once."""

    def __init__(self, command: str, *, patience: float = PATIENCE) -> None:
        if not command.strip():
            raise UserError("the command is empty; give one that reads lines and writes their translations")
        self._command, self._patience = command, patience
        # Studies are passed around, so they get no key or password.
        self.origin = {"kind": "command", "command": _SECRET.sub(rf"\1{HIDDEN}", command)}

    def files(self) -> list[Path]:
        try:
            words = shlex.split(self._command)
        except ValueError:  # The shell will say what is wrong.
            return []
        paths = (os.path.expanduser(word.rpartition("=")[2]) for word in words)  # noqa: PTH111
        return list(map(Path, filter(os.path.isfile, paths)))

    def translate(self, sources: Sequence[str], progress: Progress, stop: Event) -> Generator[Output]:
        # Files cannot fill up and block the command, as pipes can.
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as log:
            given.writelines(f"{one_line(source)}\n".encode() for source in sources)
            given.seek(0)
            try:
                with _running(self._command, given, log) as process:
                    yield from map(Output, self._checked(process, len(sources), stop))
            except UserError as error:
                last_words = _tail(log)
                for line in last_words[:-1]:
                    progress.note(line)
                raise type(error)(
                    f"{error}. It said: {last_words[-1]}" if last_words else str(error)
                ) from None

    def _checked(self, process: "subprocess.Popen[bytes]", wanted: int, stop: Event) -> Iterator[str]:
        written = 0
        for written, line in enumerate(self._lines(process, stop), 1):
            if written > wanted:
                raise OutOfStepError(
                    f"the command wrote more than {wanted:,} lines for {wanted:,}; "
                    "it must write one for each, and its messages to stderr"
                )
            yield line
        if stop.is_set():
            return
        if status := process.returncode:
            end = f"was killed by signal {-status}" if status < 0 else f"failed with status {status}"
            raise UserError(f"the command {end} after {written:,} of {wanted:,} lines")
        if written < wanted:
            raise OutOfStepError(
                f"the command wrote {written:,} lines for {wanted:,}; "
                "it must write one for each, even for an empty one"
            )

    def _lines(self, process: "subprocess.Popen[bytes]", stop: Event) -> Iterator[str]:
        """Until the command has ended, or `stop` is set."""
        arrivals: SimpleQueue[str | UserError | None] = SimpleQueue()

        def read() -> None:
            assert process.stdout
            try:
                with process.stdout:
                    for line in stream_lines(process.stdout, "the command's output"):
                        arrivals.put(line)
                process.wait()
                arrivals.put(None)
            except UserError as error:
                arrivals.put(error)

        Thread(target=read, daemon=True).start()
        last = time.monotonic()
        while not stop.is_set():
            try:
                arrival = arrivals.get(timeout=_POLL_SECONDS)
            except Empty:
                if time.monotonic() - last > self._patience:
                    raise UserError(
                        f"the command wrote no line for {self._patience:g} s and was stopped; "
                        "if it is only slow, raise --timeout"
                    ) from None
                continue
            if arrival is None:
                return
            if isinstance(arrival, UserError):
                raise arrival
            yield arrival
            last = time.monotonic()


@contextmanager
def _running(command: str, given: IO[bytes], log: IO[bytes]) -> Iterator["subprocess.Popen[bytes]"]:
    """If the block is cut short, all that the command started is ended too."""
    process = subprocess.Popen(
        command,
        shell=True,
        stdin=given,
        stdout=subprocess.PIPE,
        stderr=log,
        start_new_session=True,
        env={"PYTHONUNBUFFERED": "1", **os.environ},  # Only lines that have arrived survive an interruption.
    )
    try:
        yield process
    except BaseException:
        _end(process)
        raise
    if process.returncode is None:
        _end(process)


def _end(process: "subprocess.Popen[bytes]") -> None:
    for request in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, request)
        with suppress(subprocess.TimeoutExpired):
            process.wait(_GRACE_SECONDS)


def _tail(log: IO[bytes]) -> list[str]:
    log.seek(max(0, log.seek(0, os.SEEK_END) - _LOG_BYTES))
    return [line for line in log.read().decode(errors="replace").splitlines() if line.strip()][-_LOG_LINES:]
