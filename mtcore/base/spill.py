"""Arrays that are too large for memory: written block by block, and grouped by key on disk."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

import numpy as np
from numpy.lib import format as npy
from numpy.typing import DTypeLike

from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.hashing import factorize

BLOCK = 1 << 20
"""So many records are in memory at a time."""

TALLY = np.dtype([("key", "i8"), ("count", "i8")])


@contextmanager
def scratch_folder(parent: Path | None) -> Iterator[Path]:
    """In `parent`, or else in the system's folder for temporary files."""
    if parent:
        parent.mkdir(exist_ok=True)
    # On NFS a file that is still mapped leaves a stub behind, which keeps its folder from being removed.
    with tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True) as name:
        yield Path(name)


class ArrayFile:
    """A .npy file that grows by rows."""

    def __init__(self, path: Path, dtype: DTypeLike, *row_shape: int) -> None:
        self.path, self.size, self._dtype, self._row_shape = path, 0, np.dtype(dtype), row_shape
        path.write_bytes(b"")
        self.append(np.zeros((0, *row_shape), dtype))

    def append(self, rows: Array) -> None:
        self.size += len(rows)
        shape = (self.size, *self._row_shape)
        with self.path.open("r+b") as file:
            # NumPy pads a header so that its length stays the same while the first axis grows.
            npy.write_array_header_1_0(
                file, {"descr": npy.dtype_to_descr(self._dtype), "fortran_order": False, "shape": shape}
            )
            file.seek(0, 2)
            file.write(np.ascontiguousarray(rows, self._dtype).data)

    def mapped(self, *, to_change: bool = False) -> Array:
        """Changes reach the file only if that is asked for."""
        return np.asarray(np.load(self.path, mmap_mode="r+" if to_change else "c"))


class RaggedFile:
    """Rows of uneven length that grow on disk, as `save_arrays` would write them."""

    def __init__(self, stem: Path, dtype: DTypeLike) -> None:
        self._values = ArrayFile(Path(f"{stem}.values.npy"), dtype)
        self._offsets = ArrayFile(Path(f"{stem}.offsets.npy"), np.int64)
        self._offsets.append(np.zeros(1))

    def append(self, rows: Ragged) -> None:
        self._offsets.append(rows.offsets[1:] + self._values.size)
        self._values.append(rows.values)

    def mapped(self) -> Ragged:
        return Ragged(self._values.mapped(), self._offsets.mapped())


def blocks(size: int) -> list[slice]:
    return [slice(start, min(start + BLOCK, size)) for start in range(0, size, BLOCK)]


def runs(offsets: Array, each: int | None = None) -> list[slice]:
    """All the rows that have these offsets, in runs of about so many values, or else of about a block."""
    each = each or BLOCK
    cuts = {0, *np.searchsorted(offsets, range(each, offsets[-1], each)).tolist(), len(offsets) - 1}
    return [slice(*ends) for ends in pairwise(sorted(cuts))]


def rows_in(rows: Ragged, run: slice) -> Ragged:
    """As `take`, but the values are not copied."""
    offsets = rows.offsets[run.start : run.stop + 1]
    return Ragged(rows.values[offsets[0] : offsets[-1]], offsets - offsets[0])


def by_home(homes: Array, size: int) -> tuple[Array, Array]:
    """The order that keeps the records of each of so many homes together, and where each home starts."""
    order = np.argsort(homes.astype(np.min_scalar_type(size)), kind="stable")  # Small keys get a radix sort.
    return order, offsets_of(np.bincount(homes, minlength=size))


def read_stretches(stretches: Iterable[tuple[Path, int, int]], dtype: np.dtype[np.generic]) -> Array:
    """The records from a start to a stop in each of some files that hold nothing else."""
    found = bytearray()
    for path, start, stop in stretches:
        if start < stop:
            with path.open("rb") as file:
                file.seek(start * dtype.itemsize)
                found += file.read((stop - start) * dtype.itemsize)
    return np.frombuffer(found, dtype)


def by_key(
    asked: Iterable[Array],
    homes: int,
    answer: Callable[[Array], Array],
    scratch: Path | None,
    home_of: Callable[[Array], Array] | None = None,
) -> Iterator[Array]:
    """For each block of records that is asked about, an int64 answer for each record.

    Records have a `key` and a `count`. Those with one key, in whatever blocks, become the first of them with
    the sum of their counts. `answer` is given these merged records, for each home in turn that has any.
    `home_of` gives records their homes, by their keys; without it they are spread evenly.
    """
    with scratch_folder(scratch) as folder:
        records, places, answers = (folder / name for name in ("records", "places", "answers"))
        cuts, sizes, kind = [], [], TALLY
        for block in asked:
            numbers, merged = _merged(block)
            order, starts = by_home(home_of(merged) if home_of else merged["key"] % homes, homes)
            moved = np.empty(len(order), np.int32)
            moved[order] = np.arange(len(order))
            cuts.append(_append(records, merged.take(order)) + starts)
            sizes.append((_append(places, moved[numbers]), len(block)))
            kind = block.dtype
        starts = np.array(cuts, np.int64).reshape(-1, homes + 1)
        for home in range(homes):
            stretches = ((records, start, stop) for start, stop in starts[:, home : home + 2].tolist())
            if len(found := read_stretches(stretches, kind)):
                numbers, merged = _merged(found)
                _append(answers, np.asarray(answer(merged), np.int64)[numbers])
        # The answers lie home by home, and in each home block by block.
        lengths = np.diff(starts)
        firsts = offsets_of(lengths.T.ravel())[:-1].reshape(homes, -1).T
        for first, length, (start, size) in zip(firsts, lengths, sizes, strict=True):
            stretches = (
                (answers, *ends) for ends in zip(first.tolist(), (first + length).tolist(), strict=True)
            )
            own = read_stretches([(places, start, start + size)], np.dtype(np.int32))
            yield read_stretches(stretches, np.dtype(np.int64))[own]


def totals_by_key(asked: Iterable[tuple[Array, Array]], size: int, scratch: Path | None) -> Iterator[Array]:
    """For each block of keys and counts, each key's total over all blocks. They have about `size` in all."""
    records = (tallies(keys, counts) for keys, counts in asked)
    return by_key(records, homes_for(size), lambda merged: merged["count"], scratch)


def tallies(keys: Array, counts: Array | int = 1, dtype: np.dtype[np.void] = TALLY) -> Array:
    records = np.zeros(len(keys), dtype)
    records["key"], records["count"] = keys, counts
    return records


def homes_for(records: int) -> int:
    """Odd, since keys may all end in the same bits."""
    return records // BLOCK | 1


def _merged(records: Array) -> tuple[Array, Array]:
    """Each record's number among the merged ones, and those."""
    numbers, firsts = factorize(np.ascontiguousarray(records["key"]))
    merged = records.take(firsts)
    merged["count"] = np.bincount(numbers, records["count"])
    return numbers, merged


def _append(path: Path, records: Array) -> int:
    """Returns how many records the file had before."""
    with path.open("ab") as file:
        before = file.tell() // records.itemsize
        file.write(records.data)
    return before
