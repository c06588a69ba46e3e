"""Belief propagation in a CRF over the link matrix (Niehues and Vogel 2008).

Each link is a binary variable. A factor ties each two links that interact, and each word's links to its
fertility. Messages are odds, so the loops need no logarithm. A link's `odds` is the product of its own
potential and all its messages; dividing by one message gives what the link tells that factor.
"""

import numpy as np

from mtcore.align.supervised.graph import LEVELS, SHAPES, Graph, Parts, links_by_word
from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import helper, kernel, row_of

_MOST_ROUNDS = 60
# Scores are cut off far beyond certainty, where a trainer's trial step could otherwise overflow the odds.
_WIDEST_LINK, _WIDEST_FACTOR = 100.0, 15.0


def propagate(graph: Graph, scores: Parts, tolerance: float) -> tuple[Parts, float]:
    """Each part's probability, and Bethe's estimate of the log partition function. Exact on a tree.

    A sentence is done when a round moves no link's probability by more than `tolerance`.
    """
    # A word's potential for fertility 0, 1, ... LEVELS or more.
    by_count = _potentials(np.pad(scores.fertility, ((0, 0), (1, 0))).cumsum(axis=1), _WIDEST_FACTOR * LEVELS)
    odds, by_pair = _potentials(scores.links, _WIDEST_LINK), _potentials(scores.pairs, _WIDEST_FACTOR)
    counts = np.empty((graph.lengths.max(initial=0) + 1, LEVELS + 1))
    log_partition = _propagate(graph, links_by_word(graph), odds, by_pair, by_count, counts, tolerance)
    levels = by_count[:, :0:-1].cumsum(axis=1)[:, ::-1]
    return Parts(odds / (1 + odds), by_pair, levels, np.zeros(len(SHAPES))), log_partition


def _potentials(scores: Array, widest: float) -> Array:
    return np.asarray(np.exp(scores.clip(-widest, widest)))


@kernel
def _propagate(
    graph: Graph,
    members: Ragged,
    odds: Array,
    by_pair: Array,
    by_count: Array,
    counts: Array,
    tolerance: float,
) -> float:
    """Turns the potentials into beliefs, in place: odds for links, probabilities for pairs and counts."""
    from_pairs, from_words = np.ones((len(by_pair), 2)), np.ones(len(members.values))
    before = np.zeros(len(odds))
    log_partition = 0.0
    for sentence in range(len(graph.lengths)):
        words = range(graph.word_offsets[sentence], graph.word_offsets[sentence + 1])
        links = range(graph.link_offsets[sentence], graph.link_offsets[sentence + 1])
        pairs = range(graph.pair_offsets[sentence], graph.pair_offsets[sentence + 1])
        for _ in range(_MOST_ROUNDS):
            for word in words:
                sent = from_words[members.offsets[word] :]
                _send_from_word(row_of(members, word), by_count[word], odds, sent, counts)
            for pair in pairs:
                _send_from_pair(graph.pairs[pair], by_pair[pair], odds, from_pairs[pair])
            moved = 0.0
            for link in links:
                belief = odds[link] / (1 + odds[link])
                moved = max(moved, abs(belief - before[link]))
                before[link] = belief
            if moved <= tolerance:
                break

        # Bethe: each factor's normaliser, less each link's for every factor past its first.
        for word in words:
            mine = row_of(members, word)
            sent = from_words[members.offsets[word] :]
            _count(mine, odds, sent, counts)
            for place in range(len(mine)):
                log_partition += np.log1p(odds[mine[place]] / sent[place])
            total = 0.0
            for count in range(LEVELS + 1):
                by_count[word, count] *= counts[len(mine), count]
                total += by_count[word, count]
            for count in range(LEVELS + 1):
                by_count[word, count] /= total
            log_partition += np.log(total)
        for pair in pairs:
            first, second = graph.pairs[pair, 0], graph.pairs[pair, 1]
            left, right = odds[first] / from_pairs[pair, 0], odds[second] / from_pairs[pair, 1]
            both = left * right * by_pair[pair]
            total = 1 + left + right + both
            by_pair[pair] = both / total
            log_partition += np.log(total / (1 + odds[first]) / (1 + odds[second]))
        for link in links:
            log_partition -= np.log1p(odds[link])
    return log_partition


@helper
def _send_from_pair(links: Array, potential: float, odds: Array, sent: Array) -> None:
    left, right = odds[links[0]] / sent[0], odds[links[1]] / sent[1]
    sent[0], sent[1] = (1 + right * potential) / (1 + right), (1 + left * potential) / (1 + left)
    odds[links[0]], odds[links[1]] = left * sent[0], right * sent[1]


@helper
def _send_from_word(links: Array, potentials: Array, odds: Array, sent: Array, counts: Array) -> None:
    """Forward-backward over how many of the word's links are on: linear in their number, not exponential."""
    _count(links, odds, sent, counts)
    onward = counts[len(links)]  # The worth of the later links, given a count so far.
    for count in range(LEVELS + 1):
        onward[count] = potentials[count]
    for place in range(len(links) - 1, -1, -1):
        told = odds[links[place]] / sent[place]
        unlinked, on, off = 1 / (1 + told), 0.0, 0.0
        for count in range(LEVELS + 1):
            more = onward[min(count + 1, LEVELS)]
            off += counts[place, count] * onward[count]
            on += counts[place, count] * more
            onward[count] = (onward[count] + told * more) * unlinked
        sent[place] = on / off
        odds[links[place]] = told * sent[place]


@helper
def _count(links: Array, odds: Array, sent: Array, counts: Array) -> None:
    """`counts[k, n]` becomes the chance that n of the first k links are on, without the word's factor."""
    for count in range(LEVELS + 1):
        counts[0, count] = count == 0
    for place in range(len(links)):
        told = odds[links[place]] / sent[place]
        unlinked = 1 / (1 + told)
        linked = told * unlinked
        counts[place + 1, 0] = unlinked * counts[place, 0]
        for count in range(1, LEVELS + 1):
            counts[place + 1, count] = unlinked * counts[place, count] + linked * counts[place, count - 1]
        counts[place + 1, LEVELS] += linked * counts[place, LEVELS]
