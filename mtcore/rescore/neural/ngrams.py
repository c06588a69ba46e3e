"""Feed-forward models, which predict a word from a fixed number of others."""

from abc import abstractmethod

import numpy as np
import torch
from torch import Tensor, nn

from mtcore.base.arrays import Array, Ragged
from mtcore.base.rows import distinct_rows
from mtcore.rescore.neural import settings
from mtcore.rescore.neural.hardware import rounded_up
from mtcore.rescore.neural.layers import dropped, normalized
from mtcore.rescore.neural.network import Network, Reading, summed
from mtcore.rescore.neural.units import Batch, Units, places_of
from mtcore.syntax.dependencies import ROOT
from mtcore.text.vocabulary import BEGIN, END

EMPTY = -1


class NgramModel(Network):
    """Embeddings side by side, and one hidden layer (Bengio et al. 2003)."""

    def __init__(self, units: Units, width: int, slots: int) -> None:
        super().__init__(units, width // 2)
        self.hidden, self.output = nn.Linear(slots * width // 2, 2 * width), nn.Linear(2 * width, width // 2)
        self.gain = nn.Parameter(torch.ones(width // 2))

    @abstractmethod
    def ngrams(self, batch: Batch) -> Ragged:
        """For each sentence, rows of (slots + 1) ids: a context, then the word to predict."""

    def embed(self, contexts: Tensor) -> Tensor:
        embeddings: Tensor = self.lexicon(contexts)
        return embeddings

    def forward(self, contexts: Tensor) -> Tensor:
        """(n, slots) -> (n, embedding)"""
        embeddings = dropped(self.embed(contexts).to(self.precision), self.training).flatten(1)
        return normalized(self.output(self.hidden(embeddings).relu_())) * self.gain

    def read(self, batch: Batch) -> list[Reading]:
        ngrams = self.ngrams(batch)
        ids = self.tensor(ngrams.values)
        return [Reading(self(ids[:, :-1]), ids[:, -1], self.tensor(ngrams.row_numbers))]

    def score(self, batch: Batch, reach: int | None = None) -> Tensor:
        ngrams = self.ngrams(batch)
        numbers, firsts = distinct_rows(ngrams.values)
        ids = rounded_up(self.tensor(ngrams.values[firsts]))
        scores = self.lexicon.scores(self(ids[:, :-1]), ids[:, -1])
        return summed(scores[self.tensor(numbers)], self.tensor(ngrams.row_numbers), ngrams.size)


class FeedForward(NgramModel):
    """From the words before, and perhaps the source words around the one translated (Devlin et al. 2014)."""

    def __init__(self, units: Units, width: int, shape: settings.FeedForward) -> None:
        super().__init__(units, width, shape.history + shape.source_window)
        self._history, self._window = shape.history, shape.source_window

    def ngrams(self, batch: Batch) -> Ragged:
        target = batch.target
        rows = np.repeat(np.arange(target.size), target.lengths + 1)
        offsets = target.offsets + np.arange(target.size + 1)
        places = np.arange(len(rows)) - offsets[rows]
        ngrams = _window(target, rows, places - self._history, self._history + 1)
        if self._window:
            assert batch.links is not None
            starts = _translated_places(batch.source, batch.links, offsets) - self._window // 2
            ngrams = np.hstack([_window(batch.source, rows, starts, self._window), ngrams])
        return Ragged(ngrams, offsets)


class DependencyModel(NgramModel):
    """From the parent, the grandparent and the two nearest siblings to the left (Sennrich 2015)."""

    def __init__(self, units: Units, width: int) -> None:
        super().__init__(units, width, slots=4)
        self._mean: Tensor | None = None

    def ngrams(self, batch: Batch) -> Ragged:
        assert batch.heads is not None
        heads, size = batch.heads.values, len(batch.heads.values)
        starts = np.arange(size) - places_of(batch.heads)
        # Places in the whole batch. One past its end is the empty slot, whose relatives are empty too.
        parents, siblings = (
            np.append(np.where(heads == ROOT, size, starts + heads), size),
            np.full(size + 1, size),
        )
        families = np.where(heads == ROOT, ~starts, parents[:-1])
        order = np.argsort(families, kind="stable")
        follows = families[order[1:]] == families[order[:-1]]
        siblings[order[1:][follows]] = order[:-1][follows]
        relatives = np.stack(
            [parents, parents[parents], siblings, siblings[siblings], np.arange(size + 1)], 1
        )
        return Ragged(np.append(batch.target.values["id"], EMPTY)[relatives[:-1]], batch.target.offsets)

    def embed(self, contexts: Tensor) -> Tensor:
        """An empty slot holds the mean embedding of the words of the training text."""
        mean = self._mean
        if mean is None:
            mean = self.lexicon.mean()
        self._mean = None if self.training else mean
        return torch.where(contexts[..., None] == EMPTY, mean, self.lexicon(contexts.clamp(min=0)))

    def train(self, mode: bool = True) -> "DependencyModel":
        self._mean = None
        return super().train(mode)


def _window(text: Ragged, rows: Array, starts: Array, width: int) -> Array:
    places = starts[:, None] + np.arange(width)
    inside = np.append(text.values["id"], END).take(text.offsets[rows, None] + places, mode="clip")
    return np.where(places < 0, BEGIN, np.where(places < text.lengths[rows, None], inside, END))


def _translated_places(source: Ragged, links: Ragged, offsets: Array) -> Array:
    """For each n-gram, the middle of the source words that its word, or the next linked one, translates."""
    linked = offsets[links.row_numbers] + links.values["target"]
    counts = np.bincount(linked, minlength=offsets[-1])
    sums = np.bincount(linked, links.values["source"], offsets[-1]).astype(np.int64)
    middles = sums // np.maximum(counts, 1)
    counts[offsets[1:] - 1], middles[offsets[1:] - 1] = 1, source.lengths
    known = np.flatnonzero(counts)
    return np.asarray(middles[known[np.searchsorted(known, np.arange(len(counts)))]])
