"""The dependency parse of a derivation: that of each of its rules, at the place where the rule was learned.

Glued phrases have no head in common, so a translation may have several roots.
"""

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import helper, inline, kernel, row_of
from mtcore.decode.hypergraph import NONE, Derivations
from mtcore.grammar.table import BuiltIn, Grammar
from mtcore.grammar.treebank import MAX_SLOTS
from mtcore.syntax.dependencies import ROOT
from mtcore.syntax.parsed import WORD, ParsedText


class DependencyReader:
    def __init__(self, grammar: Grammar, training: ParsedText) -> None:
        self._places, self._training = grammar.rules.places, training
        classes = [role.word_class for role in training.roles]
        self._number, self._name = (classes.index(it) if it in classes else 0 for it in ("NUM", "PROPN"))

    def __call__(self, derivations: Derivations) -> ParsedText:
        """A row for each derivation. A copied word is taken for a number or a name."""
        offsets = derivations.words.offsets
        words = _read(
            derivations.steps, offsets, self._places, self._training.words, self._number, self._name
        )
        return ParsedText(Ragged(words, offsets), self._training.roles)


@kernel
def _read(steps: Ragged, offsets: Array, places: Array, training: Ragged, number: int, name: int) -> Array:
    words = np.empty(offsets[-1], WORD)
    tops = np.empty(len(steps.values), np.int32)  # For each step, the word that heads its phrase.
    for row in range(len(offsets) - 1):
        derivation, parse = row_of(steps, row), words[offsets[row] : offsets[row + 1]]
        for at in range(len(derivation) - 1, -1, -1):  # Children first.
            step = derivation[at]
            if step.rule > BuiltIn.COPY_INFLECTED_NAME:
                place = places[step.rule]
                learned = row_of(training, place.sentence)
                tops[at] = _apply(derivation, at, place.target, learned, tops, parse)
            elif step.rule >= BuiltIn.COPY_NUMBER:
                tops[at] = step.target[1] - 1
                for word in range(step.target[0], step.target[1]):
                    parse[word].head = ROOT if word == tops[at] else tops[at]
                    parse[word].role = number if step.rule == BuiltIn.COPY_NUMBER else name
    return words


@helper
def _apply(derivation: Array, at: int, spans: Array, learned: Array, tops: Array, parse: Array) -> int:
    """Attach a rule's own words, and the roots of the phrases in its slots. Returns the top of the whole."""
    for word in range(spans[0, 0], spans[0, 1]):
        if _slot_of(spans, word) == NONE:
            own = parse[_now_at(derivation, at, spans, tops, word)]
            own.head = _now_at(derivation, at, spans, tops, learned[word].head)
            own.role = learned[word].role
    for slot in range(MAX_SLOTS):
        if derivation[at].children[slot] != NONE:
            filler = derivation[derivation[at].children[slot]]
            above = learned[_highest(learned, spans[1 + slot, 0], spans[1 + slot, 1])].head
            head = _now_at(derivation, at, spans, tops, above)
            for word in range(filler.target[0], filler.target[1]):
                if parse[word].head == ROOT:
                    parse[word].head = head
    return _now_at(derivation, at, spans, tops, _highest(learned, spans[0, 0], spans[0, 1]))


@inline
def _slot_of(spans: Array, word: int) -> int:
    for slot in range(MAX_SLOTS):
        if spans[1 + slot, 0] <= word < spans[1 + slot, 1]:
            return slot
    return NONE


@helper
def _now_at(derivation: Array, at: int, spans: Array, tops: Array, word: int) -> int:
    """The word of the translation that takes the part of a training word, or ROOT if the rule has none."""
    if not spans[0, 0] <= word < spans[0, 1]:
        return ROOT
    step, holder = derivation[at], _slot_of(spans, word)
    if holder != NONE:
        return int(tops[step.children[holder]])
    moved = step.target[0] + word - int(spans[0, 0])
    for slot in range(MAX_SLOTS):
        if step.children[slot] != NONE and spans[1 + slot, 1] <= word:
            used = derivation[step.children[slot]].target
            moved += used[1] - used[0] - (int(spans[1 + slot, 1]) - int(spans[1 + slot, 0]))
    return int(moved)


@helper
def _highest(parse: Array, start: int, end: int) -> int:
    """The word of a span that is nearest to the root."""
    best, least = int(start), len(parse)
    for word in range(start, end):
        if not start <= parse[word].head < end:
            depth, above = 0, parse[word].head
            while above != ROOT and depth < least:
                depth, above = depth + 1, parse[above].head
            if depth < least:
                best, least = int(word), depth
    return best
