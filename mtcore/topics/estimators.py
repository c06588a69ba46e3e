"""LDA and DiscLDA as scikit-learn estimators. Both take texts, or a matrix of word counts."""

from collections.abc import Collection
from typing import Any, Literal, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin
from sklearn.utils import check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.topics.model import SHARED, TopicModel, Verdict
from mtcore.topics.settings import DiscSettings, Settings
from mtcore.topics.supervision import Supervision
from mtcore.topics.training import lda_training
from mtcore.topics.words import Bags, count_words, damped, learn_words

Documents = Any
"""Texts, or counts of shape (documents, words), dense or sparse."""


class _Topics(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    model_: TopicModel
    words_: list[str] | None
    """The words of the columns of `components_`, if it learned from texts."""
    stop_words: Collection[str]
    min_df: int
    random_state: int | np.random.RandomState | None

    def transform(self, X: Documents) -> Array:
        """The reduced representation: each document's share of each topic."""
        return self._judge(X).topics

    @property
    def components_(self) -> Array:
        """Shape (topics, words): each word's chance."""
        return self.model_.chances

    def topic_words(self, size: int = 10) -> list[list[str]]:
        """The words that mark each topic out; after counts, their column numbers."""
        check_is_fitted(self)
        words = self.words_ or list(map(str, range(self.model_.counts.shape[1])))
        return [[words[at] for at in own] for own in self.model_.top_words(size)]

    def get_feature_names_out(self, input_features: object = None) -> Array:
        return np.array([" ".join(words) for words in self.topic_words(3)], object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = tags.input_tags.string = True
        return tags

    def _judge(self, X: Documents) -> Verdict:
        check_is_fitted(self)
        if self.words_ is None:
            return self.model_.judge(self._counts(X, reset=False))
        if (texts := _texts(X)) is None:
            raise ValueError("this model learned from texts, so it takes texts")
        return self.model_.judge(damped(count_words(texts, self.words_)))

    def _learn_words(self, X: Documents) -> Bags:
        if (texts := _texts(X)) is None:
            self.words_ = None
            return self._counts(X, reset=True)
        if isinstance(self.stop_words, str):
            raise ValueError(
                "stop_words takes the words themselves; mtcore.topics.words.stop_words has lists"
            )
        bags, self.words_ = learn_words(texts, {word.lower() for word in self.stop_words}, self.min_df)
        return damped(bags)

    def _counts(self, X: Documents, *, reset: bool) -> Bags:
        counts = csr_array(validate_data(self, X, accept_sparse="csr", reset=reset))
        check_non_negative(counts, type(self).__name__)
        if (counts.data % 1).any():
            raise ValueError("the sampler needs whole counts of words, and not weights such as TF-IDF")
        return counts.astype(np.int32)

    def _seed(self) -> int:
        if isinstance(self.random_state, int):
            return self.random_state
        return int(check_random_state(self.random_state).randint(2**31))


class LDA(_Topics):
    """Latent Dirichlet allocation. With `fit_alpha`, `alpha` is only where each topic's prior starts."""

    def __init__(
        self,
        n_topics: int = 20,
        *,
        alpha: float = Settings.alpha,
        beta: float = Settings.beta,
        fit_alpha: bool = Settings.fit_alpha,
        n_sweeps: int = Settings.sweeps,
        stop_words: Collection[str] = (),
        min_df: int = 1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_topics, self.alpha, self.beta, self.fit_alpha = n_topics, alpha, beta, fit_alpha
        self.n_sweeps, self.random_state = n_sweeps, random_state
        self.stop_words, self.min_df = stop_words, min_df

    def fit(self, X: Documents, y: object = None) -> Self:
        settings = Settings(self.alpha, self.beta, self.fit_alpha, self.n_sweeps, self._seed())
        self.model_ = lda_training(self._learn_words(X), self.n_topics, settings).run()
        return self


class DiscLDA(ClassifierMixin, _Topics):  # type: ignore[misc]
    """Each class has `n_class_topics` topics of its own, and all have the `n_shared_topics`."""

    def __init__(
        self,
        n_class_topics: int = DiscSettings.class_topics,
        n_shared_topics: int = DiscSettings.shared_topics,
        *,
        transformation: Literal["fixed", "learned"] = "fixed",
        alpha: float = DiscSettings.alpha,
        beta: float = DiscSettings.beta,
        n_sweeps: int = DiscSettings.sweeps,
        stop_words: Collection[str] = (),
        min_df: int = 1,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_class_topics, self.n_shared_topics = n_class_topics, n_shared_topics
        self.transformation, self.alpha, self.beta = transformation, alpha, beta
        self.n_sweeps, self.random_state = n_sweeps, random_state
        self.stop_words, self.min_df = stop_words, min_df

    def fit(self, X: Documents, y: Any) -> Self:
        self.model_ = self._train(X, y).model
        return self

    def fit_transform(self, X: Documents, y: Any) -> Array:
        """Each document is read by topics that lack its own words, as a new one will be.

        `fit(X, y).transform(X)` would give the labels away to whatever learns from it.
        """
        training = self._train(X, y)
        self.model_ = training.model
        return training.as_if_unseen().topics

    def predict(self, X: Documents) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: Documents) -> Array:
        return self._judge(X).classes

    @property
    def topic_classes_(self) -> list[Any]:
        """The class of each topic, or None for a shared one."""
        return [None if at == SHARED else self.classes_.tolist()[at] for at in self.model_.owners]

    @property
    def transformation_(self) -> Array:
        """Shape (classes, slots, topics)."""
        return self.model_.transformation

    def _train(self, X: Documents, y: Any) -> Supervision:
        if self.transformation not in ("fixed", "learned"):
            raise UserError(f"the transformation is 'fixed' or 'learned', and not {self.transformation!r}")
        settings = DiscSettings(
            self.alpha,
            self.beta,
            sweeps=self.n_sweeps,
            seed=self._seed(),
            class_topics=self.n_class_topics,
            shared_topics=self.n_shared_topics,
            learned=self.transformation == "learned",
        )
        bags, labels = self._learn_words(X), column_or_1d(y, warn=True)
        check_consistent_length(bags, labels)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        return Supervision(bags, classes, settings)


def _texts(X: Documents) -> list[str] | None:
    """None for counts."""
    if isinstance(X, str):
        raise ValueError("give a list of texts, and not one text")
    if issparse(X) or getattr(X, "ndim", 1) != 1:
        return None
    items = list(X)
    return items if all(isinstance(item, str) for item in items) else None
