"""Link posteriors of one sentence in one direction, under Model 1 and under the HMM of Vogel et al. (1996).

Each of J observed words comes from one of I states, or from the empty word. `emissions` is (J, I) and is
overwritten with the posteriors; `empty` is (J,).
"""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.kernels import helper

EMPTY_PRIOR = 0.2


class Trellis(NamedTuple):
    """Scratch space, float32, for sentences of up to L words."""

    arrived: Array  # (L, L) forward mass of the states that emit word j
    left: Array  # (L + 1, L) forward mass before word j, by the last state that emitted
    scales: Array  # (L,)
    leaving: Array  # (L,) the chance of a real state, over each state's sum of jump weights
    backward: Array  # (L,)
    onward: Array  # (L,)


def new_trellis(longest: int) -> Trellis:
    shapes = [(longest, longest), (longest + 1, longest), *[(longest,)] * 4]
    return Trellis(*(np.zeros(shape, np.float32) for shape in shapes))


@helper
def model1_posteriors(emissions: Array, empty: Array) -> None:
    words, states = emissions.shape
    for word in range(words):
        total = empty[word]
        for state in range(states):
            total += emissions[word, state]
        for state in range(states):
            emissions[word, state] /= total


@helper
def hmm_posteriors(
    emissions: Array, empty: Array, jumps: Array, jump_counts: Array, trellis: Trellis
) -> None:
    """Forward-backward. `jumps[L + d]` weighs a jump by d; expected jumps are added to `jump_counts`.

    A sentence starts just before state 0 and ends just after the last. The empty word keeps the state.
    """
    words, states = emissions.shape
    middle = len(jumps) // 2
    stay = np.float32(EMPTY_PRIOR)
    arrived, left, scales, leaving, backward, onward = trellis
    for state in range(states):
        leaving[state] = (1 - stay) / jumps[middle - state : middle - state + states].sum()
        left[0, state] = jumps[middle + state + 1]

    for word in range(words):
        here = arrived[word, :states]
        here[:] = 0
        if word == 0:
            for state in range(states):
                here[state] = (1 - stay) * left[0, state]
        else:
            for previous in range(states):
                mass = left[word, previous] * leaving[previous]
                weights = jumps[middle - previous :]
                for state in range(states):
                    here[state] += mass * weights[state]
        total = np.float32(0)
        for state in range(states):
            here[state] *= emissions[word, state]
            left[word + 1, state] = here[state] + left[word, state] * stay * empty[word]
            total += left[word + 1, state]
        scales[word] = 1 / total
        for state in range(states):
            here[state] *= scales[word]
            left[word + 1, state] *= scales[word]

    total = np.float32(0)
    for state in range(states):
        backward[state] = jumps[middle + states - state]
        total += backward[state] * left[words, state]
    for state in range(states):
        backward[state] /= total
    for word in range(words - 1, -1, -1):
        for state in range(states):
            onward[state] = emissions[word, state] * backward[state] * scales[word]
            emissions[word, state] = arrived[word, state] * backward[state]
        for previous in range(states if word else 0):
            mass = left[word, previous] * leaving[previous]
            weights, counts = jumps[middle - previous :], jump_counts[middle - previous :]
            total = np.float32(0)
            for state in range(states):
                flow = weights[state] * onward[state]
                counts[state] += mass * flow
                total += flow
            backward[previous] *= stay * empty[word] * scales[word]
            backward[previous] += total * leaving[previous]
