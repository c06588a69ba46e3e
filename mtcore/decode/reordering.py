"""The features of the phrase-based model that price the order in which phrases are translated."""

from collections.abc import Sequence

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.kernels import inline, kernel
from mtcore.decode.features import Context, Feature
from mtcore.decode.hypergraph import NONE, Derivations
from mtcore.grammar.orientation import AFTER, APART, BEFORE, IN_ORDER, SWAPPED
from mtcore.grammar.table import BuiltIn

_KINDS = ("in order", "swapped", "apart")


class ReorderingFeatures(Feature):
    def __init__(self, orientations: Array) -> None:
        self._orientations = orientations

    @property
    def names(self) -> Sequence[str]:
        return [*(f"{kind} {side}" for side in ("before", "after") for kind in _KINDS), "distortion"]

    def by_step(self, derivations: Derivations) -> Array:
        return _values(derivations, self._orientations[derivations.sentence.words])

    def add_to_context(self, weights: Array, context: Context) -> None:
        context.orientations = self._orientations * weights[:-1].reshape(2, 3)
        context.distortion = weights[-1]


@inline
def orientation(last_start: int, last_end: int, start: int, end: int) -> int:
    return IN_ORDER if start == last_end else SWAPPED if end == last_start else APART


@kernel
def _values(derivations: Derivations, orientations: Array) -> Array:
    values = np.zeros((len(derivations.steps.values), 7), np.float32)
    for row in range(len(derivations.scores)):
        last_start = last_end = 0
        for number in range(derivations.steps.offsets[row], derivations.steps.offsets[row + 1]):
            step = derivations.steps.values[number]
            if step.children[0] == NONE and step.rule != BuiltIn.BEGIN:
                start, end = int(step.source[0]), int(step.source[1])
                kind = orientation(last_start, last_end, start, end)
                values[number, 3 * BEFORE + kind] += orientations[start, BEFORE, kind]
                if last_end:
                    values[number, 3 * AFTER + kind] += orientations[last_end - 1, AFTER, kind]
                values[number, -1] += abs(start - last_end)
                last_start, last_end = start, end
    return values
