"""Features that look at whole translations, once the search is over."""

import importlib.util
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence

from mtcore.base.arrays import Array
from mtcore.rescore.analysis import NBest

Columns = Mapping[str, Array]
"""Named values, one of each for each hypothesis."""

Feature = Callable[[NBest], Columns]
"""What every model and feature is to the rest of the engine. Several threads may call one at once."""


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


class Rescorer(ABC):
    """A `Feature` that scores each hypothesis by itself, with all its values at once: a network."""

    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def values(self, n_best: NBest, *, roughly: bool = False) -> Array:
        """(hypotheses, names). `roughly` allows short cuts where a hypothesis is much like the first."""

    def __call__(self, n_best: NBest, *, roughly: bool = False) -> Columns:
        return dict(zip(self.names, self.values(n_best, roughly=roughly).T, strict=True))
