"""The topics of a study's sources. They depend on no judgment, so they are learned once and stored."""

from collections.abc import Callable
from importlib.metadata import version
from typing import TypeVar

import msgspec

from mtcore.base.progress import Progress
from workbench.analysis.ledger import Ledger
from workbench.study import Study
from workbench.study.statistics import digest

_Value = TypeVar("_Value")

_FEWEST_SEGMENTS = 50


class Subjects(msgspec.Struct):
    """If the sources have no topics, `lack` says why, and the lists are empty."""

    lack: str | None = None
    words: list[list[str]] = []
    """Of each topic, the largest first. Passages without any subject word have a topic with none."""
    passage: list[int] = []
    unit: list[int] = []
    """For each segment, as in `Division`."""
    topic: list[int] = []
    """For each passage."""
    mixtures: dict[int, list[float]] = {}
    """Of the passages that a map shows."""


class Atlas:
    def __init__(self, study: Study, ledger: Ledger, topics: int | None, progress: Progress) -> None:
        """`topics` is their number, which by default grows with the study."""
        self._study, self._progress = study, progress
        texts = [(it.source, it.document) for it in ledger.segments]
        self._key = digest(ledger.languages.source, topics, texts)

        def learn() -> Subjects:
            from workbench.analysis.topics.learning import learn_subjects

            return learn_subjects(ledger, topics)

        if len(texts) < _FEWEST_SEGMENTS:
            self.subjects = Subjects(f"it has {len(texts)} segments, and topics need {_FEWEST_SEGMENTS}")
        else:
            self.subjects = self._once("Finding topics", Subjects, learn)

    def positions(self) -> dict[int, tuple[float, float]]:
        """Where passages lie on a map, from 0 to 1 both ways."""

        def place() -> dict[int, tuple[float, float]]:
            from workbench.analysis.topics.learning import flatten

            return flatten(self.subjects.mixtures)

        return self._once("Mapping the documents", dict[int, tuple[float, float]], place)

    def _once(self, task: str, kind: type[_Value], make: Callable[[], _Value]) -> _Value:
        label = f"{task}|{version('mt-workbench')}"
        if known := self._study.statistics.load(label, [self._key]):
            return msgspec.json.decode(known[self._key], type=kind)
        with self._progress.task(task):
            made = make()
        self._study.statistics.store(label, {self._key: msgspec.json.encode(made)})
        return made
