"""Alignment templates (Och and Ney 2004): a phrase pair with classes for its words.

A pair that was seen once has no probability to speak of, but its template may have been seen often.
"""

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import factorize, mix
from mtcore.base.kernels import kernel
from mtcore.grammar.counting import Counted, combine
from mtcore.grammar.treebank import Treebank


def template_features(counted: Counted, treebank: Treebank, classes: dict[str, Array]) -> dict[str, Array]:
    """For rules with no slot. `classes` are those of the "source" and "target" words."""
    places = counted.occurrences
    source, target = (
        _keys(
            getattr(treebank, side).mapped(classes[side]),
            places["sentence"].copy(),
            places[side][:, 0].copy(),
        )
        for side in ("source", "target")
    )

    def total(keys: Array) -> Array:
        groups, _ = factorize(keys)
        return np.asarray(np.bincount(groups, counted.counts)[groups])

    together = total(combine(source, target))
    return {
        "template direct": np.log(together / (total(source) + 1)).astype(np.float16),
        "template inverse": np.log(together / (total(target) + 1)).astype(np.float16),
    }


@kernel
def _keys(text: Ragged, sentences: Array, spans: Array) -> Array:
    keys = np.ones(len(spans), np.int64)
    for rule in range(len(spans)):
        for place in range(spans[rule, 0], spans[rule, 1]):
            keys[rule] = mix(keys[rule], text.values[text.offsets[sentences[rule]] + place])
    return keys
