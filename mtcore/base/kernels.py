"""The three ways in which a function is compiled.

Python calls a `kernel`, which may allocate. A kernel calls `helper` and `inline` functions, which may not:
they are built without reference counting, so passing them a tuple of arrays costs nothing.
None may be recursive, since Numba's cache does not survive that.
"""

import hashlib
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from platformdirs import user_cache_path

from mtcore.base.arrays import Array, Ragged

_Function = TypeVar("_Function", bound=Callable[..., Any])

ZERO = cast(float, np.float32(0))
"""Starts a sum that is to stay in single precision."""

_ROOT = Path(__file__).parents[2]
_OWN_IMPORT = re.compile(r"^from (mtcore[\w.]*) import", re.MULTILINE)
# Sums may be reordered, so that they vectorise; infinities keep their meaning.
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}, "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """Compile on the first call, keep the code in the user's cache, and run without the GIL."""
    # Numba notices edits to the kernel's own file only, so the folder's name stands for all that it imports.
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_cache_folder(function.__module__))
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, _nrt=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = usual


def helper(function: _Function) -> _Function:
    """A step of a kernel."""
    return _compile_part(function, forceinline=False)


def inline(function: _Function) -> _Function:
    """A step of an inner loop, too small to be worth a call."""
    return _compile_part(function, forceinline=True)


def _compile_part(function: _Function, *, forceinline: bool) -> _Function:
    compiled = numba.njit(_nrt=False, no_cpython_wrapper=True, forceinline=forceinline, **_OPTIONS)(function)
    # Numba would compile the function anew for each constant that it is called with.
    resolve = compiled.get_call_template
    compiled.get_call_template = lambda args, kwargs: resolve(tuple(map(numba.types.unliteral, args)), kwargs)
    return cast(_Function, compiled)


@numba.njit(inline="always")  # type: ignore[untyped-decorator]
def row_of(rows: Ragged, number: int) -> Array:
    """`Ragged.row` for compiled code. It is pasted in, since a helper cannot return a view."""
    return rows.values[rows.offsets[number] : rows.offsets[number + 1]]


@cache
def _cache_folder(module: str) -> Path:
    modules = [module]
    for name in modules:
        modules += sorted(set(_OWN_IMPORT.findall(_source(name))) - set(modules))
    digest = hashlib.sha256("".join(map(_source, modules)).encode()).hexdigest()
    return user_cache_path("mt-workbench") / "kernels" / digest[:16]


@cache
def _source(module: str) -> str:
    path = _ROOT.joinpath(*module.split("."))
    return (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_text(encoding="utf-8")
