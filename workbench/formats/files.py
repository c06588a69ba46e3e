"""A file that the user has named, with what they said about it, read once and within limits."""

import codecs
import io
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, Self

from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import MAX_LINES, split_lines
from mtcore.text.unpacking import MAX_BYTES, check_count, read_bytes
from workbench.validation import first_problem

MAX_COLUMNS, MAX_VALUES = 1000, 10_000_000
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")

Role = Literal["source", "reference", "system", "post-edit", "documents", "domains"]


@dataclass(frozen=True)
class Options:
    """What the user says about all files of one import."""

    languages: LanguagePair | None = None
    format: str | None = None
    judge: str | None = None
    """Of the judgments that name none."""
    confirm: bool = False
    """Whether suggestions are taken as judged."""
    metric: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    """The heading of a table's column, by its usual name."""


@dataclass(frozen=True)
class InputFile:
    path: Path
    role: Role | None = None
    system: str | None = None
    """The name that the user gave to the system in it."""
    options: Options = field(default_factory=Options)

    @classmethod
    def parse(cls, argument: str, role: Role | None = None) -> Self:
        """Read `NAME=FILE` or `FILE`."""
        name, equals, file = argument.partition("=")
        if equals and not Path(argument).exists():
            # The shell leaves a tilde after `=` alone, and Path.expanduser fails on an unknown user.
            return cls(Path(os.path.expanduser(file)), role, name)  # noqa: PTH111
        return cls(Path(argument), role)

    def __str__(self) -> str:
        return str(self.path)

    def at(self, line: int | None) -> str:
        return f"{self.path}, line {line}"

    @property
    def name(self) -> str:
        """Without the folder and the sign of compression."""
        return self.path.stem if self.path.suffix.lower() in _COMPRESSED else self.path.name

    @property
    def default_system(self) -> str:
        """The given name, or the file's: `base` for `out/base.en.gz`, and for WMT's `hyp.base.en`."""
        if self.system is not None:
            return self.system
        return short_system_name(self.name) or re.sub(r"^(.*\.)?hyp\.", "", Path(self.name).stem)

    @cached_property
    def content(self) -> bytes:
        return read_bytes(self.path, MAX_BYTES)

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.content, self)

    def objects(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """The objects of JSON Lines or of one JSON document, each with its place."""
        content = self.content.removeprefix(codecs.BOM_UTF8)
        if re.match(rb"\s*(\[|\{\s*\n)", content):
            document = _json(str(self), content)
            items = document if isinstance(document, list) else [document]
            check_count(self, len(items), MAX_LINES, "items")
            yield from (_object(f"{self}, item {index}", item) for index, item in enumerate(items, 1))
            return
        check_count(self, content.count(b"\n"), MAX_LINES, "lines")
        for number, line in enumerate(io.BytesIO(content), 1):
            # Files joined with cat keep each one's byte order mark.
            if line := line.removeprefix(codecs.BOM_UTF8).strip():
                yield _object(place := self.at(number), _json(place, line))


def _json(place: str, text: bytes) -> object:
    from pydantic_core import from_json, to_jsonable_python

    if len(text) > MAX_VALUES:
        check_count(place, sum(map(text.count, b",[{")), MAX_VALUES, "values")
    try:
        value = from_json(text)
    except ValueError as error:
        cause = str(error).replace(" at line 1 column ", " at column ")
        raise UserError(f"{place}: not valid JSON: {cause}") from None
    # Python and pandas write NaN for a missing value, which JSON itself does not have.
    return to_jsonable_python(value, inf_nan_mode="null") if b"NaN" in text or b"Infinity" in text else value


def _object(place: str, item: object) -> tuple[str, dict[str, Any]]:
    if not isinstance(item, dict):
        raise UserError(f"{place}: not a record; JSONL has one whole JSON object on each line")
    return place, item


def short_system_name(name: str) -> str | None:
    """`KIT` for a WMT submission such as `newstest2015.KIT.4017.de-en.txt`."""
    match = re.fullmatch(r"[^.]*test[^.]*\.(.+?)(?:\.\d+)?\.[a-z]{2,3}-[a-z]{2,3}(?:\.txt|\.sgm)?", name)
    return match[1] if match else None


@contextmanager
def checked(place: str) -> Iterator[None]:
    """Say where the data is that the block finds fault with."""
    from pydantic import ValidationError

    try:
        yield
    except ValidationError as error:
        raise UserError(f"{place}: {first_problem(error)}") from None
    except (ValueError, UserError) as error:
        raise UserError(f"{place}: {error}") from None
