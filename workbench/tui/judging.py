"""The judging screen. The judge is either editing the post-edit or tagging a selected error."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.events import DescendantFocus
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer, Static

from mtcore.base.errors import UserError
from mtcore.base.terminal import printable
from workbench.edits.errors import operations
from workbench.judging.guard import EnterGuard
from workbench.judging.session import Session
from workbench.tui import actions
from workbench.tui.editor import Editor
from workbench.tui.help import HelpScreen
from workbench.tui.status import StatusBar, hint
from workbench.tui.tagging import CategoryPicker, ErrorList
from workbench.tui.texts import Texts


class SaveFailed(Message):
    def __init__(self, error: UserError) -> None:
        super().__init__()
        self.error = error


class JudgingScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = "Editor"
    BINDINGS: ClassVar[list[BindingType]] = [*actions.bindings(), Binding("ctrl+c", "copy", show=False)]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (130, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (36, "-tall")]  # noqa: RUF012

    def __init__(self, session: Session, guard: EnterGuard) -> None:
        super().__init__()
        self.session = session
        self.selected: int | None = None
        """The index of the error that is being tagged."""
        self._guard = guard
        self._warned_of_loss = False
        self._status = StatusBar()
        self._texts = Texts()
        self._editor = Editor()
        self._errors = ErrorList()
        self._picker = CategoryPicker(session.study.taxonomy)
        self._hint = Static(id="hint", markup=False)

    def compose(self) -> ComposeResult:
        yield self._status
        with Container(id="desk"):
            yield Vertical(self._texts, self._editor, self._errors, id="sheet")
            yield self._picker
        yield self._hint
        yield Footer()

    def on_mount(self) -> None:
        self.session.drafts.on_failure = lambda error: self.post_message(SaveFailed(error))
        self._open()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        mode = actions.EDITING if self.selected is None else actions.TAGGING
        return mode in actions.MODES.get(action, (mode,))

    def action_confirm(self) -> None:
        if not self._guard.admits():
            return
        self._read_editor()
        if untagged := self.session.sheet.untagged():
            self._select(untagged[0])
            return
        with self._saving():
            self.session.confirm()
            self._open()

    @on(CategoryPicker.Picked)
    def action_choose(self) -> None:
        sheet, category = self.session.sheet, self._picker.category
        if self.selected is not None and category:
            sheet.tag(self.selected, category.name)
            self.session.keep_draft()
            self._select(next(iter(sheet.untagged()), None))

    def action_join(self) -> None:
        sheet = self.session.sheet
        if not self.selected:
            self._say("The first error has none before it. Tab to the next one, and join that.")
            return
        sheet.join_with_previous(self.selected)
        self.session.keep_draft()
        joined = self.selected - 1
        self._select(next((index for index in sheet.untagged() if index >= joined), joined))

    def action_next_error(self) -> None:
        self._cycle(0 if self.selected is None else self.selected + 1)

    def action_previous_error(self) -> None:
        self._cycle((self.selected or 0) - 1)

    def action_next_category(self) -> None:
        self._picker.move(1)

    def action_previous_category(self) -> None:
        self._picker.move(-1)

    def action_edit(self) -> None:
        self._select(None)

    def action_revert(self) -> None:
        self._read_editor()
        self.session.sheet.revert()
        self.session.keep_draft()
        self._editor.overwrite(self.session.sheet.post_edit)
        self._draw()

    def action_next(self) -> None:
        self._turn(backwards=False)

    def action_previous(self) -> None:
        self._turn(backwards=True)

    def action_texts_up(self) -> None:
        self._texts.scroll_page_up(animate=False)

    def action_texts_down(self) -> None:
        self._texts.scroll_page_down(animate=False)

    def action_copy(self) -> None:
        if selection := self.get_selected_text():
            self.app.copy_to_clipboard(selection)
        else:
            self._say("To quit, press ctrl+q.")

    def action_help(self) -> None:
        self.app.push_screen(HelpScreen())

    def action_leave(self) -> None:
        self._read_editor()
        try:
            self.session.drafts.flush()
        except UserError as error:
            if not self._warned_of_loss:
                self._warned_of_loss = True
                self._say(f"Not saved: {error}. Quit again to leave without it.", alarm=True)
                return
        self.app.exit()

    @on(Editor.Changed)
    def _read_editor(self) -> None:
        if self._editor.post_edit != self.session.sheet.post_edit:
            self.session.sheet.edit(self._editor.post_edit)
            self.session.keep_draft()
            self._select(None)

    @on(ErrorList.OptionSelected)
    def _error_clicked(self, event: ErrorList.OptionSelected) -> None:
        self._cycle(event.option_index)

    @on(DescendantFocus)
    def _editor_clicked(self) -> None:
        if self.focused is self._editor:
            self._select(None)

    @on(SaveFailed)
    def _report_failure(self, message: SaveFailed) -> None:
        self._say(f"Not saved: {message.error}", alarm=True)

    @contextmanager
    def _saving(self) -> Iterator[None]:
        """Whatever fails to reach the disk stays on the screen, with the reason."""
        try:
            yield
        except UserError as error:
            self._report_failure(SaveFailed(error))

    def _turn(self, *, backwards: bool) -> None:
        self._read_editor()
        with self._saving():
            if self.session.step(backwards=backwards):
                self._open()
            else:
                self._say(f"This is the {'first' if backwards else 'last'} translation.")

    def _cycle(self, index: int) -> None:
        self._read_editor()
        if errors := self.session.sheet.errors:
            self._select(index % len(errors))
        else:
            self._say("There is no error to tag yet. Correct the post-edit first.")

    def _open(self) -> None:
        self._warned_of_loss = False
        self._texts.open(self.session.sheet)
        self._editor.open(self.session.sheet.post_edit)
        self._select(None)
        # Once for keys that are already waiting, and again when the judge can see the text.
        self._guard.arm()
        self.call_after_refresh(self._guard.arm)

    def _select(self, index: int | None) -> None:
        sheet, previous, self.selected = self.session.sheet, self.selected, index
        self.set_class(index is not None, "-tagging")
        if index is not None:
            error = sheet.errors[index]
            self._picker.offer(operations(error, sheet.item.mt, sheet.post_edit), error.category)
            self.set_focus(self._picker.search)
            self.call_after_refresh(self._texts.reveal_changes)
        elif previous is not None:
            self.set_focus(self._editor)
            self._picker.rest()
        self._draw()

    def _draw(self) -> None:
        self._status.show(self.session)
        self._texts.show(self.session.sheet, self.selected)
        self._errors.show(self.session.sheet, self.selected)
        self._say(hint(self.session, self.selected))

    def _say(self, message: str, *, alarm: bool = False) -> None:
        self._hint.update(printable(message))
        self._hint.set_class(alarm, "-alarm")
