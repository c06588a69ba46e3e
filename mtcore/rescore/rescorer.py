"""Features that look at whole translations, once the search is over."""

import importlib.util
from collections.abc import Callable, Mapping, Sequence
from typing import Protocol

from mtcore.base.arrays import Array
from mtcore.rescore.analysis import NBest

Columns = Mapping[str, Array]
"""Named values, one of each for each hypothesis."""

Feature = Callable[[NBest], Columns]
"""What every model and feature is to the rest of the engine. Several threads may call one at once."""


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


class Rescorer(Protocol):
    """A `Feature` that works out all its values at once."""

    @property
    def names(self) -> Sequence[str]: ...

    def values(self, n_best: NBest) -> Array:
        """(hypotheses, names)"""

    def __call__(self, n_best: NBest) -> Columns:
        return dict(zip(self.names, self.values(n_best).T, strict=True))
