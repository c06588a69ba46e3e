"""Finding the equal rows of a table of integers."""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import factorize, mix
from mtcore.base.kernels import kernel


def distinct_rows(table: Array) -> tuple[Array, Array]:
    """As `factorize`, by a 64-bit hash of each row."""
    return factorize(_hashes(np.ascontiguousarray(table, np.int64)))


@kernel
def _hashes(table: Array) -> Array:
    hashes = np.ones(len(table), np.int64)
    for row in range(len(table)):
        for value in table[row]:
            hashes[row] = mix(hashes[row], value)
    return hashes
