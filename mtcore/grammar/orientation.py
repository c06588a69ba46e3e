"""Lexicalised reordering, by the words at a phrase's edges (Tillmann 2004; Cherry 2013).

Two phrases that are neighbours in the translation are in order in the source, swapped, or apart.
"""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.grammar.lexicon import linked_runs
from mtcore.grammar.treebank import Treebank

IN_ORDER, SWAPPED, APART = range(3)
BEFORE, AFTER = range(2)
_PRIOR = 4.0  # So many observations' worth of trust in a word's class, and of a class in all words.


def estimate_orientations(treebank: Treebank, sentences: int, classes: Array) -> Array:
    """[word, BEFORE, o]: log p(o towards the phrase before | a phrase starts with this source word).

    [word, AFTER, o] is the same for the phrase after one that ends with it.
    Only the first so many `sentences` are counted.
    """
    by_word = np.zeros((len(classes), 2, 3))
    for source, target in linked_runs(treebank, sentences):
        order = np.lexsort((source.places, target.places))
        places = source.places[order]
        # Unlinked words lie between no two phrases, so places count linked words only.
        steps = np.diff(np.cumsum(source.links > 0)[places])
        counted = np.flatnonzero((steps != 0) & (np.diff(source.sentences[order]) == 0))
        kinds = np.select([steps[counted] == 1, steps[counted] == -1], [IN_ORDER, SWAPPED], APART)
        np.add.at(by_word[:, BEFORE], (source.words[places[counted + 1]], kinds), 1)
        np.add.at(by_word[:, AFTER], (source.words[places[counted]], kinds), 1)
    by_class = np.zeros((classes.max() + 1, 2, 3))
    np.add.at(by_class, classes, by_word)
    probabilities = _smoothed(
        by_word, _smoothed(by_class, _smoothed(by_word.sum(axis=0), np.full(3, 1 / 3)))[classes]
    )
    return np.asarray(np.log(probabilities), np.float32)


def _smoothed(counts: Array, prior: Array) -> Array:
    return np.asarray((counts + _PRIOR * prior) / (counts.sum(axis=-1, keepdims=True) + _PRIOR))
