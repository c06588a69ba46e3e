"""Letting the networks steer the search, so that a short list holds the translations that they prefer."""

from collections.abc import Mapping, Sequence
from functools import partial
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
from mtcore.rescore.rescorer import Columns, Feature, Rescorer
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
    guide: Combiner = Combiner.linear({SCORE: 1})  # How to weigh the networks against the search.

    @classmethod
    def of(cls, parts: Parts, features: Mapping[str, Feature]) -> Self | None:
        """None if the model rescores a plain k-best list.

        Only networks steer: other features may weigh a hypothesis against the rest of its list.
        """
        networks = {
            name: partial(it, roughly=True) for name, it in features.items() if isinstance(it, Rescorer)
        }
        return cls(parts, networks) if networks and parts.config.rescore.variants else None

    def survey(self, source: Input) -> Survey:
        graph = self.parts.decoder.search(source.sentence, wide=True)
        alternatives = Alternatives(graph, self.parts.grammar.rules.targets, source.sentence)
        variants = alternatives.variants(self.parts.config.rescore.variants)
        _, table = tabulate(Lists(self.parts).found(source, variants), {}, self.networks)
        return Survey(alternatives, variants, table)

    def tuned(self, surveys: Sequence[Survey], references: Sequence[Array], seed: int) -> Self:
        statistics = list(map(bleu_statistics, (survey.variants.words for survey in surveys), references))
        tuning = Tuning.of([survey.table for survey in surveys], statistics, [])
        return self._replace(guide=fit(tuning, "linear", seed))

    def finalists(self, survey: Survey, at_least: int = 1) -> Derivations:
        """The most promising translations in that order, and then the search's own if they lack it."""
        (alternatives, variants, table), guide = survey, self.guide
        trust = max(float(guide.weights[guide.names.index(SCORE)]), _LEAST_TRUST)
        corrections = guide(stack(table, guide.names)) - trust * variants.scores
        size = max(at_least, self.parts.config.rescore.finalists)
        found = alternatives.steered(variants.words, corrections, trust, size)
        own = variants.take(np.arange(1))
        return self.parts.decoder.scored(
            found if found.have(own.words.values).any() else found.including(own)
        )
