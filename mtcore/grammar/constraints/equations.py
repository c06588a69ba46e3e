"""What a rule does with the feature structures of its slots, read off the arcs where it was learned.

The rule's words and slots fall into groups that must agree. The group of its head gives the result.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import helper, inline, kernel
from mtcore.base.rows import distinct_rows
from mtcore.base.threads import shards
from mtcore.grammar.extract import slot_at
from mtcore.grammar.treebank import MAX_SLOTS
from mtcore.syntax.trees import NO_LABEL

FREE = -1
"""The set of all structures."""
RESULT = MAX_SLOTS
"""The group of the head. Any other is numbered by its first slot."""
_NO_GROUP = RESULT + 1
_SATURATED = 1  # The set that holds only the empty frame.
_MAX_SYMBOLS = 32
_SHARD = 1 << 18

EQUATION = np.dtype(
    [
        ("allowed", "i8", (1 + MAX_SLOTS,)),  # For each group, by the rule's own words and arcs.
        ("groups", "u1", (MAX_SLOTS,)),  # For each slot.
        ("taken", "u1"),  # The arguments that the rule gives its head.
    ],
    align=True,
)
_SYMBOL = np.dtype([("word", "i8"), ("slot", "i8"), ("above", "i8"), ("group", "i8"), ("is_free", "i8")])
"""A word of a rule, or the head word of a slot. `above` is the symbol of its head, or else its own."""


TERMS = np.dtype(
    [
        ("value", "i8"),  # What the word may be.
        ("demand", "i8"),  # What its head wants it to be.
        ("agrees", "?"),  # With its head.
        ("frees", "?"),  # Its head.
        ("argument", "u1"),  # Its bit in its head's frame.
    ],
    align=True,
)


class Marked(NamedTuple):
    terms: Array  # TERMS records, one for each word of the text
    has_frames: bool


class Equations(NamedTuple):
    distinct: Array  # (few, constraints) EQUATION records
    of_rule: Array  # int32


NO_EQUATIONS = Equations(np.zeros((1, 0), EQUATION), np.zeros(0, np.int32))


def learn_equations(places: Array, labels: Array, parses: Ragged, marks: Sequence[Marked]) -> Equations:
    """`labels` are the rules' own. A rule with an empty place, or that is no constituent, asks nothing."""
    tables, numbers, known = [], [], 0
    for part in shards(len(places), _SHARD):
        rows = slice(part.start, part.stop)
        found = np.zeros((len(part), len(marks)), EQUATION)
        found["allowed"], found["groups"] = FREE, _NO_GROUP
        is_tree = labels[rows] != NO_LABEL
        for column, marked in enumerate(marks):
            _read(places[rows], is_tree, parses, marked.terms, marked.has_frames, found, column)
        of_rule, firsts = distinct_rows(found.view(np.int64))
        tables.append(found.view(np.int64)[firsts])
        numbers.append(of_rule + known)
        known += len(firsts)
    table = np.concatenate(tables)
    merged, firsts = distinct_rows(table)
    return Equations(table[firsts].view(EQUATION), merged[np.concatenate(numbers)].astype(np.int32))


@inline
def unify(equation: np.record, first: int, second: int, third: int) -> tuple[int, int]:
    """The number of failures, and the result, for slots with these sets of structures."""
    failures, value = 0, FREE
    for group in range(1 + MAX_SLOTS):
        value = equation.allowed[group]
        value &= first if equation.groups[0] == group else FREE
        value &= second if equation.groups[1] == group else FREE
        value &= third if equation.groups[2] == group else FREE
        failures += value == 0
    return failures, value >> equation.taken if value else FREE


@kernel
def _read(
    places: Array, is_tree: Array, parses: Ragged, terms: Array, has_frames: bool, found: Array, column: int
) -> None:
    room = np.empty(_MAX_SYMBOLS, _SYMBOL)
    for rule in range(len(places)):
        spans = places[rule].target
        if not is_tree[rule] or spans[0, 1] == 0:
            continue
        start, end = parses.offsets[places[rule].sentence], parses.offsets[places[rule].sentence + 1]
        words = parses.values[start:end]
        symbols = room[: _find_symbols(words, spans, room)]
        top = _head_of(words, spans[0])
        if has_frames:
            is_whole = spans[0, 1] - spans[0, 0] == len(words) and len(symbols) > 1
            _take_arguments(symbols, terms[start:end], top, is_whole, found[rule, column])
        else:
            _group(symbols, terms[start:end], top, found[rule, column])


@inline
def _head_of(words: Array, span: Array) -> int:
    word = int(span[0])
    while span[0] <= words[word].head < span[1]:
        word = words[word].head
    return word


@helper
def _find_symbols(words: Array, spans: Array, symbols: Array) -> int:
    size, place = 0, int(spans[0, 0])
    while place < spans[0, 1]:
        slot = slot_at(spans, place)
        symbol = symbols[size]
        symbol.word, symbol.slot = _head_of(words, spans[slot]) if slot else place, slot - 1
        symbol.above, symbol.is_free = size, False
        size, place = size + 1, int(spans[slot, 1]) if slot else place + 1
    for symbol in symbols[:size]:
        for number in range(size):
            if symbols[number].word == words[symbol.word].head:
                symbol.above = number
    return size


@helper
def _group(symbols: Array, terms: Array, top: int, equation: np.record) -> None:
    for number in range(len(symbols)):
        group = number
        while symbols[group].above != group and terms[symbols[group].word].agrees:
            group = symbols[group].above
        symbols[number].group = group
        if symbols[number].above != number and terms[symbols[number].word].frees:
            symbols[symbols[number].above].is_free = True
    for group in range(len(symbols)):
        allowed, name = FREE, RESULT if symbols[group].word == top else _NO_GROUP
        for number in range(len(symbols)):
            symbol = symbols[number]
            if symbol.group != group or symbol.is_free:
                continue
            allowed &= terms[symbol.word].demand if symbol.above != number else FREE
            if symbol.slot < 0:
                allowed &= terms[symbol.word].value
            else:
                name = symbol.slot if name == _NO_GROUP else name
                equation.groups[symbol.slot] = name
        if name != _NO_GROUP:
            # The rule's own words are real text, so if they clash, it is the analysis that is wrong.
            equation.allowed[name] = allowed if allowed else FREE


@helper
def _take_arguments(symbols: Array, terms: Array, top: int, is_whole: bool, equation: np.record) -> None:
    taken = 0
    for symbol in symbols:
        if symbols[symbol.above].word == top and symbol.word != top:
            taken |= terms[symbol.word].argument
    wanted = FREE
    if is_whole:
        wanted = 1 << taken
    elif taken:
        wanted = 0
        for frame in range(32):
            wanted |= int(frame & taken == taken) << frame
    equation.allowed[RESULT], equation.taken = wanted, taken
    for symbol in symbols:
        if symbol.slot >= 0 and symbol.word == top:
            equation.groups[symbol.slot] = RESULT
        elif symbol.slot >= 0 and not _has_dependents(symbols, symbol.word):
            equation.groups[symbol.slot], equation.allowed[symbol.slot] = symbol.slot, _SATURATED
        elif symbol.word == top and wanted & terms[top].value:
            equation.allowed[RESULT] &= terms[top].value


@inline
def _has_dependents(symbols: Array, word: int) -> bool:
    found = False
    for symbol in symbols:
        found |= symbol.word != word and symbols[symbol.above].word == word
    return found
