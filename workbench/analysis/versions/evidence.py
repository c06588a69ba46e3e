"""The segments behind a comparison's counts, with both outputs marked."""

from collections.abc import Collection, Sequence

from workbench.analysis.carry.fates import Fate
from workbench.analysis.examples import Example, Hit, Hits, Passage
from workbench.analysis.ledger import Ledger
from workbench.analysis.versions.changes import NEW, Changes
from workbench.edits.diff import find_edits


class Evidence:
    """Each example is of the new version, which is the one to open for judging."""

    def __init__(self, ledger: Ledger, changes: Changes, old: str, new: str) -> None:
        self._ledger, self._changes, self._old, self._new = ledger, changes, old, new
        self._examples: dict[int, Example] = {}

    def errors(self, kind: str, categories: Collection[str] | None = None) -> Hits:
        """The segments with errors that are fixed, persisting, changed or new."""
        found = [
            (place, focus)
            for place, events in self._changes.events.items()
            if (
                focus := [
                    at
                    for at, it in enumerate(events)
                    if it.kind == kind and (categories is None or it.category in categories)
                ]
            )
        ]
        return Hits(len(found), lambda at: Hit(self._example(found[at][0]), found[at][1]))

    def segments(self, numbers: Sequence[int]) -> Hits:
        return Hits(len(numbers), lambda at: Hit(self._example(self._ledger.places[numbers[at]])))

    def side_by_side(self, number: int, remarks: tuple[str, str], *, better: bool) -> Hit:
        """With a remark after each version's name. With no known error, the differences are marked."""
        example = self._example(self._ledger.places[number])
        source, old, new, *rest = example.passages
        if not example.errors:
            edits = find_edits(old.text, new.text)
            old = old._replace(marks=[(*it.mt_span, 0) for it in edits if it.old], corrected=not better)
            new = new._replace(marks=[(*it.post_edit_span, 0) for it in edits if it.new], corrected=better)
        sides = (
            it._replace(label=f"{it.label}, {remark}") for it, remark in zip((old, new), remarks, strict=True)
        )
        return Hit(example._replace(passages=(source, *sides, *rest)))

    def _example(self, place: int) -> Example:
        if place not in self._examples:
            self._examples[place] = self._make(place)
        return self._examples[place]

    def _make(self, place: int) -> Example:
        ledger, events = self._ledger, self._changes.events.get(place, [])
        segment, (source, target) = ledger.segments[place], ledger.languages
        before = [
            (*span, at)
            for at, it in enumerate(events)
            if it.kind != NEW
            for span in it.verdict.errors[it.position].mt
        ]
        # A passage shows either what is wrong or what is right, and a wrong word matters more.
        wrong = [(*span, at) for at, it in enumerate(events) if it.kind != Fate.FIXED for span in it.spans]
        fixed = [(*span, at) for at, it in enumerate(events) if it.kind == Fate.FIXED for span in it.spans]
        old, new = (ledger.output(name, place) or "" for name in (self._old, self._new))
        post_edits = dict.fromkeys(it.verdict.post_edit for it in events if it.kind != NEW)
        passages = (
            Passage("Source", segment.source, source),
            Passage(self._old, old, target, before),
            Passage(self._new, new, target, wrong or fixed, corrected=not wrong),
            *(Passage("Post-edit", text, target) for text in post_edits if text and text not in (old, new)),
            *(Passage("Reference", text, target) for text in segment.references if text),
        )
        return Example(
            segment.number, self._new, "", passages, tuple(f"{it.kind}: {it.category}" for it in events)
        )
