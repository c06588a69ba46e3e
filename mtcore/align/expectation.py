"""The E step: both directions' link posteriors, whose product is a link's chance (Liang et al. 2006)."""

from typing import NamedTuple

import numpy as np

from mtcore.align.association import EXPECTED, WORD, Lexicon, Sheet, associate, new_sheet
from mtcore.align.hmm import (
    IS_NEAR,
    JUMPS,
    Trellis,
    clear,
    infer,
    jumps_taken,
    new_trellis,
    row_start,
    set_jumps,
)
from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import ZERO, helper, inline, kernel, row_of
from mtcore.base.lanes import LANES, load, spread, store, total
from mtcore.text.links import LINK, Bitext

CANDIDATE = np.dtype([*LINK.descr, ("forward", "f4"), ("backward", "f4"), ("chance", "f4")])
"""A link and its posteriors: forward each target word picks a source word, and backward the reverse."""

ASSOCIATION, MODEL_1, HMM, HMM_COUNTING_JUMPS = range(4)
EDGE = 1
"""The habit of a sentence's start and end."""
_ARRIVING, _FOLLOWING = range(2)
LONG_SENTENCE = 40
_DIAGONAL = np.float32(2)
_STRAY = np.float32(2e-3)


class Side(NamedTuple):
    """One language, and the direction in which its words pick their links."""

    words: Array  # WORD records, by the text's own word ids.
    # (habits, 2, JUMPS). A jump weighs the product of a factor of the word that jumps, and one of the word
    # before it: so a French adjective learns to step back, and an article to share its noun's link.
    jumps: Array


class Query(NamedTuple):
    """What to work out, and which links to return."""

    model: int
    least: float  # Those whose chance is over this,
    alone: float = np.inf  # and those whose two posteriors add up to more than this.
    lenience: float = 0.0  # How much a direction's vote for a link counts for the next word's link too.


class Expectation(NamedTuple):
    candidates: Ragged
    source_jumps: Array  # Expected counts, shaped like `Side.jumps`.
    target_jumps: Array


class _Direction(NamedTuple):
    """Scratch space for one side's sentence."""

    words: Array
    empty: Array
    strays: Array  # The weight of each link if it is made without a jump; laid out as in the trellis.
    trellis: Trellis


def _new_direction(longest: int) -> _Direction:
    trellis = new_trellis(longest)
    strays = np.zeros(len(trellis.cells), np.float32)
    return _Direction(np.zeros(longest, WORD), np.zeros(longest, np.float32), strays, trellis)


def expect(
    part: Bitext, source: Side, target: Side, lexicon: Lexicon, query: Query, own: Ragged | None = None
) -> Expectation:
    """`own` has the part's EXPECTED links, if they are in the lexicon's counts and should be left out."""
    longest = int(max(side.lengths.max(initial=0) for side in part))
    by_source, by_target = _new_direction(longest), _new_direction(longest)
    if own is None:
        own = Ragged(np.zeros(0, EXPECTED), np.zeros_like(part.source.offsets))
    found = _expect(part, source, target, lexicon, query, own, new_sheet(longest), by_source, by_target)
    return Expectation(Ragged(*found[:2]), *found[2:])


@kernel
def _expect(
    part: Bitext,
    source: Side,
    target: Side,
    lexicon: Lexicon,
    query: Query,
    own: Ragged,
    sheet: Sheet,
    by_source: _Direction,
    by_target: _Direction,
) -> tuple[Array, Array, Array, Array]:
    offsets = np.zeros(len(own.offsets), np.int64)
    source_jumps, target_jumps = (
        np.zeros(source.jumps.shape, np.float32),
        np.zeros(target.jumps.shape, np.float32),
    )
    cells = 0
    for sentence in range(len(offsets) - 1):
        cells += len(row_of(part.source, sentence)) * len(row_of(part.target, sentence))
    candidates = np.empty(cells, CANDIDATE)  # Only the pages that get written take memory.
    found = 0
    for sentence in range(len(offsets) - 1):
        rows = _read(row_of(part.source, sentence), source.words, by_source)
        columns = _read(row_of(part.target, sentence), target.words, by_target)
        backward, forward = by_source.trellis.cells, by_target.trellis.cells
        if rows and columns:
            clear(rows, columns, by_source.trellis)
            clear(columns, rows, by_target.trellis)
            associate(
                by_source.words[:rows],
                by_target.words[:columns],
                lexicon,
                row_of(own, sentence),
                sheet,
                backward,
            )
            if query.model == MODEL_1:
                _favour_diagonal(backward, rows, columns)
            _transpose(backward, rows, columns, forward)
            if query.model == MODEL_1:
                _model_1(rows, columns, by_source)
                _model_1(columns, rows, by_target)
            elif query.model != ASSOCIATION:
                _hmm(rows, columns, source.jumps, by_source)
                _hmm(columns, rows, target.jumps, by_target)
            if query.model == HMM_COUNTING_JUMPS:
                _count_jumps(rows, columns, by_source, source_jumps)
                _count_jumps(columns, rows, by_target, target_jumps)
            if query.model >= HMM:
                _add_strays(rows, columns, by_source)
                _add_strays(columns, rows, by_target)
            found = _collect(forward, backward, rows, columns, query, candidates, found)
        offsets[sentence + 1] = found
    return candidates[:found], offsets, source_jumps, target_jumps


@helper
def _read(ids: Array, words: Array, direction: _Direction) -> int:
    for place in range(len(ids)):
        direction.words[place] = words[ids[place]]
        direction.empty[place] = words[ids[place]].empty
    return len(ids)


@inline
def _transpose(cells: Array, rows: int, columns: int, turned: Array) -> None:
    for i in range(rows):
        for j in range(columns):
            turned[np.uint64(row_start(j, rows) + i)] = cells[np.uint64(row_start(i, columns) + j)]


@helper
def _favour_diagonal(cells: Array, rows: int, columns: int) -> None:
    step = np.float32(1 / columns)
    for i in range(rows):
        row, start = row_start(i, columns), np.float32(0.5 / columns - (i + 0.5) / rows)
        for j in range(columns):
            remoteness = np.float32(1) + _DIAGONAL * abs(start + np.float32(j) * step)
            cells[np.uint64(row + j)] /= remoteness * remoteness


@inline
def _row_total(cells: Array, row: int, states: int) -> float:
    mass = spread(0)
    for place in range(row, row + states, LANES):
        mass += load(cells, place)
    return total(mass)


@helper
def _model_1(words: int, states: int, direction: _Direction) -> None:
    cells = direction.trellis.cells
    for word in range(words):
        row = row_start(word, states)
        scale = np.float32(1) / (direction.empty[word] + _row_total(cells, row, states))
        for place in range(row, row + states, LANES):
            store(cells, place, load(cells, place) * scale)


@inline
def _habit_rows(word: int, words: int, direction: _Direction) -> tuple[int, int]:
    """The two places in the flattened `Side.jumps` that bear on a word's jump."""
    habit = direction.words[word].habit if word < words else EDGE
    habit_before = direction.words[word - 1].habit if word else EDGE
    return (2 * habit + _ARRIVING) * JUMPS, (2 * habit_before + _FOLLOWING) * JUMPS


@helper
def _hmm(words: int, states: int, jumps: Array, direction: _Direction) -> None:
    """A word may also stray: it links to any state, and the path goes on as after the empty word.

    So a word that moves alone, as a German verb does, is not charged for a jump there and another back.
    """
    _, empty, strays, trellis = direction
    # The many far states of a paragraph must not outweigh the near ones.
    share = np.float32(min(1, LONG_SENTENCE / states))
    shares = load(IS_NEAR, 0) * (1 - share) + share
    for word in range(words):
        row = row_start(word, states)
        for place in range(row, row + states, LANES):
            store(strays, place, load(trellis.cells, place) * (_STRAY * share))
        empty[word] += _row_total(strays, row, states)
    for word in range(words + 1):
        arriving, following = _habit_rows(word, words, direction)
        set_jumps(word, load(jumps, arriving) * load(jumps, following) * shares, trellis)
    infer(words, states, empty, trellis)


@helper
def _add_strays(words: int, states: int, direction: _Direction) -> None:
    """Give the strays their share of the empty word's posterior."""
    _, empty, strays, trellis = direction
    for word in range(words):
        row = row_start(word, states)
        share = max(np.float32(1) - _row_total(trellis.cells, row, states), ZERO) / empty[word]
        for place in range(row, row + states, LANES):
            store(trellis.cells, place, load(trellis.cells, place) + load(strays, place) * share)


@helper
def _count_jumps(words: int, states: int, direction: _Direction, counts: Array) -> None:
    for word in range(words + 1):
        taken = jumps_taken(word, words, states, direction.trellis)
        for place in _habit_rows(word, words, direction):
            store(counts, place, load(counts, place) + taken)


@inline
def _collect(
    forward: Array, backward: Array, rows: int, columns: int, query: Query, candidates: Array, found: int
) -> int:
    least, alone = np.float32(query.least), np.float32(query.alone)
    if query.model == MODEL_1:  # At first no link of two long sentences is likely.
        least = min(least, np.float32(1 / (rows * columns)))
    for i in range(rows):
        for j in range(columns):
            ahead = forward[np.uint64(row_start(j, rows) + i)]
            back = backward[np.uint64(row_start(i, columns) + j)]
            chance = ahead * back
            if query.lenience and ahead + back > least:
                chance = np.float32(
                    min(chance + query.lenience * _seconded(forward, backward, rows, columns, i, j), 1)
                )
            if (chance > least) | (ahead + back > alone):
                link = candidates[found]
                link.source, link.target, link.forward, link.backward, link.chance = i, j, ahead, back, chance
                found += 1
    return found


@helper
def _seconded(forward: Array, backward: Array, rows: int, columns: int, i: int, j: int) -> float:
    """The chance that one direction has this link, and both have the same one for an adjacent word.

    Agreement alone would not link a compound to both its translations: it can pick only one of them.
    """
    along_row = along_column = ZERO
    for step in (-1, 1):
        if 0 <= j + step < columns:
            along_row += forward[row_start(j + step, rows) + i] * backward[row_start(i, columns) + j + step]
        if 0 <= i + step < rows:
            along_column += (
                forward[row_start(j, rows) + i + step] * backward[row_start(i + step, columns) + j]
            )
    ahead, back = forward[row_start(j, rows) + i], backward[row_start(i, columns) + j]
    return float(ahead * along_row + back * along_column)
