"""One score from many values: a weighted sum, to which a hidden layer may add what no weights can say."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.base.files import whole_file
from mtcore.rescore.rescorer import Columns

SCORE, LENGTH = "system score", "length"


def stack(table: Columns, names: Sequence[str]) -> Array:
    """(hypotheses, names). A value that the table lacks is 0."""
    values = np.zeros((len(table[SCORE]), len(names)))
    for column, name in enumerate(names):
        values[:, column] = table.get(name, 0)
    return values


class Combiner(NamedTuple):
    names: list[str]
    weights: Array  # (names,)
    inner: Array  # (names, hidden); a linear combiner has no hidden unit.
    biases: Array  # (hidden,)
    outer: Array  # (hidden,)

    def __call__(self, values: Array) -> Array:
        """The scores of one list. The hidden layer sees how a hypothesis differs from the list's mean."""
        hidden = np.tanh((values - values.mean(axis=0)) @ self.inner + self.biases)
        return np.asarray(values @ self.weights + hidden @ self.outer)

    @classmethod
    def linear(cls, weights: dict[str, float]) -> Self:
        return cls(
            list(weights),
            np.array([*weights.values()]),
            np.zeros((len(weights), 0)),
            np.zeros(0),
            np.zeros(0),
        )

    def save(self, path: Path) -> None:
        fields: dict[str, object] = {"weights": dict(zip(self.names, self.weights.tolist(), strict=True))}
        if len(self.outer):
            fields |= {
                "inner": self.inner.tolist(),
                "biases": self.biases.tolist(),
                "outer": self.outer.tolist(),
            }
        with whole_file(path) as draft:
            draft.write_text(json.dumps(fields, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            fields = json.loads(path.read_bytes())
            found = cls.linear({name: float(weight) for name, weight in fields["weights"].items()})
            if "inner" in fields:
                layer = (np.array(fields[name], float) for name in ("inner", "biases", "outer"))
                found = cls(found.names, found.weights, *layer)
            if SCORE in found.names and np.isfinite(found(np.zeros((1, len(found.names))))).all():
                return found
        except (ValueError, KeyError, TypeError, AttributeError):
            pass
        raise UserError(f"{path}: not weights for rescoring, or damaged; tune them again")
