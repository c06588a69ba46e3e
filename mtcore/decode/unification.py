"""The feature that counts how often each constraint fails in a derivation."""

from collections.abc import Sequence

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import kernel
from mtcore.decode.features import Context, Feature
from mtcore.decode.hypergraph import NONE, Derivations
from mtcore.grammar.constraints.equations import FREE, Equations, unify
from mtcore.grammar.treebank import MAX_SLOTS


class ConstraintFeatures(Feature):
    def __init__(self, names: Sequence[str], equations: Equations) -> None:
        self._names, self._equations = [f"{name} fails" for name in names], equations

    @property
    def names(self) -> Sequence[str]:
        return self._names

    def by_step(self, derivations: Derivations) -> Array:
        return failures_by_step(derivations.steps, self._equations)

    def add_to_context(self, weights: Array, context: Context) -> None:
        context.equations, context.failure_weights = self._equations, weights


@kernel
def failures_by_step(steps: Ragged, equations: Equations) -> Array:
    """(steps, constraints)"""
    failures = np.zeros((len(steps.values), equations.distinct.shape[1]), np.float32)
    results, slots = np.empty(len(steps.values), np.int64), np.empty(MAX_SLOTS, np.int64)
    for which in range(failures.shape[1]):
        for row in range(len(steps.offsets) - 1):
            first = steps.offsets[row]
            for number in range(steps.offsets[row + 1] - 1, first - 1, -1):  # Children first.
                step = steps.values[number]
                for slot in range(MAX_SLOTS):
                    slots[slot] = (
                        FREE if step.children[slot] == NONE else results[first + step.children[slot]]
                    )
                equation = equations.distinct[equations.of_rule[step.rule], which]
                failures[number, which], results[number] = unify(equation, slots[0], slots[1], slots[2])
    return failures
