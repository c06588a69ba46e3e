"""One output in a judge's hands."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import msgspec

from workbench.edits.diff import find_edits
from workbench.edits.errors import complete, follow, join
from workbench.edits.links import is_one_sided
from workbench.edits.spans import any_overlap
from workbench.judging.items import Item
from workbench.judging.reshaping import coincide, cut
from workbench.records import Error, Judgment, Span, Spans, Status

T = TypeVar("T")
SEVERITIES = ("minor", "major", "critical", "neutral")
_SUGGESTED = "suggested"


@dataclass(frozen=True)
class Work:
    """All that a judge can change about an output."""

    post_edit: str
    errors: tuple[Error, ...] = ()
    note: str | None = None
    flags: tuple[str, ...] = ()
    dismissed: Spans = ()
    """Where the translation was edited, and the judge says that it is no error."""

    @classmethod
    def of(cls, judgment: Judgment) -> "Work":
        return cls(
            judgment.mt if judgment.post_edit is None else judgment.post_edit,
            _ordered(judgment.errors),
            judgment.note,
            noted(judgment, "flags", tuple[str, ...]),
            noted(judgment, "dismissed", tuple[Span, ...]),
        )


def noted(judgment: Judgment, key: str, kind: type[tuple[T, ...]]) -> tuple[T, ...]:
    """A list in its `extra`. An imported record may use the key for something else, which counts as none."""
    try:
        return msgspec.convert(judgment.extra.get(key, ()), kind)
    except msgspec.ValidationError:
        return ()


def is_suggested(error: Error) -> bool:
    """Whether the next suggestions may replace it. Once the judge touches an error, it is theirs."""
    return bool(error.extra.get(_SUGGESTED))


class Worksheet:
    """Methods that reshape errors return the index of the one that results."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self.stored = Work.of(item.judgment)
        self.work = Work.of(item.draft) if item.draft else self.stored
        self._advised: str | None = self.post_edit
        if not (item.draft or item.is_judged):  # A proposal may leave some edits with no tag.
            kept = [error for error in self.errors if error.category or not error.post_edit_spans]
            loose = [error for error in complete(kept, item.mt, self.post_edit) if error not in kept]
            self._set([*kept, *self._admitted(loose)])
            self.stored = self.work
        self._doubt()

    @property
    def post_edit(self) -> str:
        return self.work.post_edit

    @property
    def errors(self) -> tuple[Error, ...]:
        return self.work.errors

    @property
    def is_changed(self) -> bool:
        """Whether it differs from what the study holds."""
        return self.work != self.stored

    @property
    def awaits_suggestions(self) -> bool:
        return self._advised != self.post_edit

    def untagged(self) -> list[int]:
        return [index for index, error in enumerate(self.errors) if error.category is None]

    def suggested(self) -> list[Error]:
        return list(filter(is_suggested, self.errors))

    def restore(self, work: Work) -> None:
        self.work, self._advised = work, work.post_edit
        self._doubt()

    def edit(self, post_edit: str) -> None:
        """Tags follow their edits. Until suggestions come, each new edit is an error with no tag."""
        if post_edit == self.post_edit:
            return
        mt = self.item.mt
        worth_keeping = (it for it in self.errors if it.category or not is_suggested(it))
        errors = follow(worth_keeping, mt, self.post_edit, post_edit)
        edited = [edit.mt_span for edit in find_edits(mt, post_edit, errors)]
        dismissed = tuple(span for span in self.work.dismissed if any_overlap([span], edited))
        self.work = replace(self.work, post_edit=post_edit, dismissed=dismissed)
        loose = [
            it for it in errors if it.post_edit_spans and it == Error(None, it.mt_spans, it.post_edit_spans)
        ]
        self._set([*(it for it in errors if it not in loose), *self._admitted(loose)])
        self._advised = None

    def suggest(self, suggestions: Sequence[Error]) -> None:
        """Take the suggestions for the present post-edit, wherever the judge has not decided."""
        was_changed, self._advised = self.is_changed, self.post_edit
        own = [error for error in self.errors if not is_suggested(error)]
        for index, error in enumerate(own):
            if not error.post_edit_spans:  # A mark, whose words may have been corrected since.
                gained = [span for it in suggestions if coincide(error, it) for span in it.post_edit_spans]
                own[index] = replace(error, post_edit_spans=tuple(gained))
        fresh = [it for it in suggestions if not any(coincide(it, error) for error in own)]
        if overruled := [it for it in suggestions if it not in fresh]:
            # The judge's error may be only a part of the suggested one.
            rest = (
                it for it in complete([*own, *fresh], self.item.mt, self.post_edit) if it not in own + fresh
            )
            fresh += [it for it in rest if any(coincide(it, other) for other in overruled)]
        self._set([*own, *self._admitted(fresh)])
        if not was_changed:
            self.stored = self.work

    def unsourced(self) -> list[Error]:
        """The suggested errors of missing or added words that have no source words."""
        return [it for it in self.suggested() if not it.source_spans and is_one_sided(it)]

    def suggest_sources(self, find: Callable[[Error], Spans]) -> None:
        was_changed, wanting = self.is_changed, self.unsourced()
        self._set(replace(it, source_spans=find(it)) if it in wanting else it for it in self.errors)
        if not was_changed:
            self.stored = self.work

    def amend(self, index: int, **changes: Any) -> int:
        """Give an error another category, severity, note or source spans."""
        return self._put(replace(self.errors[index], **changes), instead_of=[index])

    def mark(self, span: Span, category: str | None = None) -> int:
        """A new error at these words or this place of the translation."""
        return self._put(Error(category, (span,)), instead_of=[])

    def resize(self, index: int, spans: Spans) -> int:
        """Give an error other words. It swallows the errors that it now covers."""
        swallowed = [
            position
            for position, other in enumerate(self.errors)
            if position != index
            and other.mt_spans
            and all(
                any(start <= first < end and last <= end for start, end in spans)
                for first, last in other.mt_spans
            )
        ]
        error = self.errors[index]
        for position in swallowed:
            error = join(error, self.errors[position])
        return self._put(replace(error, mt_spans=spans), instead_of=[index, *swallowed])

    def merge(self, index: int, other: int) -> int:
        return self._put(join(self.errors[index], self.errors[other]), instead_of=[index, other])

    def split(
        self, index: int, words: Sequence[Span], new_words: Sequence[Span], counts: tuple[int, int]
    ) -> int:
        """Make two errors of one, after so many words of the translation and of the post-edit."""
        error = self.errors[index]
        old, new = cut(error.mt_spans, words, counts[0]), cut(error.post_edit_spans, new_words, counts[1])
        category = None if error.post_edit_spans else error.category
        second = Error(category, old[1], new[1], severity=error.severity)
        first = replace(error, category=category, mt_spans=old[0], post_edit_spans=new[0])
        return self._put(first, second, instead_of=[index])

    def muddle(self, category: str | None) -> int:
        """Make the whole translation one error."""
        edited = ((0, len(self.post_edit)),) if self.post_edit != self.item.mt else ()
        return self._put(
            Error(category, ((0, len(self.item.mt)),), edited), instead_of=range(len(self.errors))
        )

    def dismiss(self, index: int) -> None:
        """Delete an error. Its edit stays in the post-edit, and is not suggested again."""
        error = self.errors[index]
        if error.post_edit_spans:
            self.work = replace(self.work, dismissed=(*self.work.dismissed, *error.mt_spans))
        self._set([*self.errors[:index], *self.errors[index + 1 :]])

    def set_note(self, note: str | None) -> None:
        self.work = replace(self.work, note=note)

    def toggle_flag(self, flag: str) -> None:
        self.work = replace(self.work, flags=tuple(sorted({*self.work.flags} ^ {flag})))

    def as_judgment(self, status: Status) -> Judgment:
        stored, work = self.item.judgment, self.work
        unedited = work.post_edit == stored.mt
        # Errors that are only marked have no post-edit, which would count as a perfect HTER.
        no_post_edit = unedited and (bool(work.errors) or status is Status.SKIPPED)
        errors = work.errors
        if status.is_verdict:
            errors = tuple(_owned(error) for error in errors if error.category)
        extra = {key: value for key, value in stored.extra.items() if key not in ("flags", "dismissed")}
        if work.flags:
            extra["flags"] = list(work.flags)
        if work.dismissed:
            extra["dismissed"] = [list(span) for span in work.dismissed]
        post_edit = None if no_post_edit else work.post_edit
        return replace(
            stored,
            status=status,
            post_edit=post_edit,
            errors=errors,
            note=work.note,
            extra=extra,
            revision=None,
        )

    def _doubt(self) -> None:
        if any(map(is_suggested, self.errors)):
            self._advised = None

    def _admitted(self, suggestions: Iterable[Error]) -> list[Error]:
        return [
            replace(error, extra={**error.extra, _SUGGESTED: True})
            for error in suggestions
            if not any_overlap(error.mt_spans, self.work.dismissed)
        ]

    def _put(self, *errors: Error, instead_of: Sequence[int]) -> int:
        owned = list(map(_owned, errors))
        self._set([*(it for index, it in enumerate(self.errors) if index not in instead_of), *owned])
        return self.errors.index(owned[0])

    def _set(self, errors: Iterable[Error]) -> None:
        self.work = replace(self.work, errors=_ordered(errors))


def _ordered(errors: Iterable[Error]) -> tuple[Error, ...]:
    return tuple(sorted(errors, key=lambda error: (error.mt_spans[:1], error.post_edit_spans)))


def _owned(error: Error) -> Error:
    return replace(error, extra={key: value for key, value in error.extra.items() if key != _SUGGESTED})
