"""A record of a folder's files, by which it is later known to be whole."""

import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

import msgspec

from mtcore.base.errors import UserError

_READ_WHOLE = 4 << 20
_SAMPLES, _SAMPLE = 32, 4096


class _Header(msgspec.Struct):
    """What every format has."""

    format: int


class Inventory(_Header, kw_only=True):
    """What the manifests of a model and of an aligner have in common. Files go by their paths in a folder."""

    sizes: dict[str, int]
    checksums: dict[str, int] = {}

    def check(self, folder: Path, remedy: str, wanted: Callable[[str], bool] | None = None) -> None:
        """Refuse a file that is not as it was written."""
        for name in filter(wanted, self.sizes):
            file, size = folder / name, self.sizes[name]
            if not file.is_file() or file.stat().st_size < size:
                raise UserError(f"{file}: missing or cut short; {remedy}")
            if file.stat().st_size > size or (
                name in self.checksums and _checksum(file) != self.checksums[name]
            ):
                raise UserError(f"{file}: damaged; {remedy}")


_Manifest = TypeVar("_Manifest", bound=Inventory)


def take_inventory(folder: Path, files: Iterable[Path]) -> dict[str, dict[str, int]]:
    """The "sizes" and the "checksums" of these files, by their paths in the folder."""
    named = {file.relative_to(folder).as_posix(): file for file in sorted(files) if file.is_file()}
    return {
        "sizes": {name: file.stat().st_size for name, file in named.items()},
        "checksums": {name: _checksum(file) for name, file in named.items()},
    }


def read_manifest(path: Path, kind: type[_Manifest], newest_format: int, remedy: str) -> _Manifest:
    data = path.read_bytes()
    try:
        if msgspec.json.decode(data, type=_Header).format > newest_format:
            raise UserError(f"{path}: made by a newer version of mtcore; upgrade to use it")
        return msgspec.json.decode(data, type=kind)
    except (ValueError, RecursionError):
        raise UserError(f"{path}: damaged; {remedy}") from None


def _checksum(path: Path) -> int:
    """Of a large file, only both ends and some places between, since a model is to open at once."""
    size = path.stat().st_size
    if size <= _READ_WHOLE:
        return zlib.crc32(path.read_bytes())
    checksum = 0
    with path.open("rb", buffering=0) as file:
        for number in range(_SAMPLES + 1):
            file.seek((size - _SAMPLE) * number // _SAMPLES)
            checksum = zlib.crc32(file.read(_SAMPLE), checksum)
    return checksum
