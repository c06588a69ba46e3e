"""How each class turns slots into topics: the fixed transformation, and learning another from it."""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.topics.model import SHARED, TopicModel
from mtcore.topics.words import Bags

_OPENING = 0.02  # The share of a slot that goes to the other topics when learning starts.
_RATE = 0.1
_MOMENTUM, _MEMORY = 0.9, 0.99


def fixed(classes: int, class_topics: int, shared_topics: int) -> tuple[Array, Array]:
    """The transformation, and each topic's owner. A class has a slot for each own or shared topic."""
    owners = np.concatenate([np.repeat(np.arange(classes), class_topics), np.full(shared_topics, SHARED)])
    identity = np.eye(len(owners), dtype=np.float32)
    return np.array([identity[np.isin(owners, (own, SHARED))] for own in range(classes)]), owners


def gradient(model: TopicModel, bags: Bags, classes: Array) -> Array:
    """Of the log-likelihood of these classes given the documents, by the transformation."""
    reader = model.reader(bags)
    readings = list(reader.read(model.transformation))
    chances = model.class_chances(np.stack([reader.evidence(it) for it in readings], axis=1))
    surprise = model.sharpness * (np.eye(len(readings))[classes] - chances)
    return np.array([reader.gradient(it, own) for it, own in zip(readings, surprise.T, strict=True)])


class Learner:
    """Stochastic gradient ascent with Adam's steps. A slot's row is a softmax, so it sums to 1."""

    def __init__(self, start: Array) -> None:
        self._logits = np.log(start + _OPENING / start.shape[2])
        self._mean, self._square = np.zeros_like(self._logits), np.zeros_like(self._logits)
        self._steps = 0

    @property
    def transformation(self) -> Array:
        odds = np.exp(self._logits - self._logits.max(axis=2, keepdims=True))
        return np.asarray(odds / odds.sum(axis=2, keepdims=True))

    def step(self, gradient: Array) -> None:
        now = self.transformation
        slope = now * (gradient - (now * gradient).sum(axis=2, keepdims=True))
        self._steps += 1
        self._mean += (1 - _MOMENTUM) * (slope - self._mean)
        self._square += (1 - _MEMORY) * (slope**2 - self._square)
        mean, square = self._mean / (1 - _MOMENTUM**self._steps), self._square / (1 - _MEMORY**self._steps)
        self._logits += _RATE * mean / (np.sqrt(square) + 1e-8)
