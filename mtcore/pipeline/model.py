"""The model folder.

model.json           the current version
versions/ID.json     every version, by fingerprint
stages/NAME-KEY/     what a stage of training made; versions share what they have in common
scratch/             what a running stage spills to disk
"""

import hashlib
import json
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from mtcore.base.errors import UserError
from mtcore.base.inventory import Inventory, read_manifest
from mtcore.text.languages import LanguagePair

FORMAT = 1
CURRENT = "model.json"
STAGE_REMEDY = "restore it from a copy, or delete its stage's folder and train again"


class Manifest(Inventory):
    """One version, as it is recorded."""

    languages: str
    fingerprint: str
    settings: dict[str, Any]
    stages: dict[str, str]  # Their folders.

    @classmethod
    def read(cls, path: Path) -> Self:
        remedy = "restore it from a copy, or delete it and train again"
        manifest = read_manifest(path, cls, FORMAT, remedy)
        if manifest.checksums and manifest.fingerprint != digest([manifest.stages, manifest.settings]):
            raise UserError(f"{path}: damaged; {remedy}")
        return manifest

    def check_stages(self, folder: Path, among: Container[str] | None = None) -> None:
        """All of them, or those whose folders have these names."""
        self.check(
            folder / "stages", STAGE_REMEDY, lambda path: among is None or path.partition("/")[0] in among
        )


@dataclass(frozen=True)
class Model:
    """One version of a model. Opening it loads none of its tables."""

    folder: Path
    languages: LanguagePair
    fingerprint: str
    settings: dict[str, Any]
    stages: dict[str, str]

    @classmethod
    def open(cls, folder: Path | str, fingerprint: str | None = None) -> Self:
        """The current version, or an earlier one."""
        folder = Path(folder)
        path = folder / "versions" / f"{fingerprint}.json" if fingerprint else folder / CURRENT
        if not path.is_file():
            if fingerprint:
                raise UserError(
                    f"{folder} has no version {fingerprint}; it was pruned, or is another model's"
                )
            if (folder / "stages").is_dir():
                raise UserError(f"{folder}: its training did not finish; run the same `mtcore train` again")
            raise UserError(f"{folder}: not a model; make one with `mtcore train`")
        found = Manifest.read(path)
        found.check_stages(folder)
        return cls(
            folder, LanguagePair.parse(found.languages), found.fingerprint, found.settings, found.stages
        )

    def path(self, stage: str) -> Path:
        return self.folder / "stages" / self.stages[stage]


def digest(data: object) -> str:
    found = hashlib.sha256()
    for piece in json.JSONEncoder(sort_keys=True).iterencode(data):  # The data may be a whole corpus.
        found.update(piece.encode())
    return found.hexdigest()[:12]
