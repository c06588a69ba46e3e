"""The screen that shows an error's cause and the model's alternatives, and tries fixes."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Literal, TypeVar

from textual.widget import Widget

from mtcore.base.errors import UserError
from mtcore.explain.values import Alternative, Rule
from workbench.analysis.causes.diagnosis import Finding
from workbench.analysis.causes.fixing import Mended
from workbench.analysis.causes.stored import Case
from workbench.engines.provenance import Provenance
from workbench.judging.diagnostician import Diagnostician
from workbench.tui.actions import EXPLAINING, Action
from workbench.tui.dialogs import Prompt
from workbench.tui.judging import evidence
from workbench.tui.judging.evidence import Entry, Offer
from workbench.tui.lines import Choices, RowKeys
from workbench.tui.pane import Pane
from workbench.tui.texts import Passage

if TYPE_CHECKING:
    from workbench.tui.judging.screen import JudgingScreen

T = TypeVar("T")


class CauseScreen(RowKeys, Pane):
    mode = EXPLAINING
    about = (
        "The model is asked for its translation with this one error corrected. Below are the rules\n"
        "behind the error, entries that may mend it, and the runners-up with their scores.\n"
        "A fix goes into a text file beside the study. The model stays as it is."
    )

    def __init__(self, judging: "JudgingScreen", made: Provenance, position: int | None) -> None:
        super().__init__()
        sheet = judging.session.sheet
        self._judging, self._made, self._advisers = judging, made, judging.advisers
        self._case = Case(sheet.item.segment.source, sheet.item.mt, sheet.post_edit, sheet.errors, position)
        self._finding: Finding | None = None
        self._offers: list[Offer] = []
        self._mended: list[Mended] = []
        self._fault: str | None = None
        self._waiting: asyncio.Task[None] | None = None
        self._shows_examples = self._shows_mended = False
        self._rows = Choices(self._highlight, "offers")
        self._rows.on_move = self._moved

    @property
    def is_loading(self) -> bool:
        return self._waiting is not None

    def body(self) -> Sequence[Widget]:
        return [self.texts, self._rows]

    def on_mount(self) -> None:
        self._examine()

    def on_unmount(self) -> None:
        if self._waiting:
            self._waiting.cancel()

    def offers(self, action: Action) -> bool:
        is_error = self._case.position is not None and self._finding is not None and not self.is_loading
        return {
            "accept": self._offer is not None,
            "add_entry": is_error,
            "block_rule": is_error and isinstance(self._offer, Rule),
            "next_error": len(self._case.errors) > (self._case.position is not None),
            "undo": bool(self._mended),
            "scroll_texts_down": self.is_crowded,
        }.get(action.id, True)

    def draw(self) -> None:
        case, finding, rows = self._case, self._finding, self.size.height - 3
        listed = min(
            len(self._offers), 1 if self._shows_examples else rows // (4 if case.position is not None else 2)
        )
        self._rows.set_height(listed)
        if finding:
            line = partial(evidence.offer_line, finding=finding, width=self.size.width)
            self._rows.offer(
                len(self._offers), lambda at: line(self._offers[at]), self._rows.highlighted or 0
            )
        self.draw_passages(self._passages(), rows - listed - bool(listed))
        details = [f"Segment {self._judging.session.sheet.item.segment.number}"]
        if case.position is not None:
            details += [f"error {case.position + 1} of {len(case.errors)}", case.error.category or "no tag"]
        title = "Alternatives" if case.position is None else "Cause"
        self.draw_status(title, details, "asking the model…" * self.is_loading)
        self.say(self._fault or self._hint(), alarm=bool(self._fault))

    def action_cancel(self) -> None:
        if self._shows_examples:
            self._moved()
        else:
            self.app.pop_screen()

    async def action_accept(self) -> None:
        match self._offer:
            case Alternative(text=text):
                self.app.pop_screen()
                self._judging.overwrite(text)
            case Rule():
                self._shows_examples = not self._shows_examples
                self.draw()
            case Entry():
                await self.action_add_entry()

    def action_next_error(self) -> None:
        self._turn(1)

    def action_previous_error(self) -> None:
        self._turn(-1)

    async def action_add_entry(self) -> None:
        def translate(source: str) -> Awaitable[None]:
            then = partial(self._mend, "add", source)
            return self.app.push_screen(Prompt(f"Translate “{source}” as", then, entry.target))

        entries = (it for it in (self._offer, *self._offers) if isinstance(it, Entry))
        entry = next(entries, Entry("", ""))
        if self._may_mend():
            title = "Source words of the new entry"
            await self.app.push_screen(Prompt(title, lambda it: it and translate(it), entry.source))

    def action_block_rule(self) -> None:
        if not isinstance(rule := self._offer, Rule):
            self.say("Highlight a rule to block it.")
        elif self._may_mend():
            self._mend("block", rule.source, rule.target)

    def action_undo(self) -> None:
        if self._mended and not self.is_loading:
            self._mended[-1].undo()
            self._mended.pop()
            self._moved()
            self.say("The fix is taken back.")
        else:
            self.say("There is no fix to take back.")

    @property
    def _offer(self) -> Offer | None:
        at = self._rows.highlighted
        return self._offers[at] if self._offers and at is not None else None

    def _passages(self) -> list[Passage]:
        case, finding, offer = self._case, self._finding, self._offer
        examples = finding.rules[offer] if finding and isinstance(offer, Rule) else []
        if self._shows_examples:
            return list(evidence.example_passages(examples))
        passages = list(evidence.case_passages(case, finding))
        if finding:
            passages += evidence.cause_passages(case, finding)
        if self._shows_mended:
            passages += evidence.mended_passages(case, self._mended[-1].text)
        elif isinstance(offer, Alternative):
            passages.append(evidence.alternative_passage(case, offer))
        else:
            passages += evidence.example_passages(examples[:1])
        return passages

    def _hint(self) -> str:
        key = self.workbench.keymap.shown
        enter = key("accept").capitalize()
        if self._shows_mended:
            return (
                f"Saved in {self._mended[-1].path.name}. From judging, {key('regenerate')} makes a version."
            )
        match self._offer:
            case Alternative():
                return f"{enter} makes it the post-edit, in place of yours."
            case Rule() if self._shows_examples:
                return "Linked words bear the same number."
            case Rule():
                return f"{enter} shows more of its training sentences; {key('block_rule')} blocks it."
            case Entry():
                return f"{enter} adds it to the dictionary, once you have checked both sides."
        return "" if self.is_loading else "The model has no other translation."

    def _highlight(self, index: int) -> None:
        self._rows.highlighted = index
        self._moved()

    def _moved(self) -> None:
        self._shows_examples = self._shows_mended = False
        self._fault = self._fault if self._finding is None else None
        self.texts.follow()
        self.draw()

    def _turn(self, steps: int) -> None:
        case = self._case
        if case.errors and not (self.is_loading and self._finding):  # A fix is on its way.
            position = 0 if case.position is None else (case.position + steps) % len(case.errors)
            self._case = case._replace(position=position)
            self._examine()

    def _examine(self) -> None:
        def take(finding: Finding) -> None:
            self._finding, self._offers = finding, evidence.offers_of(self._case, finding)

        self._finding, self._offers, self._rows.highlighted = None, [], None
        self._wait_for(self._advisers.ask(Diagnostician.examine, self._made, self._case), take)

    def _may_mend(self) -> bool:
        if self._case.position is None:
            self.say("A fix is made on an error. Correct the post-edit first.")
        return self._case.position is not None and not self.is_loading

    def _mend(self, action: Literal["add", "block"], source: str, target: str) -> None:
        def take(mended: Mended) -> None:
            self._mended.append(mended)
            self._shows_mended = True

        if target:
            fix = action, source, target, self._case.source
            self._wait_for(self._advisers.ask(Diagnostician.mend, self._made, fix), take)

    def _wait_for(self, answer: Future[T], take: Callable[[T], None]) -> None:
        async def wait() -> None:
            try:
                take(await asyncio.wrap_future(answer))
            except UserError as error:
                self._fault = str(error)
            self._waiting = None
            self.draw()

        self.on_unmount()
        self._fault, self._waiting = None, asyncio.create_task(wait())
        self._moved()
