"""The k best derivations with distinct words, lazily (Huang and Chiang 2005, algorithm 3).

Each node keeps a linked list of its derivations, best first. One whose words the node has already given is
passed over there, so that the many derivations of one translation cost nothing higher up.
"""

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import helper, inline, kernel
from mtcore.decode.forest import Forest, derive, derive_best, new_forest, note_words, read
from mtcore.decode.hypergraph import NONE, Derivations, Hypergraph, Sentence
from mtcore.grammar.treebank import MAX_SLOTS

_PROGRESS = np.dtype(
    [("newest", "i4"), ("taken", "i4"), ("candidates", "i4"), ("started", "?"), ("spent", "?")], align=True
)
"""`taken` is the candidate whose neighbours are still to be proposed."""


def k_best(graph: Hypergraph, targets: Ragged, sentence: Sentence, k: int) -> Derivations:
    room = len(graph.edges) + 256 * k
    while True:
        forest = new_forest(graph, targets, sentence, room)
        best = _rank(forest, np.zeros(len(graph.nodes), _PROGRESS), k)
        if len(best):
            return read(forest, best, sentence)
        room *= 2


@kernel
def _rank(forest: Forest, progress: Array, k: int) -> Array:
    """The goal's derivations, or none if there is no room to find them."""
    derive_best(forest)
    for node in range(len(progress)):
        progress[node].newest = progress[node].taken = node
        progress[node].candidates = NONE
    goal = len(progress) - 1
    best = np.empty(k, np.int32)
    found = 0
    while found < k and not progress[goal].spent:
        best[found] = progress[goal].newest
        found += 1
        if found < k and not _advance(forest, progress, goal):
            return best[:0]
    return best[:found]


@helper
def _advance(forest: Forest, progresses: Array, goal: int) -> bool:
    """Give a node one more derivation, or mark it as spent. False if the room runs out."""
    derivations, stack = forest.derivations, forest.stack[:, 0]
    stack[0], depth = goal, 1
    while depth:
        node = stack[depth - 1]
        progress = progresses[node]
        lagging = _lagging_tail(forest, progresses, progress.taken)
        if lagging != NONE:
            stack[depth] = lagging
            depth += 1
            continue
        if not _propose(forest, progress, node):
            return False
        progress.taken = _take_best(forest, progress)
        if progress.taken == NONE:
            progress.spent = True
            depth -= 1
        elif _is_new(forest, node, progress.taken):
            derivations[progress.newest].next = progress.newest = progress.taken
            depth -= 1
    return True


@inline
def _lagging_tail(forest: Forest, progresses: Array, number: int) -> int:
    """A node whose next derivation is needed for this one's neighbours and is not yet known, or NONE."""
    derivation = forest.derivations[number]
    for slot in range(derivation.moved, MAX_SLOTS):
        if derivation.below[slot] != NONE:
            below = forest.derivations[derivation.below[slot]]
            if below.next == NONE and not progresses[below.node].spent:
                return int(below.node)
    return NONE


@inline
def _propose(forest: Forest, progress: np.record, node: int) -> bool:
    derivations, used = forest.derivations, forest.used
    taken = derivations[progress.taken]
    edge = NONE if progress.started else forest.graph.nodes[node].edges
    progress.started = True
    while edge != NONE and used[0] < len(derivations):
        if edge != taken.edge:
            derive(forest, used[0], node, edge)
            derivations[used[0]].next, progress.candidates = progress.candidates, used[0]
            used[0] += 1
        edge = forest.graph.edges[edge].next
    if used[0] + MAX_SLOTS > len(derivations):
        return False
    for slot in range(taken.moved, MAX_SLOTS):
        if taken.below[slot] != NONE and derivations[taken.below[slot]].next != NONE:
            old = derivations[taken.below[slot]]
            derivations[used[0]] = taken
            neighbour = derivations[used[0]]
            neighbour.below[slot], neighbour.moved = old.next, slot
            neighbour.score += derivations[old.next].score - old.score
            neighbour.next, progress.candidates = progress.candidates, used[0]
            used[0] += 1
    return True


@inline
def _take_best(forest: Forest, progress: np.record) -> int:
    """Unlink the node's best candidate; NONE if it has none."""
    derivations = forest.derivations
    best, before_best = progress.candidates, NONE
    before = best
    while before != NONE and derivations[before].next != NONE:
        number = derivations[before].next
        if derivations[number].score > derivations[best].score:
            best, before_best = number, before
        before = number
    if best != NONE:
        if before_best == NONE:
            progress.candidates = derivations[best].next
        else:
            derivations[before_best].next = derivations[best].next
        derivations[best].next = NONE
        note_words(forest, best)
    return int(best)


@inline
def _is_new(forest: Forest, node: int, number: int) -> bool:
    earlier = node
    while earlier != NONE and forest.derivations[earlier].hash != forest.derivations[number].hash:
        earlier = forest.derivations[earlier].next
    return earlier == NONE
