"""Two aligners, one for each direction, that learn only from the links they agree on (Liang et al. 2006).

Both read one table of expected link counts, each dividing by its own side's totals.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mtcore.align.first_hmm import Trellis, hmm_posteriors, model1_posteriors, new_trellis
from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.hashing import MISSING, find_key, index_keys, pack
from mtcore.base.kernels import helper, kernel, row_of
from mtcore.base.progress import Advance, unwatched
from mtcore.base.threads import ordered_map, shards
from mtcore.text.links import LINK, Bitext

MODEL1_ROUNDS = HMM_ROUNDS = 4
_SHARD = 2000
_LONGEST = 1024
_SMOOTHING = 1e-4
_NEGLIGIBLE = 1e-5
_JUMP_FLOOR = 0.01  # Without it, a word that moves far is soon left unlinked.


class _Side(NamedTuple):
    """float32, for the direction that emits this side's words."""

    totals: Array  # Expected links of each word.
    empty: Array  # p(word | the empty word)
    jumps: Array


class Model(NamedTuple):
    pairs: Array  # The keys of the word pairs that may be linked.
    pair_index: Array
    counts: Array
    source: _Side
    target: _Side


class _Expectation(NamedTuple):
    """Of one shard. `agreed` and `slots` have a cell for each two words of each sentence."""

    agreed: Array
    slots: Array
    jumps: Array  # (2, 2L + 1), source then target
    forward: Array
    backward: Array


def stem_ids(words: Sequence[str], letters: int) -> Array:
    """Ids under which the forms of a word mostly fall together."""
    stems: dict[str, int] = {}
    return np.array([stems.setdefault(word.lower()[:letters], len(stems)) for word in words], np.int32)


def align(bitext: Bitext, threshold: float, jobs: int, advance: Advance = unwatched) -> Ragged:
    """The links whose two posteriors multiply to more than `threshold`. `advance` counts to 1."""
    model = fit(bitext, jobs, advance)
    return Ragged.join(links_above(part, agreed(model, part).agreed, threshold) for part in _parts(bitext))


def _parts(bitext: Bitext) -> list[Bitext]:
    return [
        Bitext(*(side.take(np.array(numbers)) for side in bitext))
        for numbers in shards(bitext.source.size, _SHARD)
    ]


def agreed(model: Model, part: Bitext) -> _Expectation:
    return _expect(model, _LONGEST, True, part)


def fit(bitext: Bitext, jobs: int, advance: Advance) -> Model:
    parts, longest = _parts(bitext), _LONGEST
    model = _uniform_model(bitext, parts, longest)
    rounds = MODEL1_ROUNDS + HMM_ROUNDS
    for number in range(rounds):
        counts, jumps = np.zeros(len(model.pairs) + 1), np.zeros((2, 2 * longest + 1))
        for found in ordered_map(partial(_expect, model, longest, number >= MODEL1_ROUNDS), parts, jobs):
            np.add.at(counts, found.slots, found.agreed.astype(float))
            jumps += found.jumps
            advance(1 / rounds / len(parts))
        model = _maximize(bitext, model.pairs, counts[:MISSING], jumps)
    return model


def _uniform_model(bitext: Bitext, parts: Sequence[Bitext], longest: int) -> Model:
    pairs = _distinct(np.concatenate([_distinct(_pairs_in(part)) for part in parts]))
    sides = []
    for side in bitext:
        words = np.ones(side.values.max() + 2, np.float32)
        sides.append(_Side(words, words, np.ones(2 * longest + 1, np.float32)))
    return Model(pairs, index_keys(pairs), np.ones(len(pairs), np.float32), *sides)


def _distinct(keys: Array) -> Array:
    keys.sort()
    return keys.compress(np.append(True, keys[1:] != keys[:-1]))


@kernel
def _pairs_in(part: Bitext) -> Array:
    source, target = part
    pairs = np.empty(_cells(part), np.int64)
    cell = 0
    for sentence in range(len(source.offsets) - 1):
        for first in row_of(source, sentence):
            for second in row_of(target, sentence):
                pairs[cell] = pack(first, second)
                cell += 1
    return pairs


@helper
def _cells(part: Bitext) -> int:
    rows, columns = part.source.offsets, part.target.offsets
    cells = 0
    for sentence in range(len(rows) - 1):
        cells += (rows[sentence + 1] - rows[sentence]) * (columns[sentence + 1] - columns[sentence])
    return cells


def _maximize(bitext: Bitext, pairs: Array, counts: Array, jumps: Array) -> Model:
    sides = []
    for side, words, side_jumps in zip(bitext, (pairs >> 32, pairs & 0xFFFFFFFF), jumps, strict=True):
        seen = np.bincount(side.values, minlength=side.values.max() + 2)
        totals = np.bincount(words, counts, len(seen))
        unlinked = np.maximum(seen - totals, 0) + _SMOOTHING
        if not side_jumps.any():  # Before the first HMM round: mostly to the next word.
            side_jumps = 0.6 ** np.abs(np.arange(len(side_jumps)) - len(side_jumps) // 2 - 1.0)
        weights = side_jumps / side_jumps.sum() + _JUMP_FLOOR
        arrays = (totals + _SMOOTHING * 1000, unlinked / unlinked.sum(), weights)
        sides.append(_Side(*(array.astype(np.float32) for array in arrays)))
    kept = counts > _NEGLIGIBLE * np.minimum(1, np.minimum(*_totals_by_pair(pairs, *sides)))
    return Model(pairs[kept], index_keys(pairs[kept]), counts[kept].astype(np.float32), *sides)


def _totals_by_pair(pairs: Array, source: _Side, target: _Side) -> tuple[Array, Array]:
    return source.totals[pairs >> 32], target.totals[pairs & 0xFFFFFFFF]


def _expect(model: Model, longest: int, use_hmm: bool, part: Bitext) -> _Expectation:
    return _Expectation(*_agree(model, part, use_hmm, new_trellis(longest)))


@kernel
def _agree(model: Model, part: Bitext, use_hmm: bool, trellis: Trellis) -> tuple[Array, ...]:
    longest = len(trellis.scales)
    agreed, slots = np.empty(_cells(part), np.float32), np.empty(_cells(part), np.int32)
    forward, backward = np.empty_like(agreed), np.empty_like(agreed)
    jumps = np.zeros((2, 2 * longest + 1), np.float32)
    transposed, empty = np.empty(longest * longest, np.float32), np.empty((2, longest), np.float32)
    cell = 0
    for sentence in range(len(part.source.offsets) - 1):
        source = row_of(part.source, sentence)
        target = row_of(part.target, sentence)
        rows, columns = len(source), len(target)
        if rows * columns == 0:
            continue
        by_source = agreed[cell : cell + rows * columns].reshape(rows, columns)
        by_target = transposed[: rows * columns].reshape(columns, rows)
        for row in range(rows):
            empty[0, row] = model.source.empty[source[row]]
            for column in range(columns):
                slot = slots[cell] = find_key(
                    model.pairs, model.pair_index, pack(source[row], target[column])
                )
                count = np.float32(1e-9) if slot == MISSING else model.counts[slot]
                by_source[row, column] = count / model.target.totals[target[column]]
                by_target[column, row] = count / model.source.totals[source[row]]
                cell += 1
        for column in range(columns):
            empty[1, column] = model.target.empty[target[column]]
        if use_hmm:
            hmm_posteriors(by_source, empty[0], model.source.jumps, jumps[0], trellis)
            hmm_posteriors(by_target, empty[1], model.target.jumps, jumps[1], trellis)
        else:
            model1_posteriors(by_source, empty[0])
            model1_posteriors(by_target, empty[1])
        for row in range(rows):
            for column in range(columns):
                forward[cell - (rows - row) * columns + column] = by_target[column, row]
                backward[cell - (rows - row) * columns + column] = by_source[row, column]
                by_source[row, column] *= by_target[column, row]
    return agreed, slots, jumps, forward, backward


def links_above(part: Bitext, agreed: Array, threshold: float) -> Ragged:
    columns = part.target.lengths
    starts = offsets_of(part.source.lengths * columns)
    cells = np.flatnonzero(agreed > threshold)
    sentences = np.searchsorted(starts, cells, side="right") - 1
    links = np.empty(len(cells), LINK)
    links["source"], links["target"] = np.divmod(cells - starts[sentences], columns[sentences])
    return Ragged(links, np.searchsorted(cells, starts))
