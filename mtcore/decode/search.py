"""The chart search: rules over spans of limited length, then glue from left to right."""

from mtcore.base.arrays import Array
from mtcore.base.hashing import MISSING, find_child
from mtcore.base.kernels import kernel
from mtcore.decode.chart import Chart, Pruning, Scoring, cell_of, glued_cell
from mtcore.decode.cube import fill_cell
from mtcore.decode.hypergraph import NONE, Sentence
from mtcore.decode.matching import add_match, follow
from mtcore.grammar.table import ROOT, BuiltIn


@kernel
def search(
    chart: Chart, scoring: Scoring, trie: Array, index: Array, pruning: Pruning, sentence: Sentence
) -> None:
    """Fill `chart.nodes` and `chart.edges` with the hypergraph of a sentence."""
    words, used = sentence.words, chart.used[0]
    used.nodes = used.edges = used.choices = 0
    chart.waiting[:] = NONE
    for start in range(len(words) - 1, -1, -1):
        last = min(len(words), start + pruning.max_span)
        used.matches = 0
        add_match(chart, start + 1, sentence.copy_rules[start], sentence.copy_rules[start] + 1, 0)
        node, cell = find_child(trie, index, ROOT, words[start]), NONE
        for end in range(start + 1, last + 1):
            # First the source sides that start with the word, then those that start with the newest cell.
            if node != MISSING:
                follow(chart, trie, index, words, node, max(start + 1, end - 1), cell, last)
            cell = cell_of(len(words), start, end)
            fill_cell(chart, scoring, pruning, cell, start, end, sentence.copies[start])
            node = trie[ROOT].after_slot if chart.cells[cell].first < chart.cells[cell].end else MISSING

    for step in range(len(words) + 2):
        used.matches = 0
        end = min(step, len(words))
        if step == 0:
            add_match(chart, end, BuiltIn.BEGIN, BuiltIn.BEGIN + 1, 0)
        elif step > len(words):
            add_match(chart, end, BuiltIn.END, BuiltIn.END + 1, 1).cells[0] = glued_cell(end)
        else:
            for middle in range(max(0, end - pruning.max_span), end):
                cells = add_match(chart, end, BuiltIn.GLUE, BuiltIn.GLUE + 1, 2).cells
                cells[0], cells[1] = glued_cell(middle), cell_of(len(words), middle, end)
        fill_cell(chart, scoring, pruning, glued_cell(step), 0, end, sentence.copies[0])
