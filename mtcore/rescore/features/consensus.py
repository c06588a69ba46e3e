"""What the hypotheses of a list agree on: the arcs of their multi-sequence alignment, and their n-grams."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import factorize, pack_all
from mtcore.base.kernels import kernel, row_of
from mtcore.rescore.analysis import NBest, Proposal
from mtcore.rescore.rescorer import Columns

GAP = -1
_RECOMBINED = 5
_ORDER = 4


@kernel
def align_sequences(sequences: Ragged) -> Array:
    """(sequences, columns) of words and GAP. Each in turn is aligned with all before it, by the fewest edits.

    The words must be numbered from 0 with few numbers unused.
    """
    size, words = len(sequences.offsets) - 1, 1
    for word in sequences.values:
        words = max(words, word + 1)
    column_of = np.empty(len(sequences.values), np.int64)  # Columns are numbered as they arise,
    order = np.empty(0, np.int64)  # and stand in this order.
    holds = np.zeros((64, words), np.int32)  # How many sequences have a word in a column.
    filled = np.zeros(len(sequences.values), np.int32)
    for row in range(size):
        sequence, columns = row_of(sequences, row), len(order)
        if columns + len(sequence) > len(holds):
            holds = np.concatenate((holds, np.zeros((columns + len(sequence), words), np.int32)))
        # A cost is the number of earlier sequences that differ.
        costs = np.empty((columns + 1, len(sequence) + 1), np.int32)
        costs[0] = np.arange(len(sequence) + 1) * row
        for i in range(columns):
            skip = filled[order[i]]
            costs[i + 1, 0] = costs[i, 0] + skip
            for j in range(len(sequence)):
                put = costs[i, j] + row - holds[order[i], sequence[j]]
                costs[i + 1, j + 1] = min(put, costs[i, j + 1] + skip, costs[i + 1, j] + row)
        merged, first = np.empty(columns + len(sequence), np.int64), columns + len(sequence)
        i, j = columns, len(sequence)
        while i or j:
            first -= 1
            if i and costs[i, j] == costs[i - 1, j] + filled[order[i - 1]]:
                merged[first], i = order[i - 1], i - 1
                continue
            j -= 1
            if i and costs[i, j + 1] == costs[i - 1, j] + row - holds[order[i - 1], sequence[j]]:
                merged[first], i = order[i - 1], i - 1
            else:
                merged[first], columns = columns, columns + 1
            column_of[sequences.offsets[row] + j] = merged[first]
        order = merged[first:]
        for place in range(sequences.offsets[row], sequences.offsets[row + 1]):
            holds[column_of[place], sequences.values[place]] += 1
            filled[column_of[place]] += 1
    places, aligned = np.argsort(order), np.full((size, len(order)), GAP, np.int32)
    for row in range(size):
        for place in range(sequences.offsets[row], sequences.offsets[row + 1]):
            aligned[row, places[column_of[place]]] = sequences.values[place]
    return aligned


def _lattice(n_best: NBest) -> tuple[Array, Array, Array]:
    """Each hypothesis's arcs, how many of the system's own hypotheses take each, and the consensus path."""
    arcs = align_sequences(Ragged(n_best.type_numbers, n_best.hypotheses.offsets))
    choices, columns = len(n_best.types) + 1, arcs.shape[1]
    cells = np.arange(columns) * choices + arcs - GAP
    votes = np.bincount(cells[: n_best.originals].ravel(), minlength=columns * choices)
    return arcs, votes[cells], votes.reshape(columns, choices).argmax(axis=1) + GAP


def lattice_consensus(n_best: NBest) -> Columns:
    arcs, votes, path = _lattice(n_best)
    return {
        "path weight": np.log(np.maximum(votes, 0.5) / n_best.originals).sum(axis=1),
        "majority arcs": (2 * votes > n_best.originals).sum(axis=1),
        "consensus arcs": (arcs == path).sum(axis=1),
    }


def recombine(n_best: NBest) -> Iterator[Proposal]:
    """The consensus path, and the best hypotheses with one stretch taken from it."""
    arcs, _, path = _lattice(n_best)

    def proposal(parent: int, taken: Array) -> Proposal:
        return Proposal(parent, tuple(n_best.types[taken[taken != GAP]].tolist()))

    yield proposal(int((arcs == path).sum(axis=1).argmax()), path)
    for row, own in enumerate(arcs[:_RECOMBINED]):
        used = np.flatnonzero((own != GAP) | (path != GAP))
        for differs, stretch in groupby(used.tolist(), (own != path).__getitem__):
            if differs:
                yield proposal(row, np.where(np.isin(np.arange(len(own)), list(stretch)), path, own))


def ngram_consensus(n_best: NBest) -> Columns:
    """How many of a hypothesis's n-grams the others lack, in the mean (Zens and Ney 2006).

    Scores have no common scale, so a hypothesis has its say by its rank.
    """
    words, rows = n_best.hypotheses.values, n_best.hypotheses.row_numbers
    say = (np.arange(len(n_best)) < n_best.originals) / (np.arange(len(n_best)) + 5)
    say /= say.sum()
    columns, starts, ngrams = {}, np.arange(len(words)), np.zeros(len(words), np.int32)
    for extra in range(_ORDER):
        fits = starts + extra < n_best.hypotheses.offsets[rows[starts] + 1]
        starts = starts[fits]
        ngrams, distinct = factorize(pack_all(ngrams[fits], words[starts + extra]))
        _, firsts = factorize(pack_all(ngrams, rows[starts]))
        shares = np.bincount(ngrams[firsts], say[rows[starts[firsts]]], len(distinct))
        columns[f"unshared {extra + 1}-grams"] = np.bincount(rows[starts], 1 - shares[ngrams], len(n_best))
    return columns
