"""The stages that train what the n-best features look things up in. Each runs only if a feature needs it."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, load_arrays, save_arrays
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.job import Job, RunStage, write_json
from mtcore.pipeline.stages.parsing import parse_lines
from mtcore.rescore.features import dependencies, shallow
from mtcore.rescore.features.conditional import Story
from mtcore.rescore.features.lexicon import Lexicon, train_lexicon
from mtcore.rescore.features.penalties import commonest_words
from mtcore.rescore.features.tree_to_string import train_channel
from mtcore.rescore.features.tree_to_tree import train_operations
from mtcore.rescore.syntax import Pairs, Parsed, Sample, Syntax, TargetText
from mtcore.syntax.parsed import ParsedText

_SAMPLE_WORDS = 300_000  # The source side is parsed for these features alone.
_TREEBANK_WORDS = 5_000_000
_TELLING_LENGTH = 10


class Table(NamedTuple):
    description: str
    build: Callable[[Path, Job], None]
    after: tuple[str, ...]  # The stages that it reads.


def run_stage(stage: RunStage, job: Job, name: str) -> None:
    """This table's stage, after those of the tables that it is made from."""
    table, parts = TABLES[name], job.parts
    for earlier in table.after:
        if earlier in TABLES:
            run_stage(stage, job, earlier)

    def build(folder: Path, job: Job) -> None:
        with job.progress.task(table.description):
            table.build(folder, job)

    pipelines = [parts.config.syntax.source_pipeline, parts.config.syntax.pipeline] * (
        "syntax" in table.after
    )
    stage(name, build, table.after, pipelines)


def load_lexicon(parts: Parts) -> Lexicon:
    return load_arrays(parts.model.path("lexicon") / "lexicon", Lexicon)


def _load_sample(parts: Parts) -> Sample:
    return load_arrays(parts.model.path("sample") / "sample", Sample)


def _count_words(folder: Path, job: Job) -> None:
    write_json(
        folder / "words.json", commonest_words(job.parts.bitext.target, job.parts.target_vocabulary.words)
    )


def _train_lexicon(folder: Path, job: Job) -> None:
    parts = job.parts
    sizes = len(parts.source_vocabulary), len(parts.target_vocabulary)
    save_arrays(folder / "lexicon", train_lexicon(parts.bitext, parts.treebank.links, sizes))


def _drawn(parts: Parts, words: int) -> Array:
    """Sentences with about so many words in all. Short ones have little syntax, and so are taken last."""
    shuffled = np.random.default_rng(0).permutation(parts.sentences)
    lengths = parts.bitext.target.lengths
    ranked = shuffled[np.argsort(lengths[shuffled] < _TELLING_LENGTH, kind="stable")]
    return np.sort(ranked[np.cumsum(lengths[ranked]) <= words])


def _parse(job: Job, side: str, chosen: Array) -> Syntax:
    parts = job.parts
    if side == "target" and parts.parses:
        return Syntax.of(ParsedText(parts.parses.words.take(chosen), parts.parses.roles))
    lines = parts.read_json("text", f"{side}.lines")
    return Syntax.of(ParsedText.of(parse_lines(job, side, [lines[number] for number in chosen])))


def _parse_sample(folder: Path, job: Job) -> None:
    treebank, chosen = job.parts.treebank, _drawn(job.parts, _SAMPLE_WORDS)
    source, target, links = (rows.take(chosen) for rows in (treebank.source, treebank.target, treebank.links))
    sample = Sample(source, target, links, _parse(job, "source", chosen), _parse(job, "target", chosen))
    save_arrays(folder / "sample", sample)


def _of_pairs(description: str, story: Story[Pairs]) -> Table:
    return Table(description, lambda folder, job: story.train(folder, _load_sample(job.parts)), ("sample",))


def _of_target(description: str, story: Story[Parsed]) -> Table:
    def build(folder: Path, job: Job) -> None:
        chosen = _drawn(job.parts, _TREEBANK_WORDS if job.parts.parses else _SAMPLE_WORDS)
        story.train(folder, TargetText(job.parts.bitext.target.take(chosen), _parse(job, "target", chosen)))

    return Table(description, build, ("text", "syntax"))


def _train_channel(folder: Path, job: Job) -> None:
    save_arrays(folder / "channel", train_channel(load_lexicon(job.parts), _load_sample(job.parts)))


def _train_operations(folder: Path, job: Job) -> None:
    np.save(folder / "operations.npy", train_operations(load_lexicon(job.parts), _load_sample(job.parts)))


TABLES = {
    "commonest": Table("Counting words", _count_words, ("text",)),
    "lexicon": Table("Training Model 1", _train_lexicon, ("align",)),
    "sample": Table("Parsing both sides of a sample", _parse_sample, ("align", "syntax")),
    "tag-fertility": _of_pairs("Counting tags", shallow.TAG_FERTILITY),
    "projected-tags": _of_pairs("Counting projected tags", shallow.PROJECTED_TAGS),
    "aligned-tags": _of_pairs("Counting aligned tags", shallow.ALIGNED_TAGS),
    "arcs": _of_pairs("Counting linked arcs", dependencies.ARC_CORRESPONDENCE),
    "tag-sequence": _of_target("Counting tag sequences", shallow.TAG_SEQUENCE),
    "parser": _of_target("Training the parsing model", dependencies.PARSER),
    "tree-to-string": Table("Training the tree-to-string model", _train_channel, ("lexicon", "sample")),
    "tree-to-tree": Table("Training the tree-to-tree model", _train_operations, ("lexicon", "sample")),
}
