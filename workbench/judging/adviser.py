"""Suggestions from a process of their own, since spaCy holds the GIL while it loads and parses."""

import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Concatenate, NamedTuple, ParamSpec, TypeVar

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from workbench.judging.connections import reopen
from workbench.judging.processes import spawn
from workbench.records import Error, Judgment, Span, Status
from workbench.study.queue import Queue

P = ParamSpec("P")
T = TypeVar("T")

_LEARNED_VERDICTS = 2000


class MissedTerm(NamedTuple):
    span: Span
    """In the source."""
    targets: tuple[str, ...]


class Advice(NamedTuple):
    errors: list[Error]
    missed_terms: list[MissedTerm]


class Adviser(Progress):
    """A suggester that knows a study's taxonomy and glossary, and one judge's habits."""

    def __init__(self, path: Path, judge: str) -> None:
        from workbench.edits.glossary import Term
        from workbench.edits.suggest import Suggester

        self._path = path
        self._notes: list[str] = []
        with reopen(path) as study:
            terms = [Term(*entry) for entry in study.glossary()]
            self._suggester = Suggester(
                study.settings.languages, study.taxonomy, glossary=terms, progress=self
            )
            latest = Queue(study, judge, ()).latest_verdicts(_LEARNED_VERDICTS)
            numbers = dict.fromkeys(number for number, _ in reversed(latest))
            self._suggester.learn(
                judgment
                for number in numbers
                for judgment in study.judgments.current(number)
                if judgment.judge == judge and judgment.status is Status.CONFIRMED
            )

    def note(self, message: str) -> None:
        self._notes.append(message)

    def warm_up(self) -> list[str]:
        """Returns what the judge should know, such as that the language has no pipeline."""
        self._suggester.warm_up()
        return self._notes

    def advise(self, source: str, mt: str, post_edit: str) -> Advice:
        missed = [
            MissedTerm(span, term.targets) for term, span in self._suggester.missed_terms(source, post_edit)
        ]
        return Advice(self._suggester.suggest(source, mt, post_edit), missed)

    def alternatives(self, source: str, mt: str, post_edit: str, error: Error) -> list[str]:
        return self._suggester.alternatives(source, mt, post_edit, error)

    def words(self, source: str, mt: str) -> dict[str, list[Span]]:
        return {source: self._suggester.words(source, "source"), mt: self._suggester.words(mt)}

    def learn(self, judgment: Judgment) -> None:
        self._suggester.learn([judgment])

    def reread_taxonomy(self) -> None:
        with reopen(self._path) as study:
            self._suggester.taxonomy = study.taxonomy


class AdviserProcess:
    """Calls an Adviser's methods in turn, in a process that starts with the first and dies with this one."""

    def __init__(self, path: Path, judge: str) -> None:
        self._arguments = path.absolute(), judge
        self._thread = ThreadPoolExecutor(1, "adviser")
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, method: Callable[Concatenate[Adviser, P], T], *args: P.args, **_: P.kwargs) -> Future[T]:
        """The future raises UserError if there is no answer."""
        if self._process is None:
            self._process = spawn(__name__)
        return self._thread.submit(self._call, method, args)

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self._thread.shutdown(cancel_futures=True)
        if self._process:
            self._process.communicate()

    def _call(self, method: Callable[..., T], args: object) -> T:
        assert self._process and self._process.stdin and self._process.stdout
        try:
            pickle.dump((self._arguments, method, args), self._process.stdin)
            self._process.stdin.flush()
            answer: T | UserError = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise UserError("their process has stopped") from None
        if isinstance(answer, UserError):
            raise answer
        return answer


def serve() -> None:
    """The other end of an AdviserProcess. It ends when its input does."""
    requests, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    adviser = None
    while True:
        try:
            arguments, method, args = pickle.load(requests)
        except EOFError:
            return
        try:
            adviser = adviser or Adviser(*arguments)
            answer = method(adviser, *args)
        except Exception as error:  # Judging goes on without this answer, and the screen says why.
            answer = UserError(str(error) or type(error).__name__)
        pickle.dump(answer, answers)
        answers.flush()
