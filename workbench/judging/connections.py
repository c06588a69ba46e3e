"""Further connections to the study of a session, for its threads."""

from pathlib import Path

from workbench.study import Study
from workbench.study.database import Database


def reopen(path: Path) -> Study:
    """Without the check of every page, which the session's own connection has made."""
    return Study(Database(path))
