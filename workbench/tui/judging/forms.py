"""The judging screen's actions that ask for something."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from mtcore.base.errors import UserError
from workbench.judging.adviser import Adviser
from workbench.judging.search import segment_number
from workbench.tui.judging.modes import Tagging
from workbench.tui.screen import Command

if TYPE_CHECKING:
    from workbench.tui.judging.screen import JudgingScreen


class Forms:
    def __init__(self, screen: "JudgingScreen") -> None:
        self._screen = screen
        self._session = screen.session

    def action_jump(self) -> Awaitable[None]:
        def jump(typed: str) -> None:
            if (number := segment_number(typed)) is not None:
                self._screen.workbench.open_output(number)
            elif typed:
                raise UserError(f"'{typed}' is no segment's number")

        return self._ask("Go to segment", jump, placeholder="Its number")

    def action_note(self) -> Awaitable[None]:
        mode = self._screen.current
        if isinstance(mode, Tagging):
            return self._ask(f"Note on error {mode.selected + 1}", self._set_note, mode.error.note or "")
        return self._ask("Note on this translation", self._set_note, self._session.sheet.work.note or "")

    def action_add_category(self) -> Awaitable[None]:
        def define(name: str, key: str) -> Awaitable[None]:
            return self._ask(f"Definition of {name}", partial(create, name, key), placeholder="Optional")

        def create(name: str, key: str, definition: str) -> None:
            category = self._session.study.categories.create(name, key, definition)
            self._taxonomy_changed(self._screen.current.selected, f"Added the category {category.name}.")

        def choose_key(name: str) -> Awaitable[None]:
            return self._ask(
                f"Key for {name}", partial(define, name), placeholder="One or two characters; optional"
            )

        return self._ask("Name of the new category", lambda name: name and choose_key(name))

    def action_rename_category(self) -> Awaitable[None]:
        from workbench.tui.dialogs import Menu

        def rename(old: str, new: str) -> None:
            self._session.rename_category(old, new)
            self._taxonomy_changed(None, f"Renamed {old} to {new}.")

        commands = (
            Command(it.name, partial(self._ask, "New name", partial(rename, it.name), it.name), it.key or "")
            for it in self._session.study.taxonomy.categories
        )
        return self._screen.app.push_screen(Menu("Rename which category?", commands))

    def _set_note(self, note: str) -> None:
        """On what is selected now, since suggestions may have regrouped the errors while it was typed."""
        if isinstance(mode := self._screen.current, Tagging):
            mode.amend(note=note or None)
        else:
            with self._session.changing() as sheet:
                sheet.set_note(note or None)
            self._screen.draw()

    def _taxonomy_changed(self, selected: int | None, message: str) -> None:
        self._screen.advisers.ask(Adviser.reread_taxonomy)
        self._screen.select(selected)
        self._screen.advice.update()
        self._screen.say(message)

    def _ask(
        self, title: str, then: Callable[[str], object], value: str = "", placeholder: str = ""
    ) -> Awaitable[None]:
        from workbench.tui.dialogs import Prompt

        return self._screen.app.push_screen(Prompt(title, then, value, placeholder))
