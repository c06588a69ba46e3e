"""Dark or light. A user's choice is kept as an empty file beside their keys."""

from contextlib import suppress
from pathlib import Path

from workbench.tui.keymap import keys_path

DARK, LIGHT = "textual-dark", "textual-light"


def chosen_theme() -> str:
    return LIGHT if _marker().exists() else DARK


def toggled_theme(theme: str) -> str:
    """The other one, which is from now on the chosen one."""
    with suppress(OSError):  # With a read-only home folder, the choice lasts for this run.
        if theme == LIGHT:
            _marker().unlink()
        else:
            _marker().parent.mkdir(parents=True, exist_ok=True)
            _marker().touch()
    return DARK if theme == LIGHT else LIGHT


def _marker() -> Path:
    return keys_path().with_name("light-theme")
