"""CSV and XLSX that a spreadsheet shows as they were written."""

import csv
import io
from collections.abc import Iterable, Sequence
from typing import Any

from mtcore.base.errors import UserError

Cell = str | float | None
_MEASURED_ROWS = 1000  # For the widths of the columns; measuring all would add half to the time.


def to_csv(rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_inert, row) for row in rows)
    return text.getvalue().encode()


def _inert(cell: Cell) -> Cell:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(cell, str) and (cell.startswith(("\t", "\r")) or cell.lstrip().startswith(tuple("=+-@"))):
        return f"'{cell}"
    return cell


def to_xlsx(title: str, rows: Iterable[Sequence[Cell]]) -> bytes:
    """One sheet whose first row is the header. No text becomes a formula, a number or a link."""
    import xlsxwriter

    content, table = io.BytesIO(), list(rows)
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        sheet, plain, bold = book.add_worksheet(title), book.add_format(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, len(table) - 1, len(table[0]) - 1)
        for number, row in enumerate(table):
            for column, cell in enumerate(row):
                write_cell(sheet, number, column, cell, plain if number else bold)
            if number + 1 == min(len(table), _MEASURED_ROWS):
                sheet.autofit(400)
    return content.getvalue()


def write_cell(sheet: Any, row: int, column: int, cell: Cell, style: Any) -> None:
    """XlsxWriter drops what does not fit, and says so only by what it returns."""
    write = sheet.write_string if isinstance(cell, str) else sheet.write
    if write(row, column, cell, style):
        raise UserError(f"row {row + 1:,} is past the limits of XLSX; write CSV instead")
