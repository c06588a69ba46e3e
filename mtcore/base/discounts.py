"""The absolute discounts of modified Kneser-Ney smoothing (Chen and Goodman 1998)."""

import numpy as np

from mtcore.base.arrays import Array

_FOR_TINY_DATA = np.array([0, 0.5, 1, 1.5])


def discounts(counts: Array) -> Array:
    """What to take from each count, estimated from how many are 1, 2, 3 and 4."""
    having = np.bincount(np.minimum(counts, 5), minlength=6)
    amounts = _FOR_TINY_DATA
    if having[1:5].all():
        scale = having[1] / (having[1] + 2 * having[2])
        estimates = np.array([k - (k + 1) * scale * having[k + 1] / having[k] for k in (1, 2, 3)])
        if (estimates > 0).all():
            amounts = np.append(0, estimates)
    return np.asarray(amounts[np.minimum(counts, 3)])
