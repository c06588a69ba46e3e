"""One user's own keys, the same in every study."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path

from platformdirs import user_config_path

from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines
from workbench.tui.actions import ACTIONS, ANYWHERE, DIALOG, EDITING, LISTING, Action, applies

_NAMED = "enter|escape|tab|space|backspace|delete|insert|home|end|pageup|pagedown|up|down|left|right"
_KEY = re.compile(rf"(alt\+)?(ctrl\+)?(shift\+)?({_NAMED}|f[1-9]|f1[0-2]|\S)")
_ALIASES = {"ctrl+i": "tab", "ctrl+m": "enter", "ctrl+[": "escape", "ctrl+h": "backspace"}
_SYMBOLS = {"left": "←", "right": "→", "up": "↑", "down": "↓", "escape": "esc", "delete": "del"}
_SYMBOLS |= {"pageup": "pgup", "pagedown": "pgdn"}


class Keymap:
    def __init__(self, changes: Mapping[str, str] | None = None) -> None:
        self.keys = {it.id: (changes or {}).get(it.id, it.keys).split() for it in ACTIONS}

    def action(self, mode: str, key: str) -> Action | None:
        return next((it for it in ACTIONS if key in self.keys[it.id] and applies(it, mode)), None)

    def shown(self, identifier: str) -> str:
        """An action's first key, as the screen names it."""
        key = next(iter(self.keys[identifier]), "")
        return re.sub(r"[a-z]+$", lambda name: _SYMBOLS.get(name[0], name[0]), key)

    def as_toml(self) -> str:
        lines = (f'{it.id} = "{" ".join(self.keys[it.id])}"'.ljust(42) + f" # {it.help}" for it in ACTIONS)
        return "\n".join(lines)


def keys_path() -> Path:
    return user_config_path("mt-workbench") / "keys.toml"


def load_keymap() -> Keymap:
    """The default keys, with the user's changes."""
    path = keys_path()
    try:
        entries = tomllib.loads("\n".join(read_lines(path))) if path.exists() else {}
    except tomllib.TOMLDecodeError as error:
        raise UserError(f'{path}: {error}; write each line as skip = "ctrl+l"') from None
    changes = {}
    for name, keys in entries.items():
        if name.lower() not in Keymap().keys:
            raise UserError(f"{path}: there is no action '{name}'; 'workbench keys --defaults' lists them")
        if not isinstance(keys, str):
            raise UserError(f"{path}: put the keys of '{name}' in quotes, as in \"f5 ctrl+l\"")
        changes[name.lower()] = keys.lower()
    keymap = Keymap(changes)
    for action in ACTIONS:
        for key in keymap.keys[action.id] if action.id in changes else ():
            if fault := _fault(keymap, action, key):
                raise UserError(f"{path}: '{key}' for '{action.id}' {fault}")
    return keymap


def _fault(keymap: Keymap, action: Action, key: str) -> str | None:
    if not _KEY.fullmatch(key):
        return "is no key; write it like ctrl+l, shift+left or f5"
    if key in _ALIASES:
        return f"reaches a terminal as {_ALIASES[key]}; choose another"
    if (len(key) == 1 or key == "space") and {EDITING, LISTING, DIALOG, ANYWHERE} & {*action.modes}:
        return "could no longer be typed as text; add ctrl+"
    for other in ACTIONS:
        meet = any(
            applies(one, mode) for one, two in ((action, other), (other, action)) for mode in two.modes
        )
        if other != action and key in keymap.keys[other.id] and meet:
            return f"is also the key of '{other.id}'; change one of them"
    return None
