"""The cells of CSV, TSV and XLSX files, as people and spreadsheets save them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from mtcore.text.cells import split_cells
from mtcore.text.unpacking import check_count
from workbench.formats.files import MAX_VALUES, InputFile

HEADER_WITHIN = 20
"""The header is among so many first rows; a title may stand above it."""
_DELIMITERS = "\t,;|"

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
        from workbench.formats.workbooks import read_sheets

        found = (_below_header(_squared(rows), is_header) for rows in read_sheets(file.content, str(file)))
        return list(filter(None, found))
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


def _squared(rows: Sequence[Row]) -> Iterator[Row]:
    """A workbook does not store the empty cells that end a row."""
    width = max((len(cells) for _, cells in rows[:HEADER_WITHIN]), default=0)
    return ((place, [*cells, *[""] * (width - len(cells))]) for place, cells in rows)


def delimited(file: InputFile, delimiter: str, width: int, start: int = 0) -> Iterator[Row]:
    check_count(file, file.content.count(delimiter.encode()), MAX_VALUES, "cells")
    for number, cells in split_cells(file.lines, str(file), delimiter, width, start):
        yield file.at(number), cells
