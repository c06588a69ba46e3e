"""The screen as a judge meets it: the real command on a pseudo-terminal, from bytes to bytes.

CPU time and memory are read from /proc, so this needs Linux.
"""

import fcntl
import os
import pty
import re
import select
import shlex
import struct
import subprocess
import termios
import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from speed.processes import ENVIRONMENT, CaseError, Usage, forget_peak, peak

DOWN, WORD_RIGHT, PAGE_DOWN = "\x1b[B", "\x1b[1;5C", "\x1b[6~"
TAB, ENTER, ESCAPE, F1 = "\t", "\r", "\x1b", "\x1bOP"

_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>]*[ $]?[a-zA-Z]")
_PATIENCE = 600
_IDLE_SECONDS, _IDLE_CPU = 0.3, 0.004


def ctrl(letter: str) -> str:
    return chr(ord(letter) & 0x1F)


def alt(letter: str) -> str:
    return ESCAPE + letter


class Terminal(AbstractContextManager):
    def __init__(self, line: str, folder: Path, size: tuple[int, int]) -> None:
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", *reversed(size), 0, 0))
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        settings = ENVIRONMENT | {"XDG_CONFIG_HOME": str(folder)}  # The usual keys.
        self._start, self._latest = time.perf_counter(), b""
        self._process = subprocess.Popen(shlex.split(line), cwd=folder, env=settings, **streams)
        self._proc = Path(f"/proc/{self._process.pid}")
        os.close(theirs)

    def __exit__(self, *_exception: object) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    def opening(self, text: str) -> Usage:
        """From the start of the process until the text shows."""
        self._read_until(text)
        return Usage(_cpu(self._proc), time.perf_counter() - self._start, peak(self._proc))

    def until(self, keys: str, text: str) -> Usage:
        """Until the text shows, in the main thread's CPU time."""
        start, cpu = time.perf_counter(), self._frame_cpu()
        os.write(self._ours, keys.encode())
        self._read_until(text)
        return Usage(self._frame_cpu() - cpu, time.perf_counter() - start, peak(self._proc))

    def frame(self, keys: str, quiet: float) -> Usage | None:
        """Until the last output, if any, before so long a silence, in the main thread's CPU time."""
        start, cpu, taken = time.perf_counter(), self._frame_cpu(), None
        os.write(self._ours, keys.encode())
        while self._read(quiet if taken else 0.6):
            taken = self._frame_cpu() - cpu, time.perf_counter() - start
        return taken and Usage(*taken, peak(self._proc))

    def work(self, keys: str = "", text: str = "") -> Usage:
        """All that the keys set off, in any thread or process. The text must show meanwhile."""
        forget_peak(*self._family())
        start = shown = time.perf_counter()
        first, output = self._all_cpu(), b""
        os.write(self._ours, keys.encode())
        while True:
            before, deadline = self._all_cpu(), time.perf_counter() + _IDLE_SECONDS
            while chunk := self._read(max(0, deadline - time.perf_counter())):
                output, shown = output + chunk, time.perf_counter()
            if self._all_cpu() - before < _IDLE_CPU and not self._is_running():
                break
        if text.encode() not in _ESCAPES.sub(b"", output):
            raise CaseError(f"no '{text}' in: {_words(output)}")
        return Usage(self._all_cpu() - first, shown - start, peak(*self._family()))

    def pause(self, seconds: float) -> None:
        while self._read(seconds):
            pass

    def _read(self, seconds: float) -> bytes:
        if not select.select([self._ours], [], [], seconds)[0]:
            return b""
        try:
            self._latest = self._latest[-2000:] + (chunk := os.read(self._ours, 2**16))
        except OSError:
            raise CaseError(f"it ended with: {_words(self._latest)}") from None
        return chunk

    def _read_until(self, text: str) -> None:
        output = b""
        while text.encode() not in _ESCAPES.sub(b"", output):
            if not (chunk := self._read(_PATIENCE)):
                raise CaseError(f"no '{text}' on the screen")
            output += chunk

    def _family(self) -> list[Path]:
        children = " ".join(self._of_threads([self._proc], "children")).split()
        return [self._proc, *(Path("/proc", child) for child in children)]

    @staticmethod
    def _of_threads(processes: list[Path], name: str) -> list[str]:
        found = []
        for process in processes:
            with suppress(OSError):  # It has just ended.
                found += [file.read_text() for file in process.glob(f"task/*/{name}")]
        return found

    def _frame_cpu(self) -> float:
        return int((self._proc / "schedstat").read_text().split()[0]) / 1e9

    def _all_cpu(self) -> float:
        return sum(map(_cpu, self._family()))

    def _is_running(self) -> bool:
        return any(it.rpartition(") ")[2][0] in "RD" for it in self._of_threads(self._family(), "stat"))


def _words(output: bytes) -> str:
    return " ".join(_ESCAPES.sub(b" ", output).decode(errors="replace").split())[-300:]


def _cpu(process: Path) -> float:
    """By the clock that clock_getcpuclockid names, which also counts the threads that have ended."""
    with suppress(OSError):
        return time.clock_gettime(~int(process.name) << 3 | 2)
    return 0
