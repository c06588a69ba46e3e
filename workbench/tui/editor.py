"""The post-edit editor."""

from itertools import count

from rich.text import Text
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from mtcore.base.terminal import printable

_CONTROLS = [chr(code) for code in range(0x202A) if printable(chr(code)) != chr(code) and chr(code) != "\n"]
_PRIVATE_USE = 0x100000


class Editor(TextArea):
    """A TextArea that gives back exactly the text that it was given.

    TextArea would break lines at U+2028 or a lone CR, and send ESC to the terminal. So each control
    character is held as a stand-in from a private-use plane, and drawn as a visible sign.
    """

    def __init__(self) -> None:
        self._choose_stand_ins("")
        super().__init__(soft_wrap=True, highlight_cursor_line=False)
        self.cursor_blink = False  # Over ssh, a still screen costs nothing.
        self.border_title = "Post-edit"

    @property
    def post_edit(self) -> str:
        return self.text.translate(self._restore)

    def open(self, text: str) -> None:
        self._choose_stand_ins(text)
        self.load_text(text.translate(self._hide))

    def overwrite(self, text: str) -> None:
        """Replace all the text, in a way that can be undone."""
        self.history.checkpoint()
        self.replace(text.translate(self._hide), (0, 0), self.document.end)
        self.history.checkpoint()

    def edit(self, edit: Edit) -> EditResult:
        # Terminals paste a line break as CR.
        edit.text = edit.text.replace("\r\n", "\n").replace("\r", "\n").translate(self._hide)
        return super().edit(edit)

    def get_line(self, line_index: int) -> Text:
        line = super().get_line(line_index)
        line.plain = printable(line.plain.translate(self._restore))
        return line

    def _choose_stand_ins(self, text: str) -> None:
        unused = (code for code in count(_PRIVATE_USE) if chr(code) not in text)
        self._hide = dict(zip(map(ord, _CONTROLS), unused, strict=False))
        self._restore = {stand_in: control for control, stand_in in self._hide.items()}
