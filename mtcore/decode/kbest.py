"""The k best derivations with distinct words, lazily (Huang and Chiang 2005, algorithm 3).

Each node keeps a linked list of its derivations, best first. One whose words the node has already given is
passed over there, so that the many derivations of one translation cost nothing higher up.
"""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import mix
from mtcore.base.kernels import helper, inline, kernel, row_of
from mtcore.decode.hypergraph import NONE, STEP, Derivations, Hypergraph, Sentence
from mtcore.grammar.table import COPY
from mtcore.grammar.treebank import MAX_SLOTS
from mtcore.text.vocabulary import BEGIN, END

_BASE = 0x2545F4914F6CDD1D
_DERIVATION = np.dtype(
    [
        ("hash", "i8"),  # Of its words, as a polynomial in _BASE,
        ("power", "i8"),  # and _BASE to the number of them.
        ("score", "f4"),
        ("node", "i4"),
        ("edge", "i4"),
        ("below", "i4", (MAX_SLOTS,)),
        ("moved", "i4"),
        ("next", "i4"),  # Among the node's candidates, then among its derivations.
    ]
)
_PROGRESS = np.dtype(
    [("newest", "i4"), ("taken", "i4"), ("candidates", "i4"), ("started", "?"), ("spent", "?")], align=True
)
"""`taken` is the candidate whose neighbours are still to be proposed."""


class _Forest(NamedTuple):
    graph: Hypergraph
    targets: Ragged
    copies: Ragged
    derivations: Array  # Derivation i is the best of node i.
    used: Array
    progress: Array
    stack: Array


def k_best(graph: Hypergraph, targets: Ragged, sentence: Sentence, k: int) -> Derivations:
    room = len(graph.nodes) + len(graph.edges) + 256 * k
    while True:
        forest = _Forest(
            graph,
            targets,
            sentence.copies,
            np.empty(room, _DERIVATION),
            np.zeros(1, np.int64),
            np.zeros(len(graph.nodes), _PROGRESS),
            np.empty((4 * len(sentence.words) + 8, 3), np.int32),
        )
        best = _rank(forest, k)
        if len(best):
            words, word_offsets, steps, step_offsets = _read(forest, best)
            scores = forest.derivations["score"][best]
            return Derivations(Ragged(words, word_offsets), Ragged(steps, step_offsets), scores, sentence)
        room *= 2


@kernel
def _rank(forest: _Forest, k: int) -> Array:
    """The goal's derivations, or none if there is no room to find them."""
    nodes, edges = forest.graph
    derivations, progress = forest.derivations, forest.progress
    for node in range(len(nodes)):
        edge, derivations[node].score = nodes[node].edges, -np.inf
        while edge != NONE:
            score = edges[edge].gain
            for tail in edges[edge].tails:
                score += 0 if tail == NONE else derivations[tail].score
            if score > derivations[node].score:
                derivations[node].score, derivations[node].edge = score, edge
            edge = edges[edge].next
        _derive(forest, node, node, derivations[node].edge)
        _note_words(forest, node)
        progress[node].newest = progress[node].taken = node
        progress[node].candidates = NONE
    forest.used[0] = len(nodes)

    goal = len(nodes) - 1
    best = np.empty(k, np.int32)
    found = 0
    while found < k and not progress[goal].spent:
        best[found] = progress[goal].newest
        found += 1
        if found < k and not _advance(forest, goal):
            return best[:0]
    return best[:found]


@inline
def _derive(forest: _Forest, number: int, node: int, edge: int) -> None:
    """Make derivation `number` the best one through an edge."""
    derivation = forest.derivations[number]
    derivation.node, derivation.edge, derivation.moved, derivation.next = node, edge, 0, NONE
    derivation.score = forest.graph.edges[edge].gain
    for slot in range(MAX_SLOTS):
        tail = derivation.below[slot] = forest.graph.edges[edge].tails[slot]
        derivation.score += 0 if tail == NONE else forest.derivations[tail].score


@inline
def _note_words(forest: _Forest, number: int) -> None:
    derivation = forest.derivations[number]
    rule = forest.graph.edges[derivation.edge].rule
    hashed, power = 0, 1
    for symbol in row_of(forest.targets, rule):
        if symbol >= 0:
            hashed, power = hashed * _BASE + mix(1, symbol), power * _BASE
        elif symbol == COPY:
            for word in row_of(forest.copies, forest.graph.nodes[derivation.node].start):
                hashed, power = hashed * _BASE + mix(1, word), power * _BASE
        else:
            below = forest.derivations[derivation.below[~symbol]]
            hashed, power = hashed * below.power + below.hash, power * below.power
    derivation.hash, derivation.power = hashed, power


@helper
def _advance(forest: _Forest, goal: int) -> bool:
    """Give a node one more derivation, or mark it as spent. False if the room runs out."""
    derivations, stack = forest.derivations, forest.stack[:, 0]
    stack[0], depth = goal, 1
    while depth:
        node = stack[depth - 1]
        progress = forest.progress[node]
        lagging = _lagging_tail(forest, progress.taken)
        if lagging != NONE:
            stack[depth] = lagging
            depth += 1
            continue
        if not _propose(forest, node):
            return False
        progress.taken = _take_best(forest, node)
        if progress.taken == NONE:
            progress.spent = True
            depth -= 1
        elif _is_new(forest, node, progress.taken):
            derivations[progress.newest].next = progress.newest = progress.taken
            depth -= 1
    return True


@inline
def _lagging_tail(forest: _Forest, number: int) -> int:
    """A node whose next derivation is needed for this one's neighbours and is not yet known, or NONE."""
    derivation = forest.derivations[number]
    for slot in range(derivation.moved, MAX_SLOTS):
        if derivation.below[slot] != NONE:
            below = forest.derivations[derivation.below[slot]]
            if below.next == NONE and not forest.progress[below.node].spent:
                return int(below.node)
    return NONE


@inline
def _propose(forest: _Forest, node: int) -> bool:
    derivations, progress, used = forest.derivations, forest.progress[node], forest.used
    taken = derivations[progress.taken]
    edge = NONE if progress.started else forest.graph.nodes[node].edges
    progress.started = True
    while edge != NONE and used[0] < len(derivations):
        if edge != taken.edge:
            _derive(forest, used[0], node, edge)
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
def _take_best(forest: _Forest, node: int) -> int:
    """Unlink the node's best candidate; NONE if it has none."""
    derivations, progress = forest.derivations, forest.progress[node]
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
        _note_words(forest, best)
    return int(best)


@inline
def _is_new(forest: _Forest, node: int, number: int) -> bool:
    earlier = node
    while earlier != NONE and forest.derivations[earlier].hash != forest.derivations[number].hash:
        earlier = forest.derivations[earlier].next
    return earlier == NONE


@kernel
def _read(forest: _Forest, best: Array) -> tuple[Array, Array, Array, Array]:
    """The words and steps of some derivations, each with its offsets."""
    longest_rule = 32
    steps = np.empty(len(best) * len(forest.stack), STEP)
    words = np.empty(len(steps) * longest_rule + len(best) * len(forest.copies.values), np.int32)
    word_offsets, step_offsets = np.zeros(len(best) + 1, np.int64), np.zeros(len(best) + 1, np.int64)
    for row in range(len(best)):
        size, length = _walk(forest, best[row], steps[step_offsets[row] :], words[word_offsets[row] :])
        step_offsets[row + 1], word_offsets[row + 1] = step_offsets[row] + size, word_offsets[row] + length
    return words[: word_offsets[-1]].copy(), word_offsets, steps[: step_offsets[-1]].copy(), step_offsets


@helper
def _walk(forest: _Forest, top: int, steps: Array, words: Array) -> tuple[int, int]:
    """Write one derivation out. A stack row is a derivation, its step, and how many symbols are done."""
    stack, targets = forest.stack, forest.targets
    stack[0, 0], stack[0, 1], stack[0, 2] = top, 0, 0
    depth, size, length = 1, 1, 0
    while depth:
        derivation, step = forest.derivations[stack[depth - 1, 0]], steps[stack[depth - 1, 1]]
        node, done = forest.graph.nodes[derivation.node], stack[depth - 1, 2]
        if done == 0:
            step.rule = forest.graph.edges[derivation.edge].rule
            step.source[0], step.source[1], step.target[0] = node.start, node.end, length
            for slot in range(MAX_SLOTS):
                step.children[slot] = NONE
        if targets.offsets[step.rule] + done == targets.offsets[step.rule + 1]:
            step.target[1] = length
            depth -= 1
            continue
        stack[depth - 1, 2] += 1
        symbol = targets.values[targets.offsets[step.rule] + done]
        if COPY < symbol < 0:
            step.children[~symbol] = size
            stack[depth, 0], stack[depth, 1], stack[depth, 2] = derivation.below[~symbol], size, 0
            depth, size = depth + 1, size + 1
        elif symbol == COPY:
            for word in row_of(forest.copies, node.start):
                words[length] = word
                length += 1
        elif symbol not in (BEGIN, END):
            words[length] = symbol
            length += 1
    return size, length
