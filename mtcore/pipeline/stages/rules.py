"""The stage that learns the rule table."""

import tempfile
from pathlib import Path

import numpy as np

from mtcore.grammar.build import build_grammar
from mtcore.grammar.counting import Pruning, count_rules
from mtcore.grammar.extract import Hashes, Limits
from mtcore.grammar.orientation import estimate_orientations
from mtcore.grammar.templates import template_features
from mtcore.pipeline.stages.job import Job
from mtcore.text.classes import cluster
from mtcore.text.vocabulary import stable_hashes

_TEMPLATE_CLASSES = 100


def learn_grammar(folder: Path, job: Job) -> None:
    parts, progress = job.parts, job.progress
    settings, treebank = parts.config.grammar.model_dump(), parts.treebank
    is_phrase_based = settings["kind"] == "phrase"
    settings["phrases"] |= is_phrase_based
    source, target = parts.source_vocabulary.words, parts.target_vocabulary.words
    with progress.task("Extracting rules", 1.1) as advance:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            counted = count_rules(
                treebank,
                parts.read_json("text", "corpora"),
                Hashes(stable_hashes(source), stable_hashes(target)),
                Limits(*(settings[name] for name in Limits._fields)),
                Pruning(*(settings[name] for name in Pruning._fields)),
                Path(scratch),
                job.threads,
                advance,
            )
        if is_phrase_based:
            classes = {
                "source": cluster(treebank.source, len(source), _TEMPLATE_CLASSES),
                "target": cluster(treebank.target, len(target), _TEMPLATE_CLASSES),
            }
            counted.features.update(template_features(counted, treebank, classes))
            np.save(folder / "orientations.npy", estimate_orientations(treebank, classes["source"]))
        build_grammar(counted, treebank, parts.read_json("syntax", "labels"), target).save(folder)
    progress.note(f"Kept {len(counted.counts):,} rules.")
