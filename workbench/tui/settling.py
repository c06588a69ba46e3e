"""The screen on which disagreements between judges, and the conflicts of merges, are settled."""

from collections.abc import Awaitable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from textual import events
from textual.content import Content
from textual.widget import Widget

from mtcore.base.errors import UserError
from workbench.analysis.agreement import Agreement, Level, Pairing
from workbench.analysis.ledger import Ledger
from workbench.analysis.selection import Selection
from workbench.judging.background import Watcher
from workbench.judging.disputes import Dispute, find_disputes
from workbench.judging.revising import Revising
from workbench.judging.session import Session
from workbench.judging.settling import Settling
from workbench.judging.worksheet import Work
from workbench.records import Judgment, Status
from workbench.study import Study
from workbench.tui.actions import SETTLING, Action
from workbench.tui.content import MUTED, Annotated, error_lines, plain, word_diff
from workbench.tui.lines import Lines
from workbench.tui.pane import Pane, label
from workbench.tui.revising import RevisionScreen
from workbench.tui.texts import Passage


class _Found(NamedTuple):
    disputes: list[Dispute]
    agreement: Agreement | None


class SettleScreen(Pane):
    mode = SETTLING
    about = (
        "A settlement counts in place of the judges' own judgments, which are kept, and from which\n"
        "agreement is still measured. ≠ stands before an error that some other side does not have."
    )

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.settling: Settling | None = None
        self.is_loading = True
        self._session = session
        self._side = 0
        self._agreement = Lines("agreement")

    def body(self) -> Sequence[Widget]:
        return [self._agreement, self.texts]

    def on_mount(self) -> None:
        self._watcher = Watcher(
            self._session.study.path, self._find, lambda it: self.call_later(self._take, it)
        )

    def on_unmount(self) -> None:
        self._watcher.stop()

    def offers(self, action: Action) -> bool:
        if action.id == "undo":
            return bool(self.settling and self.settling.can_undo)
        if action.id == "scroll_texts_down":
            return self.is_crowded
        return bool(self.settling) or action.id not in ("take", "amend", "next_dispute", "previous_dispute")

    async def take_key(self, event: events.Key) -> bool:
        if await super().take_key(event):
            return True
        sides = self.settling.dispute.sides if self.settling else ()
        if event.key in [str(at + 1) for at in range(len(sides))]:
            with self.saving():
                self._settle_as(int(event.key) - 1)
        return True

    def draw(self) -> None:
        if not (settling := self.settling):
            self.draw_status("Disagreements", right="reading…" * self.is_loading)
            self.say(
                ""
                if self.is_loading
                else "There is nothing to settle: no two verdicts on a translation differ."
            )
            return
        dispute, left = settling.dispute, sum(it.is_open for it in settling.disputes)
        self._side = min(self._side, len(dispute.sides) - 1)
        self.draw_passages(list(self._passages(dispute)), self.size.height - 4)
        details = [f"Segment {dispute.segment.number}", "open" if dispute.is_open else "settled"]
        details += [dispute.system] * self.workbench.panes.shows_names
        title = "Conflict" if dispute.overruled else "Disagreement"
        self.draw_status(
            f"{title} {settling.position + 1:,} of {len(settling.disputes):,}", details, f"{left:,} open"
        )
        key, sides = self.workbench.keymap.shown, len(dispute.sides)
        if dispute.draft:
            self.say(f"There is an unfinished settlement; {key('amend')} continues it.")
        elif not left:
            self.say("All are settled. Taking another side changes the settlement.")
        else:
            digits = {1: "1", 2: "1 or 2"}.get(sides, f"1 to {min(sides, 9)}")
            self.say(f"{digits} takes that side. {key('up')} {key('down')} choose one to read, or to edit.")

    def action_take(self) -> None:
        with self.saving():
            self._settle_as(self._side)

    async def action_amend(self) -> None:
        if not (settling := self.settling):
            return
        dispute, side = settling.dispute, settling.dispute.sides[self._side]
        start = replace(dispute.settled_as(side, self._session.judge), status=Status.CONFIRMED)
        session = Revising(self._session, dispute.segment.number, dispute.system, start, dispute.draft)

        def closed() -> None:
            if session.verdict:
                settling.settled(session.verdict)
            settling.reread()
            self._turned()

        screen = RevisionScreen(self.workbench, session, side.judge)
        screen.on_closed = closed
        await self.app.push_screen(screen)

    def action_undo(self) -> None:
        if self.settling and self.settling.undo():
            self._turned()
        else:
            self.say("There is nothing to undo.")

    def action_next_dispute(self) -> None:
        self._step(1)

    def action_previous_dispute(self) -> None:
        self._step(-1)

    def action_up(self) -> None:
        self._choose(-1)

    def action_down(self) -> None:
        self._choose(1)

    def action_agreement(self) -> Awaitable[None]:
        from workbench.tui.statistics import StatisticsScreen

        screen = StatisticsScreen(self._session, named=self.workbench.panes.shows_names)
        screen.wanted = "All pairs of judges"
        return self.app.push_screen(screen)

    def _find(self, study: Study) -> _Found:
        report = Pairing(Ledger(study, Selection(self._session.systems))).report()
        return _Found(find_disputes(study, self._session.systems), report.overall if report else None)

    def _take(self, found: _Found | Exception) -> None:
        """The list is read once it has anything, so that it holds still under the keys."""
        if self.settling:
            return
        self.is_loading = False
        if isinstance(found, UserError):
            self.say(str(found), alarm=True)
            return
        if isinstance(found, Exception):
            raise found
        if found.disputes:
            self._watcher.stop()
            self.settling = Settling(self._session.study, self._session.judge, found.disputes)
        if it := found.agreement:
            levels = {"has errors": it.has_errors, "spans": it.spans, "categories": it.categories}
            figures = (f"{name} {_share(level)}" for name, level in levels.items() if level.share)
            self._agreement.show([Content(f"Agreed: {' · '.join(figures)}")])
        self._turned()

    def _settle_as(self, side: int) -> None:
        if self.settling and self.workbench.guard.admits():
            self.settling.take(self.settling.dispute.sides[side])
            self._turned()

    def _step(self, steps: int) -> None:
        if self.settling:
            self.settling.step(steps)
            self._turned()

    def _choose(self, steps: int) -> None:
        if self.settling:
            self._side = (self._side + steps) % len(self.settling.dispute.sides)
            self.draw()

    def _turned(self) -> None:
        self._side = 0
        self.texts.follow()
        self.draw()
        self.arm_guard()

    def _passages(self, dispute: Dispute) -> Iterator[Passage]:
        chosen = dispute.sides[self._side]
        starts = [
            chosen.errors[at].mt_spans[0][0] for at in dispute.contested(chosen) if chosen.errors[at].mt_spans
        ]
        focus = min(starts, default=0)
        yield from self.source_passages(dispute.segment, focus / max(len(chosen.mt), 1))
        for at, side in enumerate(dispute.sides):
            name = f"{'▸' if side is chosen else ' '}{at + 1} {side.judge}"
            yield from self._side_passages(dispute, side, name, focus, optional=side is not chosen)
        if dispute.settlement:
            yield from self._side_passages(dispute, dispute.settlement, "Settled", focus, optional=True)

    def _side_passages(
        self, dispute: Dispute, side: Judgment, name: str, focus: int, *, optional: bool
    ) -> Iterator[Passage]:
        """Its errors, then its post-edit, which may give way."""
        work, width = Work.of(side), self.size.width
        contested = set() if side is dispute.settlement else dispute.contested(side)
        listed = error_lines(
            dispute.segment.source, side.mt, work.post_edit, side.errors, width, pending=False
        )
        lines = [
            Content.assemble(("≠ ", "bold $text-warning") if at in contested else "  ", line)
            for at, line in enumerate(listed)
        ] or [Content("  No error" if side.status is Status.CONFIRMED else f"  {side.status.capitalize()}")]
        remarks = [*work.flags, *filter(None, [work.note])]
        if side.revision and any(it.judge == side.judge for it in dispute.overruled):
            fate = "gave way in a merge" if any(side is it for it in dispute.overruled) else "the later one"
            remarks.insert(0, f"{side.revision.time.astimezone():%Y-%m-%d %H:%M}, {fate}")
        lines += [plain(f"  {' · '.join(remarks)}").stylize(f"italic {MUTED}")] * bool(remarks)
        yield Passage(name[1:], label(name), Annotated(Content("\n").join(lines)))
        changes = word_diff(side.mt, work.post_edit, side.errors, None, focus)
        yield Passage(f"{name[1:]} text", "", changes, optional)


def _share(level: Level) -> str:
    assert level.share
    return f"{level.share.value:.0%}" + (f" (κ {level.kappa.value:.2f})" if level.kappa else "")
