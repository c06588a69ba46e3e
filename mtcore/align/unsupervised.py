"""The aligner that needs nothing but parallel text: two HMMs, one for each direction, trained to agree."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple, Self, TypeVar

import numpy as np

from mtcore.align.association import Lexicon
from mtcore.align.expectation import ASSOCIATION, HMM, Query, Side, expect
from mtcore.align.language import Language, Statistics
from mtcore.align.learning import learn
from mtcore.align.text import Words, cell_counts, in_parts
from mtcore.base.arrays import Array, Ragged, load_arrays, save_arrays
from mtcore.base.progress import Advance, unwatched
from mtcore.base.threads import Jobs, ordered_map
from mtcore.text.links import LINK, Bitext

THRESHOLD = 0.3
_LENIENCE = 0.5
_ALL = -1.0
_Result = TypeVar("_Result")


class Cells(NamedTuple):
    """Two float32 values for each source word i and target word j of each sentence.

    Sentence n has the cells from `offsets[n]`, as an (I, J) matrix in row order.
    """

    forward: Array  # Of the direction in which each target word picks a source word.
    backward: Array  # Of the direction in which each source word picks a target word.
    offsets: Array


class _Arrays(NamedTuple):
    source: Statistics
    target: Statistics
    lexicon: Lexicon


class Aligner:
    """Aligns any text, whatever its vocabulary."""

    def __init__(self, source: Language, target: Language, lexicon: Lexicon) -> None:
        self._languages, self._lexicon = (source, target), lexicon
        self._last: dict[int, tuple[list[str], Side]] = {}

    def links(self, source: Words, target: Words, threshold: float = THRESHOLD, jobs: Jobs = 1) -> Ragged:
        """A row of LINK for each sentence: those whose chance is over `threshold`."""
        return Ragged.join(self.map_parts(as_links, source, target, likelier_than(threshold), jobs))

    def posteriors(self, source: Words, target: Words, jobs: Jobs = 1) -> Cells:
        """The chance of each link. That takes 8 bytes a cell, so pass a large corpus in parts."""
        return self._cells(source, target, HMM, jobs)

    def lexicons(self, source: Words, target: Words, jobs: Jobs = 1) -> Cells:
        """p(target word | source word) forward, and p(source word | target word) backward. Never 0."""
        association, _, offsets = self._cells(source, target, ASSOCIATION, jobs)
        source_shares, target_shares = (
            text.ids.mapped((self._side(side, text).words["form_links"] + 1) / self._lexicon.links)
            for side, text in enumerate((source, target))
        )
        sentences = source.ids.row_numbers
        forward = association * target_shares.take(sentences).values
        backward = association * np.repeat(source_shares.values, target.ids.lengths[sentences])
        return Cells(np.minimum(forward, 1), np.minimum(backward, 1), offsets)

    def map_parts(
        self, function: Callable[[Ragged], _Result], source: Words, target: Words, query: Query, jobs: Jobs
    ) -> Iterator[_Result]:
        """Apply a function to the rows of CANDIDATE links of each run of sentences, in order."""
        sides, lexicon = (self._side(0, source), self._side(1, target)), self._lexicon
        parts = (
            Bitext(source.ids.take(sentences), target.ids.take(sentences))
            for sentences in in_parts(cell_counts(source, target))
        )
        return ordered_map(
            lambda part: function(expect(part, *sides, lexicon, query).candidates), parts, jobs
        )

    def _cells(self, source: Words, target: Words, model: int, jobs: Jobs) -> Cells:
        cells, offsets = Ragged.join(
            self.map_parts(lambda rows: rows, source, target, Query(model, _ALL), jobs)
        )
        return Cells(cells["forward"].copy(), cells["backward"].copy(), offsets)

    def _side(self, number: int, text: Words) -> Side:
        """Remembered, since the parts of a corpus share one large vocabulary."""
        vocabulary, side = self._last.get(number, (None, None))
        if side is None or vocabulary is not text.vocabulary or len(side.words) != len(vocabulary):
            language = self._languages[number]
            side = language.side(language.spell(text.vocabulary))
            self._last[number] = text.vocabulary, side
        return side

    def save(self, folder: Path) -> None:
        """Write files named `unsupervised.*` into a folder that exists."""
        source, target = self._languages
        save_arrays(folder / "unsupervised", _Arrays(source.statistics, target.statistics, self._lexicon))
        words = [[language.forms, language.stems] for language in self._languages]
        (folder / "unsupervised.json").write_text(json.dumps(words), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        source, target = json.loads((folder / "unsupervised.json").read_bytes())
        arrays = load_arrays(folder / "unsupervised", _Arrays)
        return cls(
            Language(source[0], source[1], arrays.source),
            Language(target[0], target[1], arrays.target),
            arrays.lexicon,
        )


def train(source: Words, target: Words, jobs: Jobs = 1, advance: Advance = unwatched) -> Aligner:
    """`advance` counts to 1."""
    return Aligner(*learn(source, target, jobs, advance))


def likelier_than(threshold: float) -> Query:
    return Query(HMM, float(threshold), lenience=_LENIENCE)


def as_links(candidates: Ragged) -> Ragged:
    return Ragged(candidates.values[["source", "target"]].astype(LINK), candidates.offsets)
