"""Lexical weights (Koehn et al. 2003).

No link leaves a rule, so each word's share of the weight is the same in every rule that holds it,
and a rule's weight is a difference of running totals over the corpus.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import pack_all
from mtcore.base.kernels import kernel
from mtcore.base.spill import ArrayFile, rows_in, runs, totals_by_key
from mtcore.grammar.treebank import MAX_SLOTS, Treebank


class WordTotals(NamedTuple):
    """Running totals over one side's words."""

    weights: Array  # log p(word | the words it is linked to, or none)
    unlinked: Array


class Linked(NamedTuple):
    """One side of a run of sentence pairs."""

    words: Array
    places: Array  # Of each link's word.
    sentences: Array  # Of each link.

    @property
    def links(self) -> Array:
        """How many each word has."""
        return np.bincount(self.places, minlength=len(self.words))


def linked_runs(treebank: Treebank, sentences: int | None = None) -> Iterator[tuple[Linked, Linked]]:
    """The source and the target of each run of the sentence pairs, or of the first so many."""
    for run in runs(treebank.source.offsets[: None if sentences is None else sentences + 1]):
        links, source, target = (rows_in(it, run) for it in (treebank.links, *treebank[:2]))
        numbers = links.row_numbers
        yield (
            Linked(source.values, source.offsets[numbers] + links.values["source"], numbers),
            Linked(target.values, target.offsets[numbers] + links.values["target"], numbers),
        )


def word_totals(treebank: Treebank, scratch: Path) -> dict[str, WordTotals]:
    """For "source" and "target". They are mapped from files in `scratch`."""
    sides = {name: _Side(getattr(treebank, name).values, scratch / name) for name in ("source", "target")}
    source, target = sides.values()

    def pairs() -> Iterator[tuple[Array, Array]]:
        for run in linked_runs(treebank):
            source.count(run[0])
            target.count(run[1])
            yield pack_all(*(it.words[it.places] for it in run)), np.ones(len(run[0].places), np.int64)

    totals = totals_by_key(pairs(), len(treebank.links.values), scratch)
    for together, (source_run, target_run) in zip(totals, linked_runs(treebank), strict=True):
        source.add(source_run, together / target.uses[target_run.words[target_run.places]])
        target.add(target_run, together / source.uses[source_run.words[source_run.places]])
    return {name: WordTotals(*(file.mapped() for file in side.files)) for name, side in sides.items()}


def sum_over_words(running: Array, treebank: Treebank, places: Array, side: str) -> Array:
    """The sum of some value over each rule's own words, from its running total over a side of the text."""
    return _sums(running, getattr(treebank, side).offsets[places["sentence"]], places[side].copy())


@kernel
def _sums(running: Array, starts: Array, spans: Array) -> Array:
    sums = np.empty(len(spans))
    for rule, start in enumerate(starts):
        sums[rule] = running[start + spans[rule, 0, 1]] - running[start + spans[rule, 0, 0]]
        for slot in range(1, 1 + MAX_SLOTS):
            if spans[rule, slot, 1]:
                sums[rule] -= running[start + spans[rule, slot, 1]] - running[start + spans[rule, slot, 0]]
    return sums


class _Side:
    """Is given each run of the text to `count`, and then each again to `add`."""

    def __init__(self, text: Array, stem: Path) -> None:
        # For each word of the vocabulary: how often it has a link or has none, and how often none.
        self.uses, self._alone = np.zeros((2, text.max(initial=0) + 1))
        self.files = [ArrayFile(Path(f"{stem} {name}"), float) for name in WordTotals._fields]
        self._so_far = [0.0, 0.0]
        for file in self.files:
            file.append(np.zeros(1))

    def count(self, run: Linked) -> None:
        links = run.links
        self.uses += np.bincount(run.words, np.maximum(links, 1), len(self.uses))
        self._alone += np.bincount(run.words, links == 0, len(self.uses))

    def add(self, run: Linked, probabilities: Array) -> None:
        links = run.links
        alone = links == 0
        mean = np.bincount(run.places, probabilities, len(links)) / np.maximum(links, 1)
        mean[alone] = self._alone[run.words[alone]] / self._alone.sum()
        for number, values in enumerate((np.log(mean), alone)):
            running = np.cumsum(np.append(self._so_far[number], values))
            self.files[number].append(running[1:])
            self._so_far[number] = running[-1]
