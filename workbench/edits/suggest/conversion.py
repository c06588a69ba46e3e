"""Between changes, which hold words, and errors, which hold spans."""

from collections.abc import Sequence

from workbench.edits.diff import differing
from workbench.edits.spans import any_overlap, runs, solid
from workbench.edits.suggest.passages import passage_fault, whole_fault
from workbench.edits.suggest.texts import Texts
from workbench.edits.suggest.words import Change, Word
from workbench.edits.tokens import span_of
from workbench.records import Error, Spans


def as_error(change: Change, texts: Texts) -> Error:
    return Error(
        None, _spans(change.old, change.place[0], texts.old), _spans(change.new, change.place[1], texts.new)
    )


def as_change(error: Error, texts: Texts) -> Change:
    """The change of any error, also of one that the judge has regrouped or only marked."""
    old, new = _inside(texts.old, error.mt_spans), _inside(texts.new, error.post_edit_spans)
    if old and not error.post_edit_spans:
        return Change(old, old, (0, 0), "marked")
    old, new = differing(old, new, lambda word: word.text)
    change = Change(old, new, (0, 0))
    if old and sorted(word.key for word in old) == sorted(word.key for word in new):
        neighbours = (
            [it.key for it in text[max(0, side[0].index - 1) : side[-1].index + 2]]
            for text, side in ((texts.old, old), (texts.new, new))
        )
        recased = [word.text for word in old] != [word.text for word in new]
        opens = 0 in (old[0].index, new[0].index) and old[0].index != new[0].index
        if len(set(map(tuple, neighbours))) > 1 and (not recased or opens or len(old) > 1):
            change.operation = "reordering"
    elif old or new:
        tangled = "muddle" if min(len(old), len(new)) > 4 else None
        change.operation = passage_fault(change, texts) or whole_fault(old, new, texts) or tangled
    return change


def _spans(words: Sequence[Word], place: int, text: Sequence[Word]) -> Spans:
    return tuple(span_of(text, run) for run in runs(word.index for word in words) or [range(place, place)])


def _inside(words: Sequence[Word], spans: Spans) -> list[Word]:
    spans = solid(spans)
    return [word for word in words if any_overlap([(word.start, word.end)], spans)]
