"""The stages that tune the weights of the search, and then of the rescorer, on the dev set."""

from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.threads import ordered_map
from mtcore.decode.decoder import Decoder, rank_rules
from mtcore.decode.hypergraph import Sentence
from mtcore.pipeline.stages.job import Job, write_json
from mtcore.rescore.rescorer import KBest, Rescorer, feature_names, feature_values
from mtcore.tune.bleu import bleu_statistics, corpus_bleu
from mtcore.tune.mira import Candidates, Pool, optimize

STARTING_WEIGHTS = {
    "language model": 1.3,
    "class model": 0.5,
    "domain model": 0.3,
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

_RESCORER_WEIGHT = 0.5
_TRUST = 0.7  # The lists say little about weights far from those that made them, so a step is cut short.


class Example(NamedTuple):
    sentence: Sentence
    reference: Array


class DevSet(NamedTuple):
    """Tuned weights fit their own sentences so well that any rescoring looks harmful there."""

    search: list[Example]
    rescoring: list[Example]  # Other sentences, if there are enough.


def development_set(job: Job, progress: Progress) -> DevSet:
    parts, dev = job.parts, job.materials.dev
    pairs = []
    for source, target in zip(dev.source, dev.target, strict=True):
        tokens, words = parts.source_preparer(source), parts.target_preparer.words(target)
        if words and 0 < len(tokens) <= parts.config.text.max_words:
            pairs.append((source, tokens, words))
    if not pairs:
        raise UserError(f"the dev set {dev.name} has no pair of at most {parts.config.text.max_words} words")
    # On sentences that it was trained on, the tuner would learn to trust rare, long rules.
    trained_on = set(parts.read_json("text", "source.lines"))
    fresh = [pair for pair in pairs if pair[0] not in trained_on]
    if len(fresh) < len(pairs):
        outcome = "they are left out of tuning" if fresh else "expect poor weights"
        progress.note(f"{len(pairs) - len(fresh):,} dev sentences are also in the training text; {outcome}.")
    examples = []
    for line, tokens, words in fresh or pairs:
        encoded = parts.encoder.encode(line, tokens)
        examples.append(Example(encoded.sentence, parts.encoder.reference_ids(words, encoded)))
    Random(0).shuffle(examples)
    size = parts.config.tune.sentences
    return DevSet(examples[:size], examples[size : 2 * size] if len(examples) >= 1.5 * size else examples)


def tune_search(folder: Path, job: Job) -> None:
    """Translate, add the k-best lists to those of earlier rounds, optimise, and repeat."""
    parts, progress = job.parts, job.progress
    settings, examples = parts.config.tune, development_set(job, progress).search
    names = [name for feature in parts.features for name in feature.names]
    weights = np.array([STARTING_WEIGHTS.get(name, 0.0) for name in names])
    pool: list[Candidates] = []
    for number in range(1, settings.rounds + 1):
        decoder = parts.decoder_with(dict(zip(names, weights, strict=True)))
        lists = _translate(job, decoder, [], examples, settings.k_best, f"Tuning, round {number}")
        progress.note(f"Round {number} of {settings.rounds}: dev BLEU {_first_bleu(lists):.2f} on tokens.")
        pool = [old.merged(new) for old, new in zip(pool, lists, strict=True)] if pool else lists
        weights += _TRUST * (optimize(Pool.of(pool), weights, settings.seed + number) - weights)
    tuned = dict(zip(names, weights.tolist(), strict=True))
    write_json(folder / "weights.json", tuned)
    np.save(folder / "ranked.npy", rank_rules(parts.grammar, parts.features, tuned))


def tune_rescoring(folder: Path, job: Job) -> None:
    """Weights for all features. Among the search's, only the balance of length may change."""
    parts, progress = job.parts, job.progress
    examples = development_set(job, Progress()).rescoring  # What there is to say about it has been said.
    search, k = parts.decoder.feature_names, parts.config.rescore.k_best
    names = feature_names(parts.decoder, parts.rescorers)
    added = len(names) - len(search)
    tuned = parts.read_json("tune", "weights")
    # Each column is one free parameter, as a mix of features.
    mixes = np.zeros((len(names), 2 + added), np.float32)
    mixes[: len(search), 0] = [tuned[name] for name in search]
    mixes[search.index("words"), 1] = 1
    mixes[len(search) :, 2:] = np.eye(added)

    lists = _translate(job, parts.decoder, parts.rescorers, examples, k, "Tuning the rescorer")
    pool = Pool.of([Candidates(features @ mixes, statistics) for features, statistics in lists])
    found = optimize(pool, np.array([1, 0, *[_RESCORER_WEIGHT] * added]), parts.config.tune.seed)
    progress.note(f"Rescoring takes dev BLEU from {_first_bleu(lists):.2f} to {pool.bleu(found):.2f}.")
    write_json(folder / "weights.json", dict(zip(names, (mixes @ found).tolist(), strict=True)))


def _translate(
    job: Job,
    decoder: Decoder,
    rescorers: Sequence[Rescorer],
    examples: Sequence[Example],
    k: int,
    description: str,
) -> list[Candidates]:
    parts = job.parts
    with job.progress.task(description, len(examples)) as advance:

        def candidates(example: Example) -> Candidates:
            derivations = decoder.decode(example.sentence, k)
            k_best = KBest(example.sentence, derivations, parts.grammar, parts.treebank)
            values = feature_values(decoder, rescorers, k_best)
            advance(1)
            return Candidates(values, bleu_statistics(derivations.words, example.reference))

        return list(ordered_map(candidates, examples, job.threads))


def _first_bleu(lists: Sequence[Candidates]) -> float:
    return corpus_bleu(np.sum([candidates.statistics[0] for candidates in lists], axis=0, dtype=float))
