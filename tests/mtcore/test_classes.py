import random
from collections import Counter
from itertools import pairwise

import numpy as np

from mtcore.base.arrays import Ragged
from mtcore.text.classes import cluster
from mtcore.text.vocabulary import BEGIN, END


def likelihood(sentences, class_of):
    pairs = Counter(
        (class_of[a], class_of[b]) for words in sentences for a, b in pairwise([BEGIN, *words, END])
    )
    sizes = Counter(class_of[word] for words in sentences for word in words)
    return sum(n * np.log(n) for n in pairs.values()) - 2 * sum(n * np.log(n) for n in sizes.values())


def test_planted_classes_are_found():
    rng = random.Random(0)
    planted = [range(3, 6), range(6, 16), range(16, 22)]
    sentences = [[rng.choice(planted[part]) for part in (0, 1, 2, 0, 1)] for _ in range(300)]
    class_of = cluster(Ragged.of(sentences), 22, 3)
    assert sorted(tuple(set(class_of[words].tolist())) for words in planted) == [(3,), (4,), (5,)]


def test_no_single_move_raises_the_likelihood():
    rng = random.Random(1)
    sentences = [rng.choices(range(3, 15), k=rng.randint(1, 8)) for _ in range(40)]
    class_of = cluster(Ragged.of(sentences), 15, 3).tolist()
    moves = ([*class_of[:word], to, *class_of[word + 1 :]] for word in range(3, 15) for to in (3, 4, 5))
    assert max(likelihood(sentences, moved) for moved in moves) <= likelihood(sentences, class_of) + 1e-9
