import itertools
import math

import numpy as np
import pytest

from mtcore.align.hmm import FAR, JUMPS, REACH, forward_backward, new_trellis
from mtcore.base.kernels import kernel


@kernel
def run(emissions, empty, jumps, counts, trellis):
    return forward_backward(emissions, empty, jumps, counts, trellis)


def by_enumeration(emissions, empty, jumps):
    words, states = emissions.shape
    posteriors, counts, total = np.zeros(emissions.shape), np.zeros(JUMPS), 0
    for path in itertools.product([None, *range(states)], repeat=words):
        links = [(word, state) for word, state in enumerate(path) if state is not None]
        distances = np.diff([-1, *(state for _, state in links), states])
        taken = np.where(abs(distances) <= REACH, distances + REACH, FAR)
        weight = jumps[taken].prod(dtype=float) * math.prod(
            float(empty[word] if state is None else emissions[word, state]) for word, state in enumerate(path)
        )
        total += weight
        np.add.at(counts, taken, weight)
        for link in links:
            posteriors[link] += weight
    return posteriors / total, counts / total, math.log(total)


def test_forward_backward_equals_enumeration_whatever_the_trellis_held_before():
    rng, trellis = np.random.default_rng(0), new_trellis(33)
    for shape in [
        (2, 33),
        (1, 1),
        (3, 16),
        (5, 1),
        (2, 32),
        (4, 3),
        (2, 17),
        (2, 15),
        (1, 9),
        (0, 3),
        (3, 0),
    ]:
        emissions, empty, jumps = (rng.random(size, np.float32) + 0.01 for size in (shape, shape[0], JUMPS))
        posteriors, expected_counts, log_total = by_enumeration(emissions, empty, jumps)
        counts = np.zeros_like(jumps)
        assert run(emissions, empty, jumps, counts, trellis) == pytest.approx(log_total, abs=1e-4), shape
        assert emissions == pytest.approx(posteriors, abs=1e-5), shape
        assert counts == pytest.approx(expected_counts, abs=1e-5), shape
