"""Features that look at whole translations, once the search is over."""

import importlib.util
from collections.abc import Sequence
from typing import Protocol

from mtcore.base.arrays import Array
from mtcore.rescore.analysis import NBest


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


class Rescorer(Protocol):
    """What every model and feature is to the rest of the engine."""

    @property
    def names(self) -> Sequence[str]: ...

    def values(self, n_best: NBest) -> Array:
        """(hypotheses, names). Several threads may ask at once."""
