"""How long work tells its caller where it stands, without knowing who is watching."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

Advance = Callable[[float], None]
"""Reports that so many more units of a task are done."""


def unwatched(_units: float) -> None:
    """The `Advance` of work that nobody watches."""


class Progress:
    """Shows nothing. A front end overrides both methods."""

    def note(self, message: str) -> None:
        """One line for the user."""

    @contextmanager
    def task(self, description: str, total: float | None = None) -> Iterator[Advance]:
        """A piece of work of `total` units, or of unknown size."""
        yield unwatched
