"""Letting the networks steer the search, so that a short list holds the translations that they prefer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

import numpy as np

from mtcore.base.arrays import Array
from mtcore.decode.alternatives import Alternatives
from mtcore.decode.hypergraph import Derivations
from mtcore.decode.input import Input
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.parts import Parts
from mtcore.rescore.combining import SCORE, Combiner, stack
from mtcore.rescore.ranking import tabulate
from mtcore.rescore.rescorer import Columns, Feature
from mtcore.rescore.risk import Tuning, fit
from mtcore.tune.bleu import bleu_statistics

GUIDE = "guide.json"
_LEAST_TRUST = 0.01  # In the search, since nothing else judges the choices that a survey leaves out.


class Survey(NamedTuple):
    """What the networks make of a sentence's alternatives."""

    alternatives: Alternatives
    variants: Derivations
    table: Columns


class Steering(NamedTuple):
    parts: Parts
    networks: Mapping[str, Feature]

    @classmethod
    def of(cls, parts: Parts, features: Mapping[str, Feature]) -> Self | None:
        """None if the model rescores a plain k-best list.

        Only networks steer: other features may weigh a hypothesis against the rest of its list.
        """
        settings = parts.config.rescore
        networks = {name: it for name, it in features.items() if name in settings.neural.models}
        return cls(parts, networks) if networks and settings.variants else None

    def survey(self, source: Input) -> Survey:
        graph = self.parts.decoder.search(source.sentence, wide=True)
        alternatives = Alternatives(graph, self.parts.grammar.rules.targets, source.sentence)
        variants = alternatives.variants(self.parts.config.rescore.variants)
        _, table = tabulate(Lists(self.parts).found(source, variants), {}, self.networks)
        return Survey(alternatives, variants, table)

    def finalists(self, survey: Survey, guide: Combiner, at_least: int = 1) -> Derivations:
        """The most promising translations in that order, and then the search's own if they lack it."""
        alternatives, variants, table = survey
        trust = max(float(guide.weights[guide.names.index(SCORE)]), _LEAST_TRUST)
        corrections = guide(stack(table, guide.names)) - trust * variants.scores
        size = max(at_least, self.parts.config.rescore.finalists)
        found, own = (
            alternatives.steered(variants.words, corrections, trust, size),
            variants.take(np.arange(1)),
        )
        return self.parts.decoder.scored(
            found if found.have(own.words.values).any() else found.including(own)
        )


def tune_guide(surveys: Sequence[Survey], references: Sequence[Array], seed: int) -> Combiner:
    """How to weigh the networks against the search."""
    statistics = list(map(bleu_statistics, (survey.variants.words for survey in surveys), references))
    return fit(Tuning.of([survey.table for survey in surveys], statistics, []), "linear", seed)
