"""Flat arrays: rows of uneven length, and named tuples of arrays on disk."""

from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar, get_type_hints

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]
_Arrays = TypeVar("_Arrays", bound=tuple[Any, ...])


class Ragged(NamedTuple):
    """Row `i` is `values[offsets[i] : offsets[i + 1]]`."""

    values: Array
    offsets: Array  # int64, one more than there are rows

    @classmethod
    def of(cls, rows: Sequence[Sequence[Any]], dtype: DTypeLike = np.int32) -> Self:
        return cls(np.array(list(chain.from_iterable(rows)), dtype), offsets_of([len(row) for row in rows]))

    @classmethod
    def join(cls, parts: Iterable["Ragged"]) -> Self:
        """The rows of one or more parts, in order."""
        values, lengths = zip(*((part.values, part.lengths) for part in parts), strict=True)
        return cls(np.concatenate(values), offsets_of(np.concatenate(lengths)))

    @property
    def size(self) -> int:
        return len(self.offsets) - 1

    @property
    def lengths(self) -> Array:
        return np.diff(self.offsets)

    @property
    def row_numbers(self) -> Array:
        """For each value, the row that it is in."""
        return np.repeat(np.arange(self.size), self.lengths)

    def row(self, number: int) -> Array:
        return self.values[self.offsets[number] : self.offsets[number + 1]]

    def take(self, numbers: Array) -> "Ragged":
        """These rows, in this order."""
        starts = self.offsets[numbers]
        lengths = self.offsets[numbers + 1] - starts
        offsets = offsets_of(lengths)
        return Ragged(
            self.values[np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])], offsets
        )

    def mapped(self, table: Array) -> "Ragged":
        """The same rows, with `table[value]` for each value."""
        return Ragged(table[self.values], self.offsets)


def offsets_of(lengths: Array | Sequence[int]) -> Array:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def save_arrays(stem: Path, arrays: tuple[Any, ...]) -> None:
    """Write a named tuple of arrays, or of such tuples, as `STEM.FIELD.npy`."""
    for name, field in zip(get_type_hints(type(arrays)), arrays, strict=True):
        if isinstance(field, tuple):
            save_arrays(Path(f"{stem}.{name}"), field)
        else:
            np.save(f"{stem}.{name}.npy", field, allow_pickle=False)


def load_arrays(stem: Path, kind: type[_Arrays]) -> _Arrays:
    """Map what `save_arrays` wrote into memory."""
    fields = [
        load_arrays(Path(f"{stem}.{name}"), hint) if hasattr(hint, "_fields") else _map(f"{stem}.{name}.npy")
        for name, hint in get_type_hints(kind).items()
    ]
    return kind(*fields)


def _map(path: str) -> Array:
    # Copy-on-write: to Numba a read-only array is another type, for which it would compile again.
    return np.asarray(np.load(path, mmap_mode="c", allow_pickle=False))
