"""From an alignment to changes that a person would count as one error each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from workbench.edits.diff import gaps
from workbench.edits.suggest.compounds import recased
from workbench.edits.suggest.merging import merge
from workbench.edits.suggest.pairing import pair_up
from workbench.edits.suggest.passages import merge_tangles, passage_fault
from workbench.edits.suggest.texts import Texts
from workbench.edits.suggest.tiling import Alignment
from workbench.edits.suggest.words import Change, Word, without_punctuation


def group(texts: Texts, alignment: Alignment) -> list[Change]:
    changes = list(alignment.moves)
    stretches = list(_stretches(texts, alignment))
    for stretch in stretches:
        if _joined(stretch.old) == _joined(stretch.new):
            changes.append(stretch)  # The same letters, cut differently.
        elif fault := passage_fault(stretch, texts):
            stretch.operation = fault
            changes.append(stretch)
        elif _is_indivisible(stretch):
            changes.append(stretch)
        else:
            changes += pair_up(stretch, texts.lexicon)
    changes = merge(changes, texts)
    changes = _join_rephrased(merge_tangles(changes, alignment.staying, texts), stretches)
    taken = {word for change in changes for word in change.old}
    return changes + list(recased([(i, j) for i, j in alignment.staying if texts.old[i] not in taken], texts))


def _join_rephrased(changes: list[Change], stretches: Sequence[Change]) -> list[Change]:
    """Three changes with no word between them are one phrase, put another way."""
    number = {word: index for index, it in enumerate(stretches) for word in (*it.old, *it.new)}
    parts: defaultdict[int, list[Change]] = defaultdict(list)
    for change in changes:
        places = {number.get(word) for word in (*change.old, *change.new)}
        if len(places) == 1 and not change.operation and without_punctuation([*change.old, *change.new]):
            parts[places.pop() or 0].append(change)
    absorbed = set()
    for first, *rest in parts.values():
        for part in rest if len(rest) > 1 else ():
            first.absorb(part)
            absorbed.add(part)
    return [change for change in changes if change not in absorbed]


def _joined(words: Sequence[Word]) -> str:
    return "".join(word.key for word in words if word.text != "-") or "-" * len(words)


def _stretches(texts: Texts, alignment: Alignment) -> Iterator[Change]:
    """What changes between two words that stay, without the words that move."""
    moved = {word for move in alignment.moves for word in (*move.old, *move.new)}
    for left, right in gaps(alignment.staying, len(texts.old), len(texts.new)):
        if not (left or right):
            continue
        old = [texts.old[i] for i in left if texts.old[i] not in moved]
        new = [texts.new[j] for j in right if texts.new[j] not in moved]
        if old or new:
            yield Change(
                old, new, (old[0].index if old else left.start, new[0].index if new else right.start)
            )


def _is_indivisible(stretch: Change) -> bool:
    """One token or range of numbers for another, or a phrase that only comes or only goes."""
    if stretch.old and stretch.new:
        sides = without_punctuation(stretch.old), without_punctuation(stretch.new)
        figures = all(side and side[0].text[0].isdigit() and side[-1].text[0].isdigit() for side in sides)
        return figures or len(stretch.old) == len(stretch.new) == 1
    return len(without_punctuation(stretch.old or stretch.new)) > 2
