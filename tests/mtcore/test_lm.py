import math
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest

from mtcore.base.arrays import Ragged
from mtcore.base.discounts import discounts
from mtcore.base.kernels import kernel
from mtcore.lm.estimate import estimate
from mtcore.lm.model import join, score_sentences, word_piece
from mtcore.text.vocabulary import BEGIN, END

SIZE = 12


def corpus(seed, sentences=150):
    rng = random.Random(seed)
    return [rng.choices(range(3, SIZE - 1), range(8, 0, -1), k=rng.randint(1, 9)) for _ in range(sentences)]


@kernel
def joined(model, first, second):
    return join(model, first, second)


@kernel
def alone(model, word):
    return word_piece(model, word)


def score(model, words, rng=None):
    """The score and edges of a piece, joined from left to right or in a random bracketing."""
    if len(words) == 1:
        return alone(model, words[0])
    cut = rng.randrange(1, len(words)) if rng else len(words) - 1
    (left, first), (right, second) = score(model, words[:cut], rng), score(model, words[cut:], rng)
    gain, edges = joined(model, first, second)
    return left + right + gain, edges


def textbook(sentences, order):
    """p(word | context) by the recursion of Chen and Goodman."""
    padded = [(BEGIN, *words, END) for words in sentences]
    seen = Counter(s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))
    del seen[BEGIN,]
    before = Counter(ngram[1:] for ngram in seen)
    counts = {g: count if len(g) == order or g[0] == BEGIN else before[g] for g, count in seen.items()}
    taken = {}
    for n in range(1, order + 1):
        level = [ngram for ngram in counts if len(ngram) == n]
        taken |= zip(level, discounts(np.array([counts[ngram] for ngram in level])), strict=True)

    @cache
    def probability(context, word):
        lower = probability(context[1:], word) if context else 1 / (SIZE - 1)
        followers = [(*context, other) for other in range(SIZE) if (*context, other) in counts]
        if not followers:
            return lower
        own = counts.get((*context, word), 0) - taken.get((*context, word), 0)
        return (own + sum(taken[g] for g in followers) * lower) / sum(counts[g] for g in followers)

    return lambda context, word: probability(tuple(context[-(order - 1) :]), word)


@pytest.mark.parametrize("order", [2, 3, 5])
def test_probabilities_sum_to_one(order):
    model = estimate(Ragged.of(corpus(0)), np.arange(SIZE), order)
    for words in [[], [SIZE - 1], *corpus(0, 10), *corpus(1, 10)]:
        before, _ = score(model, [BEGIN, *words])
        following = (score(model, [BEGIN, *words, word])[0] for word in range(SIZE) if word != BEGIN)
        assert sum(math.exp(after - before) for after in following) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("order", [2, 3, 5])
def test_sentences_score_as_in_the_textbook(order):
    model, probability = estimate(Ragged.of(corpus(0)), np.arange(SIZE), order), textbook(corpus(0), order)
    sentences = [[], [SIZE - 1, 3], *corpus(0, 20), *corpus(2, 20)]
    expected = [
        sum(math.log(probability([BEGIN, *words[:place]], word)) for place, word in enumerate([*words, END]))
        for words in sentences
    ]
    assert score_sentences(model, Ragged.of(sentences)) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("order", [2, 3, 5])
def test_every_bracketing_gives_one_score_and_one_state(order):
    model, rng = estimate(Ragged.of(corpus(0)), np.arange(SIZE), order), random.Random(0)
    for words in corpus(0, 40) + corpus(3, 40):
        for piece in (words, [BEGIN, *words, END]):
            expected, edges = score(model, piece)
            for _ in range(5):
                assert score(model, piece, rng) == (pytest.approx(expected, abs=1e-4), edges)


def test_discounts_follow_the_counts_of_counts():
    counts = np.repeat([1, 2, 3, 4], [100, 50, 20, 10])
    assert discounts(counts)[[0, 100, 150, 170]] == pytest.approx([0.5, 1.4, 2, 2])
