"""The dependency parses of a whole corpus, as flat arrays."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from mtcore.base.arrays import Ragged, load_arrays, offsets_of, save_arrays
from mtcore.syntax.dependencies import Parse, Role

WORD = np.dtype([("head", "i4"), ("role", "i4")])
"""`head` is a place in the sentence, or ROOT."""


@dataclass(frozen=True)
class ParsedText:
    words: Ragged  # WORD records, a row for each sentence
    roles: list[Role]

    @classmethod
    def of(cls, parses: Iterable[Parse], known: Sequence[Role] = ()) -> Self:
        """The `known` roles keep their numbers."""
        numbers = {role: number for number, role in enumerate(known)}
        records, lengths = bytearray(), []
        for heads, roles in parses:
            columns = [heads, [numbers.setdefault(role, len(numbers)) for role in roles]]
            records += np.array(columns, np.int32).T.tobytes()
            lengths.append(len(heads))
        return cls(Ragged(np.frombuffer(records, WORD), offsets_of(lengths)), list(numbers))

    def __iter__(self) -> Iterator[Parse]:
        for number in range(self.words.size):
            row = self.words.row(number)
            yield Parse(row["head"].tolist(), [self.roles[role] for role in row["role"].tolist()])

    def save(self, folder: Path) -> None:
        save_arrays(folder / "words", self.words)
        (folder / "roles.json").write_text(json.dumps(self.roles), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        roles = json.loads((folder / "roles.json").read_bytes())
        return cls(load_arrays(folder / "words", Ragged), [Role(*role) for role in roles])
