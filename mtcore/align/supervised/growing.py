"""Searches that grow an alignment link by link, and so can score its whole shape.

The greedy search is that of Liu et al. (2005), the beam search that of Moore (2005).
"""

import numpy as np

from mtcore.align.supervised.graph import LEVELS, SHAPES, Graph, Parts, parts_of
from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.kernels import helper, inline, kernel

BEAM = 12
_CROSSINGS, _SIBLING_DISTANCE, _BACKWARD_JUMPS, _BACKWARD_DISTANCE = range(4, len(SHAPES))
_HOPELESS = 4.0  # The beam drops what is so far behind its best.


def greedy_search(graph: Graph, scores: Parts) -> Parts:
    """From no links, add the one with the highest gain until none gains."""
    return shaped_parts(graph, _greedy(graph, scores, _pair_scores(graph, scores)))


def beam_search(graph: Graph, scores: Parts, beam: int = BEAM, margin: float = _HOPELESS) -> Parts:
    """Take or leave each link, the best first, and keep the best alignments so far."""
    order = np.lexsort((-scores.links, graph.sentences))
    return shaped_parts(graph, _beam(graph, scores, _pair_scores(graph, scores), order, beam, margin))


def shaped_parts(graph: Graph, chosen: Array) -> Parts:
    """`parts_of`, with the shapes counted."""
    links = np.flatnonzero(chosen)
    shapes = _shapes(graph.ends, Ragged(links, np.searchsorted(links, graph.link_offsets)))
    return parts_of(graph, chosen)._replace(shapes=shapes)


def _pair_scores(graph: Graph, scores: Parts) -> Ragged:
    """For each link, the links that it interacts with, and the pair's score."""
    order = np.argsort(graph.pairs.ravel(), kind="stable")
    partners = np.empty(len(order), [("link", np.int64), ("score", float)])
    partners["link"], partners["score"] = graph.pairs.ravel()[order ^ 1], scores.pairs[order // 2]
    return Ragged(partners, offsets_of(np.bincount(graph.pairs.ravel(), minlength=len(graph.ends))))


@kernel
def _greedy(graph: Graph, scores: Parts, partners: Ragged) -> Array:
    chosen, taken = np.zeros(len(graph.ends), np.bool_), np.empty(len(graph.ends), np.int64)
    change = np.empty(len(SHAPES))
    for sentence in range(len(graph.lengths)):
        size = 0
        while True:
            best, best_gain = -1, 0.0
            for link in range(graph.link_offsets[sentence], graph.link_offsets[sentence + 1]):
                if not chosen[link]:
                    gain = _gain(graph.ends, scores, partners, taken[:size], link, change)
                    if gain > best_gain:
                        best, best_gain = link, gain
            if best < 0:
                break
            chosen[best], taken[size] = True, best
            size += 1
    return chosen


@kernel
def _beam(graph: Graph, scores: Parts, partners: Ragged, order: Array, beam: int, margin: float) -> Array:
    chosen = np.zeros(len(graph.ends), np.bool_)
    change, gains = np.empty(len(SHAPES)), np.empty(beam)
    for sentence in range(len(graph.lengths)):
        start, stop = graph.link_offsets[sentence], graph.link_offsets[sentence + 1]
        # The alignments in the beam, in no order. An empty place has the total -inf.
        taken, sizes = np.empty((beam, stop - start), np.int64), np.zeros(beam, np.int64)
        totals = np.full(beam, -np.inf)
        totals[0] = 0
        for link in order[start:stop]:
            floor = totals.max() - margin
            for old in range(beam):
                gains[old] = -np.inf
                if totals[old] > floor:
                    links = taken[old, : sizes[old]]
                    gains[old] = totals[old] + _gain(graph.ends, scores, partners, links, link, change)
            while True:
                # The worst place whose own extension is no longer waiting goes to the best extension.
                old = int(gains.argmax())
                total, gains[old] = gains[old], -np.inf
                new = totals.argmin()
                if total <= max(totals[new], floor):
                    break
                if gains[new] > totals[new]:
                    taken[new, sizes[new]] = link
                    sizes[new] += 1
                    totals[new], gains[new], gains[old] = gains[new], -np.inf, total
                    continue
                for place in range(sizes[old]):
                    taken[new, place] = taken[old, place]
                taken[new, sizes[old]] = link
                sizes[new], totals[new], gains[new] = sizes[old] + 1, total, -np.inf
        best = totals.argmax()
        for link in taken[best, : sizes[best]]:
            chosen[link] = True
    return chosen


@kernel
def _shapes(ends: Array, alignments: Ragged) -> Array:
    shapes, change = np.zeros(len(SHAPES)), np.empty(len(SHAPES))
    links, offsets = alignments
    for sentence in range(len(offsets) - 1):
        for place in range(offsets[sentence], offsets[sentence + 1]):
            _change_shapes(ends, links[offsets[sentence] : place], links[place], change)
            for shape in range(len(SHAPES)):
                shapes[shape] += change[shape]
    return shapes


@helper
def _gain(ends: Array, scores: Parts, partners: Ragged, taken: Array, link: int, change: Array) -> float:
    """What adding a link to those taken adds to the score. `change` is scratch space."""
    gain = scores.links[link]
    fertilities = _change_shapes(ends, taken, link, change)
    for side in range(2):
        if fertilities[side] < LEVELS:
            gain += scores.fertility[ends[link, side], fertilities[side]]
    for shape in range(len(SHAPES)):
        gain += scores.shapes[shape] * change[shape]
    for place in range(partners.offsets[link], partners.offsets[link + 1]):
        partner = partners.values[place]
        for other in taken:
            if other == partner.link:
                gain += partner.score
    return float(gain)


@helper
def _change_shapes(ends: Array, taken: Array, link: int, change: Array) -> tuple[int, int]:
    """Set `change` to what the link adds to each count of SHAPES. Returns its words' fertilities so far."""
    for shape in range(len(SHAPES)):
        change[shape] = 0
    source, target = ends[link, 0], ends[link, 1]
    before, after = -1, len(ends)  # Its neighbours in order of source, then target.
    for other in taken:
        change[_CROSSINGS] += (ends[other, 0] - source) * (ends[other, 1] - target) < 0
        if before < other < link:
            before = other
        elif link < other < after:
            after = other
    if before >= 0:
        _jump(ends[before, 1], target, 1, change)
    if after < len(ends):
        _jump(target, ends[after, 1], 1, change)
        if before >= 0:
            _jump(ends[before, 1], ends[after, 1], -1, change)
    fertilities = _join(ends, taken, link, 0, change), _join(ends, taken, link, 1, change)
    change[(fertilities[0] > 0) + 2 * (fertilities[1] > 0)] += 1
    return fertilities


@inline
def _jump(start: int, end: int, sign: int, change: Array) -> None:
    if end < start:
        change[_BACKWARD_JUMPS] += sign
        change[_BACKWARD_DISTANCE] += sign * (start - end)


@helper
def _join(ends: Array, taken: Array, link: int, side: int, change: Array) -> int:
    """Count what happens to the siblings that share the link's word on one side. Returns their number."""
    siblings, lowest, highest = 0, 1 << 62, -1
    for other in taken:
        if ends[other, side] == ends[link, side]:
            siblings += 1
            lowest, highest = min(lowest, ends[other, 1 - side]), max(highest, ends[other, 1 - side])
    if siblings:
        place = ends[link, 1 - side]
        change[_SIBLING_DISTANCE] += max(lowest - place, place - highest, 0) - 1
    if siblings == 1:  # The one that was alone changes its type.
        shared = 0
        for other in taken:
            shared += ends[other, 1 - side] == lowest
        kind = (shared > 1) << (1 - side)
        change[kind] -= 1
        change[kind + (1 << side)] += 1
    return siblings
