"""The stage that tunes the weights of the search on the dev set."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from mtcore.base.lazy import Lazy
from mtcore.base.threads import ordered_map, shards
from mtcore.decode.decoder import Decoder
from mtcore.decode.features import Weights
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.ranking import Ranking, excerpt_for, save_ranking
from mtcore.pipeline.stages.development import Example
from mtcore.pipeline.stages.job import Job, write_json
from mtcore.tune.bleu import bleu_statistics, corpus_bleu
from mtcore.tune.mira import Candidates, Pool, optimize

_STARTING_WEIGHTS = {
    "language model": 1.4,
    "class model": 0.8,
    "domain model": 0.7,
    "user model": 0.7,
    "table": 0.8,
    "direct": 1.1,
    "inverse": 2.0,
    "labelled direct": 1.2,
    "labels": 1.5,
    "lexical direct": 0.4,
    "lexical inverse": 0.6,
    "rare": -2.5,
    "rare source": -1.0,
    "rules": -2.5,
    "words": 6.2,
    "slots": 1.7,
    "abstract": -0.7,
    "reordering": -2.0,
    "inserted": 0.5,
    "dropped": 0.5,
    "glue": -5.0,
    "label mismatch": -1.3,
    "label likeness": 1.8,
    "fails": -2.5,
    "half of a pair of marks": -1.0,
    "comma inside": -1.0,
    "source crossing": -1.0,
    "copy known": -30.0,
    "copy inflected": -30.0,
    "copy inflected name": -12.0,
    "distortion": -0.9,
    **{f"{kind} {side}": 1.6 for kind in ("in order", "swapped", "apart") for side in ("before", "after")},
}
"""Near where tuning ends on German-English news. Features that are not named here start at 0."""

_SHARD = 10
_TRUST = 0.7  # The lists say little about weights far from those that made them, so a step is cut short.


def _starting_weight(name: str, kind: str) -> float:
    if name == "glue" and kind == "phrase":
        return 0.0  # There it joins every phrase, and is no last resort.
    family = "fails" if name.endswith(" fails") else name.rstrip(" 0123456789")
    return _STARTING_WEIGHTS.get(family, 0.0)


def tune_search(folder: Path, job: Job) -> None:
    """Translate, add the k-best lists to those of earlier rounds, optimise, and repeat."""
    parts, progress = job.parts, job.progress
    settings, examples = parts.config.tune, job.dev_set.search
    names = [name for feature in parts.features for name in feature.names]
    weights = np.array([_starting_weight(name, parts.config.grammar.kind) for name in names])
    excerpt = excerpt_for(parts, [example.source.sentence.words for example in examples])
    work = [examples[shard.start : shard.stop] for shard in shards(len(examples), _SHARD)]
    pool: list[Candidates] = []
    for number in range(1, settings.rounds + 1):
        named = dict(zip(names, weights, strict=True))
        decoder, lists = Lazy(partial(_decoder, parts, named, excerpt.rank(named))), []
        with progress.task(f"Tuning, round {number}", len(examples)) as advance:
            for found in ordered_map(partial(_candidates, decoder, settings.k_best), work, job.jobs):
                lists += found
                advance(len(found))
        bleu = corpus_bleu(np.sum([candidates.statistics[0] for candidates in lists], axis=0, dtype=float))
        progress.note(f"Round {number} of {settings.rounds}: dev BLEU {bleu:.2f} on tokens.")
        pool = [old.merged(new) for old, new in zip(pool, lists, strict=True)] if pool else lists
        weights += _TRUST * (optimize(Pool.of(pool), weights, settings.seed + number) - weights)
    save_weights(folder, job, dict(zip(names, weights.tolist(), strict=True)))


def save_weights(folder: Path, job: Job, weights: Weights) -> None:
    write_json(folder / "weights.json", weights)
    with job.progress.task("Ranking the rules"):
        save_ranking(folder / "ranked.npy", job.parts, weights, job.threads)


def _decoder(parts: Parts, weights: Weights, ranking: Ranking) -> Decoder:
    return parts.decoder_with(weights, ranking.spread(len(parts.grammar.rules.ids)))


def _candidates(decoder: Lazy[Decoder], k: int, examples: Sequence[Example]) -> list[Candidates]:
    lists = []
    for example in examples:
        found = decoder().decode(example.source.sentence, k)
        lists.append(
            Candidates(decoder().feature_values(found), bleu_statistics(found.words, example.reference))
        )
    return lists
