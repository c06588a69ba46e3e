"""Outputs that need no judging, since the judge wrote the very text as a post-edit."""

from collections.abc import Sequence

from workbench.analysis.carry.fates import is_fully_edited
from workbench.analysis.counts import speaking
from workbench.records import Judgment, Status


def vouches_for(judgments: Sequence[Judgment], judge: str, mt: str) -> bool:
    """Whether, by a segment's current judgments, the report counts `mt` as the judge's and free of errors."""
    if any(it.mt == mt and it.status.is_verdict for it in judgments):
        return False
    confirmed = [it for it in judgments if it.status is Status.CONFIRMED]
    return any(
        it.judge == judge
        and it.post_edit == mt
        and it in speaking([other for other in confirmed if other.mt == it.mt])
        and is_fully_edited(it.mt, mt, it.errors)
        for it in confirmed
    )
