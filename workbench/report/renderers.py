"""The output formats. A new one is a module here with `render(document) -> bytes`, and an entry below."""

from importlib import import_module

from mtcore.base.errors import UserError
from workbench.report.document import Document

FORMATS = {
    "table": "terminal",
    "json": "json",
    "csv": "csv",
    "markdown": "markdown",
    "latex": "latex",
    "xlsx": "xlsx",
    "html": "html",
}
_EXTENSIONS = {"": "table", "txt": "table", "md": "markdown", "tex": "latex", "htm": "html"}


def render(document: Document, format_name: str) -> bytes:
    rendered: bytes = import_module(f"{__package__}.{FORMATS[format_name]}").render(document)
    return rendered


def format_for(asked: str | None, suffix: str = "") -> str:
    """The format that was asked for, or else that of a file's suffix."""
    name = (asked or suffix).lower().lstrip(".")
    if (name := _EXTENSIONS.get(name, name)) not in FORMATS:
        if asked:
            raise UserError(f"there is no format '{asked}'; choose from {', '.join(FORMATS)}")
        raise UserError(
            f"no format has the extension {suffix}; give --format with one of {', '.join(FORMATS)}"
        )
    return name
