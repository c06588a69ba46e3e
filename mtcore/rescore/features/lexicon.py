"""IBM Model 1 (Brown et al. 1993) in both directions, and the features that look words up in it.

BEGIN stands for the empty word, at the start of both sentences.
"""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import MISSING, factorize, find_key, find_keys, index_keys, pack, pack_all
from mtcore.base.kernels import helper, kernel, row_of
from mtcore.rescore.analysis import NBest
from mtcore.rescore.rescorer import Columns
from mtcore.text.links import Bitext
from mtcore.text.vocabulary import BEGIN, UNKNOWN

DIRECT, INVERSE = 0, 1
FLOOR = 1e-6  # The chance of words that were never seen together.
_ROUNDS = 5
_MAX_CELLS = 150_000_000
_PART = 10_000_000
_TRANSLATES = 0.03  # A word with this chance in either direction is a translation.


class Lexicon(NamedTuple):
    keys: Array  # A source and a target word, packed.
    table: Array
    chances: Array  # (keys, 2): p(target | source), p(source | target)
    source_content: Array  # For each word, whether it is a content word.
    target_content: Array
    unlinked: Array  # For each target word, how often it translates nothing.

    def matrix(self, source: Array, target: Array) -> Array:
        """(source, target, 2) chances."""
        return _look_up(self.keys, self.table, self.chances, source.astype(np.int32), target.astype(np.int32))

    def unlinked_share(self, target: Array) -> Array:
        return np.asarray(self.unlinked[np.where(target < len(self.unlinked), target, UNKNOWN)])


def train_lexicon(bitext: Bitext, links: Ragged, sizes: tuple[int, int]) -> Lexicon:
    """`sizes` are the two vocabularies'. Of a large corpus, Model 1 learns from evenly spaced pairs."""
    cells = (bitext.source.lengths + 1) * (bitext.target.lengths + 1)
    chosen = np.arange(0, len(cells), cells.sum() // _MAX_CELLS + 1)
    runs = np.split(chosen, np.flatnonzero(np.diff(np.cumsum(cells[chosen]) // _PART)) + 1)
    parts = [Bitext(*(_with_empty_word(side.take(run)) for side in bitext)) for run in runs]
    keys = _distinct(np.concatenate([_distinct(_cells(part)) for part in parts]))
    table = index_keys(keys)
    places = [find_keys(keys, table, _cells(part)) for part in parts]
    givens = (keys >> 32).astype(np.int32), keys.astype(np.int32)
    chances = np.ones((len(keys), 2), np.float32)
    for _ in range(_ROUNDS):
        counts = np.zeros_like(chances)
        for part, found in zip(parts, places, strict=True):
            _expect(part, found, chances, counts)
        for side, given in enumerate(givens):
            chances[:, side] = counts[:, side] / np.maximum(np.bincount(given, counts[:, side]), 1e-30)[given]
    is_kept = (chances.max(axis=1) > 100 * FLOOR) | (givens[0] == BEGIN) | (givens[1] == BEGIN)

    source, target = (np.bincount(side.values, minlength=n) for side, n in zip(bitext, sizes, strict=True))
    is_unlinked = np.ones(len(bitext.target.values), bool)
    is_unlinked[bitext.target.offsets[links.row_numbers] + links.values["target"]] = False
    unlinked = (np.bincount(bitext.target.values, is_unlinked, len(target)) + 0.1) / (target + 1)
    keys, chances = keys[is_kept], np.maximum(chances[is_kept], FLOOR)
    return Lexicon(keys, index_keys(keys), chances, _is_content(source), _is_content(target), unlinked)


def _with_empty_word(text: Ragged) -> Ragged:
    return Ragged(np.insert(text.values, text.offsets[:-1], BEGIN), text.offsets + np.arange(text.size + 1))


def _cells(part: Bitext) -> Array:
    """The keys of each source word with each target word of its sentence."""
    targets = part.target.take(part.source.row_numbers)
    return pack_all(np.repeat(part.source.values, targets.lengths), targets.values)


def _distinct(keys: Array) -> Array:
    return np.asarray(keys[factorize(keys)[1]])


def _is_content(counts: Array) -> Array:
    """In any language, the few commonest words that make half of a text are its function words."""
    ranked = np.sort(counts)
    return np.asarray(counts < ranked[np.searchsorted(np.cumsum(ranked), counts.sum() / 2)])


@kernel
def _expect(part: Bitext, places: Array, chances: Array, counts: Array) -> None:
    """Adds the expected links of both directions to `counts`."""
    first = 0
    for sentence in range(len(part.source.offsets) - 1):
        height, width = len(row_of(part.source, sentence)), len(row_of(part.target, sentence))
        for word in range(1, width):
            _share(places[first + word : first + height * width : width], DIRECT, chances, counts)
        for word in range(1, height):
            _share(places[first + word * width : first + (word + 1) * width : 1], INVERSE, chances, counts)
        first += height * width


@helper
def _share(places: Array, direction: int, chances: Array, counts: Array) -> None:
    total = 0.0
    for place in places:
        total += chances[place, direction]
    for place in places:
        counts[place, direction] += chances[place, direction] / total


@kernel
def _look_up(keys: Array, table: Array, chances: Array, source: Array, target: Array) -> Array:
    found = np.full((len(source), len(target), 2), FLOOR)
    for i in range(len(source)):
        for j in range(len(target)):
            place = find_key(keys, table, pack(source[i], target[j]))
            if place != MISSING:
                found[i, j, DIRECT], found[i, j, INVERSE] = chances[place, DIRECT], chances[place, INVERSE]
    return found


def inverse_model_1(lexicon: Lexicon, n_best: NBest) -> Columns:
    """log p(source | hypothesis): each source word wants a word that accounts for it."""
    chances = lexicon.matrix(n_best.source, np.append(BEGIN, n_best.types))[:, :, INVERSE]
    sums = chances[:, 0] + n_best.bags @ chances[:, 1:].T  # (hypotheses, source)
    return {"inverse model 1": np.log(sums / (n_best.hypotheses.lengths[:, None] + 1)).sum(axis=1)}


def direct_model_1(lexicon: Lexicon, n_best: NBest) -> Columns:
    """log p(hypothesis | source)"""
    chances = lexicon.matrix(np.append(BEGIN, n_best.source), n_best.types)[:, :, DIRECT]
    return {"direct model 1": n_best.bags @ np.log(chances.mean(axis=0))}


def missing_words(lexicon: Lexicon, n_best: NBest) -> Columns:
    """The source's content words that a hypothesis has no translation or copy of, and the reverse."""
    types, spelled = n_best.types, np.array(n_best.spell(n_best.types), object)
    matches = lexicon.matrix(n_best.source, types).max(axis=2) >= _TRANSLATES  # (source, types)
    matches |= np.array(n_best.source_words, object)[:, None] == spelled
    missing = (n_best.bags @ matches.T == 0) @ lexicon.source_content[n_best.source].astype(int)
    is_content = lexicon.target_content[np.where(types < len(lexicon.target_content), types, UNKNOWN)]
    return {"missing words": missing, "unfounded words": n_best.bags @ (is_content & ~matches.any(axis=0))}
