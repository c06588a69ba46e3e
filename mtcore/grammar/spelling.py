"""Rules by their words: `hat [1] gegessen` and `has eaten [1]`."""

import re
from collections.abc import Sequence

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import MISSING, find_child
from mtcore.base.kernels import kernel
from mtcore.grammar.build import sides_at
from mtcore.grammar.table import ROOT, SLOT, Rules
from mtcore.grammar.treebank import Treebank
from mtcore.text.vocabulary import Vocabulary

_SLOT = re.compile(r"\[([1-3])\]")  # No token looks like this, since a bracket is a token of its own.


class Speller:
    def __init__(self, rules: Rules, treebank: Treebank, source: Vocabulary, target: Vocabulary) -> None:
        self._rules, self._treebank = rules, treebank
        self._vocabularies = {"source": source, "target": target}

    def sides(self, places: Array) -> list[tuple[str, str]]:
        """Of the rules at these places in the treebank."""
        columns = []
        for side, vocabulary in self._vocabularies.items():
            rows = sides_at(places, getattr(self._treebank, side), side)
            columns.append([spell(rows.row(row).tolist(), vocabulary.words) for row in range(rows.size)])
        return list(zip(*columns, strict=True))

    def symbols(self, text: str, side: str) -> Array:
        ids = self._vocabularies[side].encode(words := text.split())
        slots = [-int(match[1]) if (match := _SLOT.fullmatch(word)) else 0 for word in words]
        return np.where(slots, slots, ids).astype(np.int32)

    def are(self, places: Array, source: str, target: str) -> Array:
        """Whether the rule at each place has these sides."""
        return np.array([sides == (source, target) for sides in self.sides(places)], bool)

    def with_source(self, source: str) -> range:
        """The numbers of the rules that have this source side."""
        symbols = self.symbols(source, "source")
        node = _walk(self._rules.trie, self._rules.trie_index, np.where(symbols < 0, SLOT, symbols))
        return (
            range(0)
            if node == MISSING
            else range(*self._rules.trie[["first_rule", "end_rule"]][node].tolist())
        )

    def find(self, source: str, target: str) -> list[int]:
        """The numbers of the rules that have these sides, under any labels."""
        wanted = self.symbols(target, "target")
        return [
            rule for rule in self.with_source(source) if np.array_equal(self._rules.targets.row(rule), wanted)
        ]


def spell(symbols: Sequence[int], words: Sequence[str]) -> str:
    return " ".join(words[symbol] if symbol >= 0 else f"[{-symbol}]" for symbol in symbols)


@kernel
def _walk(trie: Array, index: Array, symbols: Array) -> int:
    node = ROOT
    for symbol in symbols:
        node = find_child(trie, index, node, symbol) if node != MISSING else MISSING
    return node
