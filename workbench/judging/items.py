"""The outputs that a judge has to judge, each with what the study holds about it."""

from collections.abc import Collection, Container
from dataclasses import dataclass, replace

from workbench.analysis.carry.proposal import Carried, carry_in
from workbench.analysis.carry.vouching import vouches_for
from workbench.records import Judgment, Segment, Status
from workbench.study import Study
from workbench.study.listing import standing


@dataclass(frozen=True)
class Item:
    """An output text of a segment. It is judged once for all the `systems` that produced it."""

    segment: Segment
    systems: tuple[str, ...]
    judgment: Judgment
    """What the study holds, or an empty draft. With no revision, it is not in the judge's own thread."""
    draft: Judgment | None = None
    carried: Carried | None = None
    """Where `judgment` comes from, if it is carried over from another output."""

    @property
    def mt(self) -> str:
        return self.judgment.mt

    @property
    def is_judged(self) -> bool:
        return self.judgment.status.is_verdict


def items_of(study: Study, number: int, judge: str, systems: Container[str | None]) -> list[Item]:
    """The distinct outputs that these systems have for a segment."""
    segment = study.segment(number)
    if segment is None:
        return []
    current = study.judgments.current(number)
    drafts = {(it.mt, it.system): it for it in current if it.status is Status.DRAFT and it.judge == judge}
    items: dict[tuple[str, str | None], Item] = {}
    for system, output in study.outputs_of_segment(number).items():
        if system not in systems:
            continue
        rated = system if (output.text, system) in drafts else None
        blank = Judgment(number, output.text, judge, Status.DRAFT, system=rated)
        judgment = standing(current, judge, system, output.text) or blank
        if vouches_for(current, judge, output.text):
            judgment = replace(blank, status=Status.CONFIRMED, post_edit=output.text)
        if judgment.judge != judge:
            judgment = replace(judgment, judge=judge, seconds=None, keystrokes=None, revision=None)
        thread = judgment.mt, judgment.system
        alike = items[thread].systems if thread in items else ()
        items[thread] = Item(segment, (*alike, system), judgment, drafts.get(thread))
    return list(items.values())


def carried_over(study: Study, item: Item, systems: Collection[str]) -> Item:
    """If the study holds nothing on it: with the judgment of another output, where that saves work."""
    blank = item.judgment
    if blank.status is not Status.DRAFT:
        return item
    carried = carry_in(study, blank.segment, blank.mt, blank.judge, systems)
    if not (carried and _saves_work(carried)):
        return item
    return replace(item, judgment=replace(carried.judgment, system=blank.system), carried=carried)


def _saves_work(carried: Carried) -> bool:
    """With no error to tag and mostly new wording, an output is better read afresh."""
    unseen = sum(end - start for start, end in carried.new_wording)
    return bool(carried.judgment.errors) or 2 * unseen <= len(carried.judgment.mt)
