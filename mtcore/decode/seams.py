"""A cache of `join`. A search meets the same few words on the two sides of a seam over and over."""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import home, pack
from mtcore.base.kernels import ZERO, inline
from mtcore.lm.model import EMPTY, LanguageModel, join

_SEAM = np.dtype([("key", "i8"), ("left", "i4"), ("right", "i4"), ("gain", "f4")])
_SIZE = 1 << 15


def new_seams(models: int) -> Array:
    return np.zeros((models, _SIZE), _SEAM)


@inline
def cached_join(model: LanguageModel, seams: Array, first: int, second: int) -> tuple[float, int]:
    """As `join`. The outer edges of two closed pieces only pass through, so they are no part of the key."""
    if first == EMPTY:
        return ZERO, second
    is_open, context, head = first >= 0, first & 0xFFFFFFFF, second >> 32
    key = pack(head, 2 * context + is_open)
    seam = seams[home(key, _SIZE)]
    if seam.key != key:
        gain, edges = join(model, first if is_open else pack(~EMPTY, context), pack(head, EMPTY))
        seam.key, seam.gain, seam.left, seam.right = key, gain, edges >> 32, edges & 0xFFFFFFFF
    left = seam.left if is_open else first >> 32
    return seam.gain, pack(left, seam.right if seam.right != EMPTY else second & 0xFFFFFFFF)
