"""The rules of judging, and the keys."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from workbench.tui.actions import ACTIONS

_RULES = """\
1. Change the translation as little as makes it fluent and right in meaning.
   Leave style alone. The reference is one good translation among many.
2. Tag each error. One error may cover several words or edits.
   Where too much is wrong to tell errors apart, join them and tag a Muddle.
"""


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,f1,q,ctrl+q", "dismiss", "Close")]

    def compose(self) -> ComposeResult:
        keys = [Content.assemble((f"{action.key:<11}", "bold"), action.help) for action in ACTIONS]
        with VerticalScroll() as page:
            page.border_title, page.border_subtitle = "Judging", "esc closes"
            yield Static(Content("\n").join([Content(_RULES), *keys]))
