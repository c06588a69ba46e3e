"""Forward-backward over one sentence in one direction, as in the HMM of Vogel et al. (1996).

Each of J words comes from one of I states, or from the empty word, which keeps the state. A path starts
just before the first state and ends just after the last. Its weight is the product of its emissions and
jumps, those two included. No weight need be a probability, so a sequence CRF can use this too.

Jumps beyond REACH share one weight, which makes the time linear in I * J.
"""

import math
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.kernels import ZERO, helper, inline
from mtcore.base.lanes import LANES, Lanes, load, spread, store, total

REACH = 7
FAR = 2 * REACH + 1
JUMPS = FAR + 1
"""As many as there are lanes. A jump by d states has the place d + REACH, or else FAR."""
_TINY = np.float32(1e-18)  # Smaller masses would lead to denormal numbers, which are slow.
IS_NEAR = (np.arange(JUMPS) != FAR).astype(np.float32)


class Trellis(NamedTuple):
    """Scratch space, float32. The first three have a row for each word; see `row_start`."""

    cells: Array  # Emissions going in, posteriors coming out.
    resting: Array  # Forward mass before the word, by the last state that emitted. The start is state -1.
    onward: Array  # The weight of all that follows a jump to a state.
    backward: Array  # (I,)
    scales: Array  # (J + 1,) what makes each row of `resting` sum to 1
    jumps: Array  # (J + 1, JUMPS), flattened; see `set_jumps`


def new_trellis(longest: int) -> Trellis:
    """For sentences of up to this many words."""
    width = longest + 3 * LANES
    sizes = [*[(longest + 2) * width] * 3, width, longest + 1, (longest + 1) * JUMPS]
    return Trellis(*(np.zeros(size, np.float32) for size in sizes))


@inline
def row_start(word: int, states: int) -> int:
    """Rows fill whole lanes, with a margin between them, so that no near jump reaches another row."""
    return LANES + word * ((states + 2 * LANES - 1) // LANES * LANES)


@helper
def forward_backward(emissions: Array, empty: Array, jumps: Array, counts: Array, trellis: Trellis) -> float:
    """The log of the summed weight of all paths. All arrays are float32, and all weights are positive.

    `emissions` (J, I) is overwritten with the link posteriors; what a row lacks of 1 is the empty word's.
    `empty` is (J,). `jumps` is (JUMPS,), and the expected number of each is added to `counts`.
    """
    words, states = emissions.shape
    clear(words, states, trellis)
    for word in range(words):
        for state in range(states):
            trellis.cells[row_start(word, states) + state] = emissions[word, state]
    for word in range(words + 1):
        set_jumps(word, load(jumps, 0), trellis)
    log_total = math.log(infer(words, states, empty, trellis))
    for word in range(words + 1):
        store(counts, 0, load(counts, 0) + jumps_taken(word, words, states, trellis))
    for word in range(words):
        log_total -= math.log(trellis.scales[word + 1])
        for state in range(states):
            emissions[word, state] = trellis.cells[row_start(word, states) + state]
    return log_total


@inline
def clear(words: int, states: int, trellis: Trellis) -> None:
    """Make ready for a sentence's emissions to be written to `trellis.cells`."""
    for place in range(0, row_start(words, states), LANES):
        store(trellis.cells, place, spread(0))


@inline
def set_jumps(word: int, weights: Lanes, trellis: Trellis) -> None:
    """The weights of the jump to this word's state or, after the last word, to the end.

    Near jumps are kept as what they weigh more than a far one, since every state gets that much.
    """
    store(trellis.jumps, word * JUMPS, weights)
    far = trellis.jumps[word * JUMPS + FAR]
    store(trellis.jumps, word * JUMPS, weights - far)
    trellis.jumps[word * JUMPS + FAR] = far


@inline
def _jump_weight(word: int, distance: int, jumps: Array) -> float:
    near = jumps[word * JUMPS + distance + REACH] if abs(distance) <= REACH else ZERO
    return near + jumps[word * JUMPS + FAR]  # type: ignore[no-any-return]


@helper
def infer(words: int, states: int, empty: Array, trellis: Trellis) -> float:
    """Turn `trellis.cells` into posteriors. Returns the weight of all paths, times all the scales."""
    _forward(words, states, empty, trellis)
    last = row_start(words, states)
    end = ZERO
    for state in range(-1, states):
        end += trellis.resting[last + state] * _jump_weight(words, states - state, trellis.jumps)
    end *= trellis.scales[words]
    for place in range(last - LANES, row_start(words + 1, states), LANES):
        store(trellis.onward, place, spread(0))
    trellis.onward[last + states] = 1 / end
    for state in range(states):
        trellis.backward[state] = _jump_weight(words, states - state, trellis.jumps) / end
    _backward(words, states, empty, trellis)
    return end  # type: ignore[no-any-return]


@inline
def _forward(words: int, states: int, empty: Array, trellis: Trellis) -> None:
    """Leaves in `onward` the forward mass of the paths on which each state emits each word."""
    cells, resting, arrived, _, scales, jumps = trellis
    width = row_start(1, states) - LANES
    for place in range(0, width + LANES, LANES):
        store(resting, place, spread(0))
    resting[LANES - 1] = scales[0] = 1
    for word in range(words):
        row, scale = row_start(word, states), scales[word]
        stay, mass = empty[word] * scale, spread(0)
        for place in range(row, row + states, LANES):
            inflow = _weighted(resting, place + REACH, -1, jumps, word) * scale + jumps[word * JUMPS + FAR]
            emitted = inflow * load(cells, place)
            rests = emitted + load(resting, place) * stay
            store(arrived, place, emitted)
            store(resting, place + width, rests)
            mass += rests
        store(resting, row + 2 * width - LANES, spread(0))
        unstarted = resting[row - 1] * stay
        resting[row + width - 1] = unstarted if unstarted > _TINY else ZERO
        scales[word + 1] = np.float32(1) / (total(mass) + unstarted)


@inline
def _backward(words: int, states: int, empty: Array, trellis: Trellis) -> None:
    cells, _, onward, backward, scales, jumps = trellis
    for word in range(words - 1, -1, -1):
        row, scale, mass = row_start(word, states), scales[word + 1], spread(0)
        store(onward, row - LANES, spread(0))
        for state in range(0, states, LANES):
            after = load(backward, state) * scale
            follows = load(cells, row + state) * after
            store(cells, row + state, load(onward, row + state) * after)
            store(onward, row + state, follows)
            mass += follows
        anywhere, stay = total(mass) * jumps[word * JUMPS + FAR], empty[word] * scale
        for state in range(0, states, LANES):
            outflow = _weighted(onward, row + state - REACH, 1, jumps, word) + anywhere
            store(backward, state, outflow + load(backward, state) * stay)


@inline
def _weighted(masses: Array, first: int, step: int, jumps: Array, word: int) -> Lanes:
    """The sum over the near jumps, for LANES states at once."""
    found = spread(0)
    for jump in range(FAR):
        found += load(masses, first + step * jump) * jumps[np.uint64(word * JUMPS + jump)]
    return found


@inline
def jumps_taken(word: int, words: int, states: int, trellis: Trellis) -> Lanes:
    """After `infer`, the chance of each jump that `set_jumps` weighed."""
    cells, resting, onward, _, scales, jumps = trellis
    row = row_start(word, states)
    flow, linked = spread(0), spread(0)
    for place in range(row - 1, row + states):
        flow += load(onward, place - REACH) * resting[np.uint64(place)]
    for place in range(row, row + states, LANES):
        linked += load(cells, place)
    near = flow * (load(jumps, word * JUMPS) + jumps[word * JUMPS + FAR]) * scales[word] * load(IS_NEAR, 0)
    far = (total(linked) if word < words else np.float32(1)) - total(near)
    return near + (1 - load(IS_NEAR, 0)) * max(far, ZERO)
