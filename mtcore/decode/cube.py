"""Filling one cell by cube pruning (Chiang 2007).

Each rule of each match is the corner of a cube whose axes are the views of its slots. The corners that look
best without the n-gram models are scored in full; then each candidate that is taken proposes its neighbours.
"""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import MISSING
from mtcore.base.kernels import ZERO, helper, inline
from mtcore.decode.cells import add_edge, close_cell, node_for, view_of
from mtcore.decode.chart import Chart, Pruning, Scoring
from mtcore.decode.heap import admit, drop_top, push
from mtcore.decode.hypergraph import NONE
from mtcore.decode.seams import cached_join
from mtcore.grammar.constraints.equations import FREE, unify
from mtcore.grammar.table import COPY, BuiltIn
from mtcore.lm.model import EMPTY, word_piece


@helper
def fill_cell(
    chart: Chart,
    scoring: Scoring,
    pruning: Pruning,
    cell: int,
    start: int,
    end: int,
    copy: Array,
    bonus: float,
) -> None:
    """Make nodes from the matches that wait for `end`.

    `copy` is the words that a copy rule gives here, and `bonus` what any rule gains here.
    """
    first = chart.used[0].nodes
    if chart.waiting[end] == NONE:
        close_cell(chart, scoring.substitutions, cell, first)
        return
    proposed = _choose_corners(chart, scoring, pruning, chart.waiting[end])
    chart.waiting[end] = NONE
    for number in range(proposed):
        corner = chart.candidates[number]
        match, ranked = chart.matches[corner.match], scoring.ranked[corner.ranked]
        corner.moved = 0
        for slot in range(match.slots):
            corner.choices[slot] = view_of(
                chart, scoring.substitutions, match.cells[slot], ranked.labels[1 + slot]
            )

    chart.table[:] = MISSING
    floor = -np.inf
    size = scored = 0
    for _ in range(pruning.pop_limit):
        for number in range(scored, proposed):
            score = bonus + _score(chart, scoring, number, copy)
            floor = max(floor, score - pruning.beam)
            if score >= floor:
                size = push(chart.heap, size, score, number)
        scored = proposed
        if size == 0 or chart.heap[0].priority < floor:
            break
        score, number = chart.heap[0].priority, chart.heap[0].item
        size = drop_top(chart.heap, size)
        _take(chart, scoring, number, score, start, end)
        proposed = _propose_neighbours(chart, number, proposed)
    close_cell(chart, scoring.substitutions, cell, first)


@helper
def _choose_corners(chart: Chart, scoring: Scoring, pruning: Pruning, number: int) -> int:
    """Make the first candidates from a list of matches, and return how many there are."""
    size, floor = 0, -np.inf
    while number != NONE:
        match = chart.matches[number]
        ceiling = np.float32(0)
        for slot in range(match.slots):
            ceiling += chart.cells[match.cells[slot]].top
        for place in range(match.first, min(match.end, match.first + pruning.rule_limit)):
            ranked = scoring.ranked[place]
            estimate = ranked.estimate
            if estimate + ceiling <= floor:
                break
            for slot in range(match.slots):
                estimate += chart.best[match.cells[slot], ranked.labels[1 + slot]]
            if estimate > floor:
                room, size, floor = admit(chart.seeds, size, estimate, floor, pruning.beam)
                chart.candidates[room].ranked, chart.candidates[room].match = place, number
        number = match.next
    return size


@inline
def _score(chart: Chart, scoring: Scoring, number: int, copy: Array) -> float:
    """A candidate's full score. Its states are noted."""
    candidate = chart.candidates[number]
    ranked = scoring.ranked[candidate.ranked]
    score: float = ranked.score
    for slot in range(chart.matches[candidate.match].slots):
        score += chart.choices[candidate.choices[slot]].score
    for which in range(len(scoring.models)):
        model = scoring.models[which]
        edges, total = EMPTY, np.float32(0)
        for place in range(scoring.targets.offsets[ranked.rule], scoring.targets.offsets[ranked.rule + 1]):
            symbol = scoring.targets.values[place]
            for step in range(len(copy) if symbol == COPY else 1):
                if symbol >= 0 or symbol == COPY:
                    guess, piece = word_piece(model, symbol if symbol >= 0 else copy[step])
                    total += guess
                else:
                    piece = chart.states[chart.choices[candidate.choices[~symbol]].node, which]
                gain, edges = cached_join(model, chart.seams[which], edges, piece)
                total += gain
        score += scoring.model_weights[which] * total
        chart.candidate_states[number, which] = EMPTY if ranked.rule == BuiltIn.END else edges
    return score + _check(chart, scoring, number, ranked.rule)


@inline
def _check(chart: Chart, scoring: Scoring, number: int, rule: int) -> float:
    """The price of the constraints that a candidate fails. Its feature structures are noted."""
    candidate, price = chart.candidates[number], ZERO
    for which in range(len(scoring.failure_weights)):
        state = len(scoring.models) + which
        failures, chart.candidate_states[number, state] = unify(
            scoring.equations.distinct[scoring.equations.of_rule[rule], which],
            _slot_state(chart, candidate, 0, state),
            _slot_state(chart, candidate, 1, state),
            _slot_state(chart, candidate, 2, state),
        )
        price += scoring.failure_weights[which] * np.float32(failures)
    return price


@inline
def _slot_state(chart: Chart, candidate: np.record, slot: int, state: int) -> int:
    tail = _tail(chart, candidate, slot)
    return FREE if tail == NONE else int(chart.states[tail, state])


@inline
def _take(chart: Chart, scoring: Scoring, number: int, score: float, start: int, end: int) -> None:
    """Add a candidate to the hypergraph."""
    candidate = chart.candidates[number]
    ranked = scoring.ranked[candidate.ranked]
    node = node_for(chart, chart.candidate_states[number], ranked.labels[0], start, end)
    tails = (_tail(chart, candidate, 0), _tail(chart, candidate, 1), _tail(chart, candidate, 2))
    add_edge(chart, node, ranked.rule, tails, score)


@inline
def _tail(chart: Chart, candidate: np.record, slot: int) -> int:
    return (
        int(chart.choices[candidate.choices[slot]].node)
        if slot < chart.matches[candidate.match].slots
        else NONE
    )


@inline
def _propose_neighbours(chart: Chart, number: int, proposed: int) -> int:
    """Axes before the one last moved stay put, so that each point of the cube is reached by one path."""
    candidate = chart.candidates[number]
    for slot in range(candidate.moved, chart.matches[candidate.match].slots):
        if chart.choices[candidate.choices[slot] + 1].node != NONE:
            chart.candidates[proposed] = candidate
            chart.candidates[proposed].choices[slot] += 1
            chart.candidates[proposed].moved = slot
            proposed += 1
    return proposed
