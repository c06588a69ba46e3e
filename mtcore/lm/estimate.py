"""Estimating an interpolated, modified Kneser-Ney model (Chen and Goodman 1998).

The text and the n-grams stay on disk. The n-grams of one length are numbered, and later smoothed, in pieces
that each hold all the n-grams of some contexts.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.discounts import counts_of_counts, discounts
from mtcore.base.hashing import pack_all
from mtcore.base.spill import TALLY, ArrayFile, blocks, by_key, rows_in, runs, scratch_folder, tallies
from mtcore.lm.model import NGRAM, LanguageModel, assemble
from mtcore.text.vocabulary import BEGIN, END

_COUNTED = np.dtype([*TALLY.descr, ("suffix", "i4"), ("begins_sentence", "?")], align=True)
"""An n-gram. Its key is its parent and its last symbol. Parent and suffix are places in the level below."""


class _Level(NamedTuple):
    """The distinct n-grams of one length."""

    ngrams: Array  # _COUNTED records
    pieces: list[slice]


class _Text(NamedTuple):
    """Sentences with BEGIN and END, end to end."""

    symbols: Array
    depths: Array  # How far each is from its BEGIN, up to the model's order.
    ending_at: Array  # The number of the n-gram that ends there, in the newest level.
    runs: list[slice]  # Of whole sentences.


def estimate(sentences: Ragged, symbols: Array, order: int, scratch: Path | None = None) -> LanguageModel:
    """A model of `symbols[word]`. The reserved words must be their own symbols, and `order` at least 2.

    Its n-grams are mapped from a file in `scratch`, which takes room until the model is dropped.
    """
    with scratch_folder(scratch) as folder:
        text = _padded(sentences, symbols, order, folder)
        levels = [_unigrams(text, int(symbols.max()) + 1)]
        for length in range(2, order + 1):
            levels.append(_count(text, length, levels[-1], folder))
        ngrams = _smooth(levels, folder)
    # A word's Kneser-Ney probability assumes that its context was no help; its frequency is a fairer guess.
    seen = levels[0].ngrams["count"] + 0.5
    return assemble(ngrams, symbols, np.log(seen / seen.sum()).astype(np.float32))


def _padded(sentences: Ragged, symbols: Array, order: int, folder: Path) -> _Text:
    text, ending_at = (ArrayFile(folder / name, np.int32) for name in ("text", "ending at"))
    depths, padded_runs = ArrayFile(folder / "depths", np.uint8), []
    for run in runs(sentences.offsets):
        rows = rows_in(sentences, run).mapped(symbols)
        lengths = rows.lengths + 2
        padded = np.full(lengths.sum(), END, np.int32)
        places = np.arange(len(padded)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        padded[places == 0] = BEGIN
        padded[np.arange(len(rows.values)) + 2 * rows.row_numbers + 1] = rows.values
        padded_runs.append(slice(text.size, text.size + len(padded)))
        text.append(padded)
        ending_at.append(padded)
        depths.append(np.minimum(places, order))
    return _Text(text.mapped(), depths.mapped(), ending_at.mapped(to_change=True), padded_runs)


def _unigrams(text: _Text, size: int) -> _Level:
    unigrams = tallies(np.arange(size), 0, _COUNTED)
    for run in text.runs:
        unigrams["count"] += np.bincount(text.symbols[run][text.depths[run] > 0], minlength=size)
    unigrams["begins_sentence"][BEGIN] = True
    return _Level(unigrams, [slice(0, size)])


def _count(text: _Text, length: int, below: _Level, folder: Path) -> _Level:
    """Also brings `text.ending_at` up to this length."""
    ngrams, pieces = ArrayFile(folder / f"{length}-grams", _COUNTED), []

    def ends(run: slice) -> Array:
        return np.flatnonzero(text.depths[run] >= length - 1) + int(run.start)

    def occurrences(places: Array) -> Array:
        found = tallies(pack_all(text.ending_at[places - 1], text.symbols[places]), 1, _COUNTED)
        found["suffix"], found["begins_sentence"] = text.ending_at[places], text.depths[places] == length - 1
        return found

    def number(distinct: Array) -> Array:
        pieces.append(slice(ngrams.size, ngrams.size + len(distinct)))
        ngrams.append(distinct)
        return np.arange(pieces[-1].start, pieces[-1].stop)

    firsts = np.array([0, *_cuts(below.ngrams["count"])]) << 32
    numbered = by_key(
        (occurrences(ends(run)) for run in text.runs),
        len(firsts),
        number,
        folder,
        lambda found: np.searchsorted(firsts, found["key"], side="right") - 1,
    )
    for run, numbers in zip(text.runs, numbered, strict=True):
        text.ending_at[ends(run)] = numbers
    return _Level(ngrams.mapped(), pieces)


def _cuts(counts: Array) -> Iterator[int]:
    """Where to part the contexts, so that those between two cuts occur about a block's worth of times."""
    for block in blocks(len(counts)):
        yield from (block.start + run.stop for run in runs(offsets_of(counts[block])))


def _smooth(levels: list[_Level], folder: Path) -> Array:
    """NGRAM records, with all but their `followers`."""
    starts = np.cumsum([0, 1, *(len(level.ngrams) for level in levels)])
    file = ArrayFile(folder / "ngrams", NGRAM)
    for block in blocks(starts[-1]):
        file.append(np.zeros(block.stop - block.start, NGRAM))
    ngrams = file.mapped(to_change=True).view(NGRAM)
    shorter = np.array([1 / (len(levels[0].ngrams) - 1)])  # Any symbol but BEGIN.
    for length, level in enumerate(levels, 1):
        below, here = ngrams[starts[length - 1] : starts[length]], ngrams[starts[length] : starts[length + 1]]
        adjusted = _adjusted_counts(level, levels[length] if length < len(levels) else None)
        having = sum((counts_of_counts(adjusted[piece]) for piece in level.pieces), np.zeros(1, np.int64))
        probabilities = ArrayFile(folder / f"{length}-gram probabilities", float)
        for piece in level.pieces:
            found, counts, done = level.ngrams[piece], adjusted[piece], here[piece]
            parents = found["key"] >> 32
            contexts, taken = parents - parents.min(), discounts(counts, having)
            totals = np.bincount(contexts, counts)[contexts]
            backoffs = np.bincount(contexts, taken)[contexts] / totals
            probability = (counts - taken) / totals + backoffs * shorter[found["suffix"]]
            probabilities.append(probability)

            below["backoff"][parents] = np.log(backoffs)
            done["parent"], done["suffix"] = (
                parents + starts[length - 1],
                found["suffix"] + starts[length - 1],
            )
            done["symbol"], done["probability"] = found["key"] & 0xFFFFFFFF, np.log(probability)
            done["length"], done["is_longest"] = length, length == len(levels)
        shorter = probabilities.mapped()
    return ngrams


def _adjusted_counts(level: _Level, above: _Level | None) -> Array:
    """Below the top, an n-gram counts once for each symbol that is seen before it."""
    if not above:
        return level.ngrams["count"]
    counts = np.zeros(len(level.ngrams), np.int32)
    for piece in above.pieces:
        np.add.at(counts, above.ngrams["suffix"][piece], np.int32(1))
    for piece in level.pieces:
        np.copyto(counts[piece], level.ngrams["count"][piece], where=level.ngrams["begins_sentence"][piece])
    return counts
