"""What a search leaves behind, and the derivations read from it."""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.grammar.treebank import MAX_SLOTS

NONE = -1

NODE = np.dtype(
    [("score", "f4"), ("edges", "i4"), ("start", "i2"), ("end", "i2"), ("label", "u1")], align=True
)
"""Translations of the source words `start:end` that no later step can tell apart. `edges` heads a list."""

EDGE = np.dtype([("rule", "i4"), ("tails", "i4", (MAX_SLOTS,)), ("gain", "f4"), ("next", "i4")])
"""A rule with a node for each slot. `gain` is what it adds to the sum of their scores."""

STEP = np.dtype(
    [("rule", "i4"), ("children", "i4", (MAX_SLOTS,)), ("source", "i2", (2,)), ("target", "i2", (2,))]
)
"""A rule in a derivation, with the spans it covers. `children` are places among the derivation's steps."""


class Hypergraph(NamedTuple):
    """A node's tails come before it, and the last node is the goal."""

    nodes: Array
    edges: Array


class Sentence(NamedTuple):
    """The input of a search: one of each for each source word."""

    words: Array
    copy_rules: Array  # The built-in rule that lets the word through untranslated,
    copies: Ragged  # and the int32 target words that it then gives. A new word has an id past the vocabulary.
    heads: Array  # In the source's dependency tree; all ROOT if the model does not parse its source.


class Derivations(NamedTuple):
    """Translations of one sentence, best first, one row for each."""

    words: Ragged
    steps: Ragged  # STEP records in pre-order
    scores: Array
    sentence: Sentence

    def have(self, words: Array) -> Array:
        """Whether each gives these words."""
        return np.array([np.array_equal(self.words.row(row), words) for row in range(len(self.scores))])

    def take(self, rows: Array) -> "Derivations":
        return Derivations(self.words.take(rows), self.steps.take(rows), self.scores[rows], self.sentence)

    def including(self, other: "Derivations") -> "Derivations":
        """With one more at the end, in place of any that has its words."""
        rest = self.take(np.flatnonzero(~self.have(other.words.values)))
        words, steps = Ragged.join([rest.words, other.words]), Ragged.join([rest.steps, other.steps])
        return Derivations(words, steps, np.append(rest.scores, other.scores), self.sentence)


def word_owners(steps: Array, side: str = "target") -> Array:
    """For each word on one side of a derivation, the place of the step whose own word it is."""
    owners = np.zeros(steps[0][side][1], np.int64)
    for place, (start, end) in enumerate(steps[side].tolist()):
        owners[start:end] = place
    return owners
