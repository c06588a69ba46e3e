"""Aligning word ids that come without their words."""

from collections.abc import Sequence

import numpy as np

from mtcore.align.text import Words
from mtcore.align.unsupervised import train
from mtcore.base.arrays import Array, Ragged
from mtcore.base.progress import Advance, unwatched
from mtcore.text.links import Bitext


def stem_ids(words: Sequence[str], letters: int) -> Array:
    """Ids under which the forms of a word mostly fall together."""
    stems: dict[str, int] = {}
    return np.array([stems.setdefault(word.lower()[:letters], len(stems)) for word in words], np.int32)


def align(bitext: Bitext, threshold: float, jobs: int, advance: Advance = unwatched) -> Ragged:
    """The links whose two posteriors multiply to more than `threshold`. `advance` counts to 1."""
    # Each id is spelled with two ideographs, from a range of its side's own, so that none seem cognate.
    source, target = (
        Words(ids, [chr(first + n // 2000) + chr(first + n % 2000) for n in range(ids.values.max() + 1)])
        for ids, first in zip(bitext, (0x5000, 0x7000), strict=True)
    )
    return train(source, target, jobs, advance).links(source, target, threshold, jobs)
