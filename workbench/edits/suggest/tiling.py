"""Which words of the translation stay, and which move.

The texts are tiled with their common runs of words, longest first. The tiles that stay are the
heaviest chain that is in order on both sides. A tile weighs by its kind of phrase, so that of `said`
and `Kim` it is the verb that moves.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from workbench.edits.diff import Pair, common, gaps
from workbench.edits.suggest.phrases import phrase_class
from workbench.edits.suggest.words import Change, Kind, Word, without_punctuation

_RELUCTANCE = {
    "punctuation": 0.1,
    "other": 0.5,
    "adverb": 1.0,
    "verb": 2.0,
    "adjunct": 3.0,
    "adjective": 3.5,
    "NP": 4.5,
    "noun": 4.5,
    "untagged": 4.5,
    "recipient": 5.5,
    "clause": 7.0,
}
_RELUCTANCE_PER_WORD = 0.15
_MAX_MATCHES = 50_000  # Pairs of equal words. Past this, no moves are sought.
_NEAR = 4  # How many words a function word may cross and still be the same word.
_FAR = 25  # The same for one content word.
_LEADING = (Kind.DETERMINER, Kind.PREPOSITION)


class Tile(NamedTuple):
    old: range
    new: range


class Alignment(NamedTuple):
    staying: list[Pair]
    moves: list[Change]


def align(old: Sequence[Word], new: Sequence[Word]) -> Alignment:
    old_keys, new_keys = [word.key for word in old], [word.key for word in new]
    plain = common(old_keys, new_keys)
    old_counts, new_counts = Counter(old_keys), Counter(new_keys)
    nothing_moves = len(plain) == (old_counts & new_counts).total()
    if sum(count * new_counts[key] for key, count in old_counts.items()) > _MAX_MATCHES:
        return Alignment(plain, [])
    if nothing_moves and len(plain) == len({old_keys[i] for i, _ in plain}) and _is_unique(plain, old, new):
        return Alignment(plain, [])

    def words(tile: Tile) -> Sequence[Word]:
        tagged = any(new[j].kind is not Kind.UNTAGGED and not new[j].is_punctuation for j in tile.new)
        return new[tile.new.start : tile.new.stop] if tagged else old[tile.old.start : tile.old.stop]

    tiles = _tile(old, new, set(plain))
    classes = {tile: phrase_class(words(tile)) for tile in tiles}
    exchanges = _exchanges(tiles, classes)
    tiles = [tile for tile in tiles if not any(tile in pair for pair in exchanges)]
    chain = _heaviest_chain(
        tiles, [_RELUCTANCE[classes[it]] + _RELUCTANCE_PER_WORD * len(it.old) for it in tiles]
    )
    staying = [pair for tile in chain for pair in zip(*tile, strict=True)]
    moved = [(tile,) for tile in set(tiles) - set(chain) if _is_move(tile, words(tile), staying, old)]
    moves = [
        Change(
            [old[i] for tile in group for i in tile.old],
            [new[j] for j in sorted(j for tile in group for j in tile.new)],
            (group[0].old.start, group[0].new.start),
            "reordering",
        )
        for group in sorted([*moved, *exchanges], key=lambda group: group[0].old.start)
    ]
    taken = {word for move in moves for word in (*move.old, *move.new)}
    for left, right in list(gaps(staying, len(old), len(new))):
        if left and right:
            sides = [old[i] for i in left], [new[j] for j in right]
            inner = common(*([word if word in taken else word.key for word in side] for side in sides))
            staying += [(left[i], right[j]) for i, j in inner]
    # Tiling is greedy. Where it finds no more than the plain alignment does, it has gone astray.
    if len(staying) + len(taken) // 2 < len(plain) + bool(moves):
        return Alignment(plain, [])
    return Alignment(sorted(staying), moves)


def _is_unique(pairs: Sequence[Pair], old: Sequence[Word], new: Sequence[Word]) -> bool:
    """Whether no word that stays has a twin that could stay in its stead."""
    keys = {old[i].key for i, _ in pairs}
    return sum(word.key in keys for word in (*old, *new)) == 2 * len(pairs)


def _tile(old: Sequence[Word], new: Sequence[Word], plain: set[Pair]) -> list[Tile]:
    """Common runs that do not overlap, in the order of the translation."""
    places = defaultdict(list)
    for word in new:
        places[word.key].append(word.index)
    matches = {(word.index, j) for word in old for j in places.get(word.key, ())}
    queue: list[tuple[bool, int, bool, int, int, int]] = []

    def offer(i: int, j: int, length: int) -> None:
        # An article or preposition belongs to the words after it, so these get the first claim on it.
        kept = length
        while kept and (new[j + kept - 1].kind in _LEADING or old[i + kept - 1].kind in _LEADING):
            kept -= 1
        if 0 < kept < length:
            offer(i + kept, j + kept, length - kept)
        length = kept or length
        slight = not any(new[j + k].is_content and old[i + k].is_content for k in range(length))
        heapq.heappush(queue, (slight, -length, (i, j) not in plain, abs(i - j), i, j))

    for i, j in matches:
        if (i - 1, j - 1) not in matches:
            length = 1
            while (i + length, j + length) in matches:
                length += 1
            offer(i, j, length)
    tiles, old_free, new_free = [], [True] * len(old), [True] * len(new)
    while queue:
        _, minus_length, _, _, i, j = heapq.heappop(queue)
        length = -minus_length
        free = [old_free[i + k] and new_free[j + k] for k in range(length)]
        if all(free):
            tiles.append(Tile(range(i, i + length), range(j, j + length)))
            old_free[i : i + length] = new_free[j : j + length] = [False] * length
        elif any(free):
            start = free.index(True)
            stop = [*free, False].index(False, start)
            offer(i + start, j + start, stop - start)
    return _joined(sorted(tiles, key=lambda tile: tile.old.start))


def _joined(tiles: Sequence[Tile]) -> list[Tile]:
    joined: list[Tile] = []
    for tile in tiles:
        if joined and (joined[-1].old.stop, joined[-1].new.stop) == (tile.old.start, tile.new.start):
            last = joined.pop()
            tile = Tile(range(last.old.start, tile.old.stop), range(last.new.start, tile.new.stop))
        joined.append(tile)
    return joined


def _exchanges(tiles: Sequence[Tile], classes: dict[Tile, str]) -> list[tuple[Tile, Tile]]:
    """Two noun phrases that trade places around other words, as subject and object do, are one error."""
    found: list[tuple[Tile, Tile]] = []
    for first, middle, last in zip(tiles, tiles[1:], tiles[2:], strict=False):
        mirrored = last.new.stop == middle.new.start and middle.new.stop == first.new.start
        if mirrored and {classes[first], classes[last]} <= {"NP", "noun", "untagged"}:
            found.append((first, last))
    return found


def _heaviest_chain(tiles: Sequence[Tile], weights: Sequence[float]) -> list[Tile]:
    best: list[tuple[float, int]] = []  # For each tile, its heaviest chain's weight and the tile before it.
    for tile, weight in zip(tiles, weights, strict=True):
        earlier = ((total, k) for k, (total, _) in enumerate(best) if tiles[k].new.start < tile.new.start)
        total, previous = max(earlier, default=(0.0, -1))
        best.append((total + weight, previous))
    chain, last = [], max(range(len(best)), key=best.__getitem__, default=-1)
    while last >= 0:
        chain.append(tiles[last])
        last = best[last][1]
    return chain[::-1]


def _is_move(tile: Tile, words: Sequence[Word], staying: Sequence[Pair], old: Sequence[Word]) -> bool:
    """Whether the words have moved, or like ones just happen to go here and come there."""
    crossed = [old[i] for i, j in staying if (i < tile.old.start) != (j < tile.new.start)]
    if not without_punctuation(crossed) and without_punctuation(words):
        return False
    if any(word.is_content for word in words):
        return len(words) > 1 or len(crossed) <= _FAR
    if all(word.kind is Kind.CONNECTIVE for word in words):
        return False
    if all(word.kind in _LEADING for word in words):
        return len(crossed) == 1 and crossed[0].kind not in (Kind.NOUN, Kind.NAME)
    if words[0].is_punctuation:
        return len(crossed) <= 2
    return len(crossed) <= (_FAR if words[0].kind in (Kind.AUXILIARY, Kind.PARTICLE) else _NEAR)
