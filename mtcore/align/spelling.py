"""What the aligner sees of a word: its form with case folded, its stem, and its pairs of letters."""

import unicodedata
from collections.abc import Sequence
from itertools import filterfalse

import numpy as np

from mtcore.base.arrays import Array, offsets_of
from mtcore.base.kernels import ZERO, inline
from mtcore.base.lanes import count_bits

STEM_LETTERS = 4
_SHORT = 3  # Letter pairs that count as unshared, since short words are often alike by accident.
_ODD = np.uint64(0x9E3779B97F4A7C15)


def form_of(word: str) -> str:
    """One string for all the ways to capitalise and encode a word."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFKD", word).casefold()


def without_accents(form: str) -> str:
    return form if form.isascii() else "".join(filterfalse(unicodedata.combining, form))


def signatures(words: Sequence[str]) -> Array:
    """An int64 for each word, with a bit set for each pair of adjacent letters, its two edges included."""
    if not words:
        return np.zeros(0, np.int64)
    letters = np.frombuffer(f" {' '.join(words)} ".encode("utf-32-le"), "<u4").astype(np.uint64)
    hashes = (letters[:-1] << np.uint64(32) | letters[1:]) * _ODD
    bits = np.uint64(1) << ((hashes ^ hashes >> np.uint64(29)) * _ODD >> np.uint64(58))
    starts = offsets_of([len(word) + 1 for word in words])[:-1]
    return np.asarray(np.bitwise_or.reduceat(bits, starts).view(np.int64))


@inline
def likeness(first: int, second: int) -> float:
    """From the Dice coefficient of two signatures: 0 at chance level, and nearly 1 for equal long words."""
    size = count_bits(first) + count_bits(second) + _SHORT
    excess = 16 * count_bits(first & second) - 3 * size  # Over a coefficient of 3/8, in whole numbers.
    if excess <= 0:
        return ZERO
    share = np.float32(excess) / np.float32(5 * size)
    return share * share  # type: ignore[return-value]
