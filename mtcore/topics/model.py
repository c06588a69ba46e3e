"""A trained topic model, and what it says about documents."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.threads import shards
from mtcore.topics.reading import Reader
from mtcore.topics.words import Bags

SHARED = -1
_BATCH = 4096


class Verdict(NamedTuple):
    """The rows are documents, and each sums to 1."""

    classes: Array  # The chance of each class.
    topics: Array  # The reduced representation: each topic's share, averaged over the classes.


@dataclass(frozen=True, eq=False)
class TopicModel:
    """LDA has one class, and the identity as its transformation."""

    counts: Array  # (topics, words): tokens, averaged over the last sweeps
    transformation: Array  # (classes, slots, topics)
    owners: Array  # (topics,): the class that each was made for, or SHARED
    class_shares: Array
    alpha: Array  # (slots,)
    beta: float
    sharpness: float = 1.0
    """How far the evidence for a class is trusted."""

    @cached_property
    def chances(self) -> Array:
        """Shape (topics, words)."""
        smoothed = self.counts + np.float32(self.beta)
        return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))

    def reader(self, bags: Bags) -> Reader:
        return Reader(bags, self.chances, self.alpha)

    def read(self, bags: Bags) -> tuple[Array, Array]:
        """Under each class: the evidence, (documents, classes), and the mixtures, with slots too."""
        reader = self.reader(bags)
        found = [(reader.evidence(it), it.mixtures) for it in reader.read(self.transformation)]
        evidence, mixtures = zip(*found, strict=True)
        return np.stack(evidence, axis=1), np.stack(mixtures, axis=1)

    def class_chances(self, evidence: Array) -> Array:
        odds = np.exp(self.sharpness * (evidence - evidence.max(axis=1, keepdims=True))) * self.class_shares
        return np.asarray(odds / odds.sum(axis=1, keepdims=True))

    def conclude(self, evidence: Array, mixtures: Array) -> Verdict:
        """From what `read` gives."""
        classes, routes = self.class_chances(evidence), np.concatenate(self.transformation)
        weighted = (classes[:, :, None].astype(np.float32) * mixtures).reshape(len(classes), len(routes))
        return Verdict(classes, (weighted @ routes).astype(np.float64))

    def judge(self, bags: Bags) -> Verdict:
        batches = shards(bags.shape[0], _BATCH) or [range(0)]
        parts = [self.conclude(*self.read(bags[it.start : it.stop])) for it in batches]
        return Verdict._make(map(np.concatenate, zip(*parts, strict=True)))

    def top_words(self, size: int) -> list[Array]:
        """Each topic's word numbers, by what they add to its divergence from the whole corpus.

        So a word that is common everywhere names no topic, in any language and without a list.
        """
        usual = self.counts.sum(axis=0) + np.float32(self.beta)
        usual /= usual.sum()
        found = []
        for counts, chances in zip(self.counts, self.chances, strict=True):
            own = np.flatnonzero(counts >= 0.5)
            gains = chances[own] * np.log(chances[own] / usual[own])
            found.append(own[np.argsort(-gains, kind="stable")[:size]])
        return found
