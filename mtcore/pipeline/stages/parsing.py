"""The stages that give each target sentence a tree."""

from functools import partial
from pathlib import Path

import numpy as np

from mtcore.base.arrays import Ragged, save_arrays
from mtcore.pipeline.stages.job import Job, write_json
from mtcore.syntax.constituents import build_tree, has_few_tags
from mtcore.syntax.dependencies import parse_all
from mtcore.syntax.parsed import ParsedText
from mtcore.syntax.trees import NODE, flatten


def parse(folder: Path, job: Job) -> None:
    lines = job.parts.read_json("text", "target.lines")
    with job.progress.task("Parsing", len(lines)) as advance:
        parses = parse_all(job.parser, lines, job.parts.target_preparer, job.threads, advance)
        ParsedText.of(parses).save(folder)


def build_trees(folder: Path, job: Job) -> None:
    parses = ParsedText.load(job.parts.model.path("parse"))
    with job.progress.task("Building trees"):
        trees, labels = flatten(map(partial(build_tree, fine_tags=has_few_tags(parses.roles)), parses))
    save_arrays(folder / "trees", trees)
    write_json(folder / "labels.json", labels)


def leave_unparsed(folder: Path, job: Job) -> None:
    """With no constituents, extraction finds phrase pairs only."""
    save_arrays(folder / "trees", Ragged(np.empty(0, NODE), np.zeros_like(job.parts.bitext.target.offsets)))
    write_json(folder / "labels.json", flatten([])[1])
