"""The stage that gives each target sentence a tree."""

from pathlib import Path

import numpy as np

from mtcore.base.arrays import Ragged, save_arrays
from mtcore.pipeline.stages.job import Job, write_json
from mtcore.syntax.constituents import build_tree
from mtcore.syntax.dependencies import Parse, has_few_tags, parse_all
from mtcore.syntax.trees import NODE, Tree, flatten


def parse(folder: Path, job: Job) -> None:
    lines, fine_tags = job.parts.read_json("text", "target.lines"), has_few_tags(job.parser)
    with job.progress.task("Parsing", len(lines)) as advance:

        def tree(parsed: Parse) -> Tree:
            advance(1)
            return build_tree(parsed, fine_tags=fine_tags)

        trees, labels = flatten(
            map(tree, parse_all(job.parser, lines, job.parts.target_preparer, job.threads))
        )
    save_arrays(folder / "trees", trees)
    write_json(folder / "labels.json", labels)


def leave_unparsed(folder: Path, job: Job) -> None:
    """With no constituents, extraction finds phrase pairs only."""
    save_arrays(folder / "trees", Ragged(np.empty(0, NODE), np.zeros_like(job.parts.bitext.target.offsets)))
    write_json(folder / "labels.json", flatten([])[1])
