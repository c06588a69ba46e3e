"""The stages that train the rescorer, and weigh it against the search."""

from pathlib import Path

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.progress import Progress
from mtcore.decode.hypergraph import Derivations
from mtcore.decode.input import Input
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.rescoring import feature_names, feature_values, load_rescorers
from mtcore.pipeline.stages import neural
from mtcore.pipeline.stages.development import candidates, development_set, first_bleu
from mtcore.pipeline.stages.job import Job, RunStage, write_json
from mtcore.text.tokens import Token
from mtcore.tune.mira import Candidates, Pool, optimize

_RESCORER_WEIGHT = 0.5


def run_stages(stage: RunStage, job: Job) -> None:
    settings = job.parts.model.settings["rescore"]
    stage("rescore", tune_rescoring, ["tune", *neural.run_stages(stage, job)], settings)


def tune_rescoring(folder: Path, job: Job) -> None:
    """Weights for all features. Among the search's, only the balance of length may change."""
    parts, progress = job.parts, job.progress
    examples = development_set(job, Progress()).rescoring  # What there is to say about it has been said.
    search, k = parts.decoder.feature_names, parts.config.rescore.k_best
    rescorers = load_rescorers(parts)
    names = feature_names(parts.decoder, rescorers)
    added = len(names) - len(search)
    tuned = parts.read_json("tune", "weights")
    # Each column is one free parameter, as a mix of features.
    mixes = np.zeros((len(names), 2 + added), np.float32)
    mixes[: len(search), 0] = [tuned[name] for name in search]
    mixes[search.index("words"), 1] = 1
    mixes[len(search) :, 2:] = np.eye(added)

    def values(derivations: Derivations) -> Array:
        words = parts.source_vocabulary.decode(derivations.sentence.words)
        source = Input([Token(word, 0, 0) for word in words], derivations.sentence, ["?"] * len(words))
        k_best = Lists(parts).found(source, derivations)
        return feature_values(parts.decoder, rescorers, k_best)

    lists = candidates(job, parts.decoder, values, examples, k, "Tuning the rescorer")
    pool = Pool.of([Candidates(features @ mixes, statistics) for features, statistics in lists])
    found = optimize(pool, np.array([1, 0, *[_RESCORER_WEIGHT] * added]), parts.config.tune.seed)
    progress.note(f"Rescoring takes dev BLEU from {first_bleu(lists):.2f} to {pool.bleu(found):.2f}.")
    write_json(folder / "weights.json", dict(zip(names, (mixes @ found).tolist(), strict=True)))
