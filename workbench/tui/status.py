"""The top line, which says where the judge is, and the hint, which says what comes next."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.content import Content
from textual.widgets import Static

from mtcore.base.terminal import printable
from workbench.judging.session import Session
from workbench.records import Status


class StatusBar(HorizontalGroup):
    def compose(self) -> ComposeResult:
        yield Static(id="place", markup=False)
        yield Static(id="progress", markup=False)

    def show(self, session: Session) -> None:
        sheet, segment = session.sheet, session.sheet.item.segment
        status = sheet.item.judgment.status
        state = "draft" if sheet.is_changed else "unjudged" if status is Status.DRAFT else status.value
        details = [state]
        if session.alternatives > 1:
            details.append(f"translation {session.position + 1} of {session.alternatives}")
        if len(session.systems) == 1:  # Among several, a name would sway the judge.
            details += session.systems
        details += filter(None, (segment.document, session.study.path.name))
        place = Content.assemble((f"Segment {segment.number}", "bold"), printable(" · ".join(["", *details])))
        self.get_child_by_id("place", Static).update(place)
        self.get_child_by_id("progress", Static).update(
            Content.assemble(f"{session.judge} · ", (f"{session.done:,} of {session.total:,} judged", "bold"))
        )


def hint(session: Session, selected: int | None) -> str:
    sheet = session.sheet
    if selected is not None:
        return f"Tag error {selected + 1} of {len(sheet.errors)}."
    if untagged := len(sheet.untagged()):
        return f"When the post-edit is done, press Enter to tag {_errors(untagged)}."
    if sheet.item.is_judged and not sheet.is_changed:
        if session.done == session.total:
            return "All judged. Quit, and run 'workbench report' for the counts."
        return "Already judged. Enter goes to the next unjudged translation."
    if sheet.errors:
        return f"Enter confirms {_errors(len(sheet.errors))}."
    return "Correct as little as you can. Enter now records: no error."


def _errors(count: int) -> str:
    return f"{count} error{'s' * (count != 1)}"
