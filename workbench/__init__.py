"""Judge translations, tag their errors and count them. In a notebook, start with `workbench.open`."""

from os import PathLike
from typing import TYPE_CHECKING

from mtcore import __version__ as __version__

if TYPE_CHECKING:
    from workbench.report.notebook import OpenStudy


def open(path: str | PathLike[str]) -> "OpenStudy":
    """The study at `path`, for reading."""
    from workbench.report.notebook import OpenStudy

    return OpenStudy(path)
