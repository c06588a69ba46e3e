"""A grammar, features and weights, ready to translate."""

import threading
from collections.abc import Sequence

import numpy as np

from mtcore.base.arrays import Array
from mtcore.decode.chart import RANKED_RULE, WIDE_GLUE, Chart, Pruning, Scoring, cell_room, new_chart
from mtcore.decode.features import Context, Feature, Weights, weights_of
from mtcore.decode.hypergraph import Derivations, Hypergraph, Sentence
from mtcore.decode.kbest import k_best
from mtcore.decode.search import fill_chart, glue
from mtcore.decode.stacks import Jumps, arrange
from mtcore.grammar.table import BuiltIn, Grammar

_SCORE_RANGE = 1e4
_WIDE_BEAM = 1.7  # Times the usual one.


def rank_rules(grammar: Grammar, features: Sequence[Feature], weights: Weights) -> Array:
    """RANKED_RULE records: each source side's rules keep their range, but the most promising come first."""
    rules = grammar.rules
    scores, guesses = np.zeros((2, len(rules.ids)), np.float32)
    for feature in features:
        feature.add_to_rules(weights_of(feature, weights), scores, guesses)
    starts_side = np.arange(len(scores)) < len(BuiltIn)
    starts_side[rules.trie["first_rule"]] = True
    estimates = scores + guesses
    order = np.argsort(
        np.cumsum(starts_side) * 2 * _SCORE_RANGE - np.clip(estimates, -_SCORE_RANGE, 0.9 * _SCORE_RANGE)
    )
    ranked = np.empty(len(order), RANKED_RULE)
    ranked["rule"], ranked["labels"] = order, rules.labels[order]
    ranked["score"], ranked["estimate"] = scores[order], estimates[order]
    return ranked


class Decoder:
    """Any number of threads may use one."""

    def __init__(
        self,
        grammar: Grammar,
        features: Sequence[Feature],
        weights: Weights,
        pruning: Pruning,
        ranked: Array | None = None,
    ) -> None:
        """`ranked` saves the time of `rank_rules`."""
        self.grammar, self.features = grammar, features
        self.feature_names = [name for feature in features for name in feature.names]
        self._context = context = Context(np.zeros((len(grammar.labels),) * 2, np.float32))
        self._weighted = [(feature, weights_of(feature, weights)) for feature in features]
        self.weights = np.concatenate([own_weights for _, own_weights in self._weighted])
        for feature, own_weights in self._weighted:
            feature.add_to_context(own_weights, context)
        models, model_weights = zip(*context.ngram_models, strict=True)
        # Weights have no scale of their own, so the beam is given in the n-gram models' nats.
        self.nat = max(float(np.abs(model_weights).sum()), 0.01)
        self.pruning = pruning._replace(beam=pruning.beam * self.nat)
        self.scoring = Scoring(
            rank_rules(grammar, features, weights) if ranked is None else ranked,
            grammar.rules.targets,
            context.substitutions,
            models,
            np.array(model_weights, np.float32),
            context.equations,
            context.failure_weights,
        )
        self._thread = threading.local()

    def decode(self, sentence: Sentence, k: int = 1) -> Derivations:
        """The k best distinct translations of a sentence of one word or more."""
        return k_best(self.search(sentence), self.grammar.rules.targets, sentence, k)

    def search(self, sentence: Sentence, *, wide: bool = False) -> Hypergraph:
        """It lies in the thread's chart, so the next search overwrites it.

        `wide` glues more of the chart together, which doubles the choices of words at little cost.
        """
        chart, rules, spans = self.chart(len(sentence.words)), self.grammar.rules, self.spans(sentence)
        fill_chart(chart, self.scoring, rules.trie, rules.trie_index, self.pruning, sentence, spans)
        if jumps := self.jumps(sentence):
            arrange(chart, self.scoring, self.pruning, jumps, len(sentence.words))
        elif wide:
            pops = WIDE_GLUE * self.pruning.pop_limit
            pruning = self.pruning._replace(pop_limit=pops, beam=_WIDE_BEAM * self.pruning.beam)
            roomier = chart._replace(**cell_room(pops, chart.states.shape[1]))
            glue(roomier, self.scoring, pruning, len(sentence.words))
        else:
            glue(chart, self.scoring, self.pruning, len(sentence.words))
        return Hypergraph(chart.nodes[: chart.used[0]["nodes"]], chart.edges[: chart.used[0]["edges"]])

    def step_values(self, derivations: Derivations) -> Array:
        """(steps, feature_names)"""
        return np.hstack([feature.by_step(derivations) for feature in self.features], dtype=np.float32)

    def feature_values(self, derivations: Derivations) -> Array:
        """(derivations, feature_names)"""
        return np.hstack([feature.values(derivations) for feature in self.features], dtype=np.float32)

    def scored(self, derivations: Derivations) -> Derivations:
        """With the model's own scores, whatever they were found by."""
        return derivations._replace(scores=self.feature_values(derivations) @ self.weights)

    def spans(self, sentence: Sentence) -> Array:
        spans = np.zeros((len(sentence.words) + 1,) * 2, np.float32)
        for feature, weights in self._weighted:
            feature.add_to_spans(weights, sentence, spans)
        return spans

    def jumps(self, sentence: Sentence) -> Jumps | None:
        """None unless the model is phrase-based."""
        if (orientations := self._context.orientations) is None:
            return None
        return Jumps(orientations[sentence.words], self._context.distortion, self.pruning.distortion_limit)

    def chart(self, words: int) -> Chart:
        chart: Chart | None = getattr(self._thread, "chart", None)
        if chart is None or len(chart.waiting) <= words:
            labels, models = len(self.grammar.labels), len(self.scoring.models)
            states = models + len(self._context.failure_weights) + (self._context.orientations is not None)
            chart = self._thread.chart = new_chart(words, self.pruning, labels, models, states)
        return chart
