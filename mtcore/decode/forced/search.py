"""The search for derivations of a given translation.

Its words are fixed, so the n-gram models have no state. An *item* stands for the nodes of a cell that give
one stretch of the target with the same feature structures; it has at most one node for each label. A cell
keeps its best `width` items. A search of width 0 makes none, and notes which words some rule accounts for.
"""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import MISSING, find_child
from mtcore.base.kernels import ZERO, helper, inline, kernel, row_of
from mtcore.decode.chart import Chart, Scoring, cell_of, glued_cell
from mtcore.decode.forced.usable import Usable, read_words, survey, usable_rules
from mtcore.decode.hypergraph import EDGE, NODE, NONE, Sentence
from mtcore.decode.matching import add_match, follow
from mtcore.grammar.constraints.equations import FREE, unify
from mtcore.grammar.table import COPY, ROOT, BuiltIn
from mtcore.grammar.treebank import MAX_SLOTS

_MAX_ITEMS, _MAX_NODES = 1 << 17, 1 << 20
_OVER = 1 << 40  # Work that ends any search.

_ITEM = np.dtype([("start", "i4"), ("end", "i4"), ("next", "i4"), ("top", "f4")])
_TALLY = np.dtype(
    [("items", "i8"), ("nodes", "i8"), ("work", "i8"), ("floor", "f4"), ("pruned", "?")], align=True
)


class Effort(NamedTuple):
    width: int
    beam: float
    work: int  # The most rules and items to try.
    max_span: int


class Forcing(NamedTuple):
    usable: Usable
    fluency: Array  # The running total of the n-gram models' scores over the target, for comparing items.
    tally: Array
    items: Array
    lists: Array  # [cell, target start] heads the list of its items.
    structures: Array  # (items, constraints)
    own: Array  # (items, labels) nodes
    fillers: Array  # (items, labels): the node that suits a slot with that label best,
    best: Array  # and its score there.
    nodes: Array
    edges: Array  # Edge i is the best of node i.
    walk: Array  # (3, slots): the item on trial, and its symbol, by depth; the item in each slot.


def new_forcing(usable: Usable, fluency: Array, cells: int, labels: int, constraints: int) -> Forcing:
    return Forcing(
        usable,
        fluency.astype(np.float32),
        np.zeros(1, _TALLY),
        np.empty(_MAX_ITEMS, _ITEM),
        np.empty((cells, len(fluency)), np.int32),
        np.empty((_MAX_ITEMS, constraints), np.int64),
        np.empty((_MAX_ITEMS, labels), np.int32),
        np.empty((_MAX_ITEMS, labels), np.int32),
        np.empty((_MAX_ITEMS, labels), np.float32),
        np.empty(_MAX_NODES, NODE),
        np.empty(_MAX_NODES, EDGE),
        np.empty((3, MAX_SLOTS), np.int32),
    )


@kernel
def force(
    forcing: Forcing,
    chart: Chart,
    scoring: Scoring,
    trie: Array,
    index: Array,
    sentence: Sentence,
    spans: Array,
    effort: Effort,
) -> None:
    """As `fill_chart` and then `glue`, with items in the cells. The chart serves only for matching."""
    words, size, tally = sentence.words, len(sentence.words), forcing.tally[0]
    tally.items = tally.nodes = tally.work = 0
    tally.pruned = False
    chart.waiting[:] = NONE
    for start in range(size - 1, -1, -1):
        last, copy = min(size, start + effort.max_span), row_of(sentence.copies, start)
        chart.used[0].matches = 0
        add_match(chart, start + 1, sentence.copy_rules[start], sentence.copy_rules[start] + 1, 0)
        node, cell = find_child(trie, index, ROOT, words[start]), NONE
        for end in range(start + 1, last + 1):
            if node != MISSING:
                follow(chart, trie, index, words, node, max(start + 1, end - 1), cell, last)
            cell = cell_of(size, start, end)
            if effort.width:
                _fill(forcing, chart, scoring, effort, (cell, start, end), copy, spans[start, end])
            else:
                survey(forcing.usable, chart, scoring, cell, copy)
            node = trie[ROOT].after_slot if chart.cells[cell].first < chart.cells[cell].end else MISSING
    if not effort.width:
        return

    nothing = sentence.copies.values[:0]
    add_match(chart, 0, BuiltIn.BEGIN, BuiltIn.BEGIN + 1, 0)
    for end in range(size + 1):
        for middle in range(max(0, end - effort.max_span), end):
            cells = add_match(chart, end, BuiltIn.GLUE, BuiltIn.GLUE + 1, 2).cells
            cells[0], cells[1] = glued_cell(middle), cell_of(size, middle, end)
        _fill(forcing, chart, scoring, effort, (glued_cell(end), 0, end), nothing, ZERO)
        chart.used[0].matches = 0
    add_match(chart, size, BuiltIn.END, BuiltIn.END + 1, 1).cells[0] = glued_cell(size)
    _fill(forcing, chart, scoring, effort, (glued_cell(size + 1), 0, size), nothing, ZERO)


@helper
def _fill(
    forcing: Forcing,
    chart: Chart,
    scoring: Scoring,
    effort: Effort,
    span: tuple[int, int, int],
    copy: Array,
    bonus: float,
) -> None:
    """`span` is the cell, and its source words."""
    (cell, _, end), usable, tally = span, forcing.usable, forcing.tally[0]
    number, first_item, tally.floor = chart.waiting[end], tally.items, -np.inf
    forcing.lists[cell] = NONE
    while number != NONE and tally.work <= effort.work:
        match = chart.matches[number]
        first, stop = usable_rules(usable, scoring, match)
        while first < stop:
            rules = usable.rules[first : usable.rules[first].group_end]
            symbols = row_of(scoring.targets, scoring.ranked[rules[0].ranked].rule)
            symbols = copy if symbols[0] == COPY else symbols
            _place(forcing, chart, scoring, span, match, rules, symbols, (bonus, effort.beam))
            first += len(rules)
        number = match.next
    chart.waiting[end] = NONE
    _keep_best(forcing, first_item, effort.width)
    chart.cells[cell].first, chart.cells[cell].end = first_item, tally.items
    forcing.lists[cell] = NONE
    for item in range(first_item, tally.items):
        _close(forcing, scoring.substitutions, cell, item)


@helper
def _place(
    forcing: Forcing,
    chart: Chart,
    scoring: Scoring,
    span: tuple[int, int, int],
    match: np.record,
    rules: Array,
    symbols: Array,
    terms: tuple[float, float],
) -> None:
    """Apply rules with one target side wherever it fits: depth first, over the items of each slot."""
    target, lead = forcing.usable.target, 0
    while lead < len(symbols) and symbols[lead] >= 0:
        lead += 1
    if lead == len(symbols):
        for start in range(len(target)):
            if read_words(target, start, symbols, 0)[0] != NONE:
                _apply(forcing, scoring, span, match.slots, rules, (start, start + lead), terms)
        return
    on_trial, at, in_slot = forcing.walk[0], forcing.walk[1], forcing.walk[2]
    cell = chart.cells[match.cells[~symbols[lead]]]
    forcing.tally[0].work += cell.end - cell.first
    for first in range(cell.first, cell.end):
        start = forcing.items[first].start - lead
        if start < 0 or read_words(target, start, symbols, 0)[0] == NONE:
            continue
        depth, on_trial[0], at[0] = 0, first, lead
        while depth >= 0:
            item = in_slot[~symbols[at[depth]]] = on_trial[depth]
            if item == NONE:
                depth -= 1
                continue
            forcing.tally[0].work += 1
            on_trial[depth] = forcing.items[item].next if depth else NONE
            end, symbol = read_words(target, forcing.items[item].end, symbols, at[depth] + 1)
            if end != NONE and symbol == len(symbols):
                _apply(forcing, scoring, span, match.slots, rules, (start, end), terms)
            elif end != NONE:
                depth += 1
                on_trial[depth], at[depth] = forcing.lists[match.cells[~symbols[symbol]], end], symbol


@inline
def _apply(
    forcing: Forcing,
    scoring: Scoring,
    span: tuple[int, int, int],
    slots: int,
    rules: Array,
    stretch: tuple[int, int],
    terms: tuple[float, float],
) -> None:
    """`terms` are the span's bonus, and the beam."""
    tally, in_slot, (bonus, beam) = forcing.tally[0], forcing.walk[2], terms
    fluency = forcing.fluency[stretch[1]] - forcing.fluency[stretch[0]]
    ceiling = bonus + fluency
    for slot in range(slots):
        ceiling += forcing.items[in_slot[slot]].top
    for usable in rules:
        ranked = scoring.ranked[usable.ranked]
        tally.work += 1
        if ranked.score + ceiling < tally.floor:
            tally.pruned = True
            return
        score = ranked.score + bonus
        for slot in range(slots):
            score += forcing.best[in_slot[slot], ranked.labels[1 + slot]]
        if score + fluency < tally.floor:
            tally.pruned = True
        elif tally.items + 1 == _MAX_ITEMS or tally.nodes == _MAX_NODES:
            tally.work = _OVER
        else:
            tally.work += 4
            score = _add(forcing, scoring, span, slots, ranked, stretch, score)
            tally.floor = max(tally.floor, score + fluency - beam)


@inline
def _add(
    forcing: Forcing,
    scoring: Scoring,
    span: tuple[int, int, int],
    slots: int,
    ranked: np.record,
    stretch: tuple[int, int],
    score: float,
) -> float:
    """Returns the score, less the price of the constraints that fail."""
    tally, in_slot = forcing.tally[0], forcing.walk[2]
    for which in range(len(scoring.failure_weights)):
        failures, forcing.structures[tally.items, which] = unify(
            scoring.equations.distinct[scoring.equations.of_rule[ranked.rule], which],
            forcing.structures[in_slot[0], which] if slots > 0 else FREE,
            forcing.structures[in_slot[1], which] if slots > 1 else FREE,
            forcing.structures[in_slot[2], which] if slots > 2 else FREE,
        )
        score += scoring.failure_weights[which] * np.float32(failures)
    item, label = _item_for(forcing, span[0], stretch[0], stretch[1]), ranked.labels[0]
    forcing.items[item].top = max(forcing.items[item].top, score)
    if forcing.own[item, label] == NONE:
        forcing.own[item, label], forcing.nodes[tally.nodes].score = tally.nodes, -np.inf
        tally.nodes += 1
    number = forcing.own[item, label]
    node, edge = forcing.nodes[number], forcing.edges[number]
    if score >= node.score:
        node.score, node.edges, node.start, node.end = score, number, span[1], span[2]
        edge.rule, edge.gain, edge.next = ranked.rule, 0, NONE
        for slot in range(MAX_SLOTS):
            edge.tails[slot] = (
                forcing.fillers[in_slot[slot], ranked.labels[1 + slot]] if slot < slots else NONE
            )
    return score


@inline
def _item_for(forcing: Forcing, cell: int, start: int, end: int) -> int:
    """The item with the structures that stand in the first free row; a new one if there is none."""
    new, item = forcing.tally[0].items, forcing.lists[cell, start]
    while item != NONE:
        is_same = forcing.items[item].end == end
        for which in range(forcing.structures.shape[1]):
            is_same &= forcing.structures[item, which] == forcing.structures[new, which]
        if is_same:
            return int(item)
        item = forcing.items[item].next
    record = forcing.items[new]
    record.start, record.end, record.next, record.top = start, end, forcing.lists[cell, start], -np.inf
    forcing.lists[cell, start] = new
    forcing.own[new] = NONE
    forcing.tally[0].items += 1
    return int(new)


@helper
def _keep_best(forcing: Forcing, first: int, width: int) -> None:
    """Of the items from `first` on, drop the worst until `width` are left."""
    tally, items = forcing.tally[0], forcing.items
    while tally.items - first > width:
        worst, least = first, np.inf
        for item in range(first, tally.items):
            merit = items[item].top + forcing.fluency[items[item].end] - forcing.fluency[items[item].start]
            if merit < least:
                worst, least = item, merit
        tally.items, tally.pruned = tally.items - 1, True
        items[worst] = items[tally.items]
        for label in range(forcing.own.shape[1]):
            forcing.own[worst, label] = forcing.own[tally.items, label]
        for which in range(forcing.structures.shape[1]):
            forcing.structures[worst, which] = forcing.structures[tally.items, which]


@inline
def _close(forcing: Forcing, substitutions: Array, cell: int, item: int) -> None:
    best, record = forcing.best[item], forcing.items[item]
    record.next, forcing.lists[cell, record.start] = forcing.lists[cell, record.start], item
    best[:] = record.top = -np.inf
    for label in range(len(best)):
        node = forcing.own[item, label]
        for wanted in range(len(best) if node != NONE else 0):
            score = forcing.nodes[node].score + substitutions[label, wanted]
            if score >= best[wanted]:
                best[wanted], forcing.fillers[item, wanted] = score, node
                record.top = max(record.top, score)
