"""Alignment as matching (Taskar et al. 2005), with fertility and pairs (Lacoste-Julien et al. 2006)."""

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linear_sum_assignment, milp

from mtcore.align.supervised.graph import LEVELS, Graph, Parts, no_parts, parts_of
from mtcore.base.arrays import Array


def best_matching(graph: Graph, scores: Parts) -> Parts:
    """The best alignment in which no word has two links. Exact."""
    chosen = np.zeros(len(scores.links), bool)
    places = graph.places
    for shape, start, stop in zip(graph.lengths, graph.link_offsets, graph.link_offsets[1:], strict=False):
        source, target = places[start:stop].T
        gains, matched = np.zeros(shape), np.zeros(shape, bool)
        gains[source, target] = scores.links[start:stop].clip(0)
        matched[linear_sum_assignment(gains, maximize=True)] = True
        chosen[start:stop] = matched[source, target]
    return parts_of(graph, chosen & (scores.links > 0))


def best_relaxed(graph: Graph, scores: Parts) -> Parts:
    """The best solution of the linear programme over links, pairs and fertility levels.

    Without pair scores it is a flow problem, whose solution is whole. With them it is the relaxation of a
    quadratic assignment. A word has at most LEVELS links, and takes its levels in order of their scores.
    """
    promise = scores.links + scores.fertility.max(axis=1)[graph.ends].sum(axis=1)
    promise += np.bincount(graph.pairs.ravel(), scores.pairs.clip(0).repeat(2), len(promise))
    hopeful = promise > 0  # No other link can improve any solution.
    links = np.flatnonzero(hopeful)
    pairs = np.flatnonzero(hopeful[graph.pairs].all(axis=1) & (scores.pairs != 0))
    words, ends = np.unique(graph.ends[links], return_inverse=True)
    found = no_parts(graph)
    if not len(links):
        return found

    gains = np.concatenate([scores.links[links], scores.pairs[pairs], scores.fertility[words].ravel()])
    pair_columns = len(links) + np.arange(len(pairs))
    members = np.searchsorted(links, graph.pairs[pairs])
    liked = scores.pairs[pairs] > 0
    terms = np.column_stack([pair_columns, members])
    rules = [
        _degrees(ends.ravel(), len(words), len(gains)),
        # A pair with a bonus needs each of its links; a pair with a penalty pays if it has both.
        _at_most(0, terms[liked][:, [0, 1]], [1, -1], len(gains)),
        _at_most(0, terms[liked][:, [0, 2]], [1, -1], len(gains)),
        _at_most(1, terms[~liked], [-1, 1, 1], len(gains)),
    ]
    solution = milp(-gains, constraints=rules, bounds=Bounds(0, 1), options={"presolve": False}).x
    assert solution is not None, "the empty alignment is always feasible"
    found.links[links], found.pairs[pairs], levels = np.split(solution, [len(links), len(links) + len(pairs)])
    found.fertility[words] = levels.reshape(-1, LEVELS)
    # A pair that scores nothing is free in the programme, but training must see whether it is on.
    free = scores.pairs == 0
    found.pairs[free] = found.links[graph.pairs[free]].min(axis=1)
    return found


def _degrees(ends: Array, words: int, width: int) -> LinearConstraint:
    """Each word has as many levels on as it has links. The links' columns are first, the levels' last."""
    rows = np.concatenate([ends, np.arange(words).repeat(LEVELS)])
    columns = np.concatenate([np.arange(len(ends)) // 2, np.arange(width - words * LEVELS, width)])
    signs = np.repeat([1.0, -1.0], [len(ends), words * LEVELS])
    return LinearConstraint(sparse.csc_array((signs, (rows, columns)), (words, width)), 0, 0)


def _at_most(limit: int, columns: Array, signs: list[int], width: int) -> LinearConstraint:
    """For each row of `columns`, the signed sum of those variables is within the limit."""
    rows = np.arange(len(columns)).repeat(len(signs))
    matrix = sparse.csc_array((np.tile(signs, len(columns)), (rows, columns.ravel())), (len(columns), width))
    return LinearConstraint(matrix, ub=limit)
