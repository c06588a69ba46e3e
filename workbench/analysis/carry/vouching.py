"""Outputs that need no judge, since one has written the very text as a post-edit."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from workbench.analysis.carry.fates import is_fully_edited
from workbench.analysis.counts import J, speaking
from workbench.records import Judgment, Status
from workbench.study.verdicts import Verdict, errors_of

Text = tuple[int, str]
"""A segment's number, and an output of it."""


def vouched(judged: Mapping[Text, Sequence[J]], outputs: set[Text]) -> Iterator[tuple[Text, str]]:
    """Each output with no verdict that equals a confirmed post-edit, with the judge who wrote that.

    It counts as free of errors, provided that each error which the judge marked was also edited.
    """
    unjudged = outputs - {text for text, own in judged.items() if any(it.status.is_verdict for it in own)}
    for own in judged.values() if unjudged else ():
        for it in speaking([it for it in own if it.status is Status.CONFIRMED]):
            if it.post_edit is not None and (text := (it.segment, it.post_edit)) in unjudged:
                errors = errors_of(it) if isinstance(it, Verdict) else it.errors
                if is_fully_edited(it.mt, it.post_edit, errors):
                    yield text, it.judge


def vouches_for(judgments: Iterable[Judgment], judge: str, mt: str) -> bool:
    """Whether, by one segment's current judgments, `mt` counts as this judge's and free of errors."""
    judged: defaultdict[Text, list[Judgment]] = defaultdict(list)
    for it in judgments:
        judged[it.segment, it.mt].append(it)
    return any(by == judge for _, by in vouched(judged, {(segment, mt) for segment, _ in judged}))
