"""An aligner of either kind as a folder that is whole or not there."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mtcore.align.unsupervised import Aligner
from mtcore.base.errors import UserError

if TYPE_CHECKING:
    from mtcore.align.supervised import SupervisedAligner

FORMAT = 1
_MANIFEST = "aligner.json"


def check_free(folder: Path) -> None:
    """Refuse, before any training, a place where `save` would fail or destroy something."""
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir())):
        raise UserError(f"{folder} exists and is not empty; name a new folder for the aligner")
    with _scratch(folder):
        pass


def save(aligner: "Aligner | SupervisedAligner", folder: Path) -> None:
    with _scratch(folder) as draft:
        aligner.save(draft)
        manifest = {
            "format": FORMAT,
            "supervised": not isinstance(aligner, Aligner),
            "sizes": {file.name: file.stat().st_size for file in sorted(draft.iterdir())},
        }
        (draft / _MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
        draft.rename(folder.resolve())


def load(folder: Path) -> "Aligner | SupervisedAligner":
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise UserError(f"{folder} is not a saved aligner; make one with `mtcore align --save`") from None
    if manifest["format"] != FORMAT:
        raise UserError(
            f"{folder} has format {manifest['format']}, and this version reads {FORMAT}; train it again"
        )
    for name, size in manifest["sizes"].items():
        if not (folder / name).is_file() or (folder / name).stat().st_size != size:
            raise UserError(f"{folder / name} is missing or cut short; copy the folder again, or train again")
    if not manifest["supervised"]:
        return Aligner.load(folder)
    from mtcore.align.supervised import SupervisedAligner

    return SupervisedAligner.load(folder)


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    parent = folder.resolve().parent
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=parent) as scratch:
        draft = Path(scratch, "aligner")  # The scratch folder itself is closed to other users.
        draft.mkdir()
        yield draft
