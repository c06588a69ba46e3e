"""The cells of an XLSX workbook, as text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from mtcore.base.errors import UserError
from mtcore.text.unpacking import MAX_BYTES, check_count, too_large
from workbench.formats.files import MAX_VALUES

_MAX_ROWS = 2**20  # The format's own limit
# openpyxl, and so pandas, saves a text that begins with `=` as a formula, and computes no value for it.
_UNCOMPUTED = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


@lru_cache(maxsize=1)  # Recognising a workbook takes reading it.
def read_sheets(content: bytes, file: str) -> list[list[tuple[str, list[str]]]]:
    """For each sheet, the place and the cells of each row that is not empty."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive, warnings.catch_warnings(action="ignore"):
            return _Workbook(archive, file).sheets(content)  # The warnings are about styles and extensions.
    except (UserError, MemoryError):
        raise
    except Exception:  # zipfile and openpyxl raise whatever the damaged part leads to.
        raise UserError(f"{file}: not an XLSX workbook, or a damaged one; save it as XLSX or CSV") from None


class _Workbook:
    def __init__(self, archive: zipfile.ZipFile, file: str) -> None:
        self._archive, self._file = archive, file
        self._cells = self._characters = tags = 0
        self._has_values = True
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise UserError(too_large(file, MAX_BYTES))
        for part in archive.infolist():
            if part.flag_bits & 1:
                raise UserError(f"{file}: it has a password; save it without one")
            if part.filename.endswith((".xml", ".rels")):
                markup = archive.read(part).replace(b"\0", b"")
                if b"<!DOCTYPE" in markup:
                    raise UserError(f"{file}: it declares XML entities, as no workbook does; save it again")
                check_count(file, tags := tags + markup.count(b"<"), MAX_VALUES, "tags")
                self._has_values &= not (b"<f>" in markup and _UNCOMPUTED.search(markup))

    def sheets(self, content: bytes) -> list[list[tuple[str, list[str]]]]:
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=self._has_values)
        return [list(self._rows(sheet)) for sheet in book.worksheets]

    def _rows(self, sheet: Any) -> Iterator[tuple[str, list[str]]]:
        sheet.reset_dimensions()  # Programs often state them wrongly.
        merged = self._merged(sheet)
        above: dict[int, tuple[int, str]] = {}  # By column: the last row and the text of a merged cell
        for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
            cells = ["" if value is None else _text(value) for value in row]
            for column, last in merged.get(number, ()):
                above[column] = last, "".join(cells[column : column + 1])
            above = {column: cell for column, cell in above.items() if number <= cell[0]}
            for column, (_, text) in above.items() if any(cells) else ():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
            self._count(number, cells)
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield f"{self._file}, sheet '{sheet.title}', row {number}", cells

    def _merged(self, sheet: Any) -> dict[int, list[tuple[int, int]]]:
        """By first row: the column and last row of each cell that spans rows, as a source does its outputs.

        openpyxl tells them only when it loads all the cells at once, so they are taken from the markup.
        """
        found: dict[int, list[tuple[int, int]]] = {}
        for reference in _MERGED.findall(self._archive.read(sheet._worksheet_path)):
            column, first, _, last = (it or 0 for it in range_boundaries(reference.decode()))
            if last > first:
                found.setdefault(first, []).append((column - 1, last))
        return found

    def _count(self, row: int, cells: list[str]) -> None:
        """A few bytes can skip any number of rows and columns, or repeat a long text."""
        self._cells += len(cells)
        self._characters += sum(map(len, cells))
        check_count(self._file, row, _MAX_ROWS, "rows")
        check_count(self._file, self._cells, MAX_VALUES, "cells")
        check_count(self._file, self._characters, MAX_BYTES, "characters")


def _text(value: object) -> str:
    if isinstance(value, str) and "_x" in value:  # An escape may be one half of a surrogate pair.
        return unescape(value).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return str(value)
