"""The features of the log-linear model.

A feature has two views of itself, which a test holds equal. For the search it adds weighted scores to
the rules, or to the part of the `Context` that has the state it needs. For the tuner and for explanations it
gives its values on the steps of derivations. Nothing else knows which features there are.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import kernel, row_of
from mtcore.base.threads import shards
from mtcore.decode.hypergraph import NONE, Derivations, Sentence, word_owners
from mtcore.grammar.constraints.equations import NO_EQUATIONS, Equations
from mtcore.grammar.table import Grammar
from mtcore.lm.model import EMPTY, LanguageModel, join, score_sentences, score_words, word_piece

Weights = Mapping[str, float]


@dataclass
class Context:
    """The scores that depend on what a rule is applied to, by the state that they need."""

    substitutions: Array  # State: a label. [the phrase's label, the slot's]
    ngram_models: list[tuple[LanguageModel, float]] = field(default_factory=list)  # State: two edges each.
    orientations: Array | None = None  # State: the words translated so far, and the newest phrase's span.
    distortion: float = 0.0
    equations: Equations = NO_EQUATIONS  # State: a set of feature structures for each constraint.
    failure_weights: Array = field(default_factory=lambda: np.zeros(0, np.float32))


class Feature(ABC):
    @property
    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def by_step(self, derivations: Derivations) -> Array:
        """(steps of all the derivations, names)"""

    def values(self, derivations: Derivations) -> Array:
        """(derivations, names)"""
        return np.add.reduceat(self.by_step(derivations), derivations.steps.offsets[:-1])

    def add_to_rules(self, weights: Array, scores: Array, guesses: Array) -> None:  # noqa: B027
        """Add what each rule scores wherever it is used, or a guess at it if that depends on the context."""

    def add_to_context(self, weights: Array, context: Context) -> None:  # noqa: B027
        """Add what the search must work out each time."""

    def add_to_spans(self, weights: Array, sentence: Sentence, scores: Array) -> None:  # noqa: B027
        """Add to `scores[start, end]` what any rule but glue gains by translating that span."""


def weights_of(feature: Feature, weights: Weights) -> Array:
    return np.array([weights.get(name, 0.0) for name in feature.names], np.float32)


class RuleFeatures(Feature):
    """The columns of the rule table."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar

    @property
    def names(self) -> Sequence[str]:
        return self._grammar.rule_features

    def by_step(self, derivations: Derivations) -> Array:
        return np.asarray(self._grammar.rules.features[derivations.steps.values["rule"]], np.float32)

    def add_to_rules(self, weights: Array, scores: Array, guesses: Array) -> None:
        for part in shards(len(scores), 1 << 16):
            rows = slice(part.start, part.stop)
            scores[rows] += self._grammar.rules.features[rows].astype(np.float32) @ weights


class LabelFeatures(Feature):
    """How well the label of each phrase suits the slot that it fills."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar

    @property
    def names(self) -> Sequence[str]:
        return self._grammar.substitution_features

    def by_step(self, derivations: Derivations) -> Array:
        steps, rules = derivations.steps, self._grammar.rules
        labels = rules.labels[steps.values["rule"]]
        parents, slots = np.nonzero(steps.values["children"] != NONE)
        rows = steps.row_numbers[parents]
        children = steps.offsets[rows] + steps.values["children"][parents, slots]
        found = rules.substitutions[:, labels[children, 0], labels[parents, 1 + slots]]
        return np.stack([np.bincount(parents, column, len(labels)) for column in found], axis=1)

    def add_to_context(self, weights: Array, context: Context) -> None:
        context.substitutions += np.tensordot(weights, self._grammar.rules.substitutions, 1)


class NgramFeature(Feature):
    """The log probability of the translation under an n-gram model."""

    def __init__(self, name: str, model: LanguageModel, grammar: Grammar) -> None:
        self._name, self._model, self._grammar = name, model, grammar

    @property
    def names(self) -> Sequence[str]:
        return [self._name]

    def by_step(self, derivations: Derivations) -> Array:
        """Each word's score in its whole context goes to the rule that gave the word."""
        owners = [
            np.append(word_owners(derivations.steps.row(row)), 0) + first
            for row, first in enumerate(derivations.steps.offsets[:-1])
        ]
        scores = score_words(self._model, derivations.words)
        return np.bincount(np.concatenate(owners), scores, len(derivations.steps.values))[:, None]

    def values(self, derivations: Derivations) -> Array:
        return score_sentences(self._model, derivations.words)[:, None]

    def add_to_rules(self, weights: Array, scores: Array, guesses: Array) -> None:
        guesses += weights[0] * self._out_of_context

    def add_to_context(self, weights: Array, context: Context) -> None:
        context.ngram_models.append((self._model, weights[0]))

    @cached_property
    def _out_of_context(self) -> Array:
        return _score_rules(self._model, self._grammar.rules.targets)


@kernel
def _score_rules(model: LanguageModel, targets: Ragged) -> Array:
    scores = np.zeros(len(targets.offsets) - 1, np.float32)
    for rule in range(len(scores)):
        edges = EMPTY
        for symbol in row_of(targets, rule):
            if symbol < 0:
                edges = EMPTY
            else:
                guess, piece = word_piece(model, symbol)
                gain, edges = join(model, edges, piece)
                scores[rule] += guess + gain
    return scores
