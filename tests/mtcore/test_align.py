import itertools
import random

import numpy as np
import pytest

from mtcore.align.agreement import align
from mtcore.align.first_hmm import EMPTY_PRIOR, hmm_posteriors, new_trellis
from mtcore.base.arrays import Ragged
from mtcore.base.kernels import kernel
from mtcore.text.links import Bitext

LONGEST = 5


@kernel
def forward_backward(emissions, empty, jumps, counts, trellis):
    hmm_posteriors(emissions, empty, jumps, counts, trellis)


def by_enumeration(emissions, empty, jumps):
    words, states = emissions.shape
    posteriors, counts, total = np.zeros(emissions.shape), np.zeros(len(jumps)), 0
    for start, path in itertools.product(
        range(states), itertools.product([None, *range(states)], repeat=words)
    ):
        if path[0] not in (None, start):
            continue
        chance, state, taken = float(jumps[LONGEST + start + 1]), start, []
        for word, link in enumerate(path):
            if link is None:
                chance *= EMPTY_PRIOR * empty[word]
                continue
            chance *= (1 - EMPTY_PRIOR) * emissions[word, link]
            if word:
                chance *= jumps[LONGEST + link - state] / jumps[LONGEST - state :][:states].sum()
                taken.append(LONGEST + link - state)
            state = link
        chance *= jumps[LONGEST + states - state]
        total += chance
        np.add.at(counts, taken, chance)
        for word, link in enumerate(path):
            if link is not None:
                posteriors[word, link] += chance
    return posteriors / total, counts / total


@pytest.mark.parametrize("shape", [(1, 1), (1, 3), (4, 1), (4, 3), (3, 5)])
def test_forward_backward_equals_enumeration(shape):
    rng = np.random.default_rng(0)
    emissions, empty, jumps = (rng.random(size, np.float32) for size in (shape, shape[0], 2 * LONGEST + 1))
    posteriors, expected_counts = by_enumeration(emissions, empty, jumps)
    counts = np.zeros_like(jumps)
    forward_backward(emissions, empty, jumps, counts, new_trellis(LONGEST))
    assert emissions == pytest.approx(posteriors, abs=1e-5)
    assert counts == pytest.approx(expected_counts, abs=1e-5)


def test_planted_links_are_found_with_any_number_of_threads():
    rng = random.Random(0)
    sources = [rng.sample(range(200), rng.randint(3, 12)) for _ in range(4500)]
    # The last word moves to second place, as a German verb does in English.
    orders = [[0, len(words) - 1, *range(1, len(words) - 1)] for words in sources]
    targets = [[words[place] for place in order] for words, order in zip(sources, orders, strict=True)]
    bitext = Bitext(Ragged.of(sources), Ragged.of(targets))
    links = align(bitext, 0.25, jobs=1)
    planted = {(n, source, target) for n, order in enumerate(orders) for target, source in enumerate(order)}
    found = {(n, *link) for n in range(links.size) for link in links.row(n).tolist()}
    assert len(planted & found) > 0.97 * len(planted | found)
    assert np.array_equal(align(bitext, 0.25, jobs=3).values, links.values)
