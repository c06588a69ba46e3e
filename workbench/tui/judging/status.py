"""The top line, which says where the judge is, and the hint, which says what comes next."""

from textual.content import Content

from mtcore.base.terminal import printable
from workbench.judging.session import Session
from workbench.judging.worksheet import is_suggested
from workbench.records import Status
from workbench.tui.keymap import Keymap
from workbench.tui.lines import spread
from workbench.validation import plural


def status_line(session: Session, width: int) -> Content:
    sheet, item = session.sheet, session.sheet.item
    status = item.judgment.status
    details = ["draft" if sheet.is_changed else "unjudged" if status is Status.DRAFT else status.value]
    if session.behind:
        details.append(f"{len(session.behind):,} to catch up")
    if len(session.siblings) > 1:
        details.append(f"output {session.position + 1} of {len(session.siblings)}")
    details += [how.label for how in session.lessons()]
    if not session.is_blind:
        details.append(", ".join(item.systems))
    progress = [Content(printable(session.judge)).truncate(12, ellipsis=True)]
    if counts := session.tally.counts:
        progress.append(Content.styled("{:,} of {:,}".format(*counts), "bold"))
    if seconds := session.tally.seconds_left:
        progress.append(Content(f"{_duration(seconds)} left"))
    right = Content(" · ").join(progress)
    left = Content.assemble((f"Segment {item.segment.number}", "bold"), printable(" · ".join(["", *details])))
    for name in filter(None, (item.segment.document, session.study.path.name)):
        if (longer := left + printable(f" · {name}")).cell_length + right.cell_length + 2 <= width:
            left = longer
    return spread(left, right, width)


def editing_hint(session: Session, keymap: Keymap) -> str:
    sheet, enter = session.sheet, keymap.shown("confirm").capitalize()
    errors = plural(len(sheet.errors), "error")
    if sheet.item.is_judged and not sheet.is_changed:
        if sheet.item.judgment.status is Status.SKIPPED:
            return f"Skipped. {enter} confirms it after all, with {errors}."
        if session.tally.is_finished:
            return (
                f"All judged. Quit with {keymap.shown('leave')}, and run 'workbench report' for the counts."
            )
        return f"Already judged. {enter} goes to the next unjudged translation."
    if sheet.untagged() and not sheet.awaits_suggestions:
        return f"When the post-edit is done, press {enter} to tag what is left."
    if (carried := sheet.item.carried) and not sheet.is_changed:
        reading = "Read the highlighted new wording." if carried.new_wording else "No wording is new."
        return f"{reading} {enter} confirms {errors if sheet.errors else 'that it has no error'}."
    if sheet.errors:
        unchecked = any(map(is_suggested, sheet.errors)) or not (sheet.is_changed or sheet.item.is_judged)
        return f"{enter} confirms {errors}{', as suggested' * unchecked}."
    return f"Correct as little as you can. {enter} now records: no error."


def _duration(seconds: float) -> str:
    minutes = max(round(seconds / 60), 1)
    return f"{minutes} min" if minutes < 100 else f"{round(minutes / 60):,} h"
