"""The judging screen: it turns from output to output, and passes keys to the mode that it is in."""

import asyncio
from collections.abc import Callable, Iterator
from functools import partial

from textual import events, on
from textual.app import ComposeResult, SuspendNotSupported
from textual.content import Content
from textual.message import Message

from mtcore.base.errors import UserError
from workbench.judging.adviser import Advice, Adviser
from workbench.judging.advisers import Advisers
from workbench.judging.placeholders import lacking
from workbench.judging.session import Session
from workbench.records import BAD_REFERENCE, BAD_SOURCE, PLACEHOLDER, Status
from workbench.taxonomy import Category
from workbench.tui import actions
from workbench.tui.judging.advice import AdviceFeed
from workbench.tui.judging.desk import Desk, Pointed
from workbench.tui.judging.editor import Editor
from workbench.tui.judging.explaining import Explaining
from workbench.tui.judging.external import edit_outside
from workbench.tui.judging.forms import Forms
from workbench.tui.judging.linking import LinkFeed
from workbench.tui.judging.marking import Marking
from workbench.tui.judging.modes import Mode, Tagging
from workbench.tui.judging.picker import CategoryPicker
from workbench.tui.judging.status import editing_hint, status_line
from workbench.tui.lines import Choices, Lines
from workbench.tui.screen import ActionScreen, Command
from workbench.tui.texts import Texts

_NOT_SAVED = "Not saved: "


class _FromThread(Message):
    def __init__(self, run: Callable[[], object]) -> None:
        super().__init__()
        self.run = run


class JudgingScreen(ActionScreen):
    AUTO_FOCUS = ""  # The mode decides.
    current: Mode

    def __init__(self, session: Session, adviser: Advisers) -> None:
        super().__init__()
        self.session = session
        self.advice = AdviceFeed(self, adviser)
        self.links = LinkFeed(self)
        self.marking = Marking(self)
        self._forms, self._explaining = Forms(self), Explaining(self)
        self._notice: str | None = None
        self._is_alarm = False
        self.opened = asyncio.Event()
        self._status = Lines("status")
        texts = Texts(self.marking.drag, self.draw)
        errors = Choices(lambda index: self.current.click_error(index), "errors")
        self.desk = Desk(session, texts, errors, CategoryPicker(self._category_clicked))

    def compose(self) -> ComposeResult:
        yield from (self._status, self.desk, self.hint, self.key_bar)

    def on_mount(self) -> None:
        session = self.session
        session.tally.on_count = lambda: self.post_message(_FromThread(self._draw_status))
        session.drafts.on_failure = lambda error: self.post_message(
            _FromThread(partial(self.notice, f"{_NOT_SAVED}{error}"))
        )
        self.turned()
        self.opened.set()
        if self is not self.workbench.judging or not self.workbench.opening:
            self.call_after_refresh(self.start)

    def start(self) -> None:
        """Begin what runs in the background, once the screen is in view."""
        self.session.tally.start()
        self.advice.start()
        self.links.start()

    def on_unmount(self) -> None:
        self.advice.stop()
        self.links.stop()

    def on_resize(self) -> None:
        self.draw()
        self.call_after_refresh(self.draw)  # The editor wraps its text only once it has its new width.

    def handlers(self) -> tuple[object, ...]:
        return self.current, self, self.marking, self._forms, self._explaining, self.workbench.panes, self.app

    def offers(self, action: actions.Action) -> bool:
        sheet, history, pointed = self.session.sheet, self.session.history, self.current.pointed
        has_reference = any(text is not None for text in sheet.item.segment.references)
        return {
            "close": False,
            "scroll_texts_down": self.desk.is_crowded,
            "retag": bool(sheet.errors),
            "why": self._explaining.is_possible,
            "explain": self._explaining.is_possible and bool(sheet.errors) and self.mode == actions.EDITING,
            "alternatives": self._explaining.is_possible,
            "undo": bool(history.done),
            "redo": bool(history.undone),
            "revert": sheet.is_changed,
            "reuse": bool(self.desk.view.earlier),
            "reference": has_reference and not self.session.options.hide_reference,
            "flag_reference": has_reference and not self.session.options.hide_reference,
            "extend_right": pointed is not None and pointed.span[0] < pointed.span[1],
        }.get(action.id, True)

    def commands(self) -> Iterator[Command]:
        yield from super().commands()
        sheet, mode = self.session.sheet, self.current
        if isinstance(mode, Tagging):
            for category in self.session.study.taxonomy.categories:
                yield Command(f"Tag as {category.name}", partial(mode.choose, category), category.key or "")
        elif self.mode == actions.EDITING:
            for tag in lacking(sheet.item.segment.source, sheet.post_edit):
                yield Command(f"Insert the inline tag {tag}", partial(self.desk.editor.insert, tag))

    async def take_key(self, event: events.Key) -> bool:
        self.read_editor()
        if self._notice:
            self._notice = None
            self.draw()
        if not event.key.endswith(("+up", "+down")):
            self.desk.texts.follow()
        if await super().take_key(event):
            return True
        if event.key == "ctrl+c" and self.desk.editor.selection.is_empty:
            self.say(f"To quit, press {self.workbench.keymap.shown('leave')}.")
        self.current.type(event)
        return self.mode != actions.EDITING

    def turned(self) -> None:
        """The session has another output in hand."""
        session, view = self.session, self.desk.view
        view.neighbours = session.neighbour(-1), session.neighbour(1)
        view.earlier, view.reuse_key = session.earlier_post_edit(), self.workbench.keymap.shown("reuse")
        view.missed_terms, view.links = (), session.own_links()
        has_tags = bool(PLACEHOLDER.search(session.sheet.item.segment.source))
        self.desk.editor.open(session.sheet.post_edit, has_tags=has_tags)
        if (carried := session.sheet.item.carried) and not session.sheet.is_changed:
            self.desk.editor.place_cursor(min((start for start, _ in carried.new_in_post_edit), default=0))
        self.desk.texts.follow()
        self.select(None)
        self.advice.update()
        self.links.update()
        self.arm_guard()

    def select(self, index: int | None) -> None:
        """Tag an error, or with None go back to the editor."""
        if index is None:
            self.desk.picker.rest(self.session.study.taxonomy)
            self.enter(Mode(self))
        else:
            mode = Tagging(self, index)
            self.enter(mode)
            self.advice.rank(mode.error, mode.rank)

    def enter(self, mode: Mode) -> None:
        self.current, self.mode = mode, mode.name
        self.draw()
        self.set_focus(self.desk.editor if mode.name == actions.EDITING else None, scroll_visible=False)

    def draw(self, dragged: Pointed | None = None) -> None:
        if not self.desk.is_attached:  # A drawing that was put off may come after the screen has closed.
            return
        mode = self.current
        self._draw_status()
        self.desk.draw(mode.selected, dragged or mode.pointed, picking=isinstance(mode, Tagging))
        self.say(self._notice or mode.hint(), alarm=bool(self._notice) and self._is_alarm)
        self.key_bar.draw()

    def editing_hint(self) -> str:
        return editing_hint(self.session, self.workbench.keymap)

    def status_line(self) -> Content:
        return status_line(self.session, self.size.width - 2)

    def notice(self, message: str, *, alarm: bool = True) -> None:
        """It stays until the next key."""
        self._notice, self._is_alarm = message, alarm
        self.draw()

    def take_advice(self, advice: Advice | None) -> None:
        """Suggestions for the present post-edit, or None if there will be none."""
        sheet, mode, before = self.session.sheet, self.current, self.session.sheet.errors
        self._explaining.prepare()
        terms, self.desk.view.missed_terms = (
            self.desk.view.missed_terms,
            advice.missed_terms if advice else (),
        )
        if not sheet.awaits_suggestions and list(terms) == list(self.desk.view.missed_terms):
            return
        if sheet.awaits_suggestions:
            # While an error is selected, the list holds still.
            holds_still = advice is None or (mode.selected is not None and not sheet.untagged())
            sheet.suggest(sheet.suggested() if advice is None or holds_still else advice.errors)
        if sheet.errors != before:
            self.session.keep_draft()
            if mode.selected is not None:
                self.select(min(mode.selected, len(sheet.errors) - 1) if sheet.errors else None)
        self.links.update()
        self.draw()

    async def action_confirm(self) -> None:
        if not self.workbench.guard.admits():
            return
        sheet = self.session.sheet
        seen = [error.category for error in sheet.errors]
        await self.advice.settle()
        if untagged := sheet.untagged():
            self.select(untagged[0])
        elif seen == [error.category for error in sheet.errors]:  # Nobody confirms tags unseen.
            with self.explaining(_NOT_SAVED):
                behind = len(self.session.behind)
                self.session.confirm()
                self.advice.adviser.ask(Adviser.learn, sheet.as_judgment(Status.CONFIRMED))
                self.turned()
                if behind and not self.session.behind and sheet.item.carried:
                    key = self.workbench.keymap.shown("compare")
                    self.notice(
                        f"Caught up with the judged sample. {key} compares the versions.", alarm=False
                    )

    def action_skip(self) -> None:
        if self.workbench.guard.admits():
            with self.explaining(_NOT_SAVED):
                self.session.skip()
                self.turned()

    async def action_retag(self) -> None:
        await self._retag(last=False)

    async def action_retag_last(self) -> None:
        await self._retag(last=True)

    def action_next(self) -> None:
        self._turn(partial(self.session.step), "This is the last translation.")

    def action_previous(self) -> None:
        self._turn(partial(self.session.step, backwards=True), "This is the first translation.")

    def action_undo(self) -> None:
        self._turn(self.session.undo, "There is nothing to undo.")

    def action_redo(self) -> None:
        self._turn(self.session.redo, "There is nothing to redo.")

    def action_revert(self) -> None:
        with self.session.changing() as sheet:
            sheet.restore(sheet.stored)
        self._show_work()

    def action_reuse(self) -> None:
        if earlier := self.desk.view.earlier:
            self.overwrite(earlier)
        else:
            self.say("You have post-edited no other output of this source.")

    def action_external(self) -> None:
        post_edit, failure = self.session.sheet.post_edit, None
        try:
            with self.app.suspend():
                try:
                    post_edit = edit_outside(post_edit)
                except UserError as error:  # Raised in here, it would leave the screen suspended.
                    failure = error
        except SuspendNotSupported:
            raise UserError("this terminal cannot be lent to an editor") from None
        if failure:
            raise failure
        self.session.effort.touch()
        self.overwrite(post_edit)

    def action_flag_source(self) -> None:
        self._flag(BAD_SOURCE)

    def action_flag_reference(self) -> None:
        self._flag(BAD_REFERENCE)

    def action_reference(self) -> None:
        if self.session.options.hide_reference:
            self.say("This study keeps the reference hidden.")
        else:
            self.desk.view.reference = not self.desk.view.reference
            self.draw()

    def action_context(self) -> None:
        self.desk.view.context = not self.desk.shows_context
        self.draw()
        if self.desk.view.context and not self.desk.shows_context:
            self.say("This segment has no neighbours in its document.")

    def action_scroll_texts_up(self) -> None:
        self.desk.texts.scroll_all(-1)

    def action_scroll_texts_down(self) -> None:
        self.desk.texts.scroll_all(1)

    @on(Editor.Changed)
    def read_editor(self) -> None:
        """Also called after keys, since the editor's message about them may still be on its way."""
        editor = self.desk.editor
        if editor.post_edit != self.session.sheet.post_edit:
            with self.session.changing(run=editor.word_number) as sheet:
                sheet.edit(editor.post_edit)
            self.advice.update()
            self.draw()

    @on(Editor.SelectionChanged)
    def _follow_cursor(self) -> None:
        desk = self.desk
        if (desk.is_crowded or desk.view.links) and desk.editor.post_edit == self.session.sheet.post_edit:
            self.draw()

    @on(Editor.TagKept)
    def _explain_tags(self) -> None:
        self.notice(
            "Inline tags are protected. To move one, select it, cut with ctrl+x and paste with ctrl+v."
        )

    @on(events.DescendantFocus)
    def _editor_clicked(self) -> None:
        if self.focused is self.desk.editor and self.mode != actions.EDITING:
            self.select(None)

    @on(_FromThread)
    def _run(self, message: _FromThread) -> None:
        message.run()

    def _category_clicked(self, category: Category) -> None:
        if isinstance(self.current, Tagging):
            self.current.choose(category)
        else:
            self.say("Select an error first, then its category.")

    async def _retag(self, *, last: bool) -> None:
        await self.advice.settle()
        if errors := self.session.sheet.errors:
            self.select(len(errors) - 1 if last else 0)
        else:
            key = self.workbench.keymap.shown("mark")
            self.say(f"No error yet. Correct the post-edit, or mark words with {key}.")

    def _turn(self, move: Callable[[], bool], refusal: str) -> None:
        before = self.session.sheet.item
        with self.explaining(_NOT_SAVED):
            if not move():
                self.say(refusal)
            elif (before.segment, before.systems) == (
                self.session.sheet.item.segment,
                self.session.sheet.item.systems,
            ):
                self._show_work()
            else:
                self.turned()

    def _flag(self, flag: str) -> None:
        with self.session.changing() as sheet:
            sheet.toggle_flag(flag)
        self.draw()

    def overwrite(self, post_edit: str) -> None:
        with self.session.changing() as sheet:
            sheet.edit(post_edit)
        self._show_work()

    def _show_work(self) -> None:
        self.desk.editor.overwrite(self.session.sheet.post_edit)
        self.select(None)
        self.advice.update()

    def _draw_status(self) -> None:
        self._status.show([self.status_line()])
