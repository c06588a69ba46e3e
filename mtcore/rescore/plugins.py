"""Users' own features.

A model holds only a feature's name. Its code runs if the user has imported it, or named its file in the
environment, so opening someone else's model runs nothing of theirs.
"""

import os
import runpy
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from mtcore.base.errors import UserError
from mtcore.rescore.analysis import NBest
from mtcore.rescore.rescorer import Columns
from mtcore.rescore.settings import feature_name

VARIABLE = "MTCORE_FEATURES"
Function = Callable[[NBest], ArrayLike | Mapping[str, ArrayLike]]
_Function = TypeVar("_Function", bound=Function)


@dataclass(frozen=True)
class Plugin:
    name: str
    function: Function
    file: Path

    @property
    def code(self) -> str:
        """Weights are tuned again when this changes."""
        return self.file.read_text("utf-8", "replace") if self.file.is_file() else os.urandom(8).hex()

    def __call__(self, n_best: NBest) -> Columns:
        try:
            found = self.function(n_best)
            named = found if isinstance(found, Mapping) else {self.name: found}
            columns = {str(name): np.asarray(values, float) for name, values in named.items()}
        except Exception as error:
            raise _fault(self.file, error) from error
        if not all(it.shape == (len(n_best),) and np.isfinite(it).all() for it in columns.values()):
            raise UserError(f"{self.file}: {self.name} must give one finite number for each hypothesis")
        return columns


_registered: dict[str, Plugin] = {}


def feature(function: _Function) -> _Function:
    """Make a function a feature of that name. It gives a number for each hypothesis, or a dict of several."""
    name = feature_name(function.__name__)
    code = getattr(function, "__wrapped__", function).__code__
    _registered[name] = Plugin(name, function, Path(code.co_filename))
    return function


def plugins() -> Mapping[str, Plugin]:
    for name in filter(None, os.environ.get(VARIABLE, "").split(os.pathsep)):
        _run(Path(name))
    return _registered


@cache
def _run(file: Path) -> None:
    if not file.is_file():
        raise UserError(f"{file}: no such file; check {VARIABLE}")
    try:
        runpy.run_path(str(file))
    except Exception as error:
        raise _fault(file, error) from error


def _fault(file: Path, error: Exception) -> UserError:
    if isinstance(error, UserError):
        return error
    lines = [it.lineno for it in traceback.extract_tb(error.__traceback__) if Path(it.filename) == file]
    return UserError(f"{file}{f', line {lines[-1]}' if lines else ''}: {type(error).__name__}: {error}")
