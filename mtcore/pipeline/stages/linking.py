"""The stage that links the words of the training text."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import partial
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from mtcore.align import run, saved
from mtcore.align.gold import Gold
from mtcore.align.text import Words
from mtcore.align.unsupervised import Aligner
from mtcore.base.arrays import Ragged, save_arrays
from mtcore.base.spill import rows_in
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.job import Job
from mtcore.text.links import LINK
from mtcore.text.preparation import Preparer

if TYPE_CHECKING:
    from mtcore.align.supervised import SupervisedAligner

_Pieces = list[list[int]]
"""For each word of a line, the places of the tokens that it is cut into."""


def link_words(folder: Path, job: Job) -> None:
    """The aligner is trained even if the user has links, since other text may need some later."""
    parts, materials = job.parts, job.materials
    pairs = slice(0, len(parts.corpora))
    source = Words(rows_in(parts.bitext.source, pairs), parts.source_vocabulary.words)
    target = Words(rows_in(parts.bitext.target, pairs), parts.target_vocabulary.words)
    lesson = materials.lesson and _in_our_tokens(materials.lesson, parts)
    aligner = run.train(source, target, lesson, job.jobs, job.progress)
    saved.save(aligner, folder / "aligner")
    with job.progress.task("Linking words"):
        links = links_by(aligner, source, target, job)
        rows = [
            _given(materials.links, parts)
            if materials.links
            else rows_in(links, slice(0, len(parts.sentences))),
            _of_entries(links, parts),
        ]
    save_arrays(folder / "links", Ragged.join(rows + ([parts.user_table.links] if materials.table else [])))


def links_by(aligner: "Aligner | SupervisedAligner", source: Words, target: Words, job: Job) -> Ragged:
    if isinstance(aligner, Aligner):
        return aligner.links(source, target, job.parts.config.align.threshold, job.jobs)
    return aligner.links(source, target, job.jobs)


def _given(links: Ragged, parts: Parts) -> Ragged:
    source, target = (
        (pieces for _, pieces in map(partial(_cut, preparer), parts.read_json("text", f"{side}.lines")))
        for side, preparer in (("source", parts.source_preparer), ("target", parts.target_preparer))
    )
    return _carried(links.take(parts.kept[parts.sentences]), source, target)


def _in_our_tokens(lesson: run.Lesson, parts: Parts) -> run.Lesson:
    gold = lesson.gold
    (source, source_pieces), (target, target_pieces) = (
        zip(*(_cut(preparer, " ".join(text.sentence(n))) for n in range(text.ids.size)), strict=True)
        for text, preparer in ((gold.source, parts.source_preparer), (gold.target, parts.target_preparer))
    )
    links = Gold(*(_carried(rows, source_pieces, target_pieces) for rows in gold.links))
    return lesson._replace(gold=gold._replace(source=Words.of(source), target=Words.of(target), links=links))


def _cut(prepare: Preparer, line: str) -> tuple[list[str], _Pieces]:
    """A line in our tokens, and what became of each of the words that its spaces part."""
    tokens, ends = prepare(line), [word.end() for word in re.finditer(r"\S+", line)]
    pieces: _Pieces = [[] for _ in ends]
    for place, token in enumerate(tokens):
        pieces[bisect_right(ends, token.start)].append(place)
    return [token.text for token in tokens], pieces


def _carried(links: Ragged, source: Iterable[_Pieces], target: Iterable[_Pieces]) -> Ragged:
    """A link joins the pieces of its two words: one to one if they are as many, or else all to all."""

    def joined(first: list[int], second: list[int]) -> Iterable[tuple[int, int]]:
        return zip(first, second, strict=True) if len(first) == len(second) else product(first, second)

    rows = [
        sorted(pair for i, j in links.row(number).tolist() for pair in joined(first[i], second[j]))
        for number, first, second in zip(range(links.size), source, target, strict=False)
    ]
    return Ragged.of(rows, LINK)


def _of_entries(links: Ragged, parts: Parts) -> Ragged:
    """A dictionary entry is a translation even if the aligner finds no link in it."""
    entries = slice(len(parts.sentences), links.size)
    links = rows_in(links, entries)
    is_bare = links.lengths == 0
    sizes = zip(*(side.lengths[entries][is_bare] for side in parts.bitext), strict=True)
    full = Ragged.of([list(np.ndindex(size)) for size in sizes], LINK)
    chosen = np.where(is_bare, links.size + np.cumsum(is_bare) - 1, np.arange(links.size))
    return Ragged.join([links, full]).take(chosen)
