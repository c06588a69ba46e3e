"""Undo and redo, across segments."""

from dataclasses import dataclass, replace

from workbench.judging.items import Item
from workbench.judging.worksheet import Work
from workbench.records import Judgment


@dataclass(frozen=True)
class Step:
    item: Item
    """As it was before the step."""
    before: Work
    after: Work
    verdict: Judgment | None = None
    """What the step stored, if it confirmed or skipped the output."""


class History:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._run: object = None

    def record(self, step: Step, run: object = None) -> None:
        """Consecutive steps of one `run`, such as the letters of a word, are undone together."""
        self.undone.clear()
        if run is not None and run == self._run:
            step = replace(step, before=self.done.pop().before)
        self.done.append(step)
        self._run = run

    def end_run(self) -> None:
        self._run = None

    def went_back(self) -> None:
        """The latest step has been undone."""
        self.undone.append(self.done.pop())
        self.end_run()

    def went_forward(self) -> None:
        self.done.append(self.undone.pop())
        self.end_run()
