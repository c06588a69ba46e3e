"""Features as the weights see them: a linear map from one vector of weights to the score of each part."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mtcore.align.supervised.graph import Graph, Parts, no_parts
from mtcore.base.arrays import Array


class Indicator(NamedTuple):
    """A family of `size` features. Each part of one kind has one of them, set to `value`."""

    kind: str  # A field of Parts, to whose shape `which` and `value` are broadcast.
    which: Array
    size: int
    value: Array | float


class Features(NamedTuple):
    """Of a batch. The weights of the measures come first, then those of each family in turn."""

    graph: Graph
    measures: Array  # (features, links) float32; the first is constant.
    indicators: list[Indicator]

    @property
    def size(self) -> int:
        return len(self.measures) + sum(family.size for family in self.indicators)

    def centred(self, means: Array) -> "Features":
        """Trainers need several times as many steps if the measures all rise and fall together."""
        return self._replace(measures=self.measures - means[:, None])

    def scores(self, weights: Array, skipped: str | None = None) -> Parts:
        """The kind of part that is `skipped` is left at nought."""
        sums = {kind: zeros.astype(np.float32) for kind, zeros in no_parts(self.graph)._asdict().items()}
        weights = weights.astype(np.float32)
        # Not a matrix product, whose rounding would depend on a link's place in the batch.
        for measure, weight in zip(self.measures, weights, strict=False):
            sums["links"] += measure * weight
        for start, family in self._families():
            if family.kind != skipped:
                sums[family.kind] += weights[start:].take(family.which) * family.value
        return Parts(*(total.astype(float) for total in sums.values()))

    def matrix(self) -> sparse.csr_array:
        """The same map, for use many times and backwards. It has a row for each entry of `Parts.flat`."""
        blank = no_parts(self.graph)
        numbers = blank.like(np.arange(len(blank.flat), dtype=np.int32))
        entries = [np.broadcast_arrays(self.measures, numbers.links, np.arange(len(self.measures))[:, None])]
        for start, family in self._families():
            entries.append(
                np.broadcast_arrays(family.value, getattr(numbers, family.kind), start + family.which)
            )
        values, rows, columns = (np.concatenate(arrays, axis=None) for arrays in zip(*entries, strict=True))
        places = rows, columns.astype(np.int32)
        matrix = sparse.csr_array((values.astype(float), places), (len(blank.flat), self.size))
        matrix.eliminate_zeros()
        return matrix

    def _families(self) -> Iterator[tuple[int, Indicator]]:
        start = len(self.measures)
        for family in self.indicators:
            yield start, family
            start += family.size
