"""How far a judge has come, and how long the rest will take."""

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from threading import Thread

from mtcore.base.errors import UserError
from workbench.analysis.carry.vouching import vouches_for
from workbench.judging.background import reopen
from workbench.study.queue import Queue

PACE_WINDOW = 50
_PACE_MINIMUM = 3


class Tally:
    """Outputs are counted on a thread, since a million of them take longer than the first screen may."""

    def __init__(
        self, path: Path, judge: str, systems: Sequence[str], recent_seconds: Iterable[float]
    ) -> None:
        self.on_count: Callable[[], object] = lambda: None
        """Called from the counting thread."""
        self.counts: tuple[int, int] | None = None
        """The outputs that are judged, and all outputs. None until they are counted."""
        self._path, self._judge, self._systems = path, judge, systems
        self._pace = deque(recent_seconds, PACE_WINDOW)
        self._thread: Thread | None = None
        self._stopped = False

    def start(self) -> None:
        if self._thread is None and self.counts is None:
            self._stopped = False
            self._thread = Thread(target=self._count, name="tally")
            self._thread.start()

    def stop(self) -> None:
        self._stopped = True
        self._join()

    def recount(self) -> None:
        self.stop()
        self.counts = None
        self.start()

    def wait(self) -> tuple[int, int] | None:
        self.start()
        self._join()
        return self.counts

    def add(self, outputs: int, seconds: float | None = None) -> None:
        """So many more outputs have a verdict in the study, or so many fewer."""
        counting = self._thread is not None and self._thread.is_alive()
        self.stop()
        if counting:  # There is no telling whether the count has seen them.
            self.recount()
        elif self.counts:
            self.counts = self.counts[0] + outputs, self.counts[1]
        if seconds and outputs > 0:
            self._pace.append(seconds / outputs)

    @property
    def is_finished(self) -> bool:
        return self.counts is not None and self.counts[0] >= self.counts[1]

    @property
    def seconds_left(self) -> float | None:
        if self.counts is None or self.is_finished or len(self._pace) < _PACE_MINIMUM:
            return None
        return (self.counts[1] - self.counts[0]) * fmean(self._pace)

    def _join(self) -> None:
        if self._thread:
            self._thread.join()
            self._thread = None

    def _count(self) -> None:
        done = total = 0
        try:
            with reopen(self._path) as study:
                queue = Queue(study, self._judge, self._systems)
                for (judged, outputs), echoes in zip(queue.count(), queue.echoes(), strict=False):
                    if self._stopped:
                        return
                    done, total = done + judged, total + outputs
                    for number, mt in echoes:
                        done += vouches_for(study.judgments.current(number), self._judge, mt)
        except UserError:
            return  # The next save meets the same fault, and reports it.
        self.counts = done, total
        self.on_count()
