"""Which judgments count. Only confirmed ones do, and a segment counts once however many judged it."""

from collections.abc import Sequence
from typing import TypeVar

from workbench.records import Judgment, Status
from workbench.study.contents import Row
from workbench.study.verdicts import Verdict

J = TypeVar("J", Judgment, Verdict)


def counted(row: Row) -> list[Judgment]:
    """The judgments that speak for an output."""
    return speaking([judgment for judgment in row.judgments if judgment.status is Status.CONFIRMED])


def speaking(confirmed: Sequence[J]) -> list[J]:
    """A settled judgment replaces the other judges'."""
    return [judgment for judgment in confirmed if judgment.settled] or list(confirmed)
