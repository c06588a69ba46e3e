"""The stage that links the words of the training text."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, product
from pathlib import Path

import numpy as np

from mtcore.align import run, saved
from mtcore.align.gold import Gold
from mtcore.align.text import Words
from mtcore.align.unsupervised import Aligner
from mtcore.base.arrays import Ragged, save_arrays
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.job import Job
from mtcore.text.links import LINK
from mtcore.text.preparation import Preparer


def link_words(folder: Path, job: Job) -> None:
    parts, lesson = job.parts, job.materials.lesson
    source = Words(parts.bitext.source, parts.source_vocabulary.words)
    target = Words(parts.bitext.target, parts.target_vocabulary.words)
    aligner = run.train(source, target, lesson and _in_our_tokens(lesson, parts), job.threads, job.progress)
    with job.progress.task("Linking words"):
        if isinstance(aligner, Aligner):
            links = aligner.links(source, target, parts.config.align.threshold, job.threads)
        else:
            links = aligner.links(source, target, job.threads)
    saved.save(aligner, folder / "aligner")
    save_arrays(folder / "links", _with_every_entry(links, parts))


def _in_our_tokens(lesson: run.Lesson, parts: Parts) -> run.Lesson:
    """A gold link joins all the tokens that its two words are cut into."""
    gold = lesson.gold
    source, source_parts = zip(*_cut(gold.source, parts.source_preparer), strict=True)
    target, target_parts = zip(*_cut(gold.target, parts.target_preparer), strict=True)

    def carried(links: Ragged) -> Ragged:
        rows = [
            sorted(
                pair
                for i, j in links.row(n).tolist()
                for pair in product(source_parts[n][i], target_parts[n][j])
            )
            for n in range(links.size)
        ]
        return Ragged.of(rows, LINK)

    ours = gold._replace(
        source=Words.of(source), target=Words.of(target), links=Gold(*map(carried, gold.links))
    )
    return lesson._replace(gold=ours)


def _cut(text: Words, prepare: Preparer) -> Iterator[tuple[list[str], list[list[int]]]]:
    """Each sentence in our tokens, and for each of its words the places of those that it became."""
    for number in range(text.ids.size):
        words = text.sentence(number)
        tokens, ends = prepare(" ".join(words)), list(accumulate(len(word) + 1 for word in words))
        places: list[list[int]] = [[] for _ in words]
        for place, token in enumerate(tokens):
            places[bisect_right(ends, token.start)].append(place)
        yield [token.text for token in tokens], places


def _with_every_entry(links: Ragged, parts: Parts) -> Ragged:
    """A dictionary entry is a translation even if the aligner finds no link in it."""
    is_bare = links.lengths == 0
    is_bare[parts.sentences] = False
    sizes = zip(parts.bitext.source.lengths[is_bare], parts.bitext.target.lengths[is_bare], strict=True)
    full = Ragged.of([list(np.ndindex(size)) for size in sizes], LINK)
    return Ragged.join([links, full]).take(
        np.where(is_bare, links.size + np.cumsum(is_bare) - 1, np.arange(links.size))
    )
