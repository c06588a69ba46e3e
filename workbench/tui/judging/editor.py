"""The post-edit editor."""

from itertools import count
from typing import ClassVar

import regex
from rapidfuzz.distance import Postfix
from rich.text import Text
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult, Location, Selection

from mtcore.base.terminal import printable
from workbench.records import PLACEHOLDER

_CONTROLS = [chr(code) for code in range(0x202A) if printable(chr(code)) != chr(code) and chr(code) != "\n"]
_PRIVATE_USE = 0x100000
_UNIT = regex.compile(rf"{PLACEHOLDER.pattern}|\X")
_CHARACTER = regex.compile(r"\X")


class Editor(TextArea):
    """A TextArea that gives back exactly the text that it was given.

    TextArea would break lines at U+2028 or a lone CR, and send ESC to the terminal. So each control
    character is held as a stand-in from a private-use plane, and drawn as a visible sign. A letter with
    its accents is one unit, and so is an inline tag, which can be cut and pasted but not deleted.
    """

    BINDINGS: ClassVar[list[BindingType]] = [Binding("alt+d", "delete_word_right", show=False)]

    class TagKept(Message):
        """The judge tried to delete an inline tag."""

    def __init__(self) -> None:
        self._choose_stand_ins("")
        self._has_tags = self._may_drop_tags = False
        self._last_edited: Location | None = None
        self.word_number = 0
        """Stays the same while one word is typed or deleted."""
        super().__init__(soft_wrap=True, highlight_cursor_line=False)
        self.cursor_blink = False  # Over ssh, a still screen costs nothing.
        self.match_cursor_bracket = False
        self.border_title = "Post-edit"

    @property
    def post_edit(self) -> str:
        return self.text.translate(self._restore)

    @property
    def cursor_offset(self) -> int:
        row, column = self.cursor_location
        return sum(len(line) + 1 for line in self.document.lines[:row]) + column

    def open(self, text: str, *, has_tags: bool) -> None:
        self._has_tags = has_tags
        self._choose_stand_ins(text)
        self.load_text(text.translate(self._hide))

    def overwrite(self, text: str) -> None:
        """Replace all the text, and put the cursor after the last thing that changed."""
        if text != self.post_edit:
            unchanged = Postfix.similarity(text, self.post_edit)
            self.open(text, has_tags=self._has_tags)
            self.place_cursor(len(text) - unchanged)

    def place_cursor(self, offset: int) -> None:
        before = self.text[:offset]
        self.move_cursor((before.count("\n"), len(before.rpartition("\n")[2])))

    def edit(self, edit: Edit) -> EditResult:
        # Terminals paste a line break as CR.
        edit.text = edit.text.replace("\r\n", "\n").replace("\r", "\n").translate(self._hide)
        edit.from_location, edit.to_location = self._snap(edit.top, False), self._snap(edit.bottom, True)
        protects = self._has_tags and not self._may_drop_tags
        if protects and (tags := PLACEHOLDER.findall(self.get_text_range(edit.top, edit.bottom))):
            edit.text += "".join(tags)
            self.post_message(self.TagKept())
        if self._last_edited not in (edit.top, edit.bottom) or edit.text.isspace() or len(edit.text) > 1:
            self.word_number += 1
        result = super().edit(edit)
        self._last_edited = result.end_location
        return result

    def action_cut(self) -> None:
        if not self.selection.is_empty:  # TextArea would cut the whole line.
            self._may_drop_tags = True
            super().action_cut()
            self._may_drop_tags = False

    def validate_selection(self, selection: Selection) -> Selection:
        forwards = selection.end > self.selection.end
        end = self._snap(selection.end, forwards)
        return Selection(end if selection.is_empty else self._snap(selection.start, not forwards), end)

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        line.plain = printable(line.plain.translate(self._restore))
        if self._has_tags:
            line.highlight_regex(PLACEHOLDER, "bold underline")
        return line

    def _snap(self, location: Location, forwards: bool) -> Location:
        """The edge of the unit that a location lies in."""
        row, column = location
        line = self.document.get_line(row)
        word = line.rfind(" ", 0, max(column - 1, 0)) + 1
        for unit in (_UNIT if self._has_tags else _CHARACTER).finditer(line, word):
            if unit.end() > column:
                return location if unit.start() >= column else (row, unit.end() if forwards else unit.start())
        return location

    def _choose_stand_ins(self, text: str) -> None:
        unused = (code for code in count(_PRIVATE_USE) if chr(code) not in text)
        self._hide = dict(zip(map(ord, _CONTROLS), unused, strict=False))
        self._restore = {stand_in: control for control, stand_in in self._hide.items()}
