"""The three ways in which a function is compiled.

Python calls a `kernel`, which may allocate. A kernel calls `helper` and `inline` functions, which may not:
they are built without reference counting, so passing them a tuple of arrays costs nothing.
None may be recursive, since Numba's cache does not survive that.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernel_cache import KernelCache

_Function = TypeVar("_Function", bound=Callable[..., Any])

ZERO = cast(float, np.float32(0))
"""Starts a sum that is to stay in single precision."""

# Sums may be reordered, so that they vectorise; infinities keep their meaning.
_OPTIONS = {"error_model": "numpy", "fastmath": {"reassoc", "contract", "nsz"}, "no_cfunc_wrapper": True}


def kernel(function: _Function) -> _Function:
    """Compile on the first call, keep the code in the user's cache, and run without the GIL."""
    compiled = numba.njit(nogil=True, _nrt=True, **_OPTIONS)(function)
    compiled._cache = KernelCache(function)
    return cast(_Function, compiled)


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
