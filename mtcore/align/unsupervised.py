"""The aligner that needs nothing but parallel text."""

import json
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mtcore.align.agreement import Model, agreed, fit, links_above
from mtcore.align.text import Words
from mtcore.base.arrays import Array, Ragged, load_arrays, offsets_of, save_arrays
from mtcore.base.hashing import find_keys, pack_all
from mtcore.base.progress import Advance, unwatched
from mtcore.text.links import Bitext

THRESHOLD = 0.25
_LETTERS = 4


class Cells(NamedTuple):
    """Two float32 values for each source word i and target word j of each sentence.

    Sentence n has the cells from `offsets[n]`, as an (I, J) matrix in row order.
    """

    forward: Array  # Of the direction in which each target word picks a source word.
    backward: Array  # Of the direction in which each source word picks a target word.
    offsets: Array


class Aligner:
    """Aligns any text, whatever its vocabulary."""

    def __init__(self, model: Model, stems: list[dict[str, int]]) -> None:
        self._model, self._stems = model, stems

    def posteriors(self, source: Words, target: Words, jobs: int = 1) -> Cells:
        """The chance of each link. That takes 8 bytes a cell, so pass a large corpus in parts."""
        found = agreed(self._model, _encode(self._stems, source, target))
        return Cells(found.forward, found.backward, offsets_of(source.ids.lengths * target.ids.lengths))

    def lexicons(self, source: Words, target: Words, jobs: int = 1) -> Cells:
        """p(target word | source word) forward, and p(source word | target word) backward. Never 0."""
        bitext, model = _encode(self._stems, source, target), self._model
        repeats = bitext.target.lengths[bitext.source.row_numbers]
        rows = np.repeat(bitext.source.values, repeats)
        columns = bitext.target.take(bitext.source.row_numbers).values
        slots = find_keys(model.pairs, model.pair_index, pack_all(rows, columns))
        counts = np.where(slots < 0, np.float32(1e-9), model.counts[slots])
        offsets = offsets_of(source.ids.lengths * target.ids.lengths)
        return Cells(counts / model.source.totals[rows], counts / model.target.totals[columns], offsets)

    def links(self, source: Words, target: Words, threshold: float = THRESHOLD, jobs: int = 1) -> Ragged:
        """A row of LINK for each sentence. A lower threshold gives more links."""
        bitext = _encode(self._stems, source, target)
        return links_above(bitext, agreed(self._model, bitext).agreed, threshold)

    def save(self, folder: Path) -> None:
        """Write files named `unsupervised.*` into a folder that exists."""
        save_arrays(folder / "unsupervised", self._model)
        (folder / "unsupervised.json").write_text(json.dumps(self._stems), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        stems = json.loads((folder / "unsupervised.json").read_bytes())
        return cls(load_arrays(folder / "unsupervised", Model), stems)


def train(source: Words, target: Words, jobs: int = 1, advance: Advance = unwatched) -> Aligner:
    """`advance` counts to 1."""
    stems = []
    for side in (source, target):
        seen = (side.vocabulary[word].lower()[:_LETTERS] for word in np.unique(side.ids.values))
        stems.append({stem: number for number, stem in enumerate(dict.fromkeys(seen))})
    return Aligner(fit(_encode(stems, source, target), jobs, advance), stems)


def _encode(stems: list[dict[str, int]], *sides: Words) -> Bitext:
    tables = (
        np.array([known.get(word.lower()[:_LETTERS], len(known)) for word in side.vocabulary], np.int32)
        for known, side in zip(stems, sides, strict=True)
    )
    return Bitext(*(side.ids.mapped(table) for side, table in zip(sides, tables, strict=True)))
