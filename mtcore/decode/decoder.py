"""A grammar, features and weights, ready to translate."""

import threading
from collections.abc import Sequence

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.decode.chart import RANKED_RULE, Chart, Pruning, Scoring, new_chart
from mtcore.decode.features import Context, Feature, Weights, weights_of
from mtcore.decode.forced import Effort, Forcing, force, new_forcing
from mtcore.decode.forced_order import GaveUpError, arrange_forced
from mtcore.decode.hypergraph import Derivations, Hypergraph, Sentence
from mtcore.decode.kbest import k_best
from mtcore.decode.search import fill_chart, glue
from mtcore.decode.stacks import Jumps, arrange
from mtcore.decode.usable import new_usable
from mtcore.grammar.table import BuiltIn, Grammar
from mtcore.lm.model import score_words
from mtcore.text.vocabulary import BEGIN, END

_SCORE_RANGE = 1e4
_FORCED_WIDTHS = ((0, 0), (5, 6.0), (12, 12.0), (40, 24.0), (1 << 30, np.inf))  # With beams, in nats.
_LAST_RESORT = 1000  # Translations.
_FORCED_WORK = 30_000_000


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
        self._nat = max(float(np.abs(model_weights).sum()), 0.01)
        self._pruning = pruning._replace(beam=pruning.beam * self._nat)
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
        chart, rules, spans = self._chart(len(sentence.words)), self.grammar.rules, self._spans(sentence)
        fill_chart(chart, self._scoring, rules.trie, rules.trie_index, self._pruning, sentence, spans)
        if jumps := self._jumps(sentence):
            arrange(chart, self._scoring, self._pruning, jumps, len(sentence.words))
        else:
            glue(chart, self._scoring, self._pruning, len(sentence.words))
        graph = Hypergraph(chart.nodes[: chart.used[0]["nodes"]], chart.edges[: chart.used[0]["edges"]])
        return k_best(graph, rules.targets, sentence, k)

    def derive(self, sentence: Sentence, words: Array) -> Derivations | None:
        """The best derivation of these target words that ever wider searches find, or None if there is none.

        Raises GaveUpError if there may be one that they have lost.
        """
        size, rules, scoring = len(sentence.words), self.grammar.rules, self._scoring
        chart, spans, jumps = self._chart(size), self._spans(sentence), self._jumps(sentence)
        usable, text = (
            new_usable(size, np.array([BEGIN, *words, END]), len(rules.ids)),
            Ragged.of([words.tolist()]),
        )
        fluency = scoring.model_weights @ np.array([score_words(model, text) for model in scoring.models])
        shape = len(chart.cells), len(self.grammar.labels), len(scoring.failure_weights)
        forcing, found, work = new_forcing(usable, np.cumsum([0, 0, *fluency]), *shape), None, _FORCED_WORK
        for width, beam in _FORCED_WIDTHS:
            effort = Effort(width, beam * self._nat, work, self._pruning.max_span)
            force(forcing, chart, scoring, rules.trie, rules.trie_index, sentence, spans, effort)
            if not (usable.has_source.all() and usable.has_target[1:-1].all()):
                return None
            tally = forcing.tally[0]
            if (work := work - int(tally["work"])) < 0:
                break
            if width:
                found = self._read_forced(forcing, chart, sentence, jumps) or found
                if not tally["pruned"] or (found and work < 0.98 * _FORCED_WORK):
                    return found
        return found or self._among_best(sentence, words)

    def _among_best(self, sentence: Sentence, words: Array) -> Derivations:
        """The free search prunes otherwise, and a small change to its output is often in its list."""
        best = self.decode(sentence, _LAST_RESORT)
        rows = np.flatnonzero(best.have(words))
        if not len(rows):
            raise GaveUpError
        return best.take(rows)

    def _read_forced(
        self, forcing: Forcing, chart: Chart, sentence: Sentence, jumps: Jumps | None
    ) -> Derivations | None:
        nodes, size = forcing.tally[0]["nodes"], len(sentence.words)
        graph: Hypergraph | None = Hypergraph(forcing.nodes[:nodes], forcing.edges[:nodes])
        if jumps:
            graph = arrange_forced(forcing, chart, self._scoring, jumps, size, self._pruning.max_span)
        if not graph or graph.edges[-1]["rule"] != BuiltIn.END:
            return None
        found = k_best(graph, self.grammar.rules.targets, sentence, 1)
        return found._replace(scores=self.feature_values(found) @ self.weights)

    def step_values(self, derivations: Derivations) -> Array:
        """(steps, feature_names)"""
        return np.hstack([feature.by_step(derivations) for feature in self.features], dtype=np.float32)

    def feature_values(self, derivations: Derivations) -> Array:
        """(derivations, feature_names)"""
        return np.hstack([feature.values(derivations) for feature in self.features], dtype=np.float32)

    def _spans(self, sentence: Sentence) -> Array:
        spans = np.zeros((len(sentence.words) + 1,) * 2, np.float32)
        for feature, weights in self._weighted:
            feature.add_to_spans(weights, sentence, spans)
        return spans

    def _jumps(self, sentence: Sentence) -> Jumps | None:
        """None unless the model is phrase-based."""
        if (orientations := self._context.orientations) is None:
            return None
        return Jumps(orientations[sentence.words], self._context.distortion, self._pruning.distortion_limit)

    def _chart(self, words: int) -> Chart:
        chart: Chart | None = getattr(self._thread, "chart", None)
        if chart is None or len(chart.waiting) <= words:
            labels, models = len(self.grammar.labels), len(self._scoring.models)
            states = models + len(self._context.failure_weights) + (self._context.orientations is not None)
            chart = self._thread.chart = new_chart(words, self._pruning, labels, models, states)
        return chart
