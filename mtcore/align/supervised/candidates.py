"""The cells of the link matrix that are worth scoring, and what the generative models think of them."""

from typing import NamedTuple, Self

import numpy as np

from mtcore.align.supervised.counts import FAINT, Tallies
from mtcore.align.supervised.dictionary import listed
from mtcore.align.supervised.graph import Graph, cell_offsets, graph_of
from mtcore.align.supervised.units import Table, Text, lengths_of
from mtcore.align.unsupervised import Aligner, Cells
from mtcore.base.arrays import Array, offsets_of
from mtcore.base.kernels import kernel

# A candidate is likely enough under the HMMs or Model 1, is in the dictionary, or touches a likely cell.
_BY_HMM, _BY_MODEL1, _BY_DICTIONARY, _NEIGHBOUR = 0.001, 0.075, 0.6, 0.3


class Candidates(NamedTuple):
    """The arrays of two rows are forward and backward, or source and target, with a column for each link."""

    text: Text
    graph: Graph
    tokens: Array  # Numbered through each side.
    places: Array  # Counted from the start of the sentence.
    lengths: Array  # Of the link's sentence.
    posteriors: Array
    lexicons: Array
    model1: Array  # Each lexicon's probability, as a share of all that compete for the word.
    dictionary: Array  # By form and by stem.
    cells: Array
    agreement: Array  # For every cell, candidate or not: the geometric mean of its posteriors.

    @classmethod
    def of(cls, text: Text, aligner: Aligner, entries: Table) -> Self:
        words, lengths = (text[0].words, text[1].words), lengths_of(text)
        posteriors, lexicons = aligner.posteriors(*words), aligner.lexicons(*words)
        likely, model1 = _select(lengths, posteriors, lexicons)
        shares = listed(entries, text)
        cells = np.flatnonzero(likely | (shares[0] >= _BY_DICTIONARY))
        graph = graph_of(lengths, cells)
        return cls(
            text,
            graph,
            _tokens(lengths, cells),
            graph.places.T.copy(),
            lengths[graph.sentences].T.copy(),
            np.stack([posteriors.forward[cells], posteriors.backward[cells]]),
            np.stack([lexicons.forward[cells], lexicons.backward[cells]]),
            model1.take(cells, axis=1),
            shares.take(cells, axis=1),
            cells,
            _agreement(posteriors),
        )

    def near(self, down: int, right: int) -> Array:
        """For each link, the agreement so many source and target words further on; 0 outside the matrix."""
        values = self.agreement.take(self.cells + down * self.lengths[1] + right, mode="clip")
        for places, lengths, step in zip(self.places, self.lengths, (down, right), strict=True):
            if step:
                values *= places < lengths - step if step > 0 else places >= -step
        return np.asarray(values)


def generative_links(aligner: Aligner, text: Text) -> Tallies:
    agreement = _agreement(aligner.posteriors(text[0].words, text[1].words))
    cells = np.flatnonzero(agreement > FAINT)
    source, target = _tokens(lengths_of(text), cells)
    return Tallies(source, target, agreement[cells])


def _agreement(posteriors: Cells) -> Array:
    return np.asarray(np.sqrt(posteriors.forward * posteriors.backward))


def _tokens(lengths: Array, cells: Array) -> Array:
    starts = cell_offsets(lengths)
    sentences = np.repeat(np.arange(len(lengths)), np.diff(np.searchsorted(cells, starts)))
    places = np.divmod(cells - starts[sentences], lengths[sentences, 1])
    return np.stack([offsets_of(lengths[:, side])[sentences] + places[side] for side in range(2)])


@kernel
def _select(lengths: Array, posteriors: Cells, lexicons: Cells) -> tuple[Array, Array]:
    """Whether each cell is likely enough, and (2, cells) the posteriors of Model 1."""
    chosen = np.zeros(len(posteriors.forward), np.bool_)
    model1 = np.empty((2, len(chosen)), np.float32)
    for sentence in range(len(lengths)):
        start, rows, columns = posteriors.offsets[sentence], lengths[sentence, 0], lengths[sentence, 1]
        totals = np.full(rows + columns, 1e-20, np.float32)
        for row in range(rows):
            for column in range(columns):
                totals[row] += lexicons.backward[start + row * columns + column]
                totals[rows + column] += lexicons.forward[start + row * columns + column]
        for row in range(rows):
            for column in range(columns):
                cell = start + row * columns + column
                model1[0, cell] = lexicons.forward[cell] / totals[rows + column]
                model1[1, cell] = lexicons.backward[cell] / totals[row]
                belief = (posteriors.forward[cell] + posteriors.backward[cell]) / 2
                chosen[cell] |= belief > _BY_HMM or model1[0, cell] + model1[1, cell] > 2 * _BY_MODEL1
                if belief > _NEIGHBOUR:
                    for near_row in range(max(row - 1, 0), min(row + 2, rows)):
                        for near_column in range(max(column - 1, 0), min(column + 2, columns)):
                            chosen[start + near_row * columns + near_column] = True
    return chosen, model1
