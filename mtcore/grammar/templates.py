"""Alignment templates (Och and Ney 2004): a phrase pair with classes for its words.

A pair that was seen once has no probability to speak of, but its template may have been seen often.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import mix
from mtcore.base.kernels import kernel
from mtcore.base.keys import joined
from mtcore.base.spill import ArrayFile, blocks, totals_by_key
from mtcore.grammar.scoring import Counted
from mtcore.grammar.treebank import Treebank


def template_features(
    counted: Counted, treebank: Treebank, classes: dict[str, Array], scratch: Path
) -> dict[str, Array]:
    """For rules with no slot. `classes` are those of the "source" and "target" words."""
    size, keys = len(counted.counts), {}
    for side in ("source", "target"):
        file = ArrayFile(scratch / f"{side} templates", np.int64)
        for block in blocks(size):
            places = counted.occurrences[block]
            spans = places[side][:, 0].copy()
            file.append(_keys(getattr(treebank, side), classes[side], places["sentence"].copy(), spans))
        keys[side] = file.mapped()

    def totals(templates: Iterator[Array]) -> Iterator[Array]:
        return totals_by_key(
            zip(templates, (counted.counts[it] for it in blocks(size)), strict=True), size, scratch
        )

    pairs = totals(joined(keys["source"][it], keys["target"][it]) for it in blocks(size))
    sides = [totals(map(side.__getitem__, blocks(size))) for side in keys.values()]
    files = {name: ArrayFile(scratch / name, np.float16) for name in ("template direct", "template inverse")}
    for together, *alone in zip(pairs, *sides, strict=True):
        for file, total in zip(files.values(), alone, strict=True):
            file.append(np.log(together / (total + 1)))
    return {name: file.mapped() for name, file in files.items()}


@kernel
def _keys(text: Ragged, classes: Array, sentences: Array, spans: Array) -> Array:
    keys = np.ones(len(spans), np.int64)
    for rule in range(len(spans)):
        for place in range(spans[rule, 0], spans[rule, 1]):
            keys[rule] = mix(keys[rule], classes[text.values[text.offsets[sentences[rule]] + place]])
    return keys
