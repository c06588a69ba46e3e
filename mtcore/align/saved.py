"""An aligner of either kind as a folder that is whole or not there."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from mtcore.align.unsupervised import Aligner
from mtcore.base.errors import UserError
from mtcore.base.inventory import Inventory, read_manifest, take_inventory

if TYPE_CHECKING:
    from mtcore.align.supervised import SupervisedAligner

FORMAT = 1
_MANIFEST = "aligner.json"


class _Manifest(Inventory):
    supervised: bool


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
            **take_inventory(draft, draft.iterdir()),
        }
        (draft / _MANIFEST).write_text(json.dumps(manifest, indent=1), encoding="utf-8")
        draft.rename(folder.resolve())


def load(folder: Path) -> "Aligner | SupervisedAligner":
    path, remedy = folder / _MANIFEST, "copy the folder again, or train again"
    if not path.is_file():
        raise UserError(f"{folder} is not a saved aligner; make one with `mtcore align --save`")
    manifest = read_manifest(path, _Manifest, FORMAT, remedy)
    marker = "supervised.json" if manifest.supervised else "unsupervised.json"
    if marker not in manifest.sizes:
        raise UserError(f"{path}: damaged; {remedy}")
    manifest.check(folder, remedy)
    if not manifest.supervised:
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
