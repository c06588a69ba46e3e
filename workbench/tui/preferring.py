"""The screen on which a judge chooses the better of two translations, blind."""

from textual import events

from workbench.edits.diff import find_edits
from workbench.judging.preferring import Preferring
from workbench.records import Outcome
from workbench.tui.actions import PREFERRING, Action
from workbench.tui.content import contrasted
from workbench.tui.pane import Pane
from workbench.tui.texts import Passage
from workbench.validation import plural

_ANSWERS = ("first_better", "second_better", "tie", "skip")


class PreferScreen(Pane):
    mode = PREFERRING
    about = (
        "Which translation would you rather be given? The words in which they differ are underlined.\n"
        "The sides are shuffled for each pair, and identical translations tie without being shown."
    )

    def __init__(self, preferring: Preferring) -> None:
        super().__init__()
        self.preferring = preferring

    def on_mount(self) -> None:
        self.arm_guard()

    def on_screen_suspend(self) -> None:
        self.preferring.effort.pause()

    def offers(self, action: Action) -> bool:
        if action.id in _ANSWERS:
            return self.preferring.pair is not None
        return {"undo": self.preferring.can_undo, "scroll_texts_down": self.is_crowded}.get(action.id, True)

    async def take_key(self, event: events.Key) -> bool:
        self.preferring.effort.touch()
        return await super().take_key(event)

    def draw(self) -> None:
        pair, key = self.preferring.pair, self.workbench.keymap.shown
        pairs, segments = self.preferring.progress
        progress = f"{self.workbench.session.judge} · {plural(pairs, 'pair')} · {plural(segments, 'segment')}"
        if pair is None:
            self.draw_passages([], 0)
            self.draw_status("Which is better?", right=progress)
            self.say("No pair is left. 'workbench report' gives the result.")
            return
        edits = find_edits(*pair.texts, ())
        first = contrasted(pair.texts[0], [it.mt_span for it in edits])
        second = contrasted(pair.texts[1], [it.post_edit_span for it in edits])
        passages = [
            *self.source_passages(pair.segment, (first.focus or 0) / max(len(first.content), 1)),
            Passage("first", f"First ({key('first_better')})"[:11], first),
            Passage("second", f"Second ({key('second_better')})"[:11], second),
        ]
        self.draw_passages(passages, self.size.height - 3)
        self.draw_status("Which is better?", [f"Segment {pair.segment.number}"], progress)
        self.say("The words in which they differ are underlined.")

    def action_first_better(self) -> None:
        self._answer(Outcome.BETTER)

    def action_second_better(self) -> None:
        self._answer(Outcome.WORSE)

    def action_tie(self) -> None:
        self._answer(Outcome.TIE)

    def action_skip(self) -> None:
        self._answer(None)

    def action_undo(self) -> None:
        if self.preferring.undo():
            self._turned()
        else:
            self.say("There is nothing to undo.")

    def _answer(self, outcome: Outcome | None) -> None:
        if self.workbench.guard.admits():
            with self.saving():
                self.preferring.choose(outcome)
                self._turned()

    def _turned(self) -> None:
        self.texts.follow()
        self.draw()
        self.arm_guard()
