"""The model folder.

    model.json           the current version
    versions/ID.json     every version, by fingerprint
    stages/NAME-KEY/     what a stage of training made; versions share what they have in common

Each file and each stage appears by a rename, whole or not at all.
"""

import hashlib
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair

FORMAT = 1
_CURRENT = "model.json"
_LOCK = "training.lock"


@dataclass(frozen=True)
class Model:
    """One version of a model. Opening it loads none of its tables."""

    folder: Path
    languages: LanguagePair
    fingerprint: str
    settings: dict[str, Any]
    stages: dict[str, str]

    @classmethod
    def open(cls, folder: Path, fingerprint: str | None = None) -> Self:
        """The current version, or an earlier one."""
        path = folder / "versions" / f"{fingerprint}.json" if fingerprint else folder / _CURRENT
        if not path.is_file():
            if fingerprint:
                raise UserError(
                    f"{folder} has no version {fingerprint}; it was pruned, or is another model's"
                )
            if (folder / "stages").is_dir():
                raise UserError(f"{folder}: its training did not finish; run the same `mtcore train` again")
            raise UserError(f"{folder}: not a model; make one with `mtcore train`")
        try:
            manifest = json.loads(path.read_bytes())
            if manifest["format"] > FORMAT:
                raise UserError(f"{folder}: made by a newer version of mtcore; upgrade to use it")
            languages = LanguagePair.parse(manifest["languages"])
            model = cls(folder, languages, manifest["fingerprint"], manifest["settings"], manifest["stages"])
            sizes = manifest["sizes"].items()
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{path}: damaged; restore the model from a copy, or train it again") from None
        for name, size in sizes:
            file = folder / "stages" / name
            if not file.is_file() or file.stat().st_size != size:
                raise UserError(
                    f"{file}: missing or cut short; restore it, or delete its folder and train again"
                )
        return model

    def path(self, stage: str) -> Path:
        return self.folder / "stages" / self.stages[stage]


class Draft:
    """A version in the making."""

    def __init__(self, folder: Path, languages: LanguagePair, settings: dict[str, Any]) -> None:
        self.model = Model(folder, languages, "", settings, {})

    def stage(self, name: str, inputs: object, build: Callable[[Path], None]) -> None:
        """Have `build` fill a folder, unless it already has for these inputs, which are JSON data."""
        self.model.stages[name] = f"{name}-{digest([FORMAT, inputs])}"
        final = self.model.path(name)
        if not final.is_dir():
            scratch = final.with_name("unfinished")
            shutil.rmtree(scratch, ignore_errors=True)
            scratch.mkdir(parents=True)
            try:
                build(scratch)
                scratch.rename(final)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)

    def publish(self) -> None:
        model = self.model
        files = sorted(it for stage in model.stages for it in model.path(stage).rglob("*") if it.is_file())
        stages = model.folder / "stages"
        manifest = {
            "format": FORMAT,
            "languages": str(model.languages),
            "fingerprint": digest([model.stages, model.settings]),
            "settings": model.settings,
            "stages": model.stages,
            "sizes": {file.relative_to(stages).as_posix(): file.stat().st_size for file in files},
        }
        (model.folder / "versions").mkdir(exist_ok=True)
        for name in (f"versions/{manifest['fingerprint']}.json", _CURRENT):
            scratch = model.folder / "unfinished.json"
            scratch.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
            scratch.replace(model.folder / name)


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:12]


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Sole right to change a model folder. A new one is removed again if nothing comes to be in it."""
    is_model = any((folder / name).exists() for name in (_CURRENT, _LOCK, "stages"))
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir()) and not is_model):
        raise UserError(f"{folder} exists and is not a model; name a new or empty folder")
    is_new = not folder.exists()
    try:
        with FileLock(folder / _LOCK, blocking=False):
            yield
    except Timeout:
        raise UserError(f"{folder} is being trained by another process; wait for it to end") from None
    finally:
        if is_new and not any(folder.glob("stages/*")):
            shutil.rmtree(folder, ignore_errors=True)


def prune(folder: Path) -> int:
    """Delete all but the current version, and return the bytes freed."""
    model = Model.open(folder)
    with writing(folder):
        for version in (folder / "versions").iterdir():
            if version.stem != model.fingerprint:
                version.unlink()
        unused = [stage for stage in (folder / "stages").iterdir() if stage.name not in model.stages.values()]
        freed = sum(file.stat().st_size for stage in unused for file in stage.rglob("*"))
        for stage in unused:
            # Out of the way first, so that no half-deleted stage is ever taken for a finished one.
            shutil.rmtree(stage.rename(stage.with_name(f"{stage.name}.deleted")))
    return freed
