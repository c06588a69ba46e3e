"""The best order of phrases that gives a translation, in a phrase-based model."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.decode.chart import Chart, Scoring, cell_of
from mtcore.decode.forced.search import Forcing
from mtcore.decode.hypergraph import EDGE, NODE, NONE, Hypergraph
from mtcore.decode.reordering import orientation
from mtcore.decode.stacks import Jumps
from mtcore.grammar.orientation import AFTER, BEFORE
from mtcore.grammar.table import BuiltIn

_MAX_STEPS = 500_000


class GaveUpError(Exception):
    """There are too many ways to try them all."""


class _Phrase(NamedTuple):
    start: int
    end: int
    target_end: int
    node: int
    score: float


def arrange_forced(
    forcing: Forcing, chart: Chart, scoring: Scoring, jumps: Jumps, words: int, max_span: int
) -> Hypergraph | None:
    """The hypergraph of the one best derivation, from the items that `force` left."""
    phrases, orientations = _phrases(forcing, chart, scoring, words, max_span), jumps.orientations.tolist()
    # For each length of the target: by coverage and newest span, the best score and its nodes.
    reached: defaultdict[int, dict[tuple[int, int, int], tuple[float, tuple[int, ...]]]] = defaultdict(dict)
    reached[1][0, 0, 0], steps = (0.0, ()), 0
    for place in range(1, len(forcing.usable.target) - 1):
        if (steps := steps + len(reached[place]) * len(phrases[place])) > _MAX_STEPS:
            raise GaveUpError
        for (covered, last_start, last_end), (base, nodes) in reached[place].items():
            gap = (~covered & (covered + 1)).bit_length() - 1
            for start, end, target_end, node, score in phrases[place]:
                wanted, distance = (1 << end) - (1 << start), abs(start - last_end)
                if covered & wanted or distance > jumps.limit or (start > gap and end - gap > jumps.limit):
                    continue
                kind = orientation.py_func(last_start, last_end, start, end)  # type: ignore[attr-defined]
                score += base + jumps.distortion * distance + orientations[start][BEFORE][kind]
                score += orientations[last_end - 1][AFTER][kind] if last_end else 0
                state, found = (covered | wanted, start, end), (score, (*nodes, node))
                reached[target_end][state] = max(found, reached[target_end].get(state, found))
    whole = [
        found
        for state, found in reached[len(forcing.usable.target) - 1].items()
        if state[0] == (1 << words) - 1
    ]
    return _glued(forcing, max(whole)[1]) if whole else None


def _phrases(
    forcing: Forcing, chart: Chart, scoring: Scoring, words: int, max_span: int
) -> defaultdict[int, list[_Phrase]]:
    """By where they start in the target."""
    glue, phrases = scoring.ranked[BuiltIn.GLUE], defaultdict(list)
    label = glue["labels"][0]
    for start in range(words):
        for end in range(start + 1, min(words, start + max_span) + 1):
            cell = chart.cells[cell_of.py_func(words, start, end)]  # type: ignore[attr-defined]
            for item in range(cell["first"], cell["end"]):
                first, last, *_ = forcing.items[item].tolist()
                score = float(forcing.best[item, label] + glue["score"] + scoring.substitutions[label, label])
                phrases[first].append(_Phrase(start, end, last, int(forcing.fillers[item, label]), score))
    return phrases


def _glued(forcing: Forcing, phrases: tuple[int, ...]) -> Hypergraph:
    size = len(phrases)
    nodes: Array = np.concatenate([forcing.nodes[list(phrases)], np.zeros(size + 2, NODE)])
    edges: Array = np.concatenate([forcing.edges[list(phrases)], np.zeros(size + 2, EDGE)])
    nodes["edges"], edges["next"], edges["tails"] = np.arange(len(nodes)), NONE, NONE
    covered = np.cumsum(nodes["end"][:size] - nodes["start"][:size])
    nodes["end"][size:] = [0, *covered, covered[-1]]
    edges["rule"][size:] = [BuiltIn.BEGIN, *[BuiltIn.GLUE] * size, BuiltIn.END]
    edges["tails"][size + 1 :, 0] = np.arange(size, 2 * size + 1)
    edges["tails"][size + 1 : -1, 1] = np.arange(size)
    return Hypergraph(nodes, edges)
