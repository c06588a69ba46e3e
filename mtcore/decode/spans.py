"""Soft source syntax (Marton and Resnik 2008): features of the source span that a rule is applied to."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.kernels import kernel
from mtcore.decode.features import Feature
from mtcore.decode.hypergraph import Derivations, Sentence
from mtcore.grammar.table import BuiltIn
from mtcore.text.tokens import CLOSING_QUOTE, OPENING_QUOTE
from mtcore.text.vocabulary import Vocabulary

_CONSTITUENT, _HEAD_PHRASE, _SIBLINGS, _CROSSING = range(4)
_PAIRS = ((OPENING_QUOTE, CLOSING_QUOTE), ("(", ")"), ("[", "]"))


class SpanFeature(Feature):
    @abstractmethod
    def of_spans(self, sentence: Sentence) -> Array:
        """(starts, ends, names), each of the first two up to the sentence's length."""

    def by_step(self, derivations: Derivations) -> Array:
        steps = derivations.steps
        found = self.of_spans(derivations.sentence)[*steps.values["source"].T]
        found[steps.values["rule"] <= BuiltIn.END] = 0
        return np.asarray(found)

    def add_to_spans(self, weights: Array, sentence: Sentence, scores: Array) -> None:
        scores += self.of_spans(sentence) @ weights


class SourceTreeFeatures(SpanFeature):
    """What a span of several words is in the source's dependency tree (Shen et al. 2008)."""

    @property
    def names(self) -> Sequence[str]:
        return ["source constituent", "source head phrase", "source siblings", "source crossing"]

    def of_spans(self, sentence: Sentence) -> Array:
        return _tree_shapes(sentence.heads)


class MarkFeatures(SpanFeature):
    """The structure that punctuation shows, with no parser."""

    def __init__(self, source: Vocabulary) -> None:
        self._pairs = np.array([[source.ids.get(mark, -1) for mark in pair] for pair in _PAIRS])
        self._comma = source.ids.get(",", -1)

    @property
    def names(self) -> Sequence[str]:
        return ["half of a pair of marks", "comma inside", "comma at an edge"]

    def of_spans(self, sentence: Sentence) -> Array:
        return _marks(sentence.words, self._pairs, self._comma)


@kernel
def _tree_shapes(heads: Array) -> Array:
    size = len(heads)
    shapes = np.zeros((size + 1, size + 1, 4), np.float32)
    for start in range(size):
        for end in range(start + 2, size + 1):
            top, tops, same_head = start, 0, True
            for word in range(start, end):
                if not start <= heads[word] < end:
                    same_head &= tops == 0 or heads[word] == heads[top]
                    top, tops = word, tops + 1
            is_complete = only_top_lacks = True
            for word in range(size):
                if not start <= word < end and start <= heads[word] < end:
                    is_complete, only_top_lacks = False, only_top_lacks and heads[word] == top
            shape = _CROSSING
            if tops == 1 and only_top_lacks:
                shape = _CONSTITUENT if is_complete else _HEAD_PHRASE
            elif same_head and is_complete:
                shape = _SIBLINGS
            shapes[start, end, shape] = 1
    return shapes


@kernel
def _marks(words: Array, pairs: Array, comma: int) -> Array:
    size = len(words)
    partners = np.arange(size)
    for opening, closing in pairs:
        opened = -1
        for place in range(size):
            if words[place] == opening:
                opened = place
            elif words[place] == closing and opened >= 0:
                partners[opened], partners[place], opened = place, opened, -1
    found = np.zeros((size + 1, size + 1, 3), np.float32)
    for start in range(size):
        low, high, has_comma = partners[start], partners[start], False
        for last in range(start + 1, size):
            low, high = min(low, partners[last]), max(high, partners[last])
            found[start, last + 1, 0] = low < start or high > last
            found[start, last + 1, 1] = has_comma
            found[start, last + 1, 2] = words[start] == comma or words[last] == comma
            has_comma |= words[last] == comma
    return found
