"""A feed-forward neural language model (Bengio et al. 2003).

It may also see the source words around the one that it is translating (Devlin et al. 2014).
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import factorize
from mtcore.text.vocabulary import BEGIN, END, RESERVED, UNKNOWN

_EMBEDDING, _HIDDEN, _OUTPUT = 64, 256, 128
_CLUSTERS = (500, 4000)  # Rarer words are predicted in two steps.
_MAX_WORDS = 24_000
_DROPOUT = 0.2
_WORD_DROPOUT = 0.1


class Shape(NamedTuple):
    history: int
    source_window: int  # So many source words in all; none makes it a plain language model.


class FeedForward(nn.Module):
    source_ranks: Tensor
    target_ranks: Tensor

    def __init__(self, shape: Shape, source_ranks: Array, target_ranks: Array) -> None:
        """The ranks are from `frequency_ranks`."""
        super().__init__()
        self.shape = shape
        self.register_buffer("source_ranks", torch.from_numpy(source_ranks))
        self.register_buffer("target_ranks", torch.from_numpy(target_ranks))
        self._words = int(target_ranks.max()) + 1
        self._unknown_share = np.log((target_ranks == UNKNOWN).sum())  # It stands for so many words.
        self.embedding = nn.Embedding(self._words + int(source_ranks.max()) + 1, _EMBEDDING)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.layers = nn.Sequential(
            nn.Dropout1d(_WORD_DROPOUT),
            nn.Flatten(),
            nn.Linear(sum(shape) * _EMBEDDING, _HIDDEN),
            nn.ReLU(),
            nn.Dropout(_DROPOUT),
            nn.Linear(_HIDDEN, _OUTPUT),
        )
        cutoffs = [cutoff for cutoff in _CLUSTERS if cutoff < self._words] or [self._words - 1]
        self.output = nn.AdaptiveLogSoftmaxWithLoss(
            _OUTPUT, self._words, cutoffs, div_value=2, head_bias=True
        )

    def forward(self, examples: Tensor) -> Tensor:
        """(n, context + 1) from `examples` -> (n,) log probabilities of the last column."""
        hidden = self.layers(self.embedding(examples[:, :-1]))  # (n, _OUTPUT)
        scores: Tensor = self.output(hidden, examples[:, -1].long()).output
        return scores

    def examples(self, source: Ragged, target: Ragged, links: Ragged) -> Ragged:
        """A row for each target word and sentence end: the source window, the history, and the word."""
        rows = np.repeat(np.arange(target.size), target.lengths + 1)
        offsets = target.offsets + np.arange(target.size + 1)
        places = np.arange(len(rows)) - offsets[rows]
        history = _window(
            target, self.target_ranks, rows, places - self.shape.history, self.shape.history + 1
        )
        starts = _translated_places(source, links, offsets) - self.shape.source_window // 2
        window = _window(source, self.source_ranks, rows, starts, self.shape.source_window) + self._words
        return Ragged(np.hstack([window, history]), offsets)

    def score(self, source: Ragged, target: Ragged, links: Ragged) -> Array:
        """The log probability of each target sentence. What several share is scored once."""
        examples = self.examples(source, target, links)
        numbers, firsts = factorize(examples.values @ _multipliers(examples.values.shape[1]))
        with torch.inference_mode():
            scores = self(torch.from_numpy(examples.values[firsts])).numpy()
        scores[examples.values[firsts, -1] == UNKNOWN] -= self._unknown_share
        return np.add.reduceat(scores[numbers], examples.offsets[:-1])


def frequency_ranks(text: Ragged, vocabulary_size: int) -> Array:
    """New ids, commonest first. Words seen once stand for the unknown word, and so teach what it is like."""
    counts = np.bincount(text.values, minlength=vocabulary_size)
    counts[: len(RESERVED)] = counts.max() + 2
    kept = np.argsort(-counts, kind="stable")[: min(_MAX_WORDS, int((counts > 1).sum()))]
    ranks = np.full(vocabulary_size, UNKNOWN, np.int32)
    ranks[kept] = np.arange(len(kept))
    return ranks


def _window(text: Ragged, ranks: Tensor, rows: Array, starts: Array, width: int) -> Array:
    words = ranks.numpy()[np.where(text.values < len(ranks), text.values, UNKNOWN)]
    window = np.empty((len(rows), width), np.int32)
    lengths, offsets = text.lengths[rows], text.offsets[rows]
    for column in range(width):
        places = starts + column
        inside = words.take(offsets + places, mode="clip")
        window[:, column] = np.where(places < 0, BEGIN, np.where(places < lengths, inside, END))
    return window


def _translated_places(source: Ragged, links: Ragged, offsets: Array) -> Array:
    """For each example, the middle of the source words that its word, or the next linked one, translates."""
    linked = offsets[links.row_numbers] + links.values["target"]
    counts = np.bincount(linked, minlength=offsets[-1])
    middles = np.bincount(linked, links.values["source"], offsets[-1]).astype(np.int64) // np.maximum(
        counts, 1
    )
    counts[offsets[1:] - 1], middles[offsets[1:] - 1] = 1, source.lengths
    known = np.flatnonzero(counts)
    return np.asarray(middles[known[np.searchsorted(known, np.arange(len(counts)))]])


def _multipliers(size: int) -> Array:
    return np.cumprod(np.full(size, 0x2545F4914F6CDD1D))
