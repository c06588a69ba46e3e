"""What the keys mean when the judge is not typing the post-edit."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from textual import events

from workbench.edits.errors import operations
from workbench.edits.spans import overlap, solid, united
from workbench.judging.reshaping import Pointer, nudge, pieces
from workbench.judging.worksheet import SEVERITIES
from workbench.records import Error, Span
from workbench.taxonomy import Category
from workbench.tui import actions
from workbench.tui.judging.desk import POST_EDIT, SOURCE, TRANSLATION, Pointed

if TYPE_CHECKING:
    from workbench.tui.judging.screen import JudgingScreen

_WORDS_A_LINE = 10


class Mode:
    """Editing: keys that are no action go to the editor."""

    name = actions.EDITING
    selected: int | None = None

    def __init__(self, screen: "JudgingScreen") -> None:
        self.screen = screen
        self.session, self.sheet = screen.session, screen.session.sheet
        self.key = screen.workbench.keymap.shown

    @property
    def pointed(self) -> Pointed | None:
        return None

    def hint(self) -> str:
        if self.sheet.untagged() and not self.screen.advice.is_ready:
            return f"Suggestions are still loading. {self.key('retag').capitalize()} tags without them."
        return self.screen.editing_hint()

    def type(self, event: events.Key) -> None:
        """A key that is no action."""

    def click_error(self, index: int) -> None:
        self.screen.select(index)

    def action_cancel(self) -> None:
        self.screen.select(None)


class Tagging(Mode):
    """An error is selected. Letters find its category, and a whole key gives it at once."""

    name = actions.TAGGING
    selected: int

    def __init__(self, screen: "JudgingScreen", index: int) -> None:
        super().__init__(screen)
        self.selected = index
        self._picker = screen.desk.picker
        self._query, self._browsed = "", False
        self._former = self.error.category
        fitting = operations(self.error, self.sheet.item.mt, self.sheet.post_edit)
        self._likeliest: Sequence[str] = [it.name for it in self.session.study.taxonomy.search("", fitting)]
        self._search()

    @property
    def error(self) -> Error:
        return self.sheet.errors[self.selected]

    def rank(self, likeliest: Sequence[str]) -> None:
        """Order the categories, unless the judge is already choosing."""
        if self is self.screen.current and not self._browsed:
            self._likeliest = likeliest
            self._search()

    def hint(self) -> str:
        arrows, number = f"{self.key('left')} {self.key('right')}", self.selected + 1
        resize = (
            f"move its start, {self.key('extend_right')} its end" if solid(self.error.mt_spans) else "move it"
        )
        return (
            f"Error {number} of {len(self.sheet.errors)}. {arrows} {resize}; {self.key('cancel')} goes back."
        )

    def type(self, event: events.Key) -> None:
        if event.key == "backspace":
            self._query = self._query[:-1]
        elif event.is_printable and event.character:
            self._query = (self._query + event.character).lstrip()
        else:
            return
        self._browsed = True
        self._search()
        found = self._picker.category
        is_key = found and (found.key or "").casefold() == self._query.casefold() != ""
        # The key may turn out to be the start of a name, as `ad` is of adverb.
        category = found.name if found and is_key else self._former
        if category != self.error.category:
            with self.session.changing(run=self):
                self.selected = self.sheet.amend(self.selected, category=category)
        self.screen.draw()

    def choose(self, category: Category) -> None:
        """Tag the error, and go on to one that has no tag, or else back to the editor."""
        with self.session.changing(run=self):
            self.sheet.amend(self.selected, category=category.name)
        self.screen.select(next(iter(self.sheet.untagged()), None))

    def amend(self, **changes: Any) -> None:
        self._reshape(partial(self.sheet.amend, self.selected, **changes))

    def resize(self, span: Span) -> None:
        """Redraw the part of the error that `span` overlaps."""
        others = [other for other in self.error.mt_spans if not overlap(other, span)]
        self._reshape(partial(self.sheet.resize, self.selected, tuple(sorted([*others, span]))))

    def action_accept(self) -> None:
        if category := self._picker.category:
            self.choose(category)

    def action_up(self) -> None:
        self._browse(-1)

    def action_down(self) -> None:
        self._browse(1)

    def action_next_error(self) -> None:
        self._leave_for(1)

    def action_previous_error(self) -> None:
        self._leave_for(-1)

    def action_left(self) -> None:
        self._nudge(-1, end=False)

    def action_right(self) -> None:
        self._nudge(1, end=False)

    def action_extend_left(self) -> None:
        self._nudge(-1, end=True)

    def action_extend_right(self) -> None:
        self._nudge(1, end=True)

    def action_severity(self) -> None:
        cycle = [*SEVERITIES, None]
        current = (self.error.severity or "").casefold()
        self.amend(severity=cycle[cycle.index(current) + 1 if current in cycle else 0])

    def action_source_words(self) -> None:
        self.screen.marking.point_to_source(self.selected)

    def action_dismiss_error(self) -> None:
        with self.session.changing():
            self.sheet.dismiss(self.selected)
        self.screen.select(min(self.selected, len(self.sheet.errors) - 1) if self.sheet.errors else None)

    def action_merge(self) -> None:
        if len(self.sheet.errors) == 1:
            self.screen.say("There is no other error to merge with.")
        elif len(self.sheet.errors) == 2:
            self._reshape(partial(self.sheet.merge, self.selected, 1 - self.selected))
        else:
            self.screen.enter(Merging(self.screen, self.selected))

    def action_split(self) -> None:
        words, new_words = map(self.screen.advice.words, (self.sheet.item.mt, self.sheet.post_edit))
        old, new = pieces(self.error.mt_spans, words), pieces(self.error.post_edit_spans, new_words)
        side, parts = (TRANSLATION, old) if len(old) > 1 else (POST_EDIT, new)
        places = [(start, start) for start, _ in parts[1:]]

        def split_at(place: Span) -> None:
            count = places.index(place) + 1
            counts = (count, max(round(count * len(new) / len(old)), 1)) if parts is old else (1, count)
            self._reshape(partial(self.sheet.split, self.selected, words, new_words, counts))

        if not places:
            self.screen.say("An error of one word cannot be split.")
        elif len(places) == 1:
            split_at(places[0])
        else:
            self.screen.enter(
                Pointing(self.screen, side, Pointer(places), "Split where?", split_at, self.selected)
            )

    def _search(self) -> None:
        likeliest = [*filter(None, [self._former]), *self._likeliest]
        self._picker.search(self.session.study.taxonomy, self._query, likeliest)

    def _browse(self, steps: int) -> None:
        self._browsed = True
        self._picker.choices.move(steps)

    def _leave_for(self, steps: int) -> None:
        if self._browsed and (category := self._picker.category):
            with self.session.changing(run=self):
                self.sheet.amend(self.selected, category=category.name)
        self.screen.select((self.selected + steps) % len(self.sheet.errors))

    def _nudge(self, steps: int, *, end: bool) -> None:
        parts = list(self.error.mt_spans)
        if parts:
            index = -1 if end else 0
            parts[index] = nudge(parts[index], self.screen.advice.words(self.sheet.item.mt), steps, end=end)
            self._reshape(partial(self.sheet.resize, self.selected, united(parts)))

    def _reshape(self, change: Callable[[], int]) -> None:
        with self.session.changing():
            index = change()
        self.screen.select(index)


class Merging(Mode):
    """The highlight is on the error to merge with."""

    name = actions.MERGING
    selected: int

    def __init__(self, screen: "JudgingScreen", index: int) -> None:
        super().__init__(screen)
        self._first = index
        self.selected = index + 1 if index + 1 < len(self.sheet.errors) else index - 1

    def hint(self) -> str:
        question = f"Merge error {self._first + 1} with error {self.selected + 1}?"
        return f"{question} {self.key('next_error').capitalize()} chooses another."

    def click_error(self, index: int) -> None:
        if index != self._first:
            with self.session.changing():
                index = self.sheet.merge(self._first, index)
        self.screen.select(index)

    def action_accept(self) -> None:
        self.click_error(self.selected)

    def action_cancel(self) -> None:
        self.screen.select(self._first)

    def action_next_error(self) -> None:
        self._move(1)

    def action_previous_error(self) -> None:
        self._move(-1)

    action_down, action_up = action_next_error, action_previous_error

    def _move(self, steps: int) -> None:
        self.selected = (self.selected + steps) % len(self.sheet.errors)
        if self.selected == self._first:
            self._move(steps)
        self.screen.draw()


class Pointing(Mode):
    """The judge chooses words, or a place between them."""

    name = actions.POINTING

    def __init__(
        self,
        screen: "JudgingScreen",
        side: str,
        pointer: Pointer,
        question: str,
        then: Callable[[Span], object],
        selected: int | None = None,
    ) -> None:
        super().__init__(screen)
        self.side, self.pointer, self.selected = side, pointer, selected
        self._question, self._then = question, then

    @property
    def pointed(self) -> Pointed:
        return Pointed(self.side, self.pointer.span)

    def hint(self) -> str:
        start, end = self.pointer.span
        extend = f", {self.key('extend_right')} selects more" * (start < end)
        optional = f"; {self.key('cancel')} for none" * (self.side == SOURCE)
        return f"{self._question} {self.key('left')} {self.key('right')} move{extend}{optional}."

    def action_accept(self) -> None:
        self._then(self.pointer.span)

    def action_cancel(self) -> None:
        self.screen.select(self.selected)

    def action_left(self) -> None:
        self._move(-1)

    def action_right(self) -> None:
        self._move(1)

    def action_up(self) -> None:
        self._move(-_WORDS_A_LINE)

    def action_down(self) -> None:
        self._move(_WORDS_A_LINE)

    def action_extend_left(self) -> None:
        self._move(-1, extend=True)

    def action_extend_right(self) -> None:
        self._move(1, extend=True)

    def _move(self, steps: int, *, extend: bool = False) -> None:
        self.pointer.move(steps, extend=extend)
        self.screen.draw()
