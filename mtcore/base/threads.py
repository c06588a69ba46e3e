"""Running shards of work on all cores or on a cluster, with results in order."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from threading import Event, Semaphore, Thread
from typing import Protocol, TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_AHEAD = 4  # Items in hand for each thread, so that one slow item does not idle the others.


class Remote(Protocol):
    """Other machines, which see the same files."""

    local_threads: int  # For the work that stays on this one.

    def map(self, function: Callable[[_Item], _Result], items: Iterable[_Item]) -> Iterator[_Result]: ...


Jobs = int | Remote
"""Where shards run: on so many threads, or elsewhere."""


def local_threads(jobs: Jobs) -> int:
    return jobs if isinstance(jobs, int) else jobs.local_threads


def all_cores() -> int:
    """The cores that this process may use, which under Slurm are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def shards(size: int, each: int) -> list[range]:
    return [range(start, min(start + each, size)) for start in range(0, size, each)]


def ordered_map(
    function: Callable[[_Item], _Result], items: Iterable[_Item], jobs: Jobs
) -> Iterator[_Result]:
    """`map` in parallel. It reads only a few items ahead, and never holds a result back to wait for input.

    A function that may be given `Remote` jobs is copied there, and may be run twice for one item. It must
    therefore change nothing but files that it writes whole.
    """
    if not isinstance(jobs, int):
        yield from jobs.map(function, items)
        return
    if jobs == 1:
        yield from map(function, items)
        return
    pool = ThreadPoolExecutor(jobs)
    pending: SimpleQueue[Future[_Result] | Exception | None] = SimpleQueue()
    room, closed = Semaphore(_AHEAD * jobs), Event()

    def feed() -> None:
        try:
            for item in items:
                room.acquire()
                if closed.is_set():
                    return
                pending.put(pool.submit(function, item))
            pending.put(None)
        except Exception as error:
            pending.put(error)

    # A daemon, since it may be waiting on a terminal when the program ends.
    Thread(target=feed, daemon=True).start()
    try:
        while (future := pending.get()) is not None:
            if isinstance(future, Exception):
                raise future
            yield future.result()
            room.release()
    finally:
        closed.set()
        room.release()
        pool.shutdown(cancel_futures=True)
