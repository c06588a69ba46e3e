"""Within one changed stretch, which words stand for which."""

from collections.abc import Sequence

from workbench.edits.suggest import english
from workbench.edits.suggest.lexicon import Lexicon, open_class, share_stem
from workbench.edits.suggest.words import NOMINAL, VERBAL, Change, Kind, Word, main_word

_MAX_PAIRS = 900  # A stretch with more pairs of units is not taken apart.
_LINKS = {Kind.PREPOSITION, Kind.CONNECTIVE, Kind.PARTICLE, Kind.OTHER}
_HYPHENS = ("-", "‐", "‑")

Unit = list[Word]


def pair_up(stretch: Change, lexicon: Lexicon) -> list[Change]:
    """One change for each unit that is replaced, removed or added, from left to right."""
    old, new = _units(stretch.old), _units(stretch.new)
    if _is_word_for_word(stretch):
        old, new = ([[word] for word in side] for side in (stretch.old, stretch.new))
    if len(old) * len(new) > _MAX_PAIRS:
        return [stretch]
    heads = [main_word(unit) for unit in old], [main_word(unit) for unit in new]
    # The best total affinity of the units from i and j on.
    best = [[0.0] * (len(new) + 1) for _ in range(len(old) + 1)]
    for i in reversed(range(len(old))):
        for j in reversed(range(len(new))):
            paired = best[i + 1][j + 1] + _affinity(heads[0][i], heads[1][j], lexicon)
            best[i][j] = max(paired, best[i + 1][j], best[i][j + 1])
    changes, i, j = [], 0, 0
    old_place, new_place = stretch.place
    while i < len(old) or j < len(new):
        if i < len(old) and best[i][j] == best[i + 1][j]:
            change = Change(old[i], [], (old_place, new_place))
        elif j < len(new) and best[i][j] == best[i][j + 1]:
            change = Change([], new[j], (old_place, new_place))
        else:
            change = Change(old[i], new[j], (old_place, new_place))
        changes.append(change)
        i, j = i + bool(change.old), j + bool(change.new)
        old_place, new_place = old_place + len(change.old), new_place + len(change.new)
    return changes


def compound_link(words: Sequence[Word]) -> Kind | None:
    """The class of a preposition or connective of several words."""
    return english.COMPOUND_LINKS.get(" ".join(word.key for word in words))


def _is_word_for_word(stretch: Change) -> bool:
    """Whether each common noun or adjective has its own replacement, so that no compound is at fault."""
    plain = all(word.kind in (Kind.NOUN, Kind.ADJECTIVE) for word in (*stretch.old, *stretch.new))
    return plain and len(stretch.old) == len(stretch.new)


def _units(words: Sequence[Word]) -> list[Unit]:
    """Cut words into what counts as one: a verb group, a compound, a name, `in front of`."""
    if len(words) == 1:
        return [list(words)]
    units: list[Unit] = []
    index = 0
    while index < len(words):
        length = next((n for n in (3, 2) if compound_link(words[index : index + n])), 1)
        if length == 1 and units and _continues(units[-1], words[index]):
            units[-1].append(words[index])
        else:
            units.append(list(words[index : index + length]))
        index += length
    return units


def _continues(unit: Unit, word: Word) -> bool:
    last = unit[-1]
    if last.end == word.start and (word.text in _HYPHENS or (last.text in _HYPHENS and len(unit) > 1)):
        return True
    if last.kind is word.kind and word.kind in (Kind.PUNCTUATION, Kind.UNTAGGED):
        return last.end == word.start and (word.kind is Kind.UNTAGGED or last.key == word.key)
    if last.kind in NOMINAL and word.kind in NOMINAL:
        related = last.head is word or word.head is last or last.head is word.head
        return related and (last.kind is Kind.NUMBER) == (word.kind is Kind.NUMBER)
    return last.kind is Kind.AUXILIARY and word.kind in VERBAL


def _affinity(old: Word, new: Word, lexicon: Lexicon) -> float:
    """How well one word stands for another. Below zero, it does not."""
    if old.is_punctuation or new.is_punctuation:
        return 1.0 if old.kind is new.kind else -1.0
    if (share_stem(old, new) and old.is_content == new.is_content) or old.lemma == new.lemma:
        return 3.0
    if open_class(old.kind) is open_class(new.kind):
        return 2.0 if new.is_content else 1.5
    if old.is_content and new.is_content:
        return 1.4 if open_class(new.kind) in lexicon.kinds(old) else 0.8
    return 0.9 if {old.kind, new.kind} <= _LINKS else 0.3
