"""Searching a hypergraph under a model that scores only whole translations.

A k-best list spends its length on combinations of the same few choices. `variants` shows each choice once
instead. From what the model makes of those, `steered` works out the worth of each word and bigram, adds that
to the edges, and so finds the best combinations of all the choices.
"""

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import factorize, pack, pack_all
from mtcore.base.kernels import ZERO, helper, kernel, row_of
from mtcore.decode.forest import (
    Forest,
    best_through,
    derive,
    derive_best,
    most_steps,
    new_forest,
    note_words,
    read,
)
from mtcore.decode.hypergraph import NONE, Derivations, Hypergraph, Sentence
from mtcore.decode.kbest import k_best
from mtcore.grammar.table import COPY
from mtcore.grammar.treebank import MAX_SLOTS
from mtcore.text.vocabulary import BEGIN, END

_RIDGE = 0.3
_TIE = 1e-6  # Any edge but the best loses this much, so that the search's choice is the first variant.


class Alternatives:
    """It keeps its own copy of the part of the hypergraph that leads to the goal."""

    def __init__(self, graph: Hypergraph, targets: Ragged, sentence: Sentence) -> None:
        self._targets, self._sentence = targets, sentence
        self._graph, self._heads = _connected(graph)
        self._ngrams, self._makers = _ngrams(self._forest(0), self._heads)

    def variants(self, k: int) -> Derivations:
        """The best derivation that has each word and each bigram: at most k distinct ones, best first."""
        forest = self._forest(k + 1)
        losses, ways_up = _losses(forest, self._heads)
        order = np.argsort(losses[self._makers], kind="stable")
        edges = self._makers[order[factorize(self._ngrams[order])[1]]]
        return read(forest, _derive_through(forest, self._heads, ways_up, edges, k), self._sentence)

    def steered(self, samples: Ragged, corrections: Array, trust: float, k: int) -> Derivations:
        """The k best by `trust` times their score plus a correction, which is known for some samples."""
        bonuses = _spread(samples, corrections, self._ngrams)
        edges = self._graph.edges.copy()
        edges["gain"] = trust * edges["gain"] + np.bincount(self._makers, bonuses, len(edges))
        return k_best(Hypergraph(self._graph.nodes, edges), self._targets, self._sentence, k)

    def _forest(self, derivations: int) -> Forest:
        return new_forest(
            self._graph, self._targets, self._sentence, derivations * most_steps(self._sentence)
        )


def _spread(samples: Ragged, values: Array, ngrams: Array) -> Array:
    """What each of `ngrams` adds to a sample's value, by ridge regression on n-grams and their number."""
    ends = samples.offsets
    bigrams = pack_all(np.insert(samples.values, ends[:-1], BEGIN), np.insert(samples.values, ends[1:], END))
    numbers, firsts = factorize(np.concatenate([~samples.values, bigrams, ngrams]))
    rows = np.append(samples.row_numbers, np.repeat(np.arange(samples.size), samples.lengths + 1))
    cells = rows * len(firsts) + numbers[: len(rows)]
    counts = np.bincount(cells, minlength=samples.size * len(firsts)).reshape(samples.size, -1)
    changes = np.column_stack([counts - counts[0], samples.lengths - samples.lengths[0]]).astype(float)
    overlaps = np.einsum("ij,kj", changes, changes)  # BLAS would wake threads, which then spin for long.
    shares = np.linalg.solve(overlaps + _RIDGE * np.eye(samples.size), values - values[0])
    weights = np.einsum("i,ij", shares, changes)
    return np.asarray(weights[numbers[len(rows) :]] + weights[-1] * (ngrams < 0))


def _connected(graph: Hypergraph) -> tuple[Hypergraph, Array]:
    """Without what the goal does not reach, and each edge's node. The edges are in the order of those."""
    kept, heads = _reached(graph)
    is_first = np.diff(heads, prepend=NONE) > 0
    nodes, edges = graph.nodes[heads[is_first]], graph.edges[kept]
    numbers = np.full(len(graph.nodes) + 1, NONE, np.int32)  # The last is that of NONE.
    numbers[heads[is_first]] = np.arange(len(nodes))
    nodes["edges"], edges["tails"] = np.flatnonzero(is_first), numbers[edges["tails"]]
    edges["next"] = np.where(np.roll(is_first, -1), NONE, np.arange(len(edges)) + 1)
    return Hypergraph(nodes, edges), numbers[heads]


@kernel
def _reached(graph: Hypergraph) -> tuple[Array, Array]:
    """Edges, and their nodes."""
    nodes, edges = graph
    is_reached, heads = np.zeros(len(nodes) + 1, np.bool_), np.full(len(edges), NONE, np.int32)
    is_reached[len(nodes) - 1] = True
    found = np.empty(len(edges), np.int32)
    first = len(edges)
    for node in range(len(nodes) - 1, -1, -1):
        edge, end = nodes[node].edges if is_reached[node] else NONE, first
        while edge != NONE:
            first -= 1
            found[first], heads[first] = edge, node
            for tail in edges[edge].tails:
                is_reached[tail] = True
            edge = edges[edge].next
        found[first:end] = found[first:end][::-1].copy()  # Of equal edges, the same one is still the best.
    return found[first:], heads[first:]


@kernel
def _ngrams(forest: Forest, heads: Array) -> tuple[Array, Array]:
    """The words (as ~id) and the bigrams (packed) that edges make, and the edge of each.

    A tail's first and last word are those of its best derivation; the n-gram state all but fixes them.
    """
    derive_best(forest)
    nodes, edges = forest.graph
    ends = np.full((len(nodes), 2), NONE, np.int64)
    ngrams, makers = [0][:0], [0][:0]
    for edge in range(len(edges)):
        node, first, last = heads[edge], NONE, NONE
        for symbol in row_of(forest.targets, edges[edge].rule):
            copy = row_of(forest.copies, nodes[node].start if symbol == COPY else 0)
            for step in range(len(copy) if symbol == COPY else 1):
                if symbol >= 0 or symbol == COPY:
                    left = right = symbol if symbol >= 0 else copy[step]
                    ngrams.append(~left)
                    makers.append(edge)
                else:
                    left, right = ends[edges[edge].tails[~symbol]]
                if last == NONE:
                    first = left
                elif left != NONE:
                    ngrams.append(pack(last, left))
                    makers.append(edge)
                last = last if right == NONE else right
        if edge == forest.derivations[node].edge:
            ends[node, 0], ends[node, 1] = first, last
    return np.array(ngrams), np.array(makers)


@kernel
def _losses(forest: Forest, heads: Array) -> tuple[Array, Array]:
    """How far the best derivation through each edge is behind the best, and each node's best edge up."""
    derive_best(forest)
    nodes, edges = forest.graph
    losses, node_losses = np.empty(len(edges), np.float32), np.full(len(nodes), np.inf, np.float32)
    ways_up = np.full(len(nodes), NONE, np.int32)
    node_losses[-1] = 0
    for edge in range(len(edges) - 1, -1, -1):
        best = forest.derivations[heads[edge]]
        own = ZERO if edge == best.edge else max(_TIE, best.score - best_through(forest, edge))
        losses[edge] = node_losses[heads[edge]] + own
        for tail in edges[edge].tails:
            if tail != NONE and (ways_up[tail] == NONE or losses[edge] < node_losses[tail]):
                node_losses[tail], ways_up[tail] = losses[edge], edge
    return losses, ways_up


@kernel
def _derive_through(forest: Forest, heads: Array, ways_up: Array, edges: Array, k: int) -> Array:
    """The goal's best derivation through each of these edges, until k have distinct words."""
    tops, found = np.empty(k, np.int32), 0
    for edge in edges:
        top = _climb(forest, heads, ways_up, edge)
        is_new = True
        for other in tops[:found]:
            is_new &= forest.derivations[other].hash != forest.derivations[top].hash
        if is_new:
            tops[found], forest.used[0] = top, top + 1
            found += 1
            if found == k:
                break
    return tops[:found]


@helper
def _climb(forest: Forest, heads: Array, ways_up: Array, edge: int) -> int:
    """Write the derivations from an edge up to the goal into the free room, and return the last."""
    derivations, number = forest.derivations, forest.used[0] - 1
    below = NONE
    while edge != NONE:
        number += 1
        derive(forest, number, heads[edge], edge)
        for slot in range(MAX_SLOTS):
            if below != NONE and derivations[number].below[slot] == below:
                derivations[number].below[slot] = number - 1
                derivations[number].score += derivations[number - 1].score - derivations[below].score
        note_words(forest, number)
        below, edge = heads[edge], ways_up[heads[edge]]
    return int(number)
