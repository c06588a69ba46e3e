"""The cells of CSV, TSV and XLSX files, as people and spreadsheets save them."""

import csv
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from mtcore.base.errors import UserError
from workbench.formats.files import MAX_BYTES, InputFile

HEADER_WITHIN = 20
"""The header is among so many first rows; a title may stand above it."""
MAX_COLUMNS = 1000
_DELIMITERS = "\t,;|"
_FIELD = r'(?:"(?:[^"]|"")*+"|[^"\t\n]*+)'
_QUOTED_TSV = re.compile(rf"{_FIELD}(?:[\t\n]{_FIELD})*+")

Row = tuple[str, Sequence[str]]
"""A row's place, and its cells."""
IsHeader = Callable[[Sequence[str]], bool]


class Grid(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Row]


def is_workbook(file: InputFile) -> bool:
    return file.content.startswith(b"PK\x03\x04")


def read_grids(file: InputFile, is_header: IsHeader) -> list[Grid]:
    """The file's table, or one for each sheet. None where no row passes as the header."""
    if is_workbook(file):
        return [
            grid
            for rows in _sheets(file.content, str(file))
            if (grid := _below_header(iter(rows), is_header))
        ]
    start = list(islice(filter(lambda line: line.strip(' \t,;"'), file.lines), HEADER_WITHIN))
    for line in start:
        for delimiter in sorted(_DELIMITERS, key=line.count, reverse=True):
            if is_header(header := [cell.strip().strip('"') for cell in line.split(delimiter)]):
                grid = _below_header(
                    delimited(file, delimiter, len(header), file.lines.index(line)), is_header
                )
                return [grid] if grid else []
    return []


def _below_header(rows: Iterator[Row], is_header: IsHeader) -> Grid | None:
    filled = (row for row in rows if any(cell.strip() for cell in row[1]))
    for _, header in islice(filled, HEADER_WITHIN):
        if is_header(header):
            # Files joined with cat repeat their header.
            return Grid([cell.strip() for cell in header], (row for row in filled if row[1] != header))
    return None


def delimited(file: InputFile, delimiter: str, width: int, start: int = 0) -> Iterator[Row]:
    lines = file.lines[start:]
    if delimiter == "\t" and not _is_quoted(lines, width):
        yield from ((file.at(number), line.split("\t")) for number, line in enumerate(lines, start + 1))
        return
    csv.field_size_limit(MAX_BYTES)
    spaced = f"{delimiter} " in lines[0] and delimiter != "\t"
    reader = csv.reader(
        (f"{it}\n" for it in lines), delimiter=delimiter, strict=True, skipinitialspace=spaced
    )
    number = start + 1
    try:
        for cells in reader:
            yield file.at(number), cells
            number = start + reader.line_num + 1
    except csv.Error:
        raise UserError(
            f'{file.at(number)}: a quoted cell does not end where it should; write a quote inside it as ""'
        ) from None


def _is_quoted(lines: Sequence[str], width: int) -> bool:
    """Spreadsheets quote TSV as they do CSV. In the TSV of MT research, a quote is just a character."""
    if not any('"' in line for line in lines) or not _QUOTED_TSV.fullmatch(text := "\n".join(lines)):
        return False
    is_ragged = any(line.count("\t") + 1 != width for line in lines[1:] if line.strip())
    return '"' in lines[0] or '""' in text or is_ragged


@lru_cache(maxsize=1)  # Recognising a workbook takes reading it.
def _sheets(content: bytes, file: str) -> list[list[Row]]:
    import openpyxl
    from lxml.etree import XMLSyntaxError
    from openpyxl.utils.escape import unescape

    def text(value: object) -> str:
        return "" if value is None else unescape(value) if isinstance(value, str) else str(value)

    try:
        _check_workbook(content, file)
        with warnings.catch_warnings(action="ignore"):  # They are about styles and extensions.
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets: list[list[Row]] = []
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Programs often state them wrongly.
                sheets.append([])
                for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
                    place = f"{file}, sheet '{sheet.title}', row {number}"
                    if len(row) > MAX_COLUMNS and any(row[MAX_COLUMNS:]):
                        raise UserError(f"{place}: over {MAX_COLUMNS:,} columns; put one segment in a row")
                    if any(value is not None for value in row):
                        sheets[-1].append((place, list(map(text, row[:MAX_COLUMNS]))))
            return list(map(_squared, sheets))
    except (
        zipfile.BadZipFile,
        zlib.error,
        XMLSyntaxError,
        SyntaxError,
        LookupError,
        ValueError,
        TypeError,
        OSError,
    ):
        raise UserError(f"{file}: not an XLSX workbook, or a damaged one; save it as XLSX or CSV") from None


def _squared(rows: list[Row]) -> list[Row]:
    """A workbook does not store the empty cells that end a row."""
    width = max((len(cells) for _, cells in rows[:HEADER_WITHIN]), default=0)
    return [(place, [*cells, *[""] * (width - len(cells))]) for place, cells in rows]


def _check_workbook(content: bytes, file: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise UserError(f"{file}: over {MAX_BYTES // 10**6} MB when unpacked; split it")
        for part in archive.infolist():
            if part.flag_bits & 1:
                raise UserError(f"{file}: it has a password; save it without one")
            if b"<!DOCTYPE" in archive.read(part).replace(b"\0", b"") and part.filename.endswith(
                (".xml", ".rels")
            ):
                raise UserError(f"{file}: it declares XML entities, as no spreadsheet does; save it again")
