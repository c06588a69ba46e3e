"""The data that ships with the package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def bundled(name: str) -> Path:
    """A wheel holds its data inside the package, and a checkout beside it."""
    return _PACKAGE / name if (_PACKAGE / name).exists() else _PACKAGE.parent / name
