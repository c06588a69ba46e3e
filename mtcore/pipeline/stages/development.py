"""The dev set, and its translations as the tuner needs them."""

from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.threads import ordered_map
from mtcore.decode.decoder import Decoder
from mtcore.decode.hypergraph import Derivations
from mtcore.decode.input import Input
from mtcore.pipeline.stages.job import Job
from mtcore.tune.bleu import bleu_statistics, corpus_bleu
from mtcore.tune.mira import Candidates


class Example(NamedTuple):
    source: Input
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
        examples.append(Example(encoded, parts.encoder.reference_ids(words, encoded)))
    Random(0).shuffle(examples)
    size = parts.config.tune.sentences
    return DevSet(examples[:size], examples[size : 2 * size] if len(examples) >= 1.5 * size else examples)


def candidates(
    job: Job,
    decoder: Decoder,
    values: Callable[[Derivations], Array],
    examples: Sequence[Example],
    k: int,
    description: str,
) -> list[Candidates]:
    with job.progress.task(description, len(examples)) as advance:

        def translate(example: Example) -> Candidates:
            derivations = decoder.decode(example.source.sentence, k)
            advance(1)
            return Candidates(values(derivations), bleu_statistics(derivations.words, example.reference))

        return list(ordered_map(translate, examples, job.threads))


def first_bleu(lists: Sequence[Candidates]) -> float:
    return corpus_bleu(np.sum([candidates.statistics[0] for candidates in lists], axis=0, dtype=float))
