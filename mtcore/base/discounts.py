"""The absolute discounts of modified Kneser-Ney smoothing (Chen and Goodman 1998)."""

import numpy as np

from mtcore.base.arrays import Array

_FOR_TINY_DATA = np.array([0, 0.5, 1, 1.5])


def counts_of_counts(counts: Array) -> Array:
    """How many are 0, 1, 2, 3, 4 and more."""
    return np.bincount(np.minimum(counts, 5), minlength=6)


def discounts(counts: Array, having: Array | None = None) -> Array:
    """What to take from each count. If they are a part of all, `having` is `counts_of_counts` of all."""
    having = counts_of_counts(counts) if having is None else having
    amounts = _FOR_TINY_DATA
    if having[1:5].all():
        scale = having[1] / (having[1] + 2 * having[2])
        estimates = np.array([k - (k + 1) * scale * having[k + 1] / having[k] for k in (1, 2, 3)])
        if (estimates > 0).all():
            amounts = np.append(0, estimates)
    return np.asarray(amounts[np.minimum(counts, 3)])
