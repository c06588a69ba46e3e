"""What the aligner sees of a word: its form with case folded, its stem, and its pairs of letters."""

import unicodedata
from collections.abc import Sequence

import numpy as np

from mtcore.align.lanes import count_bits
from mtcore.base.arrays import Array, offsets_of
from mtcore.base.kernels import ZERO, inline

STEM_LETTERS = 4
_ODD = np.uint64(0x9E3779B97F4A7C15)


def form_of(word: str) -> str:
    """One string for all the ways to capitalise and encode a word."""
    return word.lower() if word.isascii() else unicodedata.normalize("NFKD", word).casefold()


def without_accents(form: str) -> str:
    return form if form.isascii() else "".join(sign for sign in form if not unicodedata.combining(sign))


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
    """0 for signatures whose Dice coefficient is up to 3/8, rising to 1 for equal ones."""
    shared, size = 2 * count_bits(first & second), count_bits(first) + count_bits(second)
    if 8 * shared <= 3 * size:
        return ZERO
    excess = np.float32(8 * shared - 3 * size) / np.float32(5 * size)
    return excess * excess  # type: ignore[return-value]
