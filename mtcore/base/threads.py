"""Running shards of work on all cores, with results in order."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from threading import Event, Semaphore, Thread
from typing import TypeVar

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_AHEAD = 4  # Items in hand for each thread, so that one slow item does not idle the others.


def all_cores() -> int:
    """The cores that this process may use, which under Slurm are fewer than the machine's."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def shards(size: int, each: int) -> list[range]:
    return [range(start, min(start + each, size)) for start in range(0, size, each)]


def ordered_map(function: Callable[[_Item], _Result], items: Iterable[_Item], jobs: int) -> Iterator[_Result]:
    """`map` on threads. It reads only a few items ahead, and never holds a result back to wait for input."""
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
