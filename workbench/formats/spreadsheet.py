"""CSV and XLSX that a spreadsheet shows as they were written."""

import csv
import io
from collections.abc import Iterable, Sequence

from mtcore.base.errors import UserError

Cell = str | float | None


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

    content = io.BytesIO()
    options = {"in_memory": True, "strings_to_formulas": False, "strings_to_urls": False}
    with xlsxwriter.Workbook(content, options) as book:
        sheet, bold = book.add_worksheet(title), book.add_format({"bold": True})
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                write = sheet.write_string if isinstance(cell, str) else sheet.write
                if write(number, column, cell, None if number else bold):
                    raise UserError(f"row {number + 1:,} is past the limits of XLSX; write CSV instead")
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, sheet.dim_rowmax or 0, sheet.dim_colmax or 0)
        sheet.autofit(400)
    return content.getvalue()
