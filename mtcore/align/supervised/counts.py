"""What the features know of the corpus: word classes, and how often units meet and are linked.

Only a sample of a large corpus is counted, which bounds time and memory. Features leave out what a pair
itself added, so a counted pair, one outside the sample and a new one all look alike to a model.
"""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse

from mtcore.align.supervised.units import Side, Table, Text, batches, lengths_of, take
from mtcore.align.text import Words, cell_counts
from mtcore.base.arrays import Array, Ragged, load_arrays, save_arrays
from mtcore.base.hashing import factorize
from mtcore.base.kernels import kernel, row_of
from mtcore.base.keys import joined
from mtcore.base.progress import Advance
from mtcore.base.threads import Jobs, local_threads, ordered_map
from mtcore.text.classes import cluster
from mtcore.text.vocabulary import RESERVED

COARSE_CLASSES, FINE_CLASSES = 16, 50
FREQUENT_WORDS = 60
FAINT = 0.02
"""Pairs of units that are linked less than this are not kept."""
_SAMPLE_CELLS = 100_000_000

VIEWS = {
    "form": ("form", "form"),
    "stem": ("stem", "stem"),
    "root": ("root", "root"),
    "ending": ("ending", "ending"),
    "class": ("class", "class"),
    "source phrase before": ("before", "form"),
    "source phrase after": ("after", "form"),
    "target phrase before": ("form", "before"),
    "target phrase after": ("form", "after"),
}
"""The ways of looking at a link: a source unit and a target unit."""


class Tallies(NamedTuple):
    """Links of some strength between tokens, which are numbered through each side of a text."""

    source: Array
    target: Array
    strength: Array


class Association(NamedTuple):
    """The counts of one view."""

    source: Table  # Sentences, tokens, links
    target: Table
    pairs: Table  # Sentences, links


class Lexis(NamedTuple):
    """What needs no links. A word has a rank, a coarse and a fine class, each from 1; 0 means none."""

    sentences: Table  # 1 for each pair that was counted.
    source: Table
    target: Table
    sizes: Array  # Pairs, source tokens, target tokens

    def keys(self, text: Text, view: str) -> list[Array]:
        """For each side, the unit of each token."""
        return [
            words.look_up(side.cuts["form"])[2].astype(np.int64)[side.ids.values]
            if unit == "class"
            else side.keys(unit)
            for side, words, unit in zip(text, (self.source, self.target), VIEWS[view], strict=True)
        ]


class Counts(NamedTuple):
    lexis: Lexis
    views: dict[str, Association]

    def save(self, stem: Path) -> None:
        save_arrays(stem, self.lexis)
        for number, view in enumerate(VIEWS):
            save_arrays(Path(f"{stem}.{number}"), self.views[view])

    @classmethod
    def load(cls, stem: Path) -> Self:
        views = {view: load_arrays(Path(f"{stem}.{n}"), Association) for n, view in enumerate(VIEWS)}
        return cls(load_arrays(stem, Lexis), views)


def pair_keys(text: Text) -> Array:
    return joined(*(side.sentence_keys() for side in text))


def sample_of(source: Words, target: Words) -> Text:
    """Distinct pairs from all over the corpus."""
    cells = cell_counts(source, target)
    order = np.random.default_rng(0).permutation(np.flatnonzero(cells))
    numbers = np.sort(order[cells[order].cumsum() <= _SAMPLE_CELLS])
    text = Side.of(source.take(numbers)), Side.of(target.take(numbers))
    return take(text, factorize(pair_keys(text))[1])


def survey(sample: Text, jobs: int) -> Lexis:
    keys = pair_keys(sample)
    source, target = ordered_map(_classify, sample, jobs)
    sizes = np.append(len(keys), lengths_of(sample).sum(axis=0)).astype(float)
    return Lexis(Table.of(keys, np.ones(len(keys))), source, target, sizes)


def count(
    sample: Text, lexis: Lexis, link: Callable[[Text], Tallies], jobs: Jobs, advance: Advance
) -> Counts:
    """Link the sample batch by batch, and count each view. `advance` counts to 1."""

    def link_batch(numbers: Array) -> Tallies:
        source, target, strength = link(take(sample, numbers))
        first_source, first_target = (side.ids.offsets[numbers[0]] for side in sample)
        tokens = (source + first_source).astype(np.int32), (target + first_target).astype(np.int32)
        return Tallies(*tokens, strength)

    work, parts = batches(sample), []
    for part in ordered_map(link_batch, work, jobs):
        parts.append(part)
        advance(1 / len(work) / 2)
    links = Tallies(*map(np.concatenate, zip(*parts, strict=True)))
    del parts

    def count_view(view: str) -> Association:
        association = _associate(sample, lexis.keys(sample, view), links)
        advance(1 / len(VIEWS) / 2)
        return association

    return Counts(
        lexis, dict(zip(VIEWS, ordered_map(count_view, VIEWS, min(local_threads(jobs), 2)), strict=True))
    )


def _classify(side: Side) -> Table:
    forms, firsts = factorize(side.cuts["form"])
    text = side.ids.mapped(forms + np.int32(len(RESERVED)))
    ranks = np.zeros(len(firsts))
    frequent = np.argsort(-np.bincount(forms[side.ids.values]), kind="stable")[:FREQUENT_WORDS]
    ranks[frequent] = 1 + np.arange(len(frequent))
    classes = (
        cluster(text, len(RESERVED) + len(firsts), size)[len(RESERVED) :] - len(RESERVED) + 1
        for size in (COARSE_CLASSES, FINE_CLASSES)
    )
    return Table.of(side.cuts["form"][firsts], ranks, *classes)


def _associate(sample: Text, keys: list[Array], links: Tallies) -> Association:
    tables, ends, incidences = [], [], []
    for side, side_keys, tokens in zip(sample, keys, links[:2], strict=True):
        units, firsts = factorize(side_keys)
        incidence = sparse.csr_array(
            (np.ones(len(units), bool), units, side.ids.offsets), (side.ids.size, len(firsts)), copy=True
        ).tocsc()
        incidence.sum_duplicates()
        linked = np.bincount(units[tokens], links.strength, len(firsts))
        tables.append(Table.of(side_keys[firsts], np.diff(incidence.indptr), np.bincount(units), linked))
        ends.append(units[tokens])
        incidences.append(incidence)

    shape = len(tables[0].keys), len(tables[1].keys)
    linked_pairs = sparse.csr_array((links.strength, (ends[0], ends[1])), shape)
    partners, sentences, members = (
        Ragged(matrix.indices.astype(np.int32), matrix.indptr.astype(np.int64))
        for matrix in (linked_pairs, incidences[0], incidences[1].tocsr())
    )
    pair_keys = joined(tables[0].keys[partners.row_numbers], tables[1].keys[partners.values])
    together = _count_together(partners, sentences, members, shape[1])
    return Association(tables[0], tables[1], Table.of(pair_keys, together, linked_pairs.data))


@kernel
def _count_together(partners: Ragged, sentences: Ragged, members: Ragged, target_units: int) -> Array:
    """For each source unit and each of its partners, in how many of its sentences that is a member."""
    together, seen = np.empty(len(partners.values), np.int32), np.zeros(target_units, np.int32)
    for unit in range(len(partners.offsets) - 1):
        for partner in row_of(partners, unit):
            seen[partner] = 0
        for sentence in row_of(sentences, unit):
            for member in row_of(members, sentence):
                seen[member] += 1
        for place in range(partners.offsets[unit], partners.offsets[unit + 1]):
            together[place] = seen[partners.values[place]]
    return together
