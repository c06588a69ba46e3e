"""Forward-backward over one sentence in one direction, as in the HMM of Vogel et al. (1996).

Each of J words comes from one of I states, or from the empty word, which keeps the state. A path starts
just before the first state and ends just after the last. Its weight is the product of its emissions and
jumps, those two included. No weight need be a probability, so a sequence CRF can use this too.

Jumps beyond REACH share one weight, which makes the time linear in I * J.
"""

import math
from typing import NamedTuple

import numpy as np

from mtcore.align.lanes import LANES
from mtcore.base.arrays import Array
from mtcore.base.kernels import ZERO, helper, inline

REACH = 7
FAR = 2 * REACH + 1
JUMPS = FAR + 1  # As many as there are lanes.
_TINY = np.float32(1e-18)  # Keeps products clear of denormal numbers, which are slow.


class Trellis(NamedTuple):
    """Scratch space, float32. A row has a margin of LANES zeros on each side of its states."""

    emitted: Array  # J rows: the emissions
    arrived: Array  # J rows: forward mass that jumps to a state for word j
    resting: Array  # J + 1 rows: forward mass before word j, by the last state that emitted
    backward: Array  # One row
    onward: Array  # One row: the weight of all that follows a jump to a state
    scales: Array  # (J,)
    unstarted: Array  # (J + 1,) forward mass of the path that has only used the empty word
    near: Array  # (JUMPS,) what a jump weighs more than a far one


def new_trellis(longest: int) -> Trellis:
    """For sentences of up to this many words."""
    row = longest + 3 * LANES
    sizes = [*[(longest + 1) * row] * 3, row, row, longest, longest + 1, JUMPS]
    return Trellis(*(np.zeros(size, np.float32) for size in sizes))


@inline
def jump_class(distance: int) -> int:
    """The place in `jumps` of a move from state i to state i + distance."""
    return distance + REACH if abs(distance) <= REACH else FAR


@helper
def forward_backward(emissions: Array, empty: Array, jumps: Array, counts: Array, trellis: Trellis) -> float:
    """The log of the summed weight of all paths. All arrays are float32, and all weights are positive.

    `emissions` (J, I) is overwritten with the link posteriors; what a row lacks of 1 is the empty word's.
    `empty` is (J,). `jumps` is (JUMPS,), and the expected number of each is added to `counts`.
    """
    words, states = emissions.shape
    _, arrived, resting, backward, onward, scales, unstarted, _ = trellis
    width = states + 3 * LANES
    resting[:width] = 0
    unstarted[0] = 1
    log_total = 0.0
    for word in range(words):
        row = word * width
        mass = ZERO
        for state in range(states):
            inflow = unstarted[word] * jumps[jump_class(state + 1)]
            for previous in range(states):
                inflow += resting[row + previous] * jumps[jump_class(state - previous)]
            arrived[row + state] = inflow
            resting[row + width + state] = (
                inflow * emissions[word, state] + resting[row + state] * empty[word]
            )
            mass += resting[row + width + state]
        scales[word] = 1 / (mass + unstarted[word] * empty[word])
        unstarted[word + 1] = unstarted[word] * empty[word] * scales[word]
        for state in range(states):
            resting[row + width + state] *= scales[word]
        log_total -= math.log(scales[word])
    row = words * width
    end = unstarted[words] * jumps[jump_class(states + 1)]
    for state in range(states):
        end += resting[row + state] * jumps[jump_class(states - state)]
    counts[jump_class(states + 1)] += unstarted[words] * jumps[jump_class(states + 1)] / end
    for state in range(states):
        backward[state] = jumps[jump_class(states - state)] / end
        counts[jump_class(states - state)] += resting[row + state] * backward[state]
    for word in range(words - 1, -1, -1):
        row = word * width
        for state in range(states):
            onward[state] = emissions[word, state] * backward[state] * scales[word]
            emissions[word, state] = arrived[row + state] * onward[state]
            counts[jump_class(state + 1)] += unstarted[word] * jumps[jump_class(state + 1)] * onward[state]
        for previous in range(states):
            backward[previous] *= empty[word] * scales[word]
            for state in range(states):
                flow = jumps[jump_class(state - previous)] * onward[state]
                counts[jump_class(state - previous)] += resting[row + previous] * flow
                backward[previous] += flow
    return log_total + math.log(end)
