"""The word links of a derivation: those of each of its rules, at the place where the rule was learned."""

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import inline, kernel, row_of
from mtcore.decode.hypergraph import NONE, Derivations
from mtcore.grammar.table import BuiltIn, Grammar
from mtcore.grammar.treebank import MAX_SLOTS
from mtcore.text.links import LINK


def links_of(derivations: Derivations, grammar: Grammar, training_links: Ragged) -> Ragged:
    """LINK records, one row for each derivation."""
    return Ragged(*_links(derivations.steps, grammar.rules.places, training_links))


@kernel
def _links(steps: Ragged, places: Array, training: Ragged) -> tuple[Array, Array]:
    room = 0
    for step in steps.values:
        sentence = places[step.rule].sentence
        room += step.target[1] - step.target[0] + training.offsets[sentence + 1] - training.offsets[sentence]
    links, offsets = np.empty(room, LINK), np.zeros(len(steps.offsets), np.int64)
    size = 0
    for row in range(len(offsets) - 1):
        derivation = row_of(steps, row)
        for step in derivation:
            if BuiltIn.COPY_NUMBER <= step.rule <= BuiltIn.COPY_INFLECTED_NAME:
                for word in range(step.target[0], step.target[1]):
                    links[size].source, links[size].target = step.source[0], word
                    size += 1
            place = places[step.rule]
            for link in row_of(training, place.sentence):
                if _is_own_word(place.source, link.source):
                    source, target = step.source[0] - place.source[0, 0], step.target[0] - place.target[0, 0]
                    for slot in range(MAX_SLOTS):
                        if step.children[slot] != NONE:
                            child = derivation[step.children[slot]]
                            source += _growth(place.source[1 + slot], child.source, link.source)
                            target += _growth(place.target[1 + slot], child.target, link.target)
                    links[size].source, links[size].target = link.source + source, link.target + target
                    size += 1
        offsets[row + 1] = size
    return links[:size].copy(), offsets


@inline
def _is_own_word(spans: Array, word: int) -> bool:
    inside = spans[0, 0] <= word < spans[0, 1]
    for slot in range(1, 1 + MAX_SLOTS):
        inside &= not spans[slot, 0] <= word < spans[slot, 1]
    return bool(inside)


@inline
def _growth(learned: Array, used: Array, word: int) -> int:
    """How far a word moves because a slot before it is filled with more words than when it was learned."""
    return int(used[1] - used[0]) - (int(learned[1]) - int(learned[0])) if learned[1] <= word else 0
