"""Keeping the garbage collector away from a study that is being read into memory."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 100_000


@contextmanager
def without_collecting() -> Iterator[None]:
    """A large study is millions of objects with no cycles, which the collector would scan again and again."""
    if not gc.isenabled():
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        if gc.get_count()[0] > _MANY_OBJECTS:
            gc.collect()  # One scan now, or else each generation's would hold up some later key.
        gc.enable()
