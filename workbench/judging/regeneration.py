"""Making a new version in a process of its own, so that the judge can go on meanwhile."""

import os
import pickle
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import IO, NamedTuple

from mtcore.base.errors import UserError
from mtcore.base.progress import Advance, Progress
from workbench.judging.background import reopen, spawn

_REPORT_SECONDS = 0.2


class Recipe(NamedTuple):
    """A model folder, a command, or the version whose engine is to run again."""

    model: Path | None = None
    command: str | None = None
    """With `like`, the stored command as the user has confirmed it."""
    like: str | None = None
    fixes: Path | None = None


class Stage(NamedTuple):
    description: str
    done: float = 0
    total: float | None = None


class Ending(NamedTuple):
    fault: str | None


class Regeneration:
    """The process stops in good order when its input closes, so also when this one dies."""

    def __init__(self, path: Path, name: str, recipe: Recipe, on_change: Callable[[], object]) -> None:
        """`on_change` is called from another thread."""
        self.name, self.recipe = name, recipe
        self.stage = Stage("Starting")
        self.notes: list[str] = []
        self.ending: Ending | None = None
        self.is_cancelled = False
        self._on_change = on_change
        self._process = spawn(__name__)
        assert self._process.stdin
        _send(self._process.stdin, (path.absolute(), name, recipe))
        Thread(target=self._listen, name="regeneration", daemon=True).start()

    def cancel(self) -> None:
        """What is translated so far is kept, for the same run to continue from."""
        assert self._process.stdin
        self.is_cancelled |= self.ending is None
        with suppress(BrokenPipeError):
            self._process.stdin.close()

    def _listen(self) -> None:
        assert self._process.stdout
        ending = Ending("its process has stopped, perhaps for lack of memory; the same run continues")
        with self._process.stdout as messages, suppress(EOFError, pickle.UnpicklingError):
            while not isinstance(message := pickle.load(messages), Ending):
                if isinstance(message, Stage):
                    self.stage = message
                else:
                    self.notes.append(message)
                self._on_change()
            ending = message
        self.ending = ending
        self._on_change()
        self.cancel()
        self._process.wait()


class _Relay(Progress):
    def __init__(self, stream: IO[bytes]) -> None:
        self.stage = Stage("Loading")
        self._stream = stream

    def note(self, message: str) -> None:
        _send(self._stream, message)

    @contextmanager
    def task(self, description: str, total: float | None = None) -> Iterator[Advance]:
        def advance(units: float) -> None:
            self.stage = self.stage._replace(done=self.stage.done + units)

        outer, self.stage = self.stage, Stage(description, 0, total)
        try:
            yield advance
        finally:
            self.stage = outer


def serve() -> None:
    """The other end of a Regeneration."""
    messages, stop = os.fdopen(os.dup(1), "wb"), Event()
    os.dup2(2, 1)  # Whatever a library prints must stay out of the messages.
    path, name, recipe = pickle.load(sys.stdin.buffer)

    relay = _Relay(messages)

    def report_until_input_ends() -> None:
        sent = None
        while not select.select([0], [], [], _REPORT_SECONDS)[0]:
            if sent != (sent := relay.stage):
                _send(messages, sent)
        stop.set()

    Thread(target=report_until_input_ends, daemon=True).start()
    try:
        _make(path, name, recipe, relay, stop)
        _send(messages, Ending(None))
    except Exception as error:  # The screen says why.
        _send(messages, Ending(str(error) if isinstance(error, UserError) else repr(error)))


def _make(path: Path, name: str, recipe: Recipe, progress: Progress, stop: Event) -> None:
    from workbench.engines import Engine
    from workbench.engines.command import CommandEngine
    from workbench.engines.versions import engine_like, regenerate

    with reopen(path) as study:
        engine: Engine
        if recipe.like:
            [system] = study.select_systems([recipe.like])
            engine = engine_like(system, lambda it: it == recipe.command, fixes=recipe.fixes)
        elif recipe.model:
            from workbench.engines.builtin import ModelEngine

            engine = ModelEngine(recipe.model)
        else:
            engine = CommandEngine(recipe.command or "")
        regenerate(study, name, engine, progress, stop=stop)


def _send(stream: IO[bytes], message: object) -> None:
    with suppress(BrokenPipeError):  # The other process has gone, which its partner finds out by reading.
        stream.write(pickle.dumps(message))
        stream.flush()
