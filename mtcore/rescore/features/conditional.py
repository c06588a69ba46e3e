"""Conditional probabilities of any outcome in any context, from counts, with Kneser-Ney smoothing.

An event is a row of int32: its outcome, then its context from the most telling part to the least.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, NamedTuple, Self, TypeVar

import numpy as np

from mtcore.base.arrays import Array, load_arrays, save_arrays
from mtcore.base.discounts import discounts
from mtcore.base.hashing import MISSING, factorize, find_key, index_keys, mix
from mtcore.base.kernels import inline, kernel
from mtcore.rescore.rescorer import Columns
from mtcore.rescore.syntax import Parsed

_Text = TypeVar("_Text", bound=Parsed)
SEED = 1 << 50  # Starts a hash. No value equals it, which would make the hash 0.


class Events(NamedTuple):
    values: Array  # (events, 1 + context)
    rows: Array  # The sentence of each.

    @classmethod
    def of(cls, rows: Array, *columns: Array) -> Self:
        return cls(np.stack(columns, axis=1, dtype=np.int32, casting="unsafe"), rows)


class Conditional(NamedTuple):
    keys: Array  # Hashes of contexts, and of outcomes in them.
    table: Array
    masses: Array  # What a context leaves to the shorter one; what an outcome has of its own.
    floor: Array  # (1,) what is left for each outcome once there is no context


def estimate(events: Array) -> Conditional:
    keys, masses = [], []
    for length in range(events.shape[1] - 1, -1, -1):
        contexts, outcomes = _keys(events, length)
        numbers, firsts = factorize(outcomes)
        # The next, shorter context counts an outcome once for each longer one that it was seen in.
        events, counts = events[firsts], np.bincount(numbers)
        groups, group_firsts = factorize(contexts[firsts])
        taken, totals = discounts(counts), np.bincount(groups, counts)
        is_kept = totals > min(length, 1)  # A context that was seen once says little, and most are such.
        keys += [contexts[firsts[group_firsts]][is_kept], outcomes[firsts][is_kept[groups]]]
        left, own = np.bincount(groups, taken) / totals, (counts - taken) / totals[groups]
        masses += [left[is_kept], own[is_kept[groups]]]
    joined = np.concatenate(keys)
    floor = np.array([1 / (len(events) + 1)])
    return Conditional(joined, index_keys(joined), np.concatenate(masses).astype(np.float32), floor)


@kernel
def _keys(events: Array, length: int) -> tuple[Array, Array]:
    contexts, outcomes = np.full(len(events), SEED), np.empty(len(events), np.int64)
    for row in range(len(events)):
        for part in range(1, 1 + length):
            contexts[row] = mix(contexts[row], events[row, part])
        outcomes[row] = _in_context(contexts[row], events[row, 0])
    return contexts, outcomes


@inline
def _in_context(context: int, outcome: int) -> int:
    return mix(context + (1 << 40), outcome)


@kernel
def log_probabilities(model: Conditional, events: Array) -> Array:
    found = np.empty(len(events))
    for row in range(len(events)):
        chance, context = model.floor[0], SEED
        for part in range(events.shape[1]):
            if part:
                context = mix(context, events[row, part])
            place = find_key(model.keys, model.table, context)
            if place == MISSING:
                continue
            chance *= model.masses[place]
            place = find_key(model.keys, model.table, _in_context(context, events[row, 0]))
            if place != MISSING:
                chance += model.masses[place]
        found[row] = np.log(chance)
    return found


class Story(Generic[_Text]):
    """A generative model, told as a function from sentences to their events of each of some kinds."""

    def __init__(self, names: Sequence[str], events: Callable[[_Text], Sequence[Events]]) -> None:
        self.names, self.events = names, events

    def train(self, folder: Path, text: _Text) -> None:
        for number, events in enumerate(self.events(text)):
            save_arrays(folder / str(number), estimate(events.values))

    def load(self, folder: Path) -> Callable[[_Text], Columns]:
        """A feature: the log probability of each sentence's events of each kind."""
        models = [load_arrays(folder / str(number), Conditional) for number in range(len(self.names))]
        return lambda text: {
            name: np.bincount(events.rows, log_probabilities(model, events.values), text.hypotheses.size)
            for name, model, events in zip(self.names, models, self.events(text), strict=True)
        }


def earlier(values: Array, rows: Array, distance: int) -> Array:
    """For each value, the one so far before it in its row, or -1."""
    places = np.arange(len(values)) - distance
    inside = (places >= 0) & (rows[np.maximum(places, 0)] == rows)
    return np.where(inside, values[np.maximum(places, 0)], -1)
