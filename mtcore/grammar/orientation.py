"""Lexicalised reordering, by the words at a phrase's edges (Tillmann 2004; Cherry 2013).

Two phrases that are neighbours in the translation are in order in the source, swapped, or apart.
"""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.grammar.treebank import Treebank

IN_ORDER, SWAPPED, APART = range(3)
BEFORE, AFTER = range(2)
_PRIOR = 4.0  # So many observations' worth of trust in a word's class, and of a class in all words.


def estimate_orientations(treebank: Treebank, classes: Array) -> Array:
    """[word, BEFORE, o]: log p(o towards the phrase before | a phrase starts with this source word).

    [word, AFTER, o] is the same for the phrase after one that ends with it.
    """
    sentences = treebank.links.row_numbers
    source = treebank.source.offsets[sentences] + treebank.links.values["source"]
    order = np.lexsort((source, treebank.target.offsets[sentences] + treebank.links.values["target"]))
    source, sentences = source[order], sentences[order]
    # Unlinked words lie between no two phrases, so places count linked words only.
    steps = np.diff(np.cumsum(np.bincount(source) > 0)[source])
    counted = np.flatnonzero((steps != 0) & (np.diff(sentences) == 0))
    kinds = np.select([steps[counted] == 1, steps[counted] == -1], [IN_ORDER, SWAPPED], APART)

    by_word = np.zeros((len(classes), 2, 3))
    np.add.at(by_word[:, BEFORE], (treebank.source.values[source[counted + 1]], kinds), 1)
    np.add.at(by_word[:, AFTER], (treebank.source.values[source[counted]], kinds), 1)
    by_class = np.zeros((classes.max() + 1, 2, 3))
    np.add.at(by_class, classes, by_word)
    probabilities = _smoothed(
        by_word, _smoothed(by_class, _smoothed(by_word.sum(axis=0), np.full(3, 1 / 3)))[classes]
    )
    return np.asarray(np.log(probabilities), np.float32)


def _smoothed(counts: Array, prior: Array) -> Array:
    return np.asarray((counts + _PRIOR * prior) / (counts.sum(axis=-1, keepdims=True) + _PRIOR))
