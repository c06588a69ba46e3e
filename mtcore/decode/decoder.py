"""A grammar, features and weights, ready to translate."""

import threading
from collections.abc import Sequence

import numpy as np

from mtcore.base.arrays import Array
from mtcore.decode.chart import RANKED_RULE, Chart, Pruning, Scoring, new_chart
from mtcore.decode.features import Context, Feature, Weights, weights_of
from mtcore.decode.hypergraph import Derivations, Hypergraph, Sentence
from mtcore.decode.kbest import k_best
from mtcore.decode.search import fill_chart, glue
from mtcore.decode.stacks import Jumps, arrange
from mtcore.grammar.table import BuiltIn, Grammar

_SCORE_RANGE = 1e4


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
        for feature, own_weights in self._weighted:
            feature.add_to_context(own_weights, context)
        models, model_weights = zip(*context.ngram_models, strict=True)
        # Weights have no scale of their own, so the beam is given in the n-gram models' nats.
        self._pruning = pruning._replace(beam=pruning.beam * max(float(np.abs(model_weights).sum()), 0.01))
        self._scoring = Scoring(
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
        chart, rules = self._chart(len(sentence.words)), self.grammar.rules
        spans = np.zeros((len(sentence.words) + 1,) * 2, np.float32)
        for feature, weights in self._weighted:
            feature.add_to_spans(weights, sentence, spans)
        fill_chart(chart, self._scoring, rules.trie, rules.trie_index, self._pruning, sentence, spans)
        if self._context.orientations is None:
            glue(chart, self._scoring, self._pruning, len(sentence.words))
        else:
            orientations = self._context.orientations[sentence.words]
            jumps = Jumps(orientations, self._context.distortion, self._pruning.distortion_limit)
            arrange(chart, self._scoring, self._pruning, jumps, len(sentence.words))
        graph = Hypergraph(chart.nodes[: chart.used[0]["nodes"]], chart.edges[: chart.used[0]["edges"]])
        return k_best(graph, rules.targets, sentence, k)

    def feature_values(self, derivations: Derivations) -> Array:
        """(derivations, feature_names)"""
        return np.hstack([feature.values(derivations) for feature in self.features], dtype=np.float32)

    def _chart(self, words: int) -> Chart:
        chart: Chart | None = getattr(self._thread, "chart", None)
        if chart is None or len(chart.waiting) <= words:
            labels, models = len(self.grammar.labels), len(self._scoring.models)
            states = models + len(self._context.failure_weights) + (self._context.orientations is not None)
            chart = self._thread.chart = new_chart(words, self._pruning, labels, models, states)
        return chart
