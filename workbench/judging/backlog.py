"""The segments in which a judge has to catch up, since another output of them is judged."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from threading import Thread

from mtcore.base.errors import UserError
from workbench.judging.background import reopen
from workbench.study import Study
from workbench.study.queue import Queue

_OUTPUTS_AT_ONCE = 3000  # Some 25 ms, which the first screen or a judge who is saving can wait.


def find_backlog(study: Study, judge: str, systems: Sequence[str]) -> deque[int]:
    """In the study's order. In a large study a thread goes on adding to it."""
    if len(study.systems()) < 2:
        return deque()
    queue, size = Queue(study, judge, systems), max(_OUTPUTS_AT_ONCE // len(systems), 1)
    numbers = queue.touched()
    backlog = deque(queue.left_behind(numbers[:size]))

    def find_the_rest() -> None:
        with suppress(UserError), reopen(study.path) as own:  # The next save reports the same fault.
            for start in range(size, len(numbers), size):
                backlog.extend(Queue(own, judge, systems).left_behind(numbers[start : start + size]))

    if len(numbers) > size:
        Thread(target=find_the_rest, name="backlog", daemon=True).start()
    return backlog
