"""Making a fix, and seeing what it does to the sentence."""

from pathlib import Path
from typing import NamedTuple

from mtcore.base.errors import UserError
from mtcore.text.lines import spare_databases
from workbench.analysis.causes.diagnosis import Examiner
from workbench.engines.provenance import StoredFix


class Mended(NamedTuple):
    text: str
    """The translation with all the fixes of the file."""
    path: Path
    before: bytes | None
    after: bytes

    def undo(self) -> None:
        if not self.path.is_file() or self.path.read_bytes() != self.after:
            raise UserError(f"{self.path} has changed since; delete the fix's line there")
        _restore(self.path, self.before)


def mend(examiner: Examiner, path: Path, fix: StoredFix) -> Mended:
    """Add a fix to the file, whole or not at all. A new file starts with the version's own fixes."""
    from mtcore.pipeline.fixes import Fix, add_fix

    spare_databases(path)
    before = path.read_bytes() if path.exists() else None
    try:
        for it in (*(examiner.made.fixes if before is None else ()), fix):
            add_fix(path, Fix(*it))
        return Mended(examiner.translate(fix[3], path), path, before, path.read_bytes())
    except BaseException:
        _restore(path, before)
        raise


def _restore(path: Path, content: bytes | None) -> None:
    if content is None:
        path.unlink(missing_ok=True)
    elif path.read_bytes() != content:
        path.write_bytes(content)
