"""The one table of what a judge can do. Bindings, the footer and the help all come from it."""

from typing import NamedTuple

from textual.binding import Binding, BindingType

EDITING, TAGGING = "editing", "tagging"
_ALWAYS = (EDITING, TAGGING)


class Action(NamedTuple):
    name: str
    """The screen's `action_<name>`, and the binding's id."""
    key: str
    label: str
    """For the footer; empty to stay out of it."""
    modes: tuple[str, ...]
    help: str


# No key here is taken by the editor, by tmux or by the terminal itself.
ACTIONS = (
    Action("confirm", "enter", "Confirm", (EDITING,), "Confirm and move on; first asks for missing tags"),
    Action("choose", "enter", "Tag", (TAGGING,), "Tag the error with the highlighted category"),
    Action("next_error", "tab", "Errors", _ALWAYS, "Select the next error, to tag it"),
    Action("previous_error", "shift+tab", "", _ALWAYS, "Select the previous error"),
    Action("next_category", "down", "", (TAGGING,), "Highlight the next category"),
    Action("previous_category", "up", "", (TAGGING,), "Highlight the previous category"),
    Action("join", "ctrl+g", "Join previous", (TAGGING,), "Count this error and the one before as one"),
    Action("edit", "escape", "Edit", (TAGGING,), "Go back to the post-edit"),
    Action("revert", "ctrl+r", "Revert", (EDITING,), "Drop the unconfirmed changes; ctrl+z undoes it"),
    Action("previous", "ctrl+p", "Back", (EDITING,), "Show the previous translation"),
    Action("next", "ctrl+n", "Next", (EDITING,), "Show the next translation without judging this one"),
    Action("texts_up", "pageup", "", _ALWAYS, "Scroll long texts up"),
    Action("texts_down", "pagedown", "", _ALWAYS, "Scroll long texts down"),
    Action("help", "f1", "Help", _ALWAYS, "Show the rules and the keys"),
    Action("leave", "ctrl+q", "Quit", _ALWAYS, "Quit; unconfirmed work is kept as a draft"),
)
MODES = {action.name: action.modes for action in ACTIONS}


def bindings() -> list[BindingType]:
    return [
        Binding(action.key, action.name, action.label, show=bool(action.label), priority=True, id=action.name)
        for action in ACTIONS
    ]
