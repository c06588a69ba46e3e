"""Which sentences a network is trained on, and in what order."""

import numpy as np

from mtcore.align.text import Words
from mtcore.base.arrays import Array
from mtcore.rescore.neural.units import Batch, Pairs

_LAST_SHARE = 0.35  # Of the text, in the last epoch,
_FEWEST_UNITS = 1_200_000  # unless that is less than this.
_SMALLEST_BATCH, _LARGEST_BATCH = 1000, 3000  # In units.
_STEPS = 1000  # A short training gets smaller batches, so as to take about this many.


def likeness(text: Pairs, sample: Pairs, corpora: Array) -> Array:
    """How much each pair, and the corpus that it is from, is like the sample (Moore and Lewis 2010)."""
    own = _likeness(text.source, sample.source) + _likeness(text.target, sample.target)
    return np.asarray(own + (np.bincount(corpora, own) / np.maximum(np.bincount(corpora), 1))[corpora])


def _likeness(text: Words, sample: Words) -> Array:
    counts = text.frequencies() + 1e-9
    in_sample = dict(zip(sample.vocabulary, sample.frequencies().tolist(), strict=True))
    seen = np.array([in_sample.get(word, 0) for word in text.vocabulary])
    expected = counts * seen.sum() / counts.sum()
    ratios = np.log((seen + 2) / (expected + 2))
    sums = np.bincount(text.ids.row_numbers, ratios[text.ids.values], text.ids.size)
    return np.asarray(sums / (text.ids.lengths + 3))


def plan(text: Batch, epochs: int, seed: int) -> list[Array]:
    """The sentence numbers of each batch. `text` starts with the sentences most like the dev set.

    Each epoch keeps fewer of them than the one before (van der Wees et al. 2017).
    """
    random = np.random.default_rng(seed)
    units = np.cumsum(text.target.lengths + 1)
    sizes = np.geomspace(units[-1], min(units[-1], max(_LAST_SHARE * units[-1], _FEWEST_UNITS)), epochs)
    size = int(np.clip(sizes.sum() / _STEPS, _SMALLEST_BATCH, _LARGEST_BATCH))
    batches = []
    for kept in np.searchsorted(units, sizes.round(), side="right"):
        epoch = of_like_length(text, random.permutation(kept), size)
        batches += [epoch[number] for number in random.permutation(len(epoch))]
    return batches


def of_like_length(text: Batch, numbers: Array, size: int) -> list[Array]:
    """These sentences in batches of about `size` target units, which need little padding."""
    source, target = text.source.lengths[numbers] + 1, text.target.lengths[numbers] + 1
    band = (8 * np.log(target)).astype(np.int64)
    order = np.lexsort((np.where(band % 2, source, -source), band))
    filled = np.cumsum(np.maximum(target, source // 2)[order]) // size
    return np.split(numbers[order], np.flatnonzero(np.diff(filled)) + 1)
