"""The judging screen: it shows the output in hand, and passes keys to its mode and its handlers."""

import asyncio
from collections.abc import Iterator
from functools import partial

from textual import events, on
from textual.app import ComposeResult
from textual.content import Content

from workbench.judging.advisers import Advisers
from workbench.judging.placeholders import lacking
from workbench.judging.session import Session
from workbench.records import PLACEHOLDER
from workbench.taxonomy import Category
from workbench.tui import actions
from workbench.tui.judging.advice import AdviceFeed
from workbench.tui.judging.desk import Desk, Pointed
from workbench.tui.judging.editor import Editor
from workbench.tui.judging.explaining import Explaining
from workbench.tui.judging.forms import Forms
from workbench.tui.judging.linking import LinkFeed
from workbench.tui.judging.marking import Marking
from workbench.tui.judging.modes import Mode, Tagging
from workbench.tui.judging.picker import CategoryPicker
from workbench.tui.judging.rewriting import Rewriting
from workbench.tui.judging.status import editing_hint, status_line
from workbench.tui.judging.turning import Turning
from workbench.tui.lines import Choices, Lines
from workbench.tui.screen import NOT_SAVED, ActionScreen, Command
from workbench.tui.texts import TextKeys, Texts


class JudgingScreen(TextKeys, ActionScreen):
    AUTO_FOCUS = ""  # The mode decides.
    current: Mode

    def __init__(self, session: Session, advisers: Advisers) -> None:
        super().__init__()
        self.session, self.advisers = session, advisers
        self.advice, self.links = AdviceFeed(self), LinkFeed(self)
        self.marking, self.explaining = Marking(self), Explaining(self)
        self._handlers = self.marking, self.explaining, Turning(self), Rewriting(self), Forms(self)
        self._notice: str | None = None
        self._is_alarm = False
        self.opened = asyncio.Event()
        self._status = Lines("status")
        self.texts = Texts(self.marking.drag, self.draw)
        errors = Choices(lambda index: self.current.click_error(index), "errors")
        self.desk = Desk(session, self.texts, errors, CategoryPicker(self._category_clicked))

    def compose(self) -> ComposeResult:
        yield from (self._status, self.desk, self.hint, self.key_bar)

    def on_mount(self) -> None:
        session = self.session
        session.tally.on_count = lambda: self.call_later(self._draw_status)
        session.drafts.on_failure = lambda error: self.call_later(self.notice, f"{NOT_SAVED}{error}")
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
        return self.current, self, *self._handlers, self.workbench.panes, self.app

    def offers(self, action: actions.Action) -> bool:
        sheet, history, pointed = self.session.sheet, self.session.history, self.current.pointed
        has_reference = any(text is not None for text in sheet.item.segment.references)
        return {
            "close": False,
            "scroll_texts_down": self.desk.is_crowded,
            "retag": bool(sheet.errors),
            "merge": len(sheet.errors) > 1,
            "why": self.explaining.is_possible,
            "explain": self.explaining.is_possible and bool(sheet.errors) and self.mode == actions.EDITING,
            "alternatives": self.explaining.is_possible,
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
            self.texts.follow()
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
        self.texts.follow()
        self.select(None)
        self.advice.update()
        self.links.update()
        self.arm_guard()

    def overwrite(self, post_edit: str) -> None:
        with self.session.changing() as sheet:
            sheet.edit(post_edit)
        self.show_work()

    def show_work(self) -> None:
        """The worksheet has changed, and not by typing."""
        self.desk.editor.overwrite(self.session.sheet.post_edit)
        self.select(None)
        self.advice.update()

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

    async def action_retag(self) -> None:
        await self._retag(last=False)

    async def action_retag_last(self) -> None:
        await self._retag(last=True)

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
        self.notice("Inline tags are protected. To move one, select it and use ctrl+x and ctrl+v.")

    @on(events.DescendantFocus)
    def _editor_clicked(self) -> None:
        if self.focused is self.desk.editor and self.mode != actions.EDITING:
            self.select(None)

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

    def _draw_status(self) -> None:
        self._status.show([self.status_line()])
