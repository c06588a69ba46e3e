"""File formats, to and from records. A format is one module and one entry in these tables."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from mtcore.base.errors import UserError
from workbench.formats import jsonl
from workbench.records import Record

Reader = Callable[[Path], Iterator[Record]]
Writer = Callable[[Iterable[Record]], Iterator[bytes]]

READERS: dict[str, Reader] = {"jsonl": jsonl.read}
WRITERS: dict[str, Writer] = {"jsonl": jsonl.write}


def read_records(paths: Iterable[Path], format_name: str = "jsonl") -> list[Record]:
    records: list[Record] = []
    for path in paths:
        before = len(records)
        records.extend(READERS[format_name](path))
        if len(records) == before:
            raise UserError(f"{path}: it holds no records; check the path")
    return records
