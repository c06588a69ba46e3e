"""Where compiled kernels are kept: in the user's cache, under a name that stands for their sources.

Numba's own cache notices edits to a kernel's own file only, is tied to the folder of the install, and fails
where it cannot write. This one serves every install and every machine that shares a home folder.
"""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

import numba
from numba.core import caching
from platformdirs import user_cache_path

_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(r"^from (mtcore[\w.]*) import", re.MULTILINE)
_LOCK_SECONDS = 10


class _Locator(caching.UserProvidedCacheLocator):  # type: ignore[misc]
    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> Self:
        locator = cls(function, file)
        locator._cache_path = str(_folder(function.__module__))
        return locator


class _Layout(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache that cannot be read or written costs time, and nothing else."""

    _impl_class = _Layout

    def load_overload(self, signature: object, context: object) -> object:
        with suppress(OSError):
            if (compiled := super().load_overload(signature, context)) is not None:
                return compiled
        if sys.stderr.isatty():
            _say_once("Compiling the engine for this machine. Later runs skip this.")
        return None

    def save_overload(self, signature: object, compiled: object) -> None:
        from filelock import FileLock

        try:
            # Two processes could else give one file's name to the code of two signatures.
            with FileLock(Path(self.cache_path, "lock"), timeout=_LOCK_SECONDS):
                super().save_overload(signature, compiled)
        except OSError:
            _say_once(f"{_home()} cannot be written, so each run compiles anew; set XDG_CACHE_HOME")


@cache
def _say_once(message: str) -> None:
    from mtcore.base.terminal import say  # At the top, it would count among each kernel's sources.

    say(message)


def _home() -> Path:
    return user_cache_path("mt-workbench") / "kernels"


@cache
def _folder(module: str) -> Path:
    modules = [module]
    for name in modules:
        modules += sorted(set(_OWN_IMPORT.findall(_source(name))) - set(modules))
    digest = hashlib.sha256("".join([numba.__version__, *map(_source, modules)]).encode()).hexdigest()
    return _home() / digest[:16]


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_text(encoding="utf-8")
