"""Grouping edits into errors, and keeping the judge's tags while the post-edit changes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import attrgetter

from workbench.edits.diff import Edit, common, find_edits, gaps, keys, within
from workbench.edits.spans import solid
from workbench.edits.tokens import span_of, tokenise
from workbench.records import Error, Span, Spans


def group_edits(edits: Iterable[Edit]) -> list[Error]:
    """One untagged error for each edit; words deleted here and inserted there are one error."""
    groups: list[list[Edit]] = []
    unpaired: defaultdict[tuple[str, str], list[list[Edit]]] = defaultdict(list)
    for edit in edits:
        old, new = edit.old.casefold(), edit.new.casefold()
        if not (old and new) and unpaired[new, old]:
            unpaired[new, old].pop().append(edit)
        else:
            groups.append([edit])
            unpaired[old, new].append(groups[-1])
    return [_covering(Error(None), group) for group in groups]


def complete(errors: Iterable[Error], mt: str, post_edit: str) -> list[Error]:
    """`errors`, and an untagged one for whatever edits they leave out, from left to right.

    Incidental edits need no error.
    """
    errors = list(errors)
    edits = find_edits(mt, post_edit, errors)
    covered = {edit for error in errors for edit in edits_of(error, edits)}
    loose = [edit for edit in edits if not edit.incidental and edit not in covered]
    return sorted([*errors, *group_edits(loose)], key=lambda error: error.mt_spans)


def follow(errors: Iterable[Error], mt: str, before: str, after: str) -> list[Error]:
    """The errors once the post-edit has gone from `before` to `after`.

    A tag stays while the same words of the translation are edited. A mark with no edit always stays.
    """
    errors = list(errors)
    old_edits = find_edits(mt, before, errors)
    carry = _carrier(before, after)
    kept = []
    for error in errors:
        own = edits_of(error, old_edits)
        # An error in which nothing is the judge's is grouped afresh.
        if not (own and [error] == group_edits(own)):
            kept.append((replace(error, post_edit_spans=tuple(map(carry, error.post_edit_spans))), own))
    new_edits = find_edits(mt, after, [error for error, _ in kept])
    followed: list[Error] = []
    claimed: set[Edit] = set()
    for error, own in kept:
        standing = [edit for edit in edits_of(error, new_edits) if not (edit.incidental or edit in claimed)]
        if all(edit.incidental for edit in own):
            followed.append(replace(error, post_edit_spans=_grown(error.post_edit_spans, standing)))
            continue
        # Each edit goes to one error, lest two tags end up on the same words.
        claimed.update(standing)
        if [edit.mt_span for edit in standing] == [edit.mt_span for edit in own if not edit.incidental]:
            followed.append(replace(error, post_edit_spans=_grown(error.post_edit_spans, standing)))
        elif standing:
            followed.append(_covering(error, standing))
    return complete(followed, mt, after)


def _carrier(before: str, after: str) -> Callable[[Span], Span]:
    """Where a span of one version is in the next. Words that replace its own belong to it."""
    old, new = tokenise(before), tokenise(after)
    images: list[range] = []
    for left, right in gaps(common(keys(old), keys(new)), len(old), len(new)):
        images += [right] * len(left) + [range(right.stop, right.stop + 1)]

    def carry(span: Span) -> Span:
        inside = within(old, span)
        start = images[inside.start].start
        return span_of(new, range(start, images[inside[-1]].stop if inside else start))

    return carry


def _grown(spans: Spans, edits: Sequence[Edit]) -> Spans:
    """The edits' post-edit spans, or in their stead the wider ones that the judge or a word gave them."""
    wider = set(solid(spans))
    rest = {it.post_edit_span for it in edits if not _marks(tuple(wider), it.post_edit_span)}
    if wider == set(spans) and wider:  # The places that a move leaves empty were not listed before either.
        rest = set(solid(rest))
    return tuple(sorted(wider | rest))


def join(first: Error, second: Error) -> Error:
    """One error with the spans of both, and the first one's tag if it has one."""
    return replace(
        first,
        category=first.category or second.category,
        mt_spans=tuple(sorted({*first.mt_spans, *second.mt_spans})),
        post_edit_spans=tuple(sorted({*first.post_edit_spans, *second.post_edit_spans})),
        source_spans=tuple(sorted({*first.source_spans, *second.source_spans})),
        severity=first.severity or second.severity,
        note="; ".join(filter(None, (first.note, second.note))) or None,
        extra={**second.extra, **first.extra},
    )


def covers(error: Error, edit: Edit) -> bool:
    """Words decide. The place of an omission counts only for an error that names no words to go there."""
    if edit.old and _marks(error.mt_spans, edit.mt_span):
        return True
    if edit.new and _marks(error.post_edit_spans, edit.post_edit_span):
        return True
    unedited = not (error.post_edit_spans and solid(error.mt_spans))
    return unedited and not solid(error.post_edit_spans) and _marks(error.mt_spans, edit.mt_span)


def edits_of(error: Error, edits: Sequence[Edit]) -> list[Edit]:
    """Those of `find_edits` that the error covers."""
    near: set[int] = set()
    for side, spans in enumerate((error.mt_spans, error.post_edit_spans)):
        span_of_edit: Callable[[Edit], Span] = attrgetter(Edit._fields[side])
        for start, end in spans:
            first = bisect_left(edits, (start, start), key=span_of_edit)
            near.update(range(max(0, first - 1), bisect_left(edits, (end + 1, 0), key=span_of_edit)))
    return [edits[index] for index in sorted(near) if covers(error, edits[index])]


def disentangle(errors: Sequence[Error], mt: str, post_edit: str) -> list[Error]:
    """Drop errors that have no edit, and join those that share one, as two in the word `don't` do."""
    edits = [edit for edit in find_edits(mt, post_edit, errors) if not edit.incidental]
    kept: list[Error] = []
    owner: dict[Edit, int] = {}
    for error in errors:
        own = edits_of(error, edits)
        number = next((owner[edit] for edit in own if edit in owner), len(kept))
        owner.update(dict.fromkeys(own, number))
        if number < len(kept):
            kept[number] = join(kept[number], error)
        elif own:
            kept.append(error)
    return kept


def excerpt(text: str, spans: Spans) -> str:
    return " … ".join(text[start:end] for start, end in solid(spans))


def correction(error: Error, mt: str, post_edit: str) -> str:
    """Such as `on → for`, or the words alone where they are only marked."""
    old, new = excerpt(mt, error.mt_spans) or "∅", excerpt(post_edit, error.post_edit_spans) or "∅"
    return f"{old} → {new}" if error.post_edit_spans else old


def operations(error: Error, mt: str, post_edit: str) -> tuple[str, ...]:
    """The operations of the taxonomy that fit the shape of an error."""
    old, new = excerpt(mt, error.mt_spans), excerpt(post_edit, error.post_edit_spans)
    if not old or not new:
        return ("added",) if old else ("missing",)
    if old.casefold() == new.casefold():
        return ("reordering",) if len(error.mt_spans) > 1 or old == new else ("casing",)
    return "wrong", "inflection", "unknown"


def _marks(spans: Spans, span: Span) -> bool:
    start, end = span
    return any((a, b) == span or (a < b and a < end and start < b) for a, b in spans)


def _covering(error: Error, edits: Sequence[Edit]) -> Error:
    return replace(
        error,
        mt_spans=tuple(edit.mt_span for edit in edits),
        post_edit_spans=tuple(edit.post_edit_span for edit in edits),
    )
