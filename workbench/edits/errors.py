"""Grouping edits into errors, and keeping the judge's tags while the post-edit changes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from workbench.edits.diff import Edit, find_edits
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
    """`errors`, and an untagged one for whatever edits they leave out, from left to right."""
    errors = list(errors)
    loose = [edit for edit in find_edits(mt, post_edit) if not any(covers(error, edit) for error in errors)]
    return sorted([*errors, *group_edits(loose)], key=lambda error: error.mt_spans)


def follow(errors: Iterable[Error], mt: str, before: str, after: str) -> list[Error]:
    """The errors once the post-edit has gone from `before` to `after`.

    A tag stays while the same words of the translation are edited. A mark with no edit always stays.
    """
    old_edits = find_edits(mt, before)
    new_edits = {edit.mt_span: edit for edit in find_edits(mt, after)}
    kept = []
    for error in errors:
        own = [edit for edit in old_edits if covers(error, edit)]
        standing = [new_edits[edit.mt_span] for edit in own if edit.mt_span in new_edits]
        if not own:
            gained = [
                edit.post_edit_span for edit in new_edits.values() if _marks(error.mt_spans, edit.mt_span)
            ]
            kept.append(replace(error, post_edit_spans=tuple(gained)))
        elif error.category is None and [error] == group_edits(own):
            continue  # Nothing in it is the judge's, so it is grouped afresh.
        elif len(standing) == len(own):
            kept.append(replace(error, post_edit_spans=tuple(edit.post_edit_span for edit in standing)))
        elif standing:
            kept.append(_covering(error, standing))
    return complete(kept, mt, after)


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
    return _marks(error.mt_spans, edit.mt_span) or _marks(error.post_edit_spans, edit.post_edit_span)


def excerpt(text: str, spans: Spans) -> str:
    return " … ".join(text[start:end] for start, end in spans if start < end)


def operations(error: Error, mt: str, post_edit: str) -> tuple[str, ...]:
    """The operations of the taxonomy that fit the shape of an error."""
    old, new = excerpt(mt, error.mt_spans), excerpt(post_edit, error.post_edit_spans)
    if not old or not new:
        return ("added",) if old else ("missing",)
    if old.casefold() == new.casefold():
        return ("reordering",) if len(error.mt_spans) > 1 or old == new else ("casing",)
    return "wrong", "inflection", "unknown"


def _marks(spans: Spans, span: Span) -> bool:
    return any(other == span or (other[0] < span[1] and span[0] < other[1]) for other in spans)


def _covering(error: Error, edits: Sequence[Edit]) -> Error:
    return replace(
        error,
        mt_spans=tuple(edit.mt_span for edit in edits),
        post_edit_spans=tuple(edit.post_edit_span for edit in edits),
    )
