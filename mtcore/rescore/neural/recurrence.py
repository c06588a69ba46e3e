"""An LSTM's steps down a tree of prefixes.

A level has only a few nodes, so PyTorch would spend most of its time on starting operations.
"""

from typing import cast

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.kernels import ZERO, helper, inline, kernel

_STRIP = 8  # So many rows of the weights stay in the fastest cache while a level's nodes pass them.
_ONE, _HALF, _SATURATED = (cast(float, np.float32(it)) for it in (1, 0.5, 9))
_ODDS = tuple(cast(float, np.float32(odd)) for odd in range(27, 1, -2))


@kernel
def run_lstm(weights: Array, inputs: Array, numbers: Array, parents: Array, counts: Array) -> Array:
    """(nodes, width): the output at each node of some `Prefixes`. All values are float32.

    `weights` (width, 4 * width) are the recurrent ones. `inputs` (units, 4 * width) hold what each unit adds
    to the gates, in PyTorch's order, and `numbers` each node's row there.
    """
    width = len(weights)
    outputs = np.empty((1 + len(numbers), width), np.float32)  # The first row is the state before any unit.
    cells, gates = np.empty_like(outputs), np.empty((counts.max(), 4 * width), np.float32)
    outputs[0] = cells[0] = 0
    above = done = 0
    for count in counts:
        for place in range(count):
            for column in range(4 * width):
                gates[place, column] = inputs[numbers[done + place], column]
        for first in range(0, width, _STRIP):
            strip = weights[first : first + _STRIP]
            for place in range(count):
                _add_product(gates[place], outputs[above + parents[done + place], first:], strip)
        for place in range(count):
            node = 1 + done + place
            _open_gates(gates[place], cells[above + parents[done + place]], cells[node], outputs[node])
        above, done = 1 + done, done + count
    return outputs[1:]


@inline
def _add_product(totals: Array, factors: Array, strip: Array) -> None:
    for column in range(len(totals)):
        total = totals[column]
        for row in range(_STRIP):
            total += factors[row] * strip[row, column]
        totals[column] = total


@helper
def _open_gates(gates: Array, before: Array, cells: Array, outputs: Array) -> None:
    width = len(cells)
    enter, keep, new, leave = gates[:width], gates[width:], gates[2 * width :], gates[3 * width :]
    for place in range(width):
        cells[place] = _sigmoid(keep[place]) * before[place] + _sigmoid(enter[place]) * _tanh(new[place])
    for place in range(width):
        outputs[place] = _sigmoid(leave[place]) * _tanh(cells[place])


@inline
def _sigmoid(value: float) -> float:
    return _HALF + _HALF * _tanh(_HALF * value)


@inline
def _tanh(value: float) -> float:
    """Lambert's continued fraction, to single precision. Unlike the library's function, it vectorises."""
    value = min(max(value, -_SATURATED), _SATURATED)
    above, below = ZERO, _ONE
    for odd in _ODDS:
        above, below = value * value * below, odd * below + above
    return value * below / (below + above)
