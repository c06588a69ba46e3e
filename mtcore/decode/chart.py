"""The memory of one chart search, and what the search is given.

A cell holds the nodes over one source span, or the glued nodes over one prefix of the sentence.
A view is a cell as one slot label sees it: best first once the label's price is paid, and ended by NONE.
"""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import inline
from mtcore.decode.heap import ENTRY
from mtcore.decode.hypergraph import EDGE, NODE
from mtcore.decode.seams import new_seams
from mtcore.grammar.constraints.equations import Equations
from mtcore.grammar.treebank import MAX_SLOTS
from mtcore.lm.model import LanguageModel

RANKED_RULE = np.dtype(
    [("estimate", "f4"), ("labels", "u1", (1 + MAX_SLOTS,)), ("score", "f4"), ("rule", "i4")]
)
"""A rule under the current weights. `estimate` is `score` plus a guess at what the context will add."""

MATCH = np.dtype(
    [("first", "i4"), ("end", "i4"), ("cells", "i4", (MAX_SLOTS,)), ("slots", "i4"), ("next", "i4")]
)
"""The ranked rules `first:end`, whose source side fits a span with these cells in its slots."""

_ITEM = np.dtype([("node", "i4"), ("end", "i4"), ("cells", "i4", (MAX_SLOTS,)), ("slots", "i4")])
_CELL = np.dtype([("first", "i4"), ("end", "i4"), ("top", "f4")])
_CHOICE = np.dtype([("node", "i4"), ("score", "f4")])
_CANDIDATE = np.dtype(
    [("ranked", "i4"), ("match", "i4"), ("choices", "i4", (MAX_SLOTS,)), ("moved", "i4")],
)
_USED = np.dtype([("nodes", "i8"), ("edges", "i8"), ("choices", "i8"), ("matches", "i8")])
_MAX_MATCHES = 1 << 19  # From one start. Only a line of one word repeated comes near it.
_MAX_SYMBOLS = 32
WIDE_GLUE = 6
"""A glued cell may have so many times the pops of another."""


class Pruning(NamedTuple):
    pop_limit: int
    beam: float
    max_span: int
    rule_limit: int  # For one source side.
    distortion_limit: int  # For the phrase-based search.


class Scoring(NamedTuple):
    """The grammar and the features under one set of weights."""

    ranked: Array  # RANKED_RULE records, best first within each source side
    targets: Ragged
    substitutions: Array
    models: tuple[LanguageModel, ...]
    model_weights: Array
    equations: Equations
    failure_weights: Array  # For each constraint.


class Chart(NamedTuple):
    used: Array  # One record: how much of each pool is taken.
    nodes: Array
    states: Array  # For each node, the edges of its words under each n-gram model; then its other states.
    twins: Array  # For each node, the first in its cell with the same states, whatever the label.
    edges: Array
    cells: Array
    best: Array  # (cells, labels) the score at the head of each view
    views: Array  # (cells, labels) where each view starts in `choices`, once it is made
    choices: Array
    matches: Array
    waiting: Array  # For each end, the head of the list of matches from the current start.
    items: Array  # A stack of source sides that are matched in part.
    candidates: Array
    candidate_states: Array
    heap: Array
    seeds: Array
    table: Array  # Open-addressed: the nodes of the cell being filled, by their states.
    scratch: Array
    seams: Array


def new_chart(words: int, pruning: Pruning, labels: int, models: int, states: int) -> Chart:
    """Room for the worst case. The system gives memory only to the part that is used."""
    pops = pruning.pop_limit
    cells = (words + 2) * (min(words, pruning.max_span) + 1)
    room = cells + (words + 2) * WIDE_GLUE  # In cells of the usual size.
    return Chart(
        used=np.zeros(1, _USED),
        nodes=np.empty(room * pops, NODE),
        states=np.empty((room * pops, states), np.int64),
        twins=np.empty(room * pops, np.int32),
        edges=np.empty(room * pops, EDGE),
        cells=np.empty(cells, _CELL),
        best=np.empty((cells, labels), np.float32),
        views=np.empty((cells, labels), np.int32),
        choices=np.empty(room * labels * (pops + 1), _CHOICE),
        matches=np.empty(_MAX_MATCHES, MATCH),
        waiting=np.empty(words + 1, np.int32),
        items=np.empty(_MAX_SYMBOLS * (words + 2), _ITEM),
        seams=new_seams(models),
        **cell_room(pops, states),
    )


def cell_room(pops: int, states: int) -> dict[str, Array]:
    """The fields of a chart that serve only the cell being filled."""
    candidates = pops * (1 + MAX_SLOTS)
    return {
        "candidates": np.empty(candidates, _CANDIDATE),
        "candidate_states": np.zeros((candidates, states), np.int64),
        "heap": np.empty(candidates, ENTRY),
        "seeds": np.empty(pops, ENTRY),
        "table": np.empty(2 * pops + 1, np.int32),
        "scratch": np.empty(pops, np.int32),
    }


@inline
def cell_of(words: int, start: int, end: int) -> int:
    """The number of the cell over `start:end`."""
    return (end - start) * (words + 2) + start


@inline
def glued_cell(end: int) -> int:
    """The number of the cell of glued nodes over `0:end`. Spans of no length leave the room."""
    return end
