"""What is slow to load, and large or impossible to send to another machine."""

from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar

_Value = TypeVar("_Value")


class Lazy(Generic[_Value]):
    """Calling it gives the value, which is made once. A copy has only the recipe, and makes its own."""

    def __init__(self, make: Callable[[], _Value]) -> None:
        self._make, self._lock = make, Lock()
        self._made: list[_Value] = []

    def __call__(self) -> _Value:
        with self._lock:
            if not self._made:
                self._made.append(self._make())
        return self._made[0]

    def __reduce__(self) -> tuple[object, ...]:
        return Lazy, (self._make,)
