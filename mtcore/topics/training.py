"""Running the sampler until it gives a model."""

from collections.abc import Callable

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.errors import UserError
from mtcore.base.progress import Advance, unwatched
from mtcore.topics import transformation
from mtcore.topics.model import TopicModel
from mtcore.topics.sampler import Chain
from mtcore.topics.settings import Settings
from mtcore.topics.words import Bags

MAX_TOPICS = 4000
MAX_COUNTS = 500_000_000
"""Topics times words."""

# The first beta is this share of the mean count of a word in a topic. With more, many topics die out.
_FIRST_PRIOR, _LARGEST_FIRST_BETA = 0.25, 0.5
_ALPHA_EVERY = 10
_AVERAGED = 0.2  # The share of the sweeps, at the end, whose counts make the model.


class Training:
    """A chain under the fixed transformation. `classes` counts from 0 without gaps."""

    def __init__(
        self, bags: Bags, classes: Array, class_topics: int, shared_topics: int, settings: Settings
    ) -> None:
        self._settings, sizes = settings, np.bincount(classes)
        _check_size(bags, len(sizes) * class_topics + shared_topics)
        self._class_shares = sizes / len(classes)
        routes, self._owners = transformation.fixed(len(sizes), class_topics, shared_topics)
        tokens = Ragged(np.repeat(bags.indices, bags.data).astype(np.int32), offsets_of(bags.sum(axis=1)))
        suited = min(
            _LARGEST_FIRST_BETA, _FIRST_PRIOR * len(tokens.values) / len(self._owners) / bags.shape[1]
        )
        beta, random = max(settings.first_beta or suited, settings.beta), np.random.default_rng(settings.seed)
        self.chain = Chain(
            tokens, bags.shape[1], classes, routes, alpha=settings.alpha, beta=beta, random=random
        )

    def run(self, advance: Advance = unwatched) -> TopicModel:
        """Under a small beta a word seldom leaves the topics that it is in, so beta starts large and falls.

        `advance` adds up to 1.
        """
        chain, settings = self.chain, self._settings
        averaged = max(1, round(_AVERAGED * settings.sweeps))
        betas = np.geomspace(chain.beta, settings.beta, settings.sweeps - averaged).tolist()
        for sweep, chain.beta in enumerate(betas, 1):
            chain.sweep()
            if settings.fit_alpha and sweep % _ALPHA_EVERY == 0:
                chain.fit_alpha()
            advance(1 / settings.sweeps)
        chain.beta = settings.beta
        return self.average(chain, averaged, lambda: advance(1 / settings.sweeps))

    def average(self, chain: Chain, sweeps: int, swept: Callable[[], object] = lambda: None) -> TopicModel:
        """The model of a chain's mean counts over so many more sweeps."""
        sums = np.zeros_like(chain.state.by_word)
        for _ in range(sweeps):
            chain.sweep()
            sums += chain.state.by_word
            swept()
        counts = np.ascontiguousarray(sums.T[: len(self._owners)]) / np.float32(sweeps)
        return TopicModel(
            counts, chain.transformation, self._owners, self._class_shares, chain.alpha, chain.beta
        )


def lda_training(bags: Bags, topics: int, settings: Settings) -> Training:
    """One class, with no topics of its own."""
    return Training(bags, np.zeros(bags.shape[0], np.int64), 0, topics, settings)


def _check_size(bags: Bags, topics: int) -> None:
    if not bags.nnz:
        raise UserError("the texts have no words to learn topics from")
    if not 0 < topics <= MAX_TOPICS:
        raise UserError(f"a model has from 1 to {MAX_TOPICS:,} topics, and not {topics:,}")
    if topics * bags.shape[1] > MAX_COUNTS:
        raise UserError(
            f"{topics:,} topics of {bags.shape[1]:,} words are over {MAX_COUNTS:,} counts; take fewer topics"
        )
