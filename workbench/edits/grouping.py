"""From an alignment to changes that a person would count as one error each."""

from collections.abc import Iterator, Sequence

from workbench.edits.align import Alignment
from workbench.edits.diff import gaps
from workbench.edits.merging import merge
from workbench.edits.pairing import pair_up
from workbench.edits.passages import merge_tangles, passage_fault
from workbench.edits.terms import recased
from workbench.edits.texts import Texts
from workbench.edits.words import Change, Word, without_punctuation


def group(texts: Texts, alignment: Alignment) -> list[Change]:
    changes = list(alignment.moves)
    for stretch in _stretches(texts, alignment):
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
    changes = merge_tangles(changes, alignment.staying, texts)
    taken = {word for change in changes for word in change.old}
    return changes + list(recased([(i, j) for i, j in alignment.staying if texts.old[i] not in taken], texts))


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
    """One token for another, or a phrase that only comes or only goes."""
    if stretch.old and stretch.new:
        return len(stretch.old) == len(stretch.new) == 1
    return len(without_punctuation(stretch.old or stretch.new)) > 2
