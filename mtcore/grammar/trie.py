"""The trie of a table's source sides, built on disk."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import MISSING, pack_all
from mtcore.base.spill import ArrayFile, blocks, by_key, homes_for, rows_in, scratch_folder, tallies
from mtcore.grammar.table import ROOT, SLOT, TRIE_NODE


def build_trie(sources: Ragged, rule_offsets: Array, scratch: Path | None = None) -> Array:
    """A trie of distinct source sides, level by level. Side i has the rules from `rule_offsets[i]`."""
    with scratch_folder(scratch) as folder:
        nodes, walk = ArrayFile(folder / "nodes", TRIE_NODE), ArrayFile(folder / "reached", np.int32)
        nodes.append(np.array([(MISSING, 0, MISSING, 0, 0)], TRIE_NODE))
        work, deepest = blocks(sources.size), 0
        for block in work:
            walk.append(np.full(block.stop - block.start, ROOT))
            deepest = max(deepest, rows_in(sources, block).lengths.max())
        reached = walk.mapped(to_change=True)

        def steps(depth: int) -> Iterator[Array]:
            for block in work:
                sides = rows_in(sources, block)
                longer = sides.lengths > depth
                symbols = sides.values[sides.offsets[:-1][longer] + depth]
                yield tallies(pack_all(reached[block][longer], np.where(symbols < 0, SLOT, symbols)))

        def add(distinct: Array) -> Array:
            new = np.zeros(len(distinct), TRIE_NODE)
            new["parent"], new["symbol"] = distinct["key"] >> 32, distinct["key"] & 0xFFFFFFFF
            new["after_slot"] = MISSING
            nodes.append(new)
            return np.arange(nodes.size - len(new), nodes.size)

        for depth in range(deepest):
            found = by_key(steps(depth), homes_for(sources.size), add, folder)
            for block, numbers in zip(work, found, strict=True):
                reached[block][rows_in(sources, block).lengths > depth] = numbers
        trie = nodes.mapped(to_change=True)
    for block in work:
        trie["first_rule"][reached[block]] = rule_offsets[block]
        trie["end_rule"][reached[block]] = rule_offsets[1:][block]
    for block in blocks(len(trie)):
        slots = block.start + np.flatnonzero(trie["symbol"][block] == SLOT)
        trie["after_slot"][trie["parent"][slots]] = slots
    return trie
