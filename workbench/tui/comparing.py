"""The comparison of two versions as a screen."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from mtcore.base.errors import UserError
from workbench.report.document import Document
from workbench.study import Study
from workbench.tui.dialogs import Menu
from workbench.tui.reader import DocumentScreen
from workbench.tui.screen import Command

if TYPE_CHECKING:
    from workbench.tui.app import WorkbenchApp


def ask_for_versions(app: "WorkbenchApp", then: Callable[[str, str], Awaitable[None]]) -> Awaitable[None]:
    """Ends by calling `then` with the old and the new one. Enter, Enter takes the latest two."""
    names = [system.name for system in app.session.study.systems()][::-1]
    if len(names) < 2:
        raise UserError(f"there is only one version; {app.keymap.shown('regenerate')} makes another")

    def choose_old(new: str) -> Awaitable[None]:
        olds = (Command(old, partial(then, old, new)) for old in names if old != new)
        return app.push_screen(Menu(f"Compare {new} with", olds))

    if len(names) == 2:
        return then(names[1], names[0])
    return app.push_screen(Menu("The new version", (Command(it, partial(choose_old, it)) for it in names)))


def compare_screen(study: Study, versions: Sequence[str]) -> DocumentScreen:
    systems = study.select_systems(versions)
    if len(systems) < 2:
        raise UserError(f"'{versions[0]}' is given twice; name two versions")
    old, new = (system.name for system in systems)

    def make(own: Study) -> Document:
        from workbench.report.comparison.layout import lay_out
        from workbench.report.comparison.value import build_comparison

        return lay_out(build_comparison(own, old, new))

    return DocumentScreen(f"{new} against {old}", make)
