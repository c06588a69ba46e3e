"""Words and their ids."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of

UNKNOWN, BEGIN, END = range(3)
RESERVED = ("<unk>", "<s>", "</s>")


class Vocabulary:
    def __init__(self, words: Iterable[str] = RESERVED) -> None:
        self.words = list(words)
        # Text that happens to spell a reserved word is an ordinary word.
        self.ids = {word: number for number, word in enumerate(self.words) if number >= len(RESERVED)}

    def __len__(self) -> int:
        return len(self.words)

    def add_all(self, sentences: Iterable[Sequence[str]]) -> Ragged:
        """The sentences as ids. New words get new ids."""
        lengths = []

        def ids() -> Iterable[int]:
            for words in sentences:
                lengths.append(len(words))
                for word in words:
                    if word not in self.ids:
                        self.ids[word] = len(self.words)
                        self.words.append(word)
                    yield self.ids[word]

        return Ragged(np.fromiter(ids(), np.int32), offsets_of(lengths))

    def encode(self, words: Iterable[str]) -> Array:
        return np.array([self.ids.get(word, UNKNOWN) for word in words], np.int32)

    def decode(self, ids: Array) -> list[str]:
        return [self.words[number] for number in ids.tolist()]

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.words), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(json.loads(path.read_bytes()))


def stable_hashes(words: Iterable[str]) -> Array:
    """An int64 for each word that is the same in every model."""
    digests = (hashlib.blake2b(word.encode(), digest_size=8).digest() for word in words)
    return np.frombuffer(bytearray().join(digests), "<i8")
