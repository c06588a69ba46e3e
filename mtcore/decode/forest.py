"""Derivations in a hypergraph that share their parts, and writing them out."""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import mix
from mtcore.base.kernels import ZERO, helper, inline, kernel, row_of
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


class Forest(NamedTuple):
    graph: Hypergraph
    targets: Ragged
    copies: Ragged
    derivations: Array  # Derivation i is the best of node i.
    used: Array
    stack: Array  # It is as deep as a derivation can have steps.


def new_forest(graph: Hypergraph, targets: Ragged, sentence: Sentence, room: int) -> Forest:
    """`room` is for derivations besides each node's best."""
    derivations = np.empty(len(graph.nodes) + room, _DERIVATION)
    stack = np.empty((most_steps(sentence), 3), np.int32)
    return Forest(graph, targets, sentence.copies, derivations, np.zeros(1, np.int64), stack)


def most_steps(sentence: Sentence) -> int:
    return 4 * len(sentence.words) + 8


def read(forest: Forest, tops: Array, sentence: Sentence) -> Derivations:
    words, word_offsets, steps, step_offsets = _read(forest, tops)
    scores = forest.derivations["score"][tops]
    return Derivations(Ragged(words, word_offsets), Ragged(steps, step_offsets), scores, sentence)


@helper
def derive_best(forest: Forest) -> None:
    """Find the best derivation of each node."""
    nodes, edges = forest.graph
    for node in range(len(nodes)):
        edge, best, best_score = nodes[node].edges, NONE, -np.inf
        while edge != NONE:
            score = best_through(forest, edge)
            if best == NONE or score > best_score:
                best, best_score = edge, score
            edge = edges[edge].next
        derive(forest, node, node, best)
        note_words(forest, node)
    forest.used[0] = len(nodes)


@inline
def best_through(forest: Forest, edge: int) -> float:
    """The score of an edge with the best derivations of its tails."""
    score: float = forest.graph.edges[edge].gain
    for tail in forest.graph.edges[edge].tails:
        score += ZERO if tail == NONE else forest.derivations[tail].score
    return score


@inline
def derive(forest: Forest, number: int, node: int, edge: int) -> None:
    """Make derivation `number` the best one through an edge."""
    derivation = forest.derivations[number]
    derivation.node, derivation.edge, derivation.moved, derivation.next = node, edge, 0, NONE
    derivation.score = best_through(forest, edge)
    for slot in range(MAX_SLOTS):
        derivation.below[slot] = forest.graph.edges[edge].tails[slot]


@inline
def note_words(forest: Forest, number: int) -> None:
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


@kernel
def _read(forest: Forest, best: Array) -> tuple[Array, Array, Array, Array]:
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
def _walk(forest: Forest, top: int, steps: Array, words: Array) -> tuple[int, int]:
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
