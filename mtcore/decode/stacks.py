"""The phrase-based search (Koehn et al. 2003): the phrases in the chart are put together in any order.

Stack n holds the translations of some n source words, and is filled by cube pruning. Each step is a glue edge
from a node of an earlier stack and a node of the chart, so the hypergraph is like any other.

A node's last state is its coverage: the first word that is not translated, a bit for each word from there on,
and the span of the newest phrase.
"""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import MISSING
from mtcore.base.kernels import ZERO, helper, inline, kernel
from mtcore.decode.cells import add_edge, close_cell, node_for, view_of
from mtcore.decode.chart import Chart, Pruning, Scoring, cell_of, glued_cell
from mtcore.decode.heap import admit, drop_top, push
from mtcore.decode.hypergraph import NONE
from mtcore.decode.reordering import orientation
from mtcore.decode.seams import cached_join
from mtcore.decode.search import begin, finish
from mtcore.grammar.orientation import AFTER, APART, BEFORE, IN_ORDER, SWAPPED
from mtcore.grammar.table import BuiltIn

_EXTENSION = np.dtype(
    [("coverage", "i8"), ("previous", "i4"), ("choice", "i4"), ("score", "f4"), ("future", "f4")]
)
"""A node of an earlier stack with a phrase of a view. `score` is all but the phrase's and the seam's."""


class Jumps(NamedTuple):
    orientations: Array  # Weighted, for each word of the sentence.
    distortion: float
    limit: int


class _Stacks(NamedTuple):
    words: int
    longest: int  # phrase
    futures: Array  # [start, end] the best score of the span's words, in order and out of context
    node_futures: Array  # The sum of those over each node's gaps, and the cost of its way back to them.
    extensions: Array


@kernel
def arrange(chart: Chart, scoring: Scoring, pruning: Pruning, jumps: Jumps, words: int) -> None:
    """Complete the hypergraph of a chart that is full."""
    futures, longest = np.zeros((words + 1, words + 1), np.float32), 1
    for start in range(words - 1, -1, -1):
        futures[start, start + 1 :] = -np.inf
        for middle in range(start + 1, min(words, start + pruning.max_span) + 1):
            top = chart.cells[cell_of(words, start, middle)].top + scoring.ranked[BuiltIn.GLUE].score
            top += (
                jumps.orientations[start, BEFORE, IN_ORDER] + jumps.orientations[middle - 1, AFTER, IN_ORDER]
            )
            longest = max(longest, middle - start if top > -np.inf else 0)
            for end in range(middle, words + 1):
                futures[start, end] = max(futures[start, end], top + futures[middle, end])
    node_futures = np.empty(chart.used[0].nodes + (words + 1) * pruning.pop_limit, np.float32)
    stacks = _Stacks(words, longest, futures, node_futures, np.empty(2 * pruning.pop_limit, _EXTENSION))

    begin(chart, scoring, pruning)
    node_futures[chart.cells[glued_cell(0)].first] = futures[0, words]
    for size in range(1, words + 1):
        _fill_stack(
            chart,
            scoring,
            pruning,
            stacks,
            _choose_extensions(chart, scoring, pruning, jumps, stacks, size),
            size,
        )
    chart.candidate_states[:, -1] = 0
    finish(chart, scoring, pruning, words)


@inline
def _unpack(coverage: int) -> tuple[int, int, int, int]:
    return coverage >> 24, coverage >> 16 & 0xFF, coverage >> 8 & 0xFF, coverage & 0xFF


@helper
def _choose_extensions(
    chart: Chart, scoring: Scoring, pruning: Pruning, jumps: Jumps, stacks: _Stacks, size: int
) -> int:
    """Find the most promising ways to reach a stack, and return how many there are."""
    glue = scoring.ranked[BuiltIn.GLUE]
    label = glue.labels[0]
    found, floor = 0, -np.inf
    for length in range(1, min(size, stacks.longest) + 1):
        earlier = chart.cells[glued_cell(size - length)]
        for previous in range(earlier.first, earlier.end):
            if chart.nodes[previous].score + stacks.node_futures[previous] <= floor:
                continue
            bits, gap, last_start, last_end = _unpack(chart.states[previous, -1])
            gaps = stacks.node_futures[previous] - _way_back(jumps, chart.states[previous, -1])
            base = chart.nodes[previous].score + glue.score + scoring.substitutions[label, label]
            # A phrase must leave the first gap within reach.
            for start in range(gap, min(stacks.words - length, max(gap, gap + jumps.limit - length)) + 1):
                end, wanted = start + length, ((1 << length) - 1) << (start - gap)
                cell = cell_of(stacks.words, start, end)
                if bits & wanted or abs(start - last_end) > jumps.limit or chart.cells[cell].top == -np.inf:
                    continue
                kind = orientation(last_start, last_end, start, end)
                score = (
                    base + jumps.distortion * abs(start - last_end) + jumps.orientations[start, BEFORE, kind]
                )
                score += jumps.orientations[last_end - 1, AFTER, kind] if last_end else ZERO
                coverage = _pack(bits | wanted, gap, start, end)
                future = gaps + _future_change(stacks, bits, gap, start, end) + _way_back(jumps, coverage)
                estimate = score + future + chart.best[cell, label]
                if estimate > floor:
                    room, found, floor = admit(chart.seeds, found, estimate, floor, pruning.beam)
                    extension = stacks.extensions[room]
                    extension.coverage, extension.previous = coverage, previous
                    extension.choice = view_of(chart, scoring.substitutions, cell, label)
                    extension.score, extension.future = score, future
    return found


@inline
def _pack(bits: int, gap: int, start: int, end: int) -> int:
    while bits & 1:
        bits, gap = bits >> 1, gap + 1
    return bits << 24 | gap << 16 | start << 8 | end


@inline
def _way_back(jumps: Jumps, coverage: int) -> float:
    """What the order of the next phrases will cost, beyond the gaps' futures (Moore and Quirk 2007).

    Without it, the stacks fill with hypotheses that have put off a jump.
    """
    bits, gap, start, end = _unpack(coverage)
    if end == 0 or gap == len(jumps.orientations):
        return ZERO
    distance = abs(end - gap)
    while bits:
        bits, distance = bits & (bits - 1), distance + 1
    kind = IN_ORDER if end == gap else SWAPPED if start == gap + 1 else APART
    cost: float = jumps.orientations[gap, BEFORE, kind] - jumps.orientations[gap, BEFORE, IN_ORDER]
    cost += jumps.orientations[end - 1, AFTER, kind] + jumps.distortion * np.float32(distance)
    return float(cost)


@inline
def _future_change(stacks: _Stacks, bits: int, gap: int, start: int, end: int) -> float:
    """The phrase cuts one run of untranslated words in two."""
    left, right = start, end if bits >> (end - gap) else stacks.words
    while left > gap and not bits >> (left - 1 - gap) & 1:
        left -= 1
    while right < stacks.words and not bits >> (right - gap) & 1:
        right += 1
    change: float = stacks.futures[left, start] + stacks.futures[end, right] - stacks.futures[left, right]
    return change


@helper
def _fill_stack(
    chart: Chart, scoring: Scoring, pruning: Pruning, stacks: _Stacks, proposed: int, size: int
) -> None:
    first, label = chart.used[0].nodes, scoring.ranked[BuiltIn.GLUE].labels[0]
    chart.table[:] = MISSING
    floor = -np.inf
    waiting = scored = 0
    for _ in range(pruning.pop_limit):
        for number in range(scored, proposed):
            priority = _score(chart, scoring, stacks.extensions[number], chart.candidate_states[number])
            floor = max(floor, priority - pruning.beam)
            waiting = push(chart.heap, waiting, priority, number)
        scored = proposed
        if waiting == 0 or chart.heap[0].priority < floor:
            break
        priority, number = chart.heap[0].priority, chart.heap[0].item
        waiting = drop_top(chart.heap, waiting)
        extension = stacks.extensions[number]
        node = node_for(chart, chart.candidate_states[number], label, 0, size)
        stacks.node_futures[node] = extension.future
        tails = (extension.previous, chart.choices[extension.choice].node, NONE)
        add_edge(chart, node, BuiltIn.GLUE, tails, priority - extension.future)
        if chart.choices[extension.choice + 1].node != NONE:
            stacks.extensions[proposed] = extension
            stacks.extensions[proposed].choice += 1
            proposed += 1
    close_cell(chart, scoring.substitutions, glued_cell(size), first)


@inline
def _score(chart: Chart, scoring: Scoring, extension: np.record, states: Array) -> float:
    """An extension's full score plus its future. Its states are noted."""
    phrase = chart.choices[extension.choice]
    score: float = extension.score + extension.future + phrase.score
    for which in range(len(scoring.models)):
        before, after = chart.states[extension.previous, which], chart.states[phrase.node, which]
        gain, states[which] = cached_join(scoring.models[which], chart.seams[which], before, after)
        score += scoring.model_weights[which] * gain
    states[-1] = extension.coverage
    return score
