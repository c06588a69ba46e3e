"""Putting nodes into a cell, and seeing a full cell through a slot's label."""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import after, home, mix
from mtcore.base.kernels import helper, inline
from mtcore.decode.chart import Chart
from mtcore.decode.hypergraph import NONE


@inline
def node_for(chart: Chart, states: Array, label: int, start: int, end: int) -> int:
    """The node of the open cell that has these states and this label; a new one if there is none."""
    key = 0
    for state in states:
        key = mix(key, state)
    slot = home(key, len(chart.table))
    twin = number = chart.used[0].nodes
    while chart.table[slot] != NONE:
        other = chart.table[slot]
        if _equal(chart.states[other], states):
            if chart.nodes[other].label == label:
                return int(other)
            twin = chart.twins[other]
        slot = after(slot, len(chart.table))
    chart.table[slot] = number
    chart.used[0].nodes += 1
    chart.twins[number] = twin
    for model in range(len(states)):
        chart.states[number, model] = states[model]
    node = chart.nodes[number]
    node.score, node.edges, node.start, node.end, node.label = -np.inf, NONE, start, end, label
    return int(number)


@inline
def add_edge(chart: Chart, node: int, rule: int, tails: tuple[int, int, int], score: float) -> None:
    """`score` is the whole score of the node by way of this edge."""
    edge = chart.edges[chart.used[0].edges]
    edge.rule, edge.gain, edge.next = rule, score, chart.nodes[node].edges
    edge.tails[0], edge.tails[1], edge.tails[2] = tails
    for tail in edge.tails:
        if tail != NONE:
            edge.gain -= chart.nodes[tail].score
    chart.nodes[node].score, chart.nodes[node].edges = (
        max(chart.nodes[node].score, score),
        chart.used[0].edges,
    )
    chart.used[0].edges += 1


@inline
def _equal(first: Array, second: Array) -> bool:
    equal = True
    for place in range(len(first)):
        equal &= first[place] == second[place]
    return equal


@helper
def close_cell(chart: Chart, substitutions: Array, cell: int, first: int) -> None:
    """Note that the nodes from `first` on are the cell's, and what each slot label can get from them."""
    best = chart.best[cell]
    best[:] = -np.inf
    chart.views[cell] = NONE
    for number in range(first, chart.used[0].nodes):
        score, prices = chart.nodes[number].score, substitutions[chart.nodes[number].label]
        for label in range(len(best)):
            best[label] = score + prices[label] if score + prices[label] > best[label] else best[label]
    top = -np.inf
    for score in best:
        top = max(top, score)
    chart.cells[cell].first, chart.cells[cell].end, chart.cells[cell].top = first, chart.used[0].nodes, top


@inline
def view_of(chart: Chart, substitutions: Array, cell: int, label: int) -> int:
    """Where the cell's view for a label starts in `chart.choices`."""
    if chart.views[cell, label] == NONE:
        start = chart.views[cell, label] = chart.used[0].choices
        first, end = chart.cells[cell].first, chart.cells[cell].end
        nodes, twins = chart.nodes[first:end], chart.twins[first:end]
        room = chart.choices[start:]
        chart.used[0].choices += _make_view(nodes, twins, first, substitutions[:, label], chart.scratch, room)
    return int(chart.views[cell, label])


@helper
def _make_view(nodes: Array, twins: Array, first: int, prices: Array, places: Array, view: Array) -> int:
    """Of nodes that differ only in label, a slot needs just the one that suits it best."""
    size = 0
    for number in range(len(nodes)):
        score = nodes[number].score + prices[nodes[number].label]
        twin = twins[number] - first
        if twin == number:
            places[number] = size
            size += 1
        if twin == number or score > view[places[twin]].score:
            view[places[twin]].node, view[places[twin]].score = first + number, score
    for place in range(1, size):  # They are nearly in order already.
        node, score = view[place].node, view[place].score
        hole = place
        while hole > 0 and view[hole - 1].score < score:
            view[hole] = view[hole - 1]
            hole -= 1
        view[hole].node, view[hole].score = node, score
    view[size].node = NONE
    return size + 1
