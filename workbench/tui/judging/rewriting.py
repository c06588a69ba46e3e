"""The judging screen's actions that change the work in hand at one stroke."""

import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from textual.app import SuspendNotSupported

from mtcore.base.errors import UserError
from workbench.records import BAD_REFERENCE, BAD_SOURCE

if TYPE_CHECKING:
    from workbench.tui.judging.screen import JudgingScreen


class Rewriting:
    def __init__(self, screen: "JudgingScreen") -> None:
        self._screen, self._session = screen, screen.session

    def action_revert(self) -> None:
        with self._session.changing() as sheet:
            sheet.restore(sheet.stored)
        self._screen.show_work()

    def action_reuse(self) -> None:
        if earlier := self._screen.desk.view.earlier:
            self._screen.overwrite(earlier)
        else:
            self._screen.say("You have post-edited no other translation of this source.")

    def action_external(self) -> None:
        """The user's own editor may know right-to-left text, or an input method."""
        post_edit, failure = self._session.sheet.post_edit, None
        try:
            with self._screen.app.suspend():
                try:
                    post_edit = _edit_outside(post_edit)
                except (UserError, OSError) as error:  # Raised in here, it would leave the screen suspended.
                    failure = error
        except SuspendNotSupported:
            raise UserError("this terminal cannot be lent to an editor") from None
        if failure:
            raise failure
        self._session.effort.touch()
        self._screen.overwrite(post_edit)

    def action_flag_source(self) -> None:
        self._flag(BAD_SOURCE)

    def action_flag_reference(self) -> None:
        self._flag(BAD_REFERENCE)

    def _flag(self, flag: str) -> None:
        with self._session.changing() as sheet:
            sheet.toggle_flag(flag)
        self._screen.draw()


def _edit_outside(text: str) -> str:
    command = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "post-edit.txt")
        path.write_bytes(f"{text}\n".encode())
        try:
            subprocess.run([*shlex.split(command), path], check=True)
            return path.read_bytes().decode().removesuffix("\n")
        except UnicodeDecodeError:
            raise UserError(f"'{command}' did not save UTF-8, so the post-edit is as it was") from None
        except subprocess.CalledProcessError:
            raise UserError(f"'{command}' ended with an error, so the post-edit is as it was") from None
        except (OSError, ValueError):
            raise UserError(f"'{command}' cannot be run; set $EDITOR to your editor") from None
