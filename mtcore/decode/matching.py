"""Finding the source sides that fit each span: CKY+, in the recursive form of Sennrich (2014).

Starts are taken from right to left, so every cell to the right of a start is complete. A source side that is
matched in part can therefore be followed to all its ends at once, and no dotted rules are stored.
Labels play no part here: they are priced when rules are chosen.
"""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import MISSING, find_child
from mtcore.base.kernels import helper, inline
from mtcore.decode.chart import Chart, cell_of
from mtcore.decode.hypergraph import NONE
from mtcore.grammar.treebank import MAX_SLOTS


@inline
def add_match(chart: Chart, end: int, first_rule: int, end_rule: int, slots: int) -> np.record:
    """Queue rules for the span that ends at `end`. The caller fills in the cells."""
    number = chart.used[0].matches
    match = chart.matches[number]
    match.first, match.end, match.slots, match.next = first_rule, end_rule, slots, chart.waiting[end]
    chart.waiting[end] = number
    chart.used[0].matches += 1
    return match  # type: ignore[no-any-return]


@helper
def follow(
    chart: Chart, trie: Array, index: Array, words: Array, node: int, end: int, cell: int, last: int
) -> None:
    """Queue each match that goes on from the trie `node` at word `end`, and ends by word `last`.

    `cell` fills the first slot if the source side starts with one, and is NONE otherwise.
    """
    items = chart.items
    items[0].node, items[0].end, items[0].slots, items[0].cells[0] = node, end, cell != NONE, cell
    size = 1
    while size and chart.used[0].matches < len(chart.matches):
        size -= 1
        node, end, slots = items[size].node, items[size].end, items[size].slots
        cells = (items[size].cells[0], items[size].cells[1], items[size].cells[2])
        if trie[node].first_rule < trie[node].end_rule:
            filled = add_match(chart, end, trie[node].first_rule, trie[node].end_rule, slots).cells
            for slot in range(MAX_SLOTS):
                filled[slot] = cells[slot]
        if end == last:
            continue
        child = find_child(trie, index, node, words[end])
        if child != MISSING:
            size = _push(items, size, child, end + 1, slots, cells)
        if trie[node].after_slot != MISSING:
            for further in range(end + 1, last + 1):
                below = cell_of(len(words), end, further)
                if chart.cells[below].first < chart.cells[below].end:
                    size = _push(items, size, trie[node].after_slot, further, slots + 1, cells)
                    items[size - 1].cells[slots] = below


@inline
def _push(items: Array, size: int, node: int, end: int, slots: int, cells: tuple[int, int, int]) -> int:
    item = items[size]
    item.node, item.end, item.slots = node, end, slots
    for slot in range(MAX_SLOTS):
        item.cells[slot] = cells[slot]
    return size + 1
