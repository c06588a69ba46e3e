"""Specific word penalties: the commonest function words are put in and left out most carelessly."""

from collections.abc import Sequence

import numpy as np

from mtcore.base.arrays import Ragged
from mtcore.rescore.analysis import NBest
from mtcore.rescore.rescorer import Columns

_WORDS = 10


def commonest_words(text: Ragged, vocabulary: Sequence[str]) -> dict[str, int]:
    """With their ids."""
    counts = np.bincount(text.values)
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
    return dict([(vocabulary[word], word) for word in ranked if vocabulary[word].isalpha()][:_WORDS])


def word_penalties(words: dict[str, int], n_best: NBest) -> Columns:
    return {f"count of {word}": n_best.bags @ (n_best.types == id) for word, id in words.items()}


def pooled_word_penalty(words: dict[str, int], n_best: NBest) -> Columns:
    """One weight for all, which is harder to overfit."""
    return {"function words": n_best.bags @ np.isin(n_best.types, list(words.values()))}
