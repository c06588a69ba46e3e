"""Ever wider forced searches, until one finds a derivation or shows that there is none."""

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.decode.decoder import Decoder
from mtcore.decode.forced.order import GaveUpError, arrange_forced
from mtcore.decode.forced.search import Effort, Forcing, force, new_forcing
from mtcore.decode.forced.usable import new_usable
from mtcore.decode.hypergraph import Derivations, Hypergraph, Sentence
from mtcore.decode.kbest import k_best
from mtcore.grammar.table import BuiltIn
from mtcore.lm.model import score_words
from mtcore.text.vocabulary import BEGIN, END

_WIDTHS = ((0, 0), (5, 6.0), (12, 12.0), (40, 24.0), (1 << 30, np.inf))  # With beams, in nats.
_WORK = 30_000_000
_LAST_RESORT = 1000  # Translations.


def derive(decoder: Decoder, sentence: Sentence, words: Array) -> Derivations | None:
    """The best derivation of these target words that the searches find, or None if there is none.

    Raises GaveUpError if there may be one that they have lost.
    """
    size, rules, scoring = len(sentence.words), decoder.grammar.rules, decoder.scoring
    chart, spans = decoder.chart(size), decoder.spans(sentence)
    usable, text = (
        new_usable(size, np.array([BEGIN, *words, END]), len(rules.ids)),
        Ragged.of([words.tolist()]),
    )
    fluency = scoring.model_weights @ np.array([score_words(model, text) for model in scoring.models])
    shape = len(chart.cells), len(decoder.grammar.labels), len(scoring.failure_weights)
    forcing, found, work = new_forcing(usable, np.cumsum([0, 0, *fluency]), *shape), None, _WORK
    for width, beam in _WIDTHS:
        effort = Effort(width, beam * decoder.nat, work, decoder.pruning.max_span)
        force(forcing, chart, scoring, rules.trie, rules.trie_index, sentence, spans, effort)
        if not (usable.has_source.all() and usable.has_target[1:-1].all()):
            return None
        tally = forcing.tally[0]
        if (work := work - int(tally["work"])) < 0:
            break
        if width:
            found = _read(decoder, forcing, sentence) or found
            if not tally["pruned"] or (found and work < 0.98 * _WORK):
                return found
    return found or _among_best(decoder, sentence, words)


def _read(decoder: Decoder, forcing: Forcing, sentence: Sentence) -> Derivations | None:
    nodes, size = forcing.tally[0]["nodes"], len(sentence.words)
    graph: Hypergraph | None = Hypergraph(forcing.nodes[:nodes], forcing.edges[:nodes])
    if jumps := decoder.jumps(sentence):
        graph = arrange_forced(
            forcing, decoder.chart(size), decoder.scoring, jumps, size, decoder.pruning.max_span
        )
    if not graph or graph.edges[-1]["rule"] != BuiltIn.END:
        return None
    return decoder.scored(k_best(graph, decoder.grammar.rules.targets, sentence, 1))


def _among_best(decoder: Decoder, sentence: Sentence, words: Array) -> Derivations:
    """The free search prunes otherwise, and a small change to its output is often in its list."""
    best = decoder.decode(sentence, _LAST_RESORT)
    rows = np.flatnonzero(best.have(words))
    if not len(rows):
        raise GaveUpError
    return best.take(rows)
