"""Estimating an interpolated, modified Kneser-Ney model (Chen and Goodman 1998)."""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.discounts import discounts
from mtcore.base.hashing import factorize, pack_all
from mtcore.lm.model import NGRAM, LanguageModel, assemble
from mtcore.text.vocabulary import BEGIN, END


class _Level(NamedTuple):
    """The distinct n-grams of one length. `parents` and `suffixes` are places in the level below."""

    parents: Array
    symbols: Array
    suffixes: Array
    counts: Array
    begins_sentence: Array


def estimate(sentences: Ragged, symbols: Array, order: int) -> LanguageModel:
    """A model of `symbols[word]`. The reserved words must be their own symbols, and `order` at least 2."""
    levels = _count(sentences.mapped(symbols), int(symbols.max()) + 1, order)
    starts = np.cumsum([0, 1, *(len(level.counts) for level in levels)])
    ngrams = np.zeros(starts[-1], NGRAM)
    shorter = np.array([1 / (len(levels[0].counts) - 1)])  # Any symbol but BEGIN.
    for length, level in enumerate(levels, 1):
        counts = level.counts
        if length < order:
            contexts = np.bincount(levels[length].suffixes, minlength=len(counts))
            counts = np.where(level.begins_sentence, counts, contexts)
        taken = discounts(counts)
        totals = np.bincount(level.parents, counts, len(shorter))
        backoffs = np.bincount(level.parents, taken, len(shorter))
        backoffs = np.divide(backoffs, totals, out=np.ones(len(totals)), where=totals > 0)
        shorter = (counts - taken) / totals[level.parents] + backoffs[level.parents] * shorter[level.suffixes]

        below, here = ngrams[starts[length - 1] : starts[length]], ngrams[starts[length] : starts[length + 1]]
        below["backoff"] = np.log(backoffs)
        here["parent"], here["suffix"] = (
            level.parents + starts[length - 1],
            level.suffixes + starts[length - 1],
        )
        here["symbol"], here["probability"] = level.symbols, np.log(shorter)
        here["length"], here["is_longest"] = length, length == order
    # A word's Kneser-Ney probability assumes that its context was no help; its frequency is a fairer guess.
    seen = levels[0].counts + 0.5
    guesses = np.log(seen / seen.sum()).astype(np.float32)
    return assemble(ngrams, symbols, guesses)


def _count(sentences: Ragged, size: int, order: int) -> list[_Level]:
    lengths = sentences.lengths + 2
    text = np.full(lengths.sum(), END, np.int32)
    depths = np.arange(len(text)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    text[depths == 0] = BEGIN
    text[np.arange(len(sentences.values)) + 2 * sentences.row_numbers + 1] = sentences.values

    roots, alphabet = np.zeros(size, np.int32), np.arange(size)
    levels = [
        _Level(roots, alphabet, roots, np.bincount(text[depths > 0], minlength=size), alphabet == BEGIN)
    ]
    ending_at = text.copy()  # The number of the n-gram that ends at each place.
    for length in range(2, order + 1):
        places = np.flatnonzero(depths >= length - 1)
        numbers, firsts = factorize(pack_all(ending_at[places - 1], text[places]))
        ends = places[firsts]
        begins = depths[ends] == length - 1
        levels.append(_Level(ending_at[ends - 1], text[ends], ending_at[ends], np.bincount(numbers), begins))
        ending_at[places] = numbers
    return levels
