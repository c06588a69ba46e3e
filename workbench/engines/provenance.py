"""Exactly what made a version's outputs, which alone can explain them. Reading it needs no model."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

import msgspec

from mtcore.base.errors import UserError
from workbench.records import System
from workbench.study import Study
from workbench.study.statistics import digest

if TYPE_CHECKING:
    from mtcore.pipeline.model import Model


StoredFix = tuple[Literal["add", "block"], str, str, str]
"""The fields of mtcore's `Fix`."""


class Provenance(msgspec.Struct, frozen=True):
    kind: Literal["model"]
    path: str
    fingerprint: str
    rescore: bool = True
    fixes: tuple[StoredFix, ...] = ()

    @classmethod
    def of(cls, system: System) -> Self | None:
        """None unless an mtcore model made it."""
        try:
            return msgspec.convert(system.origin, cls)
        except msgspec.ValidationError:
            return None

    @property
    def identity(self) -> int:
        """The same for all versions that translate alike."""
        return digest(self.fingerprint, self.rescore, [it[:3] for it in self.fixes])

    def open(self) -> "Model":
        """That version of the model, however often it has been trained since."""
        from mtcore.pipeline.model import Model

        folder = Path(self.path)
        if not folder.is_dir():
            raise UserError(f"the model is not at {folder}; say where it is with 'workbench explain --model'")
        return Model.open(folder, self.fingerprint)


def fixes_path(study: Study) -> Path:
    """Where the fixes that are made on a study go."""
    return study.path.with_name(f"{study.path.stem}.fixes")


def relocate(study: Study, folder: Path) -> None:
    """From now on, look in this folder for those of the study's models that it holds."""
    held = {it.stem for it in folder.glob("versions/*.json")}
    names = [it.name for it in study.systems() if (made := Provenance.of(it)) and made.fingerprint in held]
    if not names:
        raise UserError(f"{folder} holds no model that made a version of {study.path}; name the one that did")
    study.database.run_many(
        "UPDATE systems SET origin = json_set(origin, '$.path', ?) WHERE name = ?",
        ((str(folder.resolve()), name) for name in names),
    )
