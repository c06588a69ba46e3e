"""The stage that learns the rule table."""

from pathlib import Path

import numpy as np

from mtcore.base.progress import Advance
from mtcore.grammar.adoption import count_table
from mtcore.grammar.build import build_grammar
from mtcore.grammar.counting import count_rules
from mtcore.grammar.extract import Hashes
from mtcore.grammar.orientation import estimate_orientations
from mtcore.grammar.scoring import Counted, Pruning
from mtcore.grammar.templates import template_features
from mtcore.pipeline.stages.job import Job
from mtcore.text.classes import cluster
from mtcore.text.vocabulary import stable_hashes

_TEMPLATE_CLASSES = 100


def learn_grammar(folder: Path, job: Job) -> None:
    parts, foreign = job.parts, job.materials.table
    treebank, source, target = parts.treebank, parts.source_vocabulary.words, parts.target_vocabulary.words
    hashes = Hashes(stable_hashes(source), stable_hashes(target))
    with job.progress.task("Extracting rules", 1.3) as advance, job.scratch() as scratch:
        if foreign:
            counted, labels = count_table(parts.user_table, treebank, hashes), foreign.labels
        else:
            counted, labels = _count(scratch, job, hashes, advance), parts.read_json("syntax", "labels")
        if parts.config.grammar.kind == "phrase":
            classes = {
                "source": cluster(parts.running_text.source, len(source), _TEMPLATE_CLASSES),
                "target": cluster(parts.running_text.target, len(target), _TEMPLATE_CLASSES),
            }
            counted.features.update(template_features(counted, treebank, classes, scratch))
            orientations = estimate_orientations(treebank, len(parts.sentences), classes["source"])
            np.save(folder / "orientations.npy", orientations)
        build_grammar(counted, treebank, labels, target, folder, scratch)
    skipped = f"; {foreign.skipped:,} were too large, or glue" if foreign and foreign.skipped else ""
    job.progress.note(f"Kept {len(counted.counts):,} rules{skipped}.")


def _count(scratch: Path, job: Job, hashes: Hashes, advance: Advance) -> Counted:
    settings = job.parts.config.grammar
    return count_rules(
        job.parts.treebank,
        job.parts.read_json("text", "corpora"),
        hashes,
        job.parts.extraction_limits,
        Pruning(*(getattr(settings, name) for name in Pruning._fields)),
        scratch,
        job.jobs,
        advance,
    )
