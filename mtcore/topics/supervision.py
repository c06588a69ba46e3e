"""Training DiscLDA, and the parts of it that must see its documents as if they were new.

A model knows the classes of its own documents by heart. Taking a document's counts out is not enough, since
it has also pulled the other tokens of its words into its class's topics. So the chain runs on without it.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.progress import Advance, unwatched
from mtcore.topics import transformation
from mtcore.topics.model import TopicModel, Verdict
from mtcore.topics.settings import DiscSettings
from mtcore.topics.training import Training
from mtcore.topics.words import Bags

_FOLDS = 5
_FORGETTING, _AVERAGED = 10, 3  # Sweeps after a change: to leave the old state behind, and then to count.
_STEPS = 3  # Up the gradient for each fold, each on a part of it.
_SHARPNESS = np.geomspace(0.5, 8, 17)


class Supervision:
    """It trains when it is made, and `advance` adds up to 1. `classes` counts from 0 without gaps."""

    def __init__(
        self, bags: Bags, classes: Array, settings: DiscSettings, advance: Advance = unwatched
    ) -> None:
        self._bags, self._classes = bags, classes
        self._training = Training(bags, classes, settings.class_topics, settings.shared_topics, settings)
        share = 0.4 if settings.learned else 1
        model = self._training.run(lambda part: advance(share * part))
        self.model = replace(model, sharpness=self._sharpness())
        if settings.learned:
            self._learn_transformation(lambda part: advance((1 - share) * part))

    def as_if_unseen(self) -> Verdict:
        """On the training documents."""
        parts = [
            (rows, *replace(without, sharpness=self.model.sharpness).judge(self._bags[rows]))
            for rows, without in self._folds()
        ]
        rows, *columns = map(np.concatenate, zip(*parts, strict=True))
        return Verdict._make(column[np.argsort(rows)] for column in columns)

    def _sharpness(self) -> float:
        rows, without = next(self._folds())
        evidence, right = without.read(self._bags[rows])[0], (np.arange(len(rows)), self._classes[rows])

        def likelihood(sharpness: float) -> float:
            return float(
                np.log(replace(without, sharpness=sharpness).class_chances(evidence)[right] + 1e-9).sum()
            )

        return max(map(float, _SHARPNESS), key=likelihood)

    def _learn_transformation(self, advance: Advance) -> None:
        """Steps up the likelihood of the classes with the topics fixed, and then sweeps.

        On held-out documents, further rounds of both gained nothing.
        """
        learner, chain = transformation.Learner(self.model.transformation), self._training.chain
        sharpness = self.model.sharpness
        for fold, without in self._folds():
            for rows in np.array_split(chain.random.permutation(fold), _STEPS):
                now = replace(without, transformation=learner.transformation, sharpness=sharpness)
                learner.step(transformation.gradient(now, self._bags[rows], self._classes[rows]))
            advance(1 / _FOLDS)
        chain.transform_by(learner.transformation)
        self.model = replace(self._training.average(chain, _FORGETTING + _AVERAGED), sharpness=sharpness)

    def _folds(self) -> Iterator[tuple[Array, TopicModel]]:
        """Parts of the documents, each with the model of the rest.

        A part is a run of each class's documents, since neighbours are often near copies.
        """
        fold = np.zeros(len(self._classes), np.int64)
        for own in range(self._classes.max() + 1):
            rows = np.flatnonzero(self._classes == own)
            fold[rows] = np.arange(len(rows)) * _FOLDS // len(rows)
        for inside in (fold == it for it in np.unique(fold)):
            chain = self._training.chain.only(np.flatnonzero(~inside))
            for _ in range(_FORGETTING):
                chain.sweep()
            yield np.flatnonzero(inside), self._training.average(chain, _AVERAGED)
