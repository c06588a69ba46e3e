"""How a program ends, writes and shows its progress, whatever its command."""

import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import suppress

import pytest

from mtcore.base import terminal
from mtcore.base.errors import UserError
from mtcore.base.files import whole_file

PROGRAM = """
import ctypes, signal, sys, time
from pathlib import Path
import typer
from mtcore.base import commands, files, process, threads

process._GRACE_SECONDS = 0.2 if sys.argv[-1] in ("kernel", "pooled") else 60
group = typer.Typer()

def wait(*_):
    print("ready", flush=True)
    time.sleep(60)

def kernel(*_):
    "Compiled code that never returns: it takes a lock twice."
    lock, take = ctypes.create_string_buffer(64), ctypes.CDLL(None).pthread_mutex_lock
    take(lock)
    print("ready", flush=True)
    take(lock)

def converted():
    try:
        wait()
    except KeyboardInterrupt:
        raise SystemError from None

def dropped():
    ctypes.CFUNCTYPE(None)(wait)()
    time.sleep(60)

def pooled():
    list(threads.ordered_map(kernel, [1], 2))

@group.command()
def stop(where: str):
    with files.whole_file(Path("result")) as draft:
        draft.write_text("half")
        globals()[where]()

@group.command()
def flood(lines: int):
    for _ in range(lines):
        print("ü")

@group.command()
def hog():
    raise MemoryError

def main():
    commands.run(commands.program("probe", "", group))

process.launch("__main__")
"""


def start(folder, *arguments, stdout=subprocess.PIPE, **options):
    line = [sys.executable, "-c", PROGRAM, *arguments]
    return subprocess.Popen(line, cwd=folder, stdout=stdout, stderr=subprocess.PIPE, **options)


@pytest.mark.parametrize("where", ["wait", "converted", "dropped", "kernel", "pooled"])
def test_ctrl_c_ends_quietly_and_keeps_the_old_result(tmp_path, where):
    (tmp_path / "result").write_text("old")
    process = start(tmp_path, "stop", where, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    assert process.stdout.readline() == b"ready\n"
    time.sleep(0.1)
    process.send_signal(signal.SIGINT)
    assert (*process.communicate(timeout=30), process.returncode) == (b"", b"", 130)
    assert (tmp_path / "result").read_text() == "old"
    assert where in ("kernel", "pooled") or [it.name for it in tmp_path.iterdir()] == ["result"]


@pytest.mark.parametrize("arguments", [("flood", "1"), ("flood", "100000"), ("--help",)])
def test_a_closed_pipe_is_silent(tmp_path, arguments):
    reader, writer = os.pipe()
    os.close(reader)
    process = start(tmp_path, *arguments, stdout=writer)
    os.close(writer)
    assert (process.communicate()[1], process.returncode) == (b"", 141)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("flood", "1"), b"no space left"),
        (("flood", "100000"), b"no space left"),
        (("hog",), b"out of memory"),
    ],
)
def test_a_full_disk_or_memory_is_one_line(tmp_path, arguments, cause):
    process = start(tmp_path, *arguments, stdout=(full := os.open("/dev/full", os.O_WRONLY)))
    os.close(full)
    (said,) = process.communicate()[1].splitlines()
    assert said.startswith(b"probe: " + cause) and process.returncode == 1


def test_results_are_utf8_in_any_locale(tmp_path):
    process = start(tmp_path, "flood", "1", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert process.communicate() == ("ü\n".encode(), b"")


def test_a_whole_file_keeps_its_permissions_and_the_links_to_it(tmp_path):
    (tmp_path / "real").touch(mode=0o600)
    (tmp_path / "link").symlink_to("real")
    with whole_file(tmp_path / "link") as draft:
        draft.write_text("new")
    assert ((tmp_path / "real").read_text(), (tmp_path / "real").stat().st_mode & 0o777) == ("new", 0o600)


@pytest.mark.parametrize(
    ("name", "cause"), [("missing/file", "no such file"), (".", "is a directory"), ("/dev/full", "no space")]
)
def test_a_file_that_cannot_be_written_is_named(tmp_path, name, cause):
    with pytest.raises(UserError, match=f"cannot write {tmp_path / name}: {cause}"):  # noqa: SIM117
        with whole_file(tmp_path / name) as draft:
            draft.write_text("text")


def test_long_work_shows_on_a_terminal_and_is_wiped_away(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    shown = ""
    with os.fdopen(theirs, "w") as stderr:
        monkeypatch.setattr(sys, "stderr", stderr)
        with terminal.working("Outer"), terminal.TerminalProgress().task("Inner\x1b", 4) as advance:
            advance(1)
            while "25%" not in shown:
                shown += os.read(ours, 1000).decode(errors="replace")
            terminal.say("A note.")
    with suppress(OSError):
        while chunk := os.read(ours, 1000):
            shown += chunk.decode(errors="replace")
    os.close(ours)
    assert "Inner␛ ━━━━━───" in shown and "\r\x1b[KA note.\r\n" in shown and shown.endswith("\r\x1b[K")


def test_a_log_hears_only_of_long_work_and_only_what_is_new(monkeypatch, capsys):
    with terminal.working("Quick"):
        pass
    monkeypatch.setattr(terminal, "_LOG_SECONDS", 0.01)
    said = ""
    with terminal.working("Slow"):
        while not (said := said + capsys.readouterr().err):
            time.sleep(0.01)
        time.sleep(0.05)
    (line,) = (said + capsys.readouterr().err).splitlines()
    assert line.startswith("Slow  0:")
