"""Keys for pairs of keys."""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import mix
from mtcore.base.kernels import kernel


def joined(first: Array, second: Array) -> Array:
    """An int64 key for each ordered pair of integers."""
    return _joined(*(np.require(keys, np.int64, ["C", "W"]) for keys in (first, second)))


@kernel
def _joined(first: Array, second: Array) -> Array:
    keys = np.empty(len(first), np.int64)
    for place in range(len(keys)):
        keys[place] = mix(mix(1, first[place]), second[place])
    return keys
