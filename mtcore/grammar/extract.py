"""Finding every occurrence of a rule: GHKM (Galley et al. 2004, 2006), and phrase pairs (Koehn et al. 2003).

A frontier node is a constituent whose words are linked to one source span that has no other links.
Any frontier node with some of the frontier nodes below it cut out as slots is a rule, minimal or composed.
"""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import mix
from mtcore.base.kernels import helper, inline, kernel, row_of
from mtcore.grammar.treebank import MAX_SLOTS, PLACE_FIELDS, Treebank
from mtcore.syntax.trees import NO_LABEL

OCCURRENCE = np.dtype(
    [("source_key", "i8"), ("target_key", "i8"), ("labels", "u1", (1 + MAX_SLOTS,)), *PLACE_FIELDS]
)
"""The keys are hashes of the two sides without labels. `labels` are the rule's own, then its slots'."""
ORDER_BITS = 0b111
"""The bits of `target_key` that tell which slots change places."""

_PAIR = np.dtype([("source_start", "i4"), ("source_end", "i4"), ("target_start", "i4"), ("target_end", "i4")])
_LONGEST = 256


class Limits(NamedTuple):
    source_symbols: int
    target_words: int
    scope: int  # Places where a slot's edge is not fixed by a word; parsing takes n to this power.
    loose_words: int  # Unlinked words at the four edges of a rule that has no slot.
    phrases: bool  # Also take the phrase pairs that are not constituents.


class Hashes(NamedTuple):
    source: Array
    target: Array


class _Sentence(NamedTuple):
    number: int
    source: Array  # The words' hashes.
    target: Array
    source_reach: Array  # (words, 2): the span on the other side that each word's links cover.
    target_reach: Array
    labels: Array  # [start, end] of the target


def extract(treebank: Treebank, sentences: range, hashes: Hashes, limits: Limits) -> Array:
    """The OCCURRENCE records of these sentences."""
    needed = 32 * (treebank.source.offsets[sentences.stop] - treebank.source.offsets[sentences.start])
    while True:
        found = np.zeros(needed + 1, OCCURRENCE)
        needed = _extract(treebank, sentences.start, sentences.stop, hashes, limits, found)
        if needed < len(found):
            return found[:needed]


@kernel
def _extract(treebank: Treebank, first: int, stop: int, hashes: Hashes, limits: Limits, found: Array) -> int:
    """Returns the number of occurrences, also of those that `found` has no room for."""
    reach = np.empty((2, _LONGEST, 2), np.int32)
    labels = np.full((_LONGEST, _LONGEST), NO_LABEL, np.uint8)
    frontier, chosen = np.empty(2 * _LONGEST, _PAIR), np.empty(1 + MAX_SLOTS, _PAIR)
    stack = np.empty((2, 1 + MAX_SLOTS), np.int64)
    count = 0
    for number in range(first, stop):
        source = hashes.source[row_of(treebank.source, number)]
        target = hashes.target[row_of(treebank.target, number)]
        sentence = _Sentence(number, source, target, reach[0], reach[1], labels)
        _note_links(sentence, row_of(treebank.links, number))
        nodes = row_of(treebank.trees, number)
        for node in nodes:  # Of a unary chain, the top comes last and prevails.
            labels[node.start, node.end] = node.label
        count = _phrase_pairs(sentence, limits, chosen, found, count)
        size = _find_frontier(sentence, frontier)
        for top in range(size):
            chosen[0] = frontier[top]
            count = _cut_slots(sentence, frontier[:size], limits, chosen, stack, found, count)
        for node in nodes:
            labels[node.start, node.end] = NO_LABEL
    return count


@helper
def _note_links(sentence: _Sentence, links: Array) -> None:
    for reach in (sentence.source_reach, sentence.target_reach):
        for word in range(max(len(sentence.source), len(sentence.target))):
            reach[word, 0], reach[word, 1] = _LONGEST, 0
    for link in links:
        _widen(sentence.source_reach[link.source], link.target)
        _widen(sentence.target_reach[link.target], link.source)


@inline
def _widen(span: Array, place: int) -> None:
    span[0], span[1] = min(span[0], place), max(span[1], place + 1)


@helper
def _counterpart(reach: Array, reach_back: Array, start: int, end: int) -> tuple[int, int]:
    """The span that this one is linked to; empty if there is none, or if it has links elsewhere."""
    low, high = _LONGEST, 0
    for word in range(start, end):
        low, high = min(low, reach[word, 0]), max(high, reach[word, 1])
    for word in range(low, high):
        if reach_back[word, 0] < start or reach_back[word, 1] > end:
            return 0, 0
    return min(low, high), high


@helper
def _find_frontier(sentence: _Sentence, frontier: Array) -> int:
    """Fill `frontier`, in the order of source starts, and return its size."""
    size = 0
    for start in range(len(sentence.target)):
        for end in range(start + 1, len(sentence.target) + 1):
            if sentence.labels[start, end] == NO_LABEL:
                continue
            low, high = _counterpart(sentence.target_reach, sentence.source_reach, start, end)
            if low < high:
                place = size
                while place > 0 and frontier[place - 1].source_start > low:
                    frontier[place] = frontier[place - 1]
                    place -= 1
                _set_pair(frontier, place, low, high, start, end)
                size += 1
    return size


@inline
def _set_pair(pairs: Array, place: int, source_start: int, source_end: int, start: int, end: int) -> None:
    pair = pairs[place]
    pair.source_start, pair.source_end, pair.target_start, pair.target_end = (
        source_start,
        source_end,
        start,
        end,
    )


@helper
def _phrase_pairs(sentence: _Sentence, limits: Limits, chosen: Array, found: Array, count: int) -> int:
    """The rules with no slot. Unlinked words at the edges may be in or out."""
    for start in range(len(sentence.source)):
        for end in range(start + 1, min(len(sentence.source), start + limits.source_symbols) + 1):
            low, high = _counterpart(sentence.source_reach, sentence.target_reach, start, end)
            if low == high:
                continue
            linked_start, linked_end = _counterpart(sentence.target_reach, sentence.source_reach, low, high)
            spare = limits.loose_words - (linked_start - start) - (end - linked_end)
            lowest, highest = low, high
            while lowest > 0 and sentence.target_reach[lowest - 1, 1] == 0:
                lowest -= 1
            while highest < len(sentence.target) and sentence.target_reach[highest, 1] == 0:
                highest += 1
            for first in range(lowest, low + 1):
                for last in range(high, min(highest, first + limits.target_words) + 1):
                    is_allowed = limits.phrases or sentence.labels[first, last] != NO_LABEL
                    if is_allowed and low - first + last - high <= spare:
                        _set_pair(chosen, 0, start, end, first, last)
                        count = _record(sentence, chosen[:1], found, count)
    return count


@helper
def _cut_slots(
    sentence: _Sentence,
    frontier: Array,
    limits: Limits,
    chosen: Array,
    stack: Array,
    found: Array,
    count: int,
) -> int:
    """The rules with slots whose top is `chosen[0]`: a depth-first walk over slots from left to right."""
    top = chosen[0]
    tried, symbols = (
        stack[0],
        stack[1],
    )  # For each depth: the frontier node on trial, and the symbols before it.
    depth = symbols[0] = 0
    tried[0] = -1
    while depth >= 0:
        tried[depth] += 1
        done = chosen[depth].source_end if depth else top.source_start
        if tried[depth] == len(frontier):
            depth -= 1
            continue
        slot = frontier[tried[depth]]
        used = symbols[depth] + slot.source_start - done + 1
        if used > limits.source_symbols or slot.source_start >= top.source_end:
            depth -= 1
        elif slot.source_start >= done and _is_below(slot, top):
            chosen[depth + 1] = slot
            rule = chosen[: depth + 2]
            if used + top.source_end - slot.source_end <= limits.source_symbols and _is_small(rule, limits):
                count = _record(sentence, rule, found, count)
            if depth + 1 < MAX_SLOTS:
                depth += 1
                tried[depth], symbols[depth] = tried[depth - 1], used
    return count


@inline
def _is_below(node: np.record, top: np.record) -> bool:
    """A node over the same source words is not: its rule could apply to its own result for ever."""
    inside = top.target_start <= node.target_start and node.target_end <= top.target_end
    return bool(inside and node.source_end - node.source_start < top.source_end - top.source_start)


@inline
def _is_small(rule: Array, limits: Limits) -> bool:
    words = rule[0].target_end - rule[0].target_start
    scope = int(rule[-1].source_end == rule[0].source_end)
    for slot in range(1, len(rule)):
        words -= rule[slot].target_end - rule[slot].target_start
        scope += rule[slot].source_start == (rule[slot - 1].source_end if slot > 1 else rule[0].source_start)
    return bool(words <= limits.target_words and scope <= limits.scope)


@helper
def _record(sentence: _Sentence, rule: Array, found: Array, count: int) -> int:
    if count >= len(found):
        return count + 1
    record = found[count]
    record.sentence = sentence.number
    for part in range(len(rule)):
        pair = rule[part]
        record.source[part, 0], record.source[part, 1] = pair.source_start, pair.source_end
        record.target[part, 0], record.target[part, 1] = pair.target_start, pair.target_end
        record.labels[part] = sentence.labels[pair.target_start, pair.target_end]
    note_keys(record, sentence.source, sentence.target)
    return count + 1


@inline
def note_keys(record: np.record, source: Array, target: Array) -> None:
    """Give an OCCURRENCE the keys of its place, in a sentence pair whose words have these hashes."""
    order = 0
    for slot in range(2, 1 + MAX_SLOTS):
        for earlier in range(1, slot if record.target[slot, 1] else 0):
            order = 2 * order + (record.target[slot, 0] < record.target[earlier, 0])
    record.source_key = _side_key(source, record.source)
    record.target_key = _side_key(target, record.target) & ~ORDER_BITS | order


@inline
def _side_key(words: Array, spans: Array) -> int:
    key, place = 1, int(spans[0, 0])
    while place < spans[0, 1]:
        slot = slot_at(spans, place)
        key = mix(key, 0 if slot else words[place])
        place = int(spans[slot, 1]) if slot else place + 1
    return key


@inline
def slot_at(spans: Array, place: int) -> int:
    """The slot that starts here, counted from 1, or 0."""
    for slot in range(1, 1 + MAX_SLOTS):
        if spans[slot, 0] == place and spans[slot, 1] > place:
            return slot
    return 0
