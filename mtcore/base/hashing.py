"""Open-addressed hash tables in flat arrays. Keys are int64, and arithmetic on them wraps round."""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.kernels import inline, kernel

MISSING = -1
_ODD = -0x61C8864680B583EB  # 2**64 over the golden ratio


@inline
def mix(state: int, value: int) -> int:
    """The hash of a sequence that is one value longer."""
    state = (state ^ value) * _ODD
    state = (state ^ ((state >> 32) & 0xFFFFFFFF)) * _ODD
    return state ^ ((state >> 32) & 0xFFFFFFFF)


@inline
def pack(high: int, low: int) -> int:
    """Two 32-bit numbers as one key. `low` must not be negative."""
    return (int(high) << 32) | low


@inline
def home(key: int, slots: int) -> int:
    """Where the search for a key starts, in a table of fewer than 2**31 slots."""
    return ((((key ^ (key >> 29)) * _ODD) >> 32) & 0xFFFFFFFF) * slots >> 32


@inline
def after(slot: int, slots: int) -> int:
    return slot + 1 if slot + 1 < slots else 0


@kernel
def factorize(keys: Array) -> tuple[Array, Array]:
    """Number the distinct keys in order of appearance: each key's number, and each number's first place."""
    table = np.full(len(keys) * 3 // 2 + 1, MISSING, np.int32)
    numbers = np.empty(len(keys), np.int32)
    firsts = np.empty(len(keys), np.int32)
    distinct = 0
    for place in range(len(keys)):
        slot = home(keys[place], len(table))
        while table[slot] != MISSING and keys[table[slot]] != keys[place]:
            slot = after(slot, len(table))
        if table[slot] == MISSING:
            table[slot] = firsts[distinct] = place
            numbers[place] = distinct
            distinct += 1
        else:
            numbers[place] = numbers[table[slot]]
    return numbers, firsts[:distinct]


@kernel
def index_keys(keys: Array) -> Array:
    """A table of the places of distinct keys, for `find_key` and `find_child`."""
    table = np.full(2 * len(keys) + 1, MISSING, np.int32)
    for place in range(len(keys)):
        slot = home(keys[place], len(table))
        while table[slot] != MISSING:
            slot = after(slot, len(table))
        table[slot] = place
    return table


@inline
def find_key(keys: Array, table: Array, key: int) -> int:
    """The place of a key, or MISSING."""
    slot = home(key, len(table))
    while table[slot] != MISSING and keys[table[slot]] != key:
        slot = after(slot, len(table))
    return int(table[slot])


@kernel
def find_keys(keys: Array, table: Array, wanted: Array) -> Array:
    places = np.empty(len(wanted), np.int32)
    for number in range(len(wanted)):
        places[number] = find_key(keys, table, wanted[number])
    return places


def pack_all(high: Array, low: Array) -> Array:
    """`pack`, over arrays."""
    return np.asarray((high.astype(np.int64) << 32) | low)


def index_trie(nodes: Array) -> Array:
    """The table for `find_child`, over records that have a `parent` and a `symbol`."""
    return index_keys(pack_all(nodes["parent"], nodes["symbol"]))


@inline
def find_child(nodes: Array, table: Array, parent: int, symbol: int) -> int:
    """The trie node that `symbol` leads to from `parent`, or MISSING."""
    slot = home(pack(parent, symbol), len(table))
    while table[slot] != MISSING:
        node = nodes[table[slot]]
        if node.parent == parent and node.symbol == symbol:
            break
        slot = after(slot, len(table))
    return int(table[slot])
