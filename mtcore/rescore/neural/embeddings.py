"""Neighbours and analogies among a network's word embeddings (Mikolov et al. 2013)."""

from collections.abc import Sequence

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.rescore.neural.network import Network
from mtcore.text.vocabulary import RESERVED


class Embeddings:
    """Results are words with their cosines, the closest first."""

    def __init__(self, words: Sequence[str], vectors: Array) -> None:
        self._words, self._ids = words, {word: number for number, word in enumerate(words)}
        centred = vectors - vectors.mean(0)  # What all share says nothing of any one.
        self._vectors = centred / np.linalg.norm(centred, axis=1, keepdims=True)

    @classmethod
    def of(cls, network: Network) -> "Embeddings":
        """Of the words that are one unit each, and that the network was taught to predict."""
        lexicon = network.lexicon
        ids = [number for number in lexicon.seen().tolist() if number >= len(RESERVED)]
        words = network.units.whole_words(ids)
        return cls(list(words), lexicon.vectors.numpy(force=True)[list(words.values())])

    def neighbours(self, word: str, count: int) -> list[tuple[str, float]]:
        own = self._id(word)
        return self._nearest(self._vectors[own], [own], count)

    def analogy(self, first: str, second: str, third: str, count: int) -> list[tuple[str, float]]:
        """`first` is to `second` as `third` is to what?"""
        ids = [self._id(word) for word in (first, second, third)]
        return self._nearest(np.array([-1, 1, 1]) @ self._vectors[ids], ids, count)

    def _nearest(self, vector: Array, given: list[int], count: int) -> list[tuple[str, float]]:
        cosines = self._vectors @ (vector / np.linalg.norm(vector))
        best = [number for number in np.argsort(-cosines)[: count + len(given)] if number not in given]
        return [(self._words[number], float(cosines[number])) for number in best[:count]]

    def _id(self, word: str) -> int:
        for form in (word, word.lower(), word.capitalize()):
            if form in self._ids:
                return self._ids[form]
        raise UserError(f"'{word}' has no embedding of its own; try a commoner word of the target language")
