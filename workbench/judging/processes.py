"""Starting a module's `serve` as a process that is spoken to through pipes."""

import subprocess
import sys


def spawn(module: str) -> "subprocess.Popen[bytes]":
    """It is apart from the terminal, and imports nothing from the current folder."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {module}; {module}.serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
