"""The advisers that serve every output: one suggests errors and their tags, the other links words."""

from pathlib import Path
from typing import NamedTuple

from mtcore.base.progress import Progress
from workbench.judging.background import reopen
from workbench.records import Error, Judgment, Link, Span, Status
from workbench.study.queue import Queue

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


class Linker:
    """Links the words of any system's output to the source."""

    def __init__(self, path: Path, _judge: str) -> None:
        from workbench.edits.aligning import TextAligner

        with reopen(path) as study:
            self._aligner = TextAligner.for_study(study)

    def links(self, source: str, target: str) -> list[Link]:
        return self._aligner.links(source, target)
