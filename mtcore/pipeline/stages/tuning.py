"""The stage that tunes the weights of the search on the dev set."""

from pathlib import Path

import numpy as np

from mtcore.decode.decoder import rank_rules
from mtcore.pipeline.stages.development import candidates, development_set, first_bleu
from mtcore.pipeline.stages.job import Job, write_json
from mtcore.tune.mira import Candidates, Pool, optimize

STARTING_WEIGHTS = {
    "language model": 1.3,
    "class model": 0.5,
    "domain model": 0.3,
    "user model": 0.5,
    "table": 0.6,
    "fails": -2.0,
    "direct": 0.6,
    "inverse": 1.0,
    "labelled direct": 0.5,
    "labels": 1.0,
    "lexical direct": 0.2,
    "lexical inverse": 0.6,
    "rare": -1.5,
    "rules": -1.0,
    "words": 4.5,
    "slots": 1.0,
    "inserted": -0.5,
    "glue": -3.0,
    "label mismatch": -1.0,
    "label likeness": 0.8,
    "copy known": -20.0,
    "copy inflected": -20.0,
    "copy inflected name": -8.0,
    "template direct": 0.2,
    "template inverse": 0.2,
    "distortion": -0.4,
    **{f"{kind} {side}": 0.5 for kind in ("in order", "swapped", "apart") for side in ("before", "after")},
}
"""Features that are not named here start at 0."""

_TRUST = 0.7  # The lists say little about weights far from those that made them, so a step is cut short.


def _starting_weight(name: str) -> float:
    family = "fails" if name.endswith(" fails") else name.rstrip(" 0123456789")
    return STARTING_WEIGHTS.get(family, 0.0)


def tune_search(folder: Path, job: Job) -> None:
    """Translate, add the k-best lists to those of earlier rounds, optimise, and repeat."""
    parts, progress = job.parts, job.progress
    settings, examples = parts.config.tune, development_set(job, progress).search
    names = [name for feature in parts.features for name in feature.names]
    weights = np.array([_starting_weight(name) for name in names])
    pool: list[Candidates] = []
    for number in range(1, settings.rounds + 1):
        decoder = parts.decoder_with(dict(zip(names, weights, strict=True)))
        lists = candidates(
            job, decoder, decoder.feature_values, examples, settings.k_best, f"Tuning, round {number}"
        )
        progress.note(f"Round {number} of {settings.rounds}: dev BLEU {first_bleu(lists):.2f} on tokens.")
        pool = [old.merged(new) for old, new in zip(pool, lists, strict=True)] if pool else lists
        weights += _TRUST * (optimize(Pool.of(pool), weights, settings.seed + number) - weights)
    tuned = dict(zip(names, weights.tolist(), strict=True))
    write_json(folder / "weights.json", tuned)
    np.save(folder / "ranked.npy", rank_rules(parts.grammar, parts.features, tuned))
