"""Tokenised text, as the aligners read it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.text.vocabulary import Vocabulary


class Words(NamedTuple):
    """One side of a corpus. A sentence may be empty. Each text may have a vocabulary of its own."""

    ids: Ragged  # int32
    vocabulary: list[str]

    @classmethod
    def of(cls, sentences: Iterable[Sequence[str]]) -> Self:
        vocabulary = Vocabulary()
        return cls(vocabulary.add_all(sentences), vocabulary.words)

    @classmethod
    def join(cls, parts: Sequence["Words"]) -> Self:
        """The sentences of several texts, in order."""
        ids: dict[str, int] = {}
        tables = [[ids.setdefault(word, len(ids)) for word in part.vocabulary] for part in parts]
        rows = (part.ids.mapped(np.array(table, np.int32)) for part, table in zip(parts, tables, strict=True))
        return cls(Ragged.join(rows), list(ids))

    def take(self, numbers: Array) -> "Words":
        """These sentences, in this order."""
        return Words(self.ids.take(numbers), self.vocabulary)

    def sentence(self, number: int) -> list[str]:
        return [self.vocabulary[word] for word in self.ids.row(number).tolist()]
