"""Changing a model folder. Each file and each stage appears by a rename, whole or not at all."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mtcore.base.errors import UserError
from mtcore.base.inventory import take_inventory
from mtcore.pipeline.model import CURRENT, FORMAT, Manifest, Model, digest
from mtcore.text.languages import LanguagePair

SCRATCH = "scratch"
_LOCK = "training.lock"


class Draft:
    """A version in the making."""

    def __init__(self, folder: Path, languages: LanguagePair, settings: dict[str, Any]) -> None:
        self.model = Model(folder, languages, "", settings, {})
        # Or a damaged stage would be taken over, and recorded as whole. One that is gone is built again.
        kept = {stage.name for stage in folder.glob("stages/*")}
        for manifest in map(Manifest.read, _manifests(folder)):
            manifest.check_stages(folder, kept)
            kept -= set(manifest.stages.values())

    def stage(self, name: str, inputs: object, build: Callable[[Path], None]) -> None:
        """Have `build` fill a folder, unless it already has for these inputs, which are JSON data."""
        self.model.stages[name] = f"{name}-{digest([FORMAT, inputs])}"
        final = self.model.path(name)
        if not final.is_dir():
            unfinished = final.with_name("unfinished")
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            try:
                build(unfinished)
                _publish(unfinished, final)
            finally:
                shutil.rmtree(unfinished, ignore_errors=True)

    def publish(self) -> None:
        model = self.model
        files = (file for stage in model.stages for file in model.path(stage).rglob("*"))
        manifest = {
            "format": FORMAT,
            "languages": str(model.languages),
            "fingerprint": digest([model.stages, model.settings]),
            "settings": model.settings,
            "stages": model.stages,
            **take_inventory(model.folder / "stages", files),
        }
        (model.folder / "versions").mkdir(exist_ok=True)
        for name in (f"versions/{manifest['fingerprint']}.json", CURRENT):
            unfinished = model.folder / "unfinished.json"
            unfinished.write_text(json.dumps(manifest, indent=1), encoding="utf-8")
            _publish(unfinished, model.folder / name)


def _publish(unfinished: Path, final: Path) -> None:
    """On the disk before it has its name, so that a power cut cannot leave the name on empty files."""
    for path in filter(Path.is_file, [unfinished, *unfinished.rglob("*")]):
        with path.open("rb") as file:
            os.fsync(file.fileno())
    unfinished.replace(final)


def _manifests(folder: Path) -> list[Path]:
    """The newest first."""
    versions = sorted(folder.glob("versions/*.json"), key=lambda path: -path.stat().st_mtime_ns)
    return [*folder.glob(CURRENT), *versions]


@contextmanager
def writing(folder: Path) -> Iterator[None]:
    """Sole right to change a model folder. A new one is removed again if nothing comes to be in it."""
    is_model = any((folder / name).exists() for name in (CURRENT, _LOCK, "stages"))
    if folder.is_file() or (folder.is_dir() and any(folder.iterdir()) and not is_model):
        raise UserError(f"{folder} exists and is not a model; name a new or empty folder")
    if (folder / CURRENT).exists():
        Manifest.read(folder / CURRENT)  # A newer version's folder is not so much as locked.
    is_new = not folder.exists()
    try:
        with FileLock(folder / _LOCK, blocking=False):
            shutil.rmtree(folder / SCRATCH, ignore_errors=True)  # What a killed run left.
            try:
                yield
            finally:
                shutil.rmtree(folder / SCRATCH, ignore_errors=True)
    except Timeout:
        raise UserError(f"{folder} is being trained by another process; wait for it to end") from None
    finally:
        if is_new and not any(folder.glob("stages/*")):
            shutil.rmtree(folder, ignore_errors=True)


def prune(folder: Path) -> int:
    """Delete all but the current version, and return the bytes freed."""
    Model.open(folder)
    with writing(folder):
        model = Model.open(folder)  # Again, since a training may have just ended.
        for version in folder.glob("versions/*"):
            if version.stem != model.fingerprint:
                version.unlink()
        unused = [stage for stage in (folder / "stages").iterdir() if stage.name not in model.stages.values()]
        freed = sum(file.stat().st_size for stage in unused for file in stage.rglob("*"))
        for stage in filter(Path.is_dir, unused):
            # Out of the way first, so that no half-deleted stage is ever taken for a finished one.
            shutil.rmtree(stage.rename(stage.with_name(f"{stage.name}.deleted")))
    return freed
