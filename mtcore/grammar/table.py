"""The rule table, indexed by source side.

Rules are numbered from 0. The first few are built in and belong to no source side.
"""

import json
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from mtcore.base.arrays import Array, Ragged, load_arrays
from mtcore.grammar.treebank import MAX_SLOTS

ROOT = 0
SLOT = 0x7FFFFFFF
"""In the trie, the symbol of any slot."""
COPY = -1 - MAX_SLOTS
"""In a target side: the source word itself. Slots are -1, -2, ... in source order."""

TRIE_NODE = np.dtype(
    [("parent", "i4"), ("symbol", "i4"), ("after_slot", "i4"), ("first_rule", "i4"), ("end_rule", "i4")]
)


class BuiltIn(IntEnum):
    """The rules that make every sentence translatable."""

    BEGIN = 0
    GLUE = 1
    END = 2
    COPY_NUMBER = 3
    COPY_KNOWN = 4
    COPY_UNKNOWN = 5
    COPY_INFLECTED = 6  # Unknown, but another form of it is known.
    COPY_INFLECTED_NAME = 7  # The same, with a capital.


class Rules(NamedTuple):
    trie: Array  # TRIE_NODE records
    trie_index: Array
    targets: Ragged
    labels: Array  # (rules, 1 + MAX_SLOTS) uint8: the rule's own, then its slots'.
    features: Array  # (rules, features) float16
    ids: Array  # int64, a hash of the rule's words and labels, and so the same in every model
    counts: Array
    places: Array  # PLACE records, in the treebank
    examples: Array  # (rules, few) sentence numbers
    substitutions: Array  # (features, labels, labels): for a phrase's label in a slot's


@dataclass(frozen=True)
class Grammar:
    rules: Rules
    labels: list[str]  # The last is the glue rules'.
    rule_features: list[str]
    substitution_features: list[str]

    @staticmethod
    def save_names(folder: Path, labels: list[str], features: list[str], substitutions: list[str]) -> None:
        """The arrays are written block by block, as `rules.FIELD.npy`."""
        (folder / "names.json").write_text(json.dumps([labels, features, substitutions]), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(load_arrays(folder / "rules", Rules), *json.loads((folder / "names.json").read_bytes()))

    def words_with_rules(self, vocabulary_size: int) -> Array:
        """For each source word, whether it can be translated alone."""
        trie = self.rules.trie
        first_level = trie[1 : 1 + np.searchsorted(trie["parent"][1 : vocabulary_size + 2], ROOT + 1)]
        known = np.zeros(vocabulary_size, bool)
        known[first_level["symbol"][first_level["end_rule"] > first_level["first_rule"]]] = True
        return known
