"""The rules that can take part in deriving a given translation: those whose words it has."""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import MISSING, after, home, mix
from mtcore.base.kernels import helper, inline, row_of
from mtcore.decode.chart import Chart, Scoring
from mtcore.decode.hypergraph import NONE
from mtcore.grammar.table import COPY

_SIDE = np.dtype([("first_rule", "i4"), ("first", "i4"), ("end", "i4")])
_RULE = np.dtype([("key", "i8"), ("ranked", "i4"), ("group_end", "i4")])
_SIDES = 1 << 20  # Several times what a sentence of 100 words matches.


class Usable(NamedTuple):
    target: Array  # With BEGIN and END.
    sides: Array  # Open-addressed: for a source side, its part of `rules`.
    rules: Array  # In groups with one target side, each best first.
    size: Array
    has_source: Array  # For each source word, whether a usable rule has it.
    has_target: Array


def new_usable(source_words: int, target: Array, rules: int) -> Usable:
    return Usable(
        target.astype(np.int32),
        np.full(3 * _SIDES, MISSING, np.int32).view(_SIDE),
        np.empty(rules, _RULE),
        np.zeros(1, np.int64),
        np.zeros(source_words, bool),
        np.zeros(len(target), bool),
    )


@helper
def usable_rules(usable: Usable, scoring: Scoring, match: np.record) -> tuple[int, int]:
    """A match's part of `usable.rules`. Each source side is sifted once."""
    slot = home(match.first, _SIDES)
    while MISSING != usable.sides[slot].first_rule != match.first:
        slot = after(slot, _SIDES)
    side, rules = usable.sides[slot], usable.rules
    if side.first_rule == MISSING:
        side.first_rule, side.first, side.end = match.first, usable.size[0], usable.size[0]
        for ranked in range(match.first, match.end):
            symbols = row_of(scoring.targets, scoring.ranked[ranked].rule)
            if scoring.ranked[ranked].score > -np.inf and _fits(usable, symbols, False):
                _fits(usable, symbols, True)
                key, place = 1, side.end
                for symbol in symbols:
                    key = mix(key, symbol)
                while place > side.first and rules[place - 1].key > key:
                    rules[place] = rules[place - 1]
                    place -= 1
                rules[place].key, rules[place].ranked = key, ranked
                side.end += 1
        for place in range(side.end - 1, side.first - 1, -1):
            is_last = place + 1 == side.end or rules[place + 1].key != rules[place].key
            rules[place].group_end = place + 1 if is_last else rules[place + 1].group_end
        usable.size[0] = side.end
    return int(side.first), int(side.end)


@helper
def survey(usable: Usable, chart: Chart, scoring: Scoring, cell: int, copy: Array) -> None:
    """Note the words of the usable rules that wait for a cell. With any, the cell counts as full."""
    start, end = _span_of(cell, len(usable.has_source))
    number, chart.waiting[end] = chart.waiting[end], NONE
    chart.cells[cell].first = chart.cells[cell].end = 0
    while number != NONE:
        match = chart.matches[number]
        number = match.next
        first, stop = usable_rules(usable, scoring, match)
        is_copy = scoring.targets.values[scoring.targets.offsets[scoring.ranked[match.first].rule]] == COPY
        if first < stop and (not is_copy or _fits(usable, copy, True)):
            chart.cells[cell].end, word = 1, start
            for slot in range(match.slots):
                slot_start, slot_end = _span_of(match.cells[slot], len(usable.has_source))
                usable.has_source[word:slot_start], word = True, slot_end
            usable.has_source[word:end] = True


@inline
def _span_of(cell: int, words: int) -> tuple[int, int]:
    start = cell % (words + 2)
    return start, start + cell // (words + 2)


@helper
def _fits(usable: Usable, symbols: Array, mark: bool) -> bool:
    """Whether the target has each run of words in a target side. `mark` notes where."""
    for symbol in range(len(symbols)):
        if symbols[symbol] >= 0 and (symbol == 0 or symbols[symbol - 1] < 0):
            is_found = False
            for start in range(len(usable.target)):
                end, _ = read_words(usable.target, start, symbols, symbol)
                is_found |= end != NONE
                if mark and end != NONE:
                    usable.has_target[start:end] = True
            if not is_found:
                return False
    return True


@inline
def read_words(target: Array, place: int, symbols: Array, symbol: int) -> tuple[int, int]:
    """The two places after the words up to the next slot; NONE if the target has others."""
    while symbol < len(symbols) and symbols[symbol] >= 0:
        if place == len(target) or target[place] != symbols[symbol]:
            return NONE, NONE
        place, symbol = place + 1, symbol + 1
    return place, symbol
