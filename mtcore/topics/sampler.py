"""The collapsed Gibbs sampler of LDA and DiscLDA.

A document has a mixture over *slots*. Each of its tokens draws a slot, the transformation of the document's
class turns the slot into a *topic*, and the topic draws the word. In LDA there is one class, and a slot is a
topic. With the mixtures and the topics' words integrated out, a token takes a slot and a topic by

    (the document's tokens in the slot + alpha) * transformation[class, slot, topic]
        * (the word's tokens in the topic + beta) / (all tokens in the topic + words * beta)

Every topic is weighed for every token, sixteen at a time, so no draw is approximate.
"""

from copy import copy
from typing import NamedTuple, Self

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import inline, kernel
from mtcore.base.lanes import LANES, count_below, last, load, prefetch, running_totals, spread, store

_AHEAD = 3  # Tokens, whose words' counts are fetched from memory in advance.
_LEAST_ALPHA = 1e-3
_ALPHA_STEPS = 5


class State(NamedTuple):
    """Each token's slot and topic, and the tokens counted. `width` fills the topics up to whole lanes."""

    slots: Array  # int16 (tokens,)
    topics: Array  # int16 (tokens,)
    by_word: Array  # float32 (words, width)
    by_topic: Array  # int64 (width,)
    by_document: Array  # int32 (documents, slots)


class _Routes(NamedTuple):
    chances: Array  # float32 (classes, slots, width): the transformation
    slots: Array  # int64 (classes, width): the likeliest slot behind each topic
    blended: bool  # Whether any slot leads to several topics, or any topic comes from several slots.


class _Document(NamedTuple):
    """The one that is being swept."""

    held: Array  # Its row of `State.by_document`.
    chances: Array  # Its class's part of `_Routes.chances`.
    blended: bool
    liking: Array  # float32 (width,): the formula's first line, summed over the slots
    pull: Array  # float32 (width,): that, over the formula's divisor
    smoothing: np.float32  # words * beta


class Chain:
    """`documents` holds word numbers below `words`; `transformation` has shape (classes, slots, topics).

    It starts by drawing each token in view of those before it. The priors may be changed between sweeps.
    """

    def __init__(
        self,
        documents: Ragged,
        words: int,
        classes: Array,
        transformation: Array,
        *,
        alpha: float,
        beta: float,
        random: np.random.Generator,
    ) -> None:
        self.documents, self.classes, self.random = documents, classes.astype(np.int64), random
        slots = transformation.shape[1]
        self.alpha, self.beta = np.full(slots, alpha, np.float64), beta
        self.transform_by(transformation)
        width, likeliest = self._routes.slots.shape[1], transformation[:, 0].argmax(axis=1)
        self.state = State(
            np.zeros(len(documents.values), np.int16),
            np.repeat(likeliest[classes].astype(np.int16), documents.lengths),
            _aligned_zeros(words, width),
            np.zeros(width, np.int64),
            np.zeros((documents.size, slots), np.int32),
        )
        self._sweep(counted=False)

    def transform_by(self, transformation: Array) -> None:
        self.transformation, padding = transformation, -transformation.shape[2] % LANES
        chances = np.pad(transformation.astype(np.float32), ((0, 0), (0, 0), (0, padding)))
        blended = max(np.count_nonzero(chances, axis).max() for axis in (1, 2)) > 1
        self._routes = _Routes(chances, chances.argmax(axis=1), bool(blended))

    def only(self, rows: Array) -> Self:
        """A chain over these documents alone, which starts where this one stands."""
        part, offsets = copy(self), self.documents.offsets
        part.documents, part.classes = self.documents.take(rows), self.classes[rows]
        slots, topics = (Ragged(it, offsets).take(rows).values for it in self.state[:2])
        by_word = _aligned_zeros(*self.state.by_word.shape)
        np.add.at(by_word.ravel(), part.documents.values * np.int64(by_word.shape[1]) + topics, np.float32(1))
        by_topic = np.bincount(topics, minlength=by_word.shape[1])
        part.state = State(slots, topics, by_word, by_topic, self.state.by_document[rows])
        return part

    def sweep(self) -> None:
        """Draw each token anew."""
        self._sweep(counted=True)

    def fit_alpha(self) -> None:
        """Move each slot's prior towards the likeliest one, by Minka's fixed-point iteration."""
        counts = self.state.by_document
        longer = _how_many_above(self.documents.lengths)
        fuller = np.array([_how_many_above(column, counts.max()) for column in counts.T])
        for _ in range(_ALPHA_STEPS):
            gain = (fuller / (self.alpha[:, None] + np.arange(fuller.shape[1]))).sum(axis=1)
            loss = (longer / (self.alpha.sum() + np.arange(len(longer)))).sum()
            self.alpha = (self.alpha * gain / loss).clip(_LEAST_ALPHA)

    def log_likelihood(self) -> float:
        """Of the words together with their slots and topics."""
        slots, topics, by_word, _, by_document = self.state
        routes = self._routes.chances[np.repeat(self.classes, self.documents.lengths), slots, topics]
        return (
            _log_polya(by_document, self.alpha)
            + float(np.log(routes, dtype=np.float64).sum())
            + _log_polya(by_word.T, np.full(len(by_word), self.beta))
        )

    def _sweep(self, *, counted: bool) -> None:
        luck = 1 - self.random.random((1 + self._routes.blended, len(self.state.slots)), np.float32)
        beta = np.float32(self.beta)
        _sweep(self.documents, self.classes, self._routes, self.alpha, beta, luck, self.state, counted)


def _aligned_zeros(rows: int, width: int) -> Array:
    """Each set of lanes lies in one cache line."""
    flat = np.zeros(rows * width + LANES, np.float32)
    start = -flat.ctypes.data // flat.itemsize % LANES
    return flat[start : start + rows * width].reshape(rows, width)


def _how_many_above(counts: Array, most: int = 0) -> Array:
    """How many of the counts are above 0, above 1, and so on."""
    return np.asarray(len(counts) - np.bincount(counts, minlength=most + 1).cumsum())


def _log_polya(counts: Array, prior: Array) -> float:
    """The chance of a sequence with each row's counts, under a mixture drawn from the Dirichlet `prior`."""
    from scipy.special import gammaln

    rows, columns = np.nonzero(counts)
    each = gammaln(counts[rows, columns] + prior[columns]) - gammaln(prior)[columns]
    whole = gammaln(counts.sum(axis=1, dtype=np.float64) + prior.sum()) - gammaln(prior.sum())
    return float(each.sum() - whole.sum())


@kernel
def _sweep(
    documents: Ragged,
    classes: Array,
    routes: _Routes,
    alpha: Array,
    beta: np.float32,
    luck: Array,
    state: State,
    counted: bool,
) -> None:
    """Rewrites `state`. `luck` is uniform in (0, 1]: a row for topics and, if blended, one for slots."""
    words, (slots, topics, by_word, by_topic, by_document) = documents.values, state
    width, smoothing = len(by_topic), np.float32(len(by_word) * beta)
    liking, pull = np.zeros(width, np.float32), np.zeros(width, np.float32)
    sums = np.zeros(width + 2 * LANES, np.float32)
    for number in range(len(classes)):
        chances, slot_behind = routes.chances[classes[number]], routes.slots[classes[number]]
        document = _Document(by_document[number], chances, routes.blended, liking, pull, smoothing)
        liking[:] = 0
        for slot in range(len(alpha)):
            _like(document, slot, document.held[slot] + alpha[slot])
        _divide(document, by_topic)
        for token in range(documents.offsets[number], documents.offsets[number + 1]):
            word, slot, topic = words[token], int(slots[token]), int(topics[token])
            if counted:
                _count(state, document, word, slot, topic, -1)
            coming = words[min(token + _AHEAD, len(words) - 1)]
            drawn = _draw_topic(by_word, word, coming, beta, pull, sums, luck[0, token])
            if pull[drawn] > 0:  # Once in millions of draws, rounding lands on a topic that has no chance.
                topic, slot = drawn, slot_behind[drawn]
                if routes.blended:
                    slot = _draw_slot(document, alpha, topic, luck[1, token], slot)
            slots[token], topics[token] = slot, topic
            _count(state, document, word, slot, topic, 1)


@inline
def _count(state: State, document: _Document, word: int, slot: int, topic: int, change: int) -> None:
    at = np.uint64(topic)  # Numba would test a signed index for counting from the end.
    state.by_word[word, at] += np.float32(change)
    state.by_topic[at] += change
    document.held[slot] += change
    if document.blended:
        _like(document, slot, change)
        _divide(document, state.by_topic)
    else:
        document.liking[at] += np.float32(change)
        document.pull[at] = document.liking[at] / (np.float32(state.by_topic[at]) + document.smoothing)


@inline
def _draw_topic(
    by_word: Array, word: int, coming: int, beta: np.float32, pull: Array, sums: Array, luck: float
) -> int:
    """First a lane, by the sums of the topics that share it, and then one of those topics."""
    width, weights = len(pull), spread(0)
    for at in range(0, width, LANES):
        prefetch(by_word, coming * width + at)
        weights += (load(by_word, word * width + at) + beta) * load(pull, at)
        store(sums, at, weights)
    totals = running_totals(weights)
    wanted = luck * last(totals)
    lane = count_below(totals, wanted)
    store(sums, width + LANES, totals)  # After a zero, which stands before the first lane.
    wanted -= sums[np.uint64(width + LANES + lane - 1)]
    topic = lane
    for at in range(lane, lane + width - LANES, LANES):
        topic += LANES * (sums[np.uint64(at)] < wanted)
    return topic


@inline
def _draw_slot(document: _Document, alpha: Array, topic: int, luck: float, otherwise: int) -> int:
    left = luck * document.liking[topic]
    for slot in range(len(alpha)):
        left -= (document.held[slot] + alpha[slot]) * document.chances[slot, topic]
        if left <= 0:
            return slot
    return otherwise


@inline
def _like(document: _Document, slot: int, times: float) -> None:
    liking, width = document.liking, len(document.liking)
    for at in range(0, width, LANES):
        store(liking, at, load(liking, at) + load(document.chances, slot * width + at) * times)


@inline
def _divide(document: _Document, by_topic: Array) -> None:
    for topic in range(len(by_topic)):
        document.pull[topic] = document.liking[topic] / (np.float32(by_topic[topic]) + document.smoothing)
