"""The one table of what a judge can do. Keys, the key bar, the palette and the help all come from it."""

from typing import NamedTuple

EDITING = "Editing"
TAGGING = "With an error selected"
POINTING = "Pointing at words"
MERGING = "Merging errors"
LISTING = "In the list"
READING = "In tables"
STATISTICS = "In the statistics"
EXAMPLES = "In the examples"
SETTLING = "Settling disagreements"
PREFERRING = "Choosing the better translation"
REGENERATING = "Making a new version"
EXPLAINING = "At the cause of an error"
DIALOG = "In a dialog"
ANYWHERE = "Anywhere"
"""In every mode but a dialog."""

_JUDGING = (EDITING, TAGGING)
_CHOOSING = (TAGGING, POINTING, MERGING, LISTING, DIALOG, EXPLAINING)
_TABLES = (READING, STATISTICS)
_DECIDING = (SETTLING, PREFERRING)
_BROWSING = (*_TABLES, EXAMPLES)
_SCROLLING = (*_JUDGING, *_DECIDING, EXAMPLES, EXPLAINING)
_HUBS = (*_JUDGING, STATISTICS)
PANES = (*_BROWSING, *_DECIDING, REGENERATING, EXPLAINING)


class Action(NamedTuple):
    id: str
    """What users remap. It runs `action_<id>` of the mode, the screen or the app, whichever has it first."""
    keys: str
    """Parted by spaces. An action with none is in the palette alone."""
    modes: tuple[str, ...]
    help: str
    label: str = ""
    """For the key bar, which shows as many as fit in the table's order; empty to stay out of it."""
    in_palette: bool = True


def _motion(identifier: str, keys: str, modes: tuple[str, ...], help: str, label: str = "") -> Action:
    return Action(identifier, keys, modes, help, label, in_palette=False)


# No key here is taken by the editor, by tmux or by the terminal itself.
ACTIONS = (
    Action("confirm", "enter", (EDITING,), "Confirm the post-edit and all its tags, and move on", "Confirm"),
    _motion("accept", "enter", _CHOOSING, "Take what is highlighted", "OK"),
    Action("close", "escape", (EDITING,), "Go back from an example; changes stay as a draft", "Back"),
    Action("open", "enter", _TABLES, "Show the examples of the count, or unfold the section", "Examples"),
    Action("edit", "enter", (EXAMPLES,), "Edit the example", "Edit"),
    Action("first_better", "1", (PREFERRING,), "The first translation is better", "First"),
    Action("second_better", "2", (PREFERRING,), "The second translation is better", "Second"),
    Action("tie", "0 = space", (PREFERRING,), "Neither is better", "Tie"),
    Action("take", "enter", (SETTLING,), "Settle it as the chosen side has it; 1 to 9 take a side", "Take"),
    Action("amend", "e", (SETTLING,), "Settle it by editing the chosen side", "Edit"),
    Action("next_dispute", "pagedown right", (SETTLING,), "Show the next disagreement", "Next"),
    Action("previous_dispute", "pageup left", (SETTLING,), "Show the previous disagreement"),
    Action("agreement", "a", (SETTLING,), "Show the agreement and the confusion of categories", "Agreement"),
    Action("stop", "c", (REGENERATING,), "Cancel the run; it can be continued later", "Cancel"),
    Action("proceed", "enter", (REGENERATING,), "Judge the new version, or run it again", "Go on"),
    _motion("next_table", "tab", _TABLES, "Go to the next table", "Next"),
    _motion("previous_table", "shift+tab", _TABLES, "Go to the previous table"),
    Action("filter", "f2", (STATISTICS,), "Filter by system, judge, document, length and more", "Filter"),
    Action("break_down", "f3", (STATISTICS,), "Break the counts down", "By"),
    Action("reveal", "f4", (STATISTICS,), "Show the systems' real names", "Names"),
    Action("retag", "tab", (EDITING,), "Select the first error, to retag or reshape it", "Retag"),
    _motion("retag_last", "shift+tab", (EDITING,), "Select the last error"),
    Action("add_entry", "a", (EXPLAINING,), "Add a dictionary entry, and translate again", "Add"),
    Action("block_rule", "b", (EXPLAINING,), "Block the highlighted rule, and translate again", "Block"),
    _motion("next_error", "tab", (TAGGING, MERGING, EXPLAINING), "Select the next error", "Next"),
    _motion("previous_error", "shift+tab", (TAGGING, MERGING, EXPLAINING), "Select the previous error"),
    Action("why", "?", (TAGGING,), "Ask the mtcore model why it made the error, and fix it", "Why"),
    Action("explain", "alt+e", _JUDGING, "Explain the error at the cursor, and fix it", "Why"),
    Action("merge", "+", (TAGGING,), "Merge the error with another", "Merge"),
    Action("split", "|", (TAGGING,), "Split the error in two", "Split"),
    Action("dismiss_error", "delete", (TAGGING,), "Delete the error; its edit stays", "Delete"),
    Action("severity", "!", (TAGGING,), "Change the severity: minor, major, critical, neutral", "Severity"),
    Action("source_words", "@", (TAGGING,), "Point to the error's source words", "Source"),
    Action("mark", "ctrl+t", _JUDGING, "Mark words as an error, with no post-edit", "Mark"),
    Action("omission", "ctrl+o", _JUDGING, "Place an omission, and point to its source words", "Omission"),
    _motion("left", "left", (TAGGING, POINTING, *_TABLES), "Move left: the error's start, or the pointer"),
    _motion("right", "right", (TAGGING, POINTING, *_TABLES), "Move right"),
    _motion("extend_left", "shift+left <", (TAGGING, POINTING), "Move the error's or selection's end left"),
    _motion("extend_right", "shift+right >", (TAGGING, POINTING), "Move it to the right", "Extend"),
    _motion("up", "up", (*_CHOOSING, *_BROWSING, SETTLING), "Move up"),
    _motion("down", "down", (*_CHOOSING, *_BROWSING, SETTLING), "Move down"),
    _motion("page_up", "pageup", (LISTING, DIALOG, *_BROWSING, EXPLAINING), "Move a page up"),
    _motion("page_down", "pagedown", (LISTING, DIALOG, *_BROWSING, EXPLAINING), "Move a page down"),
    Action("filter_status", "f2", (LISTING,), "Filter by status", "Status"),
    Action("filter_category", "f3", (LISTING,), "Filter by category", "Category"),
    Action("filter_system", "f4", (LISTING,), "Filter by system", "System"),
    Action("sort", "f5", (LISTING,), "Sort by number or by a score", "Sort"),
    _motion("cancel", "escape", (*_CHOOSING, *PANES), "Go back", "Back"),
    Action("contents", "ctrl+g", _TABLES, "Go to a table by its name", "Go to"),
    Action("undo", "ctrl+z", (*_JUDGING, *_DECIDING, EXPLAINING), "Undo, also in earlier segments", "Undo"),
    Action("redo", "ctrl+y", _JUDGING, "Redo"),
    Action(
        "skip", "ctrl+l", (*_JUDGING, PREFERRING), "Skip: leave this translation out of the counts", "Skip"
    ),
    Action("list", "ctrl+f", _JUDGING, "List, search and filter the segments", "List"),
    Action("statistics", "ctrl+s", (*_JUDGING, *_DECIDING), "Show the statistics", "Statistics"),
    Action("jump", "ctrl+g", _JUDGING, "Go to a segment by its number", "Go to"),
    Action("previous", "pageup", _JUDGING, "Show the previous translation", "Previous"),
    Action("next", "pagedown ctrl+n", _JUDGING, "Show the next translation, without judging this", "Next"),
    Action("revert", "ctrl+r", _JUDGING, "Drop the unconfirmed changes"),
    Action("note", "f2", _JUDGING, "Write a note on the selected error, or on the translation", "Note"),
    Action("reference", "f3", _JUDGING, "Hide or show the reference", "Reference"),
    Action("context", "f4", _JUDGING, "Show or hide the neighbouring sentences", "Context"),
    Action("reuse", "f5", _JUDGING, "Take your earlier post-edit of this source"),
    Action("alternatives", "alt+k", _JUDGING, "Start from one of the mtcore model's k best translations"),
    Action("external", "f6", _JUDGING, "Edit the post-edit in $EDITOR"),
    Action("flag_source", "f7", _JUDGING, "Flag the source as bad, or unflag it"),
    Action("flag_reference", "f8", _JUDGING, "Flag the reference as bad, or unflag it"),
    Action("muddle", "f9", _JUDGING, "Mark the whole translation as one Muddle"),
    _motion("scroll_texts_up", "ctrl+up alt+up", _SCROLLING, "Scroll long texts up"),
    _motion("scroll_texts_down", "ctrl+down alt+down", _SCROLLING, "Scroll long texts down", "Scroll"),
    Action("settle", "alt+s", _HUBS, "Settle disagreements between judges, and conflicts of merges"),
    Action("prefer", "alt+p", _HUBS, "Choose the better of two translations, blind"),
    Action("regenerate", "alt+r", (*_HUBS, REGENERATING), "Regenerate: make a new version, or watch it"),
    Action("compare", "alt+c", (*_HUBS, REGENERATING), "Compare two versions: what was fixed, what broke"),
    Action("add_category", "", _JUDGING, "Add a category to the study"),
    Action("rename_category", "", _JUDGING, "Rename a category; its tags follow"),
    Action("theme", "", (ANYWHERE,), "Switch between the light and the dark theme"),
    _motion("palette", "ctrl+p", (ANYWHERE,), "Find any command by name", "More"),
    Action("help", "f1", (ANYWHERE,), "Show the rules and the keys", "Help"),
    Action("leave", "ctrl+q", (ANYWHERE, DIALOG), "Quit; unconfirmed work is kept as a draft"),
)


def applies(action: Action, mode: str) -> bool:
    return mode in action.modes or (ANYWHERE in action.modes and mode != DIALOG)
