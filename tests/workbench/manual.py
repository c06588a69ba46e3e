"""The manual's pages as data, and a folder in which their examples run."""

import asyncio
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import pytest

from mtcore import cli as mtcore
from tests.workbench.piloting import Parrot, burst
from workbench import cli as workbench
from workbench.tui.app import WorkbenchApp

ROOT = Path(__file__).parents[2]
PAGES = {it.name: it for it in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
PROGRAMS = {"workbench": workbench.main, "mtcore": mtcore.main}
_BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$|(?<=\n\n)((?:    [^\n]*\n)+)", re.MULTILINE | re.DOTALL)
_LOOKS_LIKE_SHELL = re.compile(r"\s*(workbench|mtcore|python|export|make) ")


class Example(NamedTuple):
    language: str
    text: str


def examples(page):
    """Each block of code, and each line of a shell's. An indented block is the shell's if it starts so."""
    for language, fenced, indented in _BLOCK.findall(PAGES[page].read_text()):
        if language not in ("sh", "bash") and not _LOOKS_LIKE_SHELL.match(indented):
            yield Example(language, fenced or indented)
            continue
        pending = ""
        for line in (fenced or indented).replace("\\\n", " ").splitlines():
            pending += f"{line.strip()} "
            try:
                has_words = bool(shlex.split(pending, comments=True))
            except ValueError:  # A quotation goes on in the next line.
                continue
            if has_words:
                yield Example("sh", pending.strip())
            pending = ""


def prose(page):
    return _BLOCK.sub("", PAGES[page].read_text())


class Call(NamedTuple):
    words: list[str]
    redirections: dict[str, str]


def calls(line):
    """The programs of a pipeline."""
    lexer = shlex.shlex(line, posix=True, punctuation_chars="|<>&")
    lexer.whitespace_split = True
    found = [Call([], {})]
    for word in lexer:
        if word in ("<", ">"):
            found[-1].redirections[word] = next(lexer)
        elif word in ("|", "&", "&&"):
            found.append(Call([], {}))
        else:
            found[-1].words.append(word)
    return [it for it in found if it.words]


class Shell:
    """Our programs run in this process, which loads the kernels only once. A screen opens, and is left."""

    def __init__(self, folder, monkeypatch):
        self._patch, self._said = monkeypatch, folder / ".stdout"
        monkeypatch.chdir(folder)
        monkeypatch.setenv("PATH", f"{folder / 'bin'}:{Path(sys.executable).parent}", prepend=":")
        monkeypatch.setattr("workbench.cli.judging._has_terminal", lambda: True)
        monkeypatch.setattr("workbench.tui.app.Advisers", lambda *_: Parrot())
        monkeypatch.setattr(WorkbenchApp, "run", lambda app: asyncio.run(_look_and_leave(app)))

    def __call__(self, line):
        """Returns what it printed."""
        [(program, *arguments), redirections], *others = calls(line)
        if program == "export":
            self._patch.setenv(*arguments[0].split("=", 1))
            return ""
        if program not in PROGRAMS or others:
            return subprocess.run(line, shell=True, check=True, stdout=subprocess.PIPE, text=True).stdout
        with ExitStack() as stack, self._patch.context() as patch:
            patch.setattr(sys, "argv", [program, *arguments])
            patch.setattr(sys, "stdin", stack.enter_context(Path(redirections.get("<", os.devnull)).open()))
            stack.enter_context(redirect_stdout(stack.enter_context(self._said.open("w"))))
            with pytest.raises(SystemExit) as stop:
                PROGRAMS[program]()
        assert not stop.value.code, line
        if ">" in redirections:
            shutil.copy(self._said, redirections[">"])
        return self._said.read_text()


async def _look_and_leave(app):
    async with app.run_test() as pilot:
        await burst(pilot)
