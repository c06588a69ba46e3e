"""Timing a command as a whole process."""

import os
import pty
import re
import subprocess
import sys
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

ENVIRONMENT = os.environ | {
    "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    "TERM": "xterm-256color",
}

# A child's peak memory starts at its parent's, so a small process stands between.
_WAITER = """
import os, sys
child = os.posix_spawnp("sh", ["sh", "-c", f"exec {sys.argv[1]}"], os.environ)
_, status, usage = os.wait4(child, 0)
print(status, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
"""


class Usage(NamedTuple):
    cpu: float
    wall: float
    megabytes: float
    silence: float = 0
    """The most CPU seconds that went by with no sign of progress."""


class CaseError(Exception):
    """A case did not do what it should, so its time means nothing."""


def timed(line: str, folder: Path | None = None) -> Usage:
    """Run a line of shell, with a terminal as its stderr. Its stdout is dropped unless it redirects that."""
    ours, theirs = pty.openpty()
    signs, said = [time.perf_counter()], b""
    command = [sys.executable, "-I", "-S", "-c", _WAITER, f"</dev/null >/dev/null {line}"]
    with subprocess.Popen(
        command, cwd=folder, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=theirs
    ) as waiter:
        os.close(theirs)
        with suppress(OSError), os.fdopen(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(2**16):
                signs.append(time.perf_counter())
                said += chunk
        status, cpu, megabytes = map(float, waiter.stdout.read().split())
    signs.append(time.perf_counter())
    if status:
        raise CaseError(said.decode(errors="replace").rpartition("\x1b[K")[2].strip()[-300:])
    wall = signs[-1] - signs[0]
    silence = max(later - earlier for earlier, later in pairwise(signs))
    return Usage(cpu, wall, megabytes, silence * min(1, cpu / wall))


def peak(*processes: Path) -> float:
    """The sum of their peak megabytes. A process is its folder in /proc."""
    peaks = (re.search(r"VmHWM:\s*(\d+)", (it / "status").read_text()) for it in processes)
    return sum(int(it[1]) for it in peaks if it) / 1024


def forget_peak(*processes: Path) -> None:
    for process in processes:
        (process / "clear_refs").write_text("5")
