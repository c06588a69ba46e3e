"""Lexical weights (Koehn et al. 2003).

No link leaves a rule, so each word's share of the weight is the same in every rule that holds it,
and a rule's weight is a difference of running totals over the corpus.
"""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import factorize, pack_all
from mtcore.grammar.treebank import Treebank


class WordTotals(NamedTuple):
    """Running totals over one side's words."""

    weights: Array  # log p(word | the words it is linked to, or none)
    unlinked: Array


def word_totals(treebank: Treebank) -> dict[str, WordTotals]:
    """For "source" and "target"."""
    sentences = treebank.links.row_numbers
    source = treebank.source.offsets[sentences] + treebank.links.values["source"]
    target = treebank.target.offsets[sentences] + treebank.links.values["target"]
    pairs, _ = factorize(pack_all(treebank.source.values[source], treebank.target.values[target]))
    together = np.bincount(pairs)[pairs]
    return {
        "source": _totals(treebank.source, source, together / _uses(treebank.target, target)),
        "target": _totals(treebank.target, target, together / _uses(treebank.source, source)),
    }


def _uses(side: Ragged, linked: Array) -> Array:
    """For each link: how often its word on this side has a link, or has none."""
    links = np.bincount(linked, minlength=len(side.values))
    return np.bincount(side.values, np.maximum(links, 1))[side.values[linked]]


def _totals(side: Ragged, linked: Array, probabilities: Array) -> WordTotals:
    links = np.bincount(linked, minlength=len(side.values))
    alone = links == 0
    mean = np.bincount(linked, probabilities, len(links)) / np.maximum(links, 1)
    mean[alone] = np.bincount(side.values[alone])[side.values[alone]] / alone.sum()
    return WordTotals(np.append(0, np.cumsum(np.log(mean))), np.append(0, np.cumsum(alone)))
