"""Outputs on which judges, or two copies of one judge's work, differ."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from workbench.analysis.agreement import match
from workbench.analysis.ledger import severity_of
from workbench.judging.worksheet import noted
from workbench.records import Judgment, Segment, Status
from workbench.study import Study
from workbench.study.judgments import Thread, prevailing, thread_of
from workbench.study.marks import Mark
from workbench.study.threads import rivals_of

SETTLED = "(settled)"
"""The judge of a settlement. Under a person's own name it would displace their original."""


@dataclass(frozen=True)
class Dispute:
    segment: Segment
    system: str
    sides: tuple[Judgment, ...]
    overruled: tuple[Judgment, ...] = ()
    """The sides that gave way in a merge to the same judge's later work."""
    settlement: Judgment | None = None
    draft: Judgment | None = None
    """An unfinished settlement."""

    @property
    def is_open(self) -> bool:
        """A judge who has since changed their mind opens it again."""
        if self.settlement is None:
            return True
        seen = _settled_by(self.settlement)  # One from another tool names none, and closes the case.
        return bool(seen) and not seen.issuperset(map(_id, self.sides))

    def contested(self, side: Judgment) -> set[int]:
        """The errors of a side that some other side does not have."""
        return {at for other in self.sides if other is not side for at in _unshared(side, other)}

    def settled_as(self, side: Judgment, by: str) -> Judgment:
        """A settlement with the content of `side`. It is of a rated system if the sides are."""
        earlier, rated = self.settlement, self.system if any(it.system for it in self.sides) else None
        return replace(
            side,
            judge=earlier.judge if earlier else SETTLED,
            system=earlier.system if earlier else rated,
            status=Status.CONFIRMED if side.status is Status.CONFIRMED else Status.SKIPPED,
            settled=True,
            seconds=None,
            keystrokes=None,
            extra={**side.extra, "settled_by": by, "settles": list(map(_id, self.sides))},
            revision=None,
        )


def find_disputes(study: Study, systems: Sequence[str]) -> list[Dispute]:
    """Settled ones too. The conflicts of merges come first."""
    rows = study.database.run(
        "SELECT segment FROM revisions WHERE status != 'draft' GROUP BY segment, mt HAVING count(*) > 1"
    )
    found: dict[tuple[str, ...], Dispute] = {}
    for number in sorted({number for (number,) in rows}):
        for it in hearings(study, number, systems):
            if it.overruled or (it.settlement and it.sides) or any(it.contested(side) for side in it.sides):
                found.setdefault(tuple(map(_id, it.sides)), it)
    # Within a segment the order is the texts', which does not give their systems away.
    return sorted(found.values(), key=lambda it: (not it.overruled, it.segment.number, it.sides[0].mt))


def hearings(study: Study, number: int, systems: Sequence[str]) -> Iterator[Dispute]:
    """All that the judges say about each of these systems' outputs of a segment, alike or not."""
    segment, revisions = study.segment(number), study.judgments.revisions([number])
    assert segment is not None
    threads: defaultdict[Thread, list[Judgment]] = defaultdict(list)
    for it in revisions:
        if it.status is not Status.DRAFT:
            threads[thread_of(it)].append(it)
    for system, output in study.outputs_of_segment(number).items():
        if system not in systems:
            continue
        heads = prevailing([it[-1] for it in threads.values()], system, output.text)
        sides, overruled = [], []
        for head in heads:
            rivals = rivals_of(head, threads[thread_of(head)])
            if head.settled:  # Two copies may each have settled it. The later one must know of the other.
                sides += rivals if _settled_by(head).issuperset(map(_id, rivals)) else [head, *rivals]
            elif rivals or head.status is Status.CONFIRMED:
                sides += [head, *rivals]
            overruled += rivals
        settlements = (it for it in heads if it.settled and it.status.is_verdict)
        drafts = (it for it in revisions if it.status is Status.DRAFT and it.settled and it.mt == output.text)
        yield Dispute(
            segment,
            system,
            tuple(sides),
            tuple(overruled),
            max(settlements, key=_time, default=None),
            next((it for it in drafts if it.system in (system, None)), None),
        )


def _unshared(ours: Judgment, theirs: Judgment) -> list[int]:
    one, other = (
        {
            at: Mark(it.category or "", it.mt_spans, (), it.source_spans, severity_of(it.severity))
            for at, it in enumerate(side.errors)
        }
        for side in (ours, theirs)
    )
    return [
        i
        for i, j in match(one, other)
        if i >= 0 and (j < 0 or (one[i].category, one[i].severity) != (other[j].category, other[j].severity))
    ]


def _settled_by(settlement: Judgment) -> set[str]:
    """The ids of the sides that it was made on."""
    return set(noted(settlement, "settles", tuple[str, ...]))


def _id(judgment: Judgment) -> str:
    assert judgment.revision is not None
    return judgment.revision.id


def _time(judgment: Judgment) -> datetime:
    assert judgment.revision is not None
    return judgment.revision.time
