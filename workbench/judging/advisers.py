"""Slow work in processes of its own, since spaCy and Numba hold the GIL while they load.

An adviser is a class that is made from a study's path and a judge's name. Each class gets one process, so
that a suggestion never waits for a word link or a cause.
"""

import pickle
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from mtcore.base.errors import UserError
from workbench.judging.background import spawn

P = ParamSpec("P")
T = TypeVar("T")


class Advisers:
    """Calls an adviser's methods in turn, in a process that starts with the first and dies with this one."""

    def __init__(self, path: Path, judge: str) -> None:
        self._arguments = path.absolute(), judge
        self._workers: dict[str, _Worker] = {}

    def ask(self, method: Callable[Concatenate[Any, P], T], *args: P.args, **_: P.kwargs) -> Future[T]:
        """The future raises UserError if there is no answer."""
        if (name := _class_name(method)) not in self._workers:
            self._workers[name] = _Worker()
        worker = self._workers[name]
        return worker.thread.submit(worker.call, (self._arguments, method, args))

    def close(self) -> None:
        for worker in self._workers.values():
            worker.process.kill()
            worker.thread.shutdown(cancel_futures=True)
            worker.process.communicate()


class _Worker:
    def __init__(self) -> None:
        self.thread = ThreadPoolExecutor(1, "adviser")
        self.process = spawn(__name__)

    def call(self, request: object) -> Any:
        assert self.process.stdin and self.process.stdout
        try:
            pickle.dump(request, self.process.stdin)
            self.process.stdin.flush()
            answer = pickle.load(self.process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise UserError("their process has stopped") from None
        if isinstance(answer, UserError):
            raise answer
        return answer


def serve() -> None:
    """The other end of a worker. It ends when its input does."""
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    adviser = None
    while True:
        try:
            arguments, method, args = pickle.load(requests)
        except EOFError:
            return
        try:
            adviser = adviser or getattr(sys.modules[method.__module__], _class_name(method))(*arguments)
            answer = method(adviser, *args)
        except Exception as error:  # Judging goes on without this answer, and the screen says why.
            answer = UserError(str(error) or type(error).__name__)
        pickle.dump(answer, answers)
        answers.flush()


def _class_name(method: Callable[..., object]) -> str:
    return method.__qualname__.partition(".")[0]
