"""Ranking a table's rules under some weights, a few source sides at a time."""

import mmap
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.hashing import MISSING, find_child
from mtcore.base.kernels import kernel, row_of
from mtcore.base.spill import ArrayFile, blocks
from mtcore.base.threads import ordered_map
from mtcore.decode.chart import RANKED_RULE
from mtcore.decode.decoder import rank_rules
from mtcore.decode.features import Weights
from mtcore.grammar.table import ROOT, TRIE_NODE, BuiltIn, Grammar
from mtcore.pipeline.parts import Parts


class Ranking(NamedTuple):
    """Some stretches of what `rank_rules` gives for a whole table."""

    places: Array
    ranked: Array  # RANKED_RULE records

    def spread(self, size: int) -> Array:
        """Over all of a table's rules. The other stretches are never written, and so take no memory."""
        table = np.frombuffer(mmap.mmap(-1, size * RANKED_RULE.itemsize, mmap.MAP_PRIVATE), RANKED_RULE)
        table[self.places] = self.ranked
        return table


class Excerpt:
    """The built-in rules, and those of some source sides. Each side has the rules from a start to an end."""

    def __init__(self, parts: Parts, starts: Array, ends: Array) -> None:
        rules, offsets = parts.grammar.rules, offsets_of(ends - starts)
        learned = np.repeat(starts - offsets[:-1], ends - starts) + np.arange(offsets[-1])
        self.numbers = numbers = np.append(np.arange(len(BuiltIn)), learned)
        sides = np.zeros(len(starts), TRIE_NODE)
        sides["first_rule"] = len(BuiltIn) + offsets[:-1]
        # Only what ranking reads is cut down.
        rules = rules._replace(
            trie=sides,
            targets=rules.targets.take(numbers),
            labels=rules.labels.take(numbers, axis=0),
            features=rules.features.take(numbers, axis=0),
            ids=numbers,
        )
        self._grammar = replace(parts.grammar, rules=rules)
        self._features = parts.features_of(self._grammar)

    def rank(self, weights: Weights) -> Ranking:
        ranked = rank_rules(self._grammar, self._features, weights)
        ranked["rule"] = self.numbers[ranked["rule"]]
        return Ranking(self.numbers, ranked)


def excerpt_for(parts: Parts, sentences: Sequence[Array]) -> Excerpt:
    """All the rules that a search may use on these source words."""
    rules = parts.grammar.rules
    text = Ragged(np.concatenate(sentences), offsets_of([*map(len, sentences)]))
    sides = rules.trie[np.unique(_reach(rules.trie, rules.trie_index, text))]
    sides = sides[sides["first_rule"] < sides["end_rule"]]
    return Excerpt(parts, sides["first_rule"], sides["end_rule"])


@kernel
def _reach(trie: Array, index: Array, text: Ragged) -> Array:
    """The trie nodes that fit somewhere in a sentence, a slot standing for any one or more words."""
    reached = [ROOT]
    for sentence in range(len(text.offsets) - 1):
        words = row_of(text, sentence)
        pending = [(ROOT, 0, len(words))]  # A node, and the range of places where its next symbol may start.
        while pending:
            node, first, end = pending.pop()
            reached.append(node)
            for place in range(first, min(end, len(words))):
                child = find_child(trie, index, node, words[place])
                if child != MISSING:
                    pending.append((child, place + 1, place + 2))
            child = trie[node].after_slot
            if child != MISSING and first < len(words):
                pending.append((child, first + 1, len(words)))
    return np.array(reached)


def save_ranking(path: Path, parts: Parts, weights: Weights, threads: int) -> None:
    """Write what `rank_rules` would give for the whole table."""
    file, starts_side = ArrayFile(path, RANKED_RULE), _side_starts(parts.grammar)

    def rank(block: slice) -> Array:
        starts = block.start + np.flatnonzero(starts_side[block])
        after = starts_side[block.stop :]
        ends = np.append(starts[1:], block.stop + (after.argmax() if after.any() else len(after)))
        ranked = Excerpt(parts, starts, ends[: len(starts)]).rank(weights).ranked
        return ranked[len(BuiltIn) if block.start else 0 :]

    for ranked in ordered_map(rank, blocks(len(starts_side)), threads):
        file.append(ranked)


def _side_starts(grammar: Grammar) -> Array:
    """For each rule, whether it is the first of a source side."""
    trie, starts_side = grammar.rules.trie, np.zeros(len(grammar.rules.ids), bool)
    for block in blocks(len(trie)):
        starts_side[trie["first_rule"][block]] = True
    starts_side[: len(BuiltIn)] = False
    return starts_side
