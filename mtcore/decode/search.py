"""The chart search: rules over spans of limited length, then glue from left to right."""

from mtcore.base.arrays import Array
from mtcore.base.hashing import MISSING, find_child
from mtcore.base.kernels import ZERO, helper, kernel, row_of
from mtcore.decode.chart import Chart, Pruning, Scoring, cell_of, glued_cell
from mtcore.decode.cube import fill_cell
from mtcore.decode.hypergraph import NONE, Sentence
from mtcore.decode.matching import add_match, follow
from mtcore.grammar.table import ROOT, BuiltIn


@kernel
def fill_chart(
    chart: Chart,
    scoring: Scoring,
    trie: Array,
    index: Array,
    pruning: Pruning,
    sentence: Sentence,
    spans: Array,
) -> None:
    """Start a hypergraph in `chart.nodes` and `chart.edges`, with the translations of each span.

    `spans[start, end]` is added to the score of each rule there.
    """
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
            fill_cell(
                chart, scoring, pruning, cell, start, end, row_of(sentence.copies, start), spans[start, end]
            )
            node = trie[ROOT].after_slot if chart.cells[cell].first < chart.cells[cell].end else MISSING


@kernel
def glue(chart: Chart, scoring: Scoring, pruning: Pruning, words: int) -> None:
    """Complete the hypergraph of a chart that is full."""
    begin(chart, scoring, pruning)
    for end in range(1, words + 1):
        chart.used[0].matches = 0
        for middle in range(max(0, end - pruning.max_span), end):
            cells = add_match(chart, end, BuiltIn.GLUE, BuiltIn.GLUE + 1, 2).cells
            cells[0], cells[1] = glued_cell(middle), cell_of(words, middle, end)
        fill_cell(chart, scoring, pruning, glued_cell(end), 0, end, scoring.targets.values[:0], ZERO)
    finish(chart, scoring, pruning, words)


@helper
def begin(chart: Chart, scoring: Scoring, pruning: Pruning) -> None:
    chart.used[0].matches = 0
    add_match(chart, 0, BuiltIn.BEGIN, BuiltIn.BEGIN + 1, 0)
    fill_cell(chart, scoring, pruning, glued_cell(0), 0, 0, scoring.targets.values[:0], ZERO)


@helper
def finish(chart: Chart, scoring: Scoring, pruning: Pruning, words: int) -> None:
    add_match(chart, words, BuiltIn.END, BuiltIn.END + 1, 1).cells[0] = glued_cell(words)
    fill_cell(chart, scoring, pruning, glued_cell(words + 1), 0, words, scoring.targets.values[:0], ZERO)
