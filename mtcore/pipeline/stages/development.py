"""The dev set, as the tuners need it."""

from random import Random
from typing import NamedTuple

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.decode.input import Input
from mtcore.pipeline.materials import Corpus
from mtcore.pipeline.parts import Parts


class Example(NamedTuple):
    source: Input
    reference: Array


class DevSet(NamedTuple):
    """Tuned weights fit their own sentences so well that any rescoring looks harmful there."""

    search: list[Example]
    rescoring: list[Example]  # Other sentences, if there are enough.


def development_set(parts: Parts, dev: Corpus, progress: Progress) -> DevSet:
    pairs = []
    for source, target in zip(dev.source, dev.target, strict=True):
        tokens, words = parts.source_preparer(source), parts.target_preparer.words(target)
        if words and 0 < len(tokens) <= parts.config.text.max_words:
            pairs.append((source, tokens, words))
    if not pairs:
        raise UserError(f"the dev set {dev.name} has no pair of at most {parts.config.text.max_words} words")
    # On sentences that it was trained on, the tuner would learn to trust rare, long rules.
    trained_on = set(dev.source).intersection(parts.read_json("text", "source.lines"))
    fresh = [pair for pair in pairs if pair[0] not in trained_on]
    if len(fresh) < len(pairs):
        outcome = "they are left out of tuning" if fresh else "expect poor weights"
        progress.note(f"{len(pairs) - len(fresh):,} dev sentences are also in the training text; {outcome}.")
    size, chosen = parts.config.tune.sentences, fresh or pairs
    Random(0).shuffle(chosen)
    examples = []
    for line, tokens, words in chosen[: 2 * size]:
        encoded = parts.encoder.encode(line, tokens)
        examples.append(Example(encoded, parts.encoder.reference_ids(words, encoded)))
    return DevSet(examples[:size], examples[size:] if len(examples) >= 1.5 * size else examples)
