"""Finding the damage that a study's check on opening does not: that within a value, or in a large file."""

import msgspec

from workbench.study.archive import Archive, check_settings
from workbench.study.database import Database
from workbench.study.intake import whole_study
from workbench.study.study import Study


def is_sound(database: Database) -> bool:
    """Whether all of it reads, and has the right types. It takes as long as an export."""
    try:
        whole = whole_study(Study(database))
        assert whole.archive
        check_settings(whole.archive.options)
        for value, kind in ((whole.archive, Archive), *((it, type(it)) for it in whole.records)):
            msgspec.json.decode(msgspec.json.encode(value), type=kind)
        return database.is_consistent()
    except MemoryError:
        raise
    except Exception:
        return False
