"""Packing a function or an item for a machine that sees the same files."""

import hashlib
import io
import pickle
from functools import cache
from pathlib import Path
from typing import Any

import cloudpickle
import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.progress import Progress


def pack(value: object) -> bytes:
    """A pickle, in which paths are absolute, and an array that is mapped from a file is the file's name."""
    packed = io.BytesIO()
    _Packer(packed, pickle.HIGHEST_PROTOCOL).dump(value)
    return packed.getvalue()


@cache
def code_digest() -> str:
    """Other code might give other results without failing."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Path):
            return Path, (str(value.absolute()),)
        if isinstance(value, Progress):
            return Progress, ()  # Nobody watches there.
        if isinstance(value, np.ndarray) and value.size and (whole := _mapping(value)) is not None:
            start = value.ctypes.data - whole.ctypes.data
            return _mapped, (str(whole.filename), value.shape, value.dtype, start, value.strides)
        return super().reducer_override(value)


def _mapping(array: Array) -> "np.memmap[Any, Any] | None":
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array if isinstance(array, np.memmap) and array.filename else None


def _mapped(
    path: str, shape: tuple[int, ...], dtype: np.dtype[Any], start: int, strides: tuple[int, ...]
) -> Array:
    return np.ndarray(shape, dtype, np.load(path, mmap_mode="c"), start, strides)
