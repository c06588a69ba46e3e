"""Training a method on gold links, and the aligner that results."""

import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mtcore.align.gold import Gold
from mtcore.align.supervised.candidates import Candidates, generative_links
from mtcore.align.supervised.counts import Counts, Tallies, count, sample_of, survey
from mtcore.align.supervised.dictionary import Entries, index_for
from mtcore.align.supervised.features import describe
from mtcore.align.supervised.graph import Graph, cell_offsets
from mtcore.align.supervised.linear import Features
from mtcore.align.supervised.methods import DEFAULT_METHOD, METHODS, Method
from mtcore.align.supervised.training import Example, Job
from mtcore.align.supervised.units import Side, Table, Text, batches, take
from mtcore.align.text import Words
from mtcore.align.unsupervised import Aligner
from mtcore.base.arrays import Array, Ragged, load_arrays, save_arrays
from mtcore.base.errors import UserError
from mtcore.base.progress import Advance, Progress, unwatched
from mtcore.base.threads import Jobs, local_threads, ordered_map
from mtcore.text.links import LINK


class Annotated(NamedTuple):
    """Sentence pairs with gold links."""

    source: Words
    target: Words
    links: Gold


class Weights(NamedTuple):
    values: Array
    means: Array  # Of the measures, in the gold pairs.


class Evidence(NamedTuple):
    """All that the features draw on. It is the same for each method."""

    aligner: Aligner
    counts: Counts
    entries: Table
    link_probabilities: bool = True  # Moore's first stage goes without.

    def describe(self, text: Text, method: Method) -> tuple[Candidates, Features]:
        candidates = Candidates.of(text, self.aligner, self.entries)
        return candidates, describe(candidates, self.counts, method.kinds, self.link_probabilities)


@dataclass(frozen=True)
class SupervisedAligner:
    """Aligns any text. A pair's links depend on nothing but the pair."""

    method: str
    evidence: Evidence
    weights: Weights

    def links(self, source: Words, target: Words, jobs: Jobs = 1, advance: Advance = unwatched) -> Ragged:
        """A row of LINK for each sentence. `advance` counts to 1."""
        text = Side.of(source), Side.of(target)

        def link_batch(numbers: Array) -> Ragged:
            candidates, chosen = self._choose(take(text, numbers))
            links = np.empty(len(chosen), LINK)
            links["source"], links["target"] = candidates.places[:, chosen]
            return Ragged(links, np.searchsorted(chosen, candidates.graph.link_offsets))

        parts = []
        for links in ordered_map(link_batch, batches(text), jobs):
            parts.append(links)
            advance(links.size / max(source.ids.size, 1))
        return Ragged.join(parts)

    def tallies(self, text: Text) -> Tallies:
        candidates, chosen = self._choose(text)
        source, target = candidates.tokens[:, chosen]
        return Tallies(source, target, np.ones(len(chosen), np.float32))

    def save(self, folder: Path) -> None:
        """Write files named `supervised.*`, and the unsupervised aligner's, into a folder that exists."""
        self.evidence.aligner.save(folder)
        self.evidence.counts.save(folder / "supervised.counts")
        save_arrays(folder / "supervised.dictionary", self.evidence.entries)
        save_arrays(folder / "supervised.weights", self.weights)
        (folder / "supervised.json").write_text(json.dumps({"method": self.method}), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        entries = load_arrays(folder / "supervised.dictionary", Table)
        evidence = Evidence(Aligner.load(folder), Counts.load(folder / "supervised.counts"), entries)
        method = json.loads((folder / "supervised.json").read_bytes())["method"]
        return cls(method, evidence, load_arrays(folder / "supervised.weights", Weights))

    def _choose(self, text: Text) -> tuple[Candidates, Array]:
        method = METHODS[self.method]
        candidates, features = self.evidence.describe(text, method)
        chosen = method.choose(features.centred(self.weights.means), self.weights.values)
        return candidates, np.flatnonzero(chosen)


def train(
    method: str | None,
    aligner: Aligner,
    corpus: tuple[Words, Words],
    gold: Annotated,
    *,
    dictionary: Entries | None = None,
    jobs: Jobs = 1,
    progress: Progress | None = None,
) -> SupervisedAligner:
    """Train one of METHODS, or else the best. `aligner` should have learnt from the gold pairs' text too."""
    name, progress = checked_method(method, gold), progress or Progress()
    entries = index_for((Side.of(gold.source), Side.of(gold.target)), dictionary or [], progress)
    with progress.task("Counting word pairs", 1) as advance:
        sample = sample_of(*corpus)
        counts = count(
            sample, survey(sample, local_threads(jobs)), partial(generative_links, aligner), jobs, advance
        )
    return teach(name, Evidence(aligner, counts, entries), sample, gold, jobs, progress)


def checked_method(method: str | None, gold: Annotated) -> str:
    """Its name among METHODS. Refuses what `train` would, so that a caller can ask before any long work."""
    if (name := (method or DEFAULT_METHOD).lower()) not in METHODS:
        raise UserError(f"there is no method {method!r}; choose from {', '.join(METHODS)}")
    if not len(gold.links.sure.values):
        raise UserError("the gold pairs have no sure links to learn from; write sure links as 3-4")
    return name


def teach(
    name: str, evidence: Evidence, sample: Text, gold: Annotated, jobs: Jobs, progress: Progress
) -> SupervisedAligner:
    """Train a method on evidence that was counted in this sample of the corpus."""
    method = METHODS[name]
    if method.relinks:
        with progress.task("Learning a first model from the gold links", 1) as advance:
            scant = evidence._replace(link_probabilities=False)
            first = SupervisedAligner(name, scant, fit(method, scant, gold, advance))
        with progress.task("Counting the first model's links", 1) as advance:
            counts = count(sample, evidence.counts.lexis, first.tallies, jobs, advance)
            evidence = evidence._replace(counts=counts)
    with progress.task("Learning from the gold links", 1) as advance:
        return SupervisedAligner(name, evidence, fit(method, evidence, gold, advance))


def fit(method: Method, evidence: Evidence, gold: Annotated, advance: Advance) -> Weights:
    examples, means = examples_of(method, evidence, gold)
    return Weights(method.fit(Job(examples, advance)), means)


def examples_of(
    method: Method, evidence: Evidence, gold: Annotated, means: Array | None = None
) -> tuple[list[Example], Array]:
    """The examples, and the means that were taken from their measures."""
    text = Side.of(gold.source), Side.of(gold.target)
    groups = batches(text, method.example_cells)
    described = [evidence.describe(take(text, numbers), method) for numbers in groups]
    if means is None:
        means = np.hstack([features.measures for _, features in described]).mean(axis=1)
        means[0] = 0
    examples = []
    for numbers, (candidates, features) in zip(groups, described, strict=True):
        graph, links = features.graph, gold.links.take(numbers)
        sure, possible = (np.isin(candidates.cells, _cells(graph, rows)) for rows in links)
        examples.append(
            Example(graph, features.centred(means).matrix(), sure, possible, len(links.sure.values))
        )
    return examples, means


def _cells(graph: Graph, links: Ragged) -> Array:
    sentences = links.row_numbers
    rows = links.values["source"] * graph.lengths[sentences, 1]
    return np.asarray(cell_offsets(graph.lengths)[sentences] + rows + links.values["target"])
