"""A document as a workbook: a sheet for each section, with figures as numbers and text as text."""

import io
import re
from collections.abc import Collection
from functools import cache
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_range

from workbench.formats.spreadsheet import write_cell
from workbench.report.document import NOTHING, Document, Table

_LONGEST_NAME, _LONGEST_TEXT = 31, 32_767
_ACCENT = "#9CC3D5"


def render(document: Document) -> bytes:
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        style = cache(lambda **properties: book.add_format(properties))
        for section in document.sections:
            sheet = book.add_worksheet(_sheet_name(section.title, book.sheetnames))
            sheet.hide_gridlines(2)
            sheet.set_column(0, 0, 40)
            sheet.set_column(1, 60, 17)
            _text(sheet, 0, 0, section.title, style(bold=True, font_size=14))
            for row, note in enumerate([f"{document.title} · {document.subtitle}", *section.notes], 1):
                _text(sheet, row, 0, note, style(font_color="#666666"))
            top = len(section.notes) + 3
            for table in section.tables():
                _write(table, sheet, top, style)
                top += len(table.rows) + 3 + bool(table.note)
    return stream.getvalue()


def _write(table: Table, sheet: Any, top: int, style: Any) -> None:
    """Each column that has intervals is followed by one of their lower ends and one of their upper."""
    _text(sheet, top, 0, table.title, style(bold=True, font_size=12))
    column, first, last = 0, top + 2, top + 1 + len(table.rows)
    for at, (heading, *cells) in enumerate(zip(table.header, *table.rows, strict=True)):
        headings = [heading, "95% low", "95% high"] if any(cell.interval for cell in cells) else [heading]
        side = "left" if at < table.labels else "right"
        for offset, text in enumerate(headings):
            _text(sheet, top + 1, column + offset, text, style(bold=True, bottom=1, align=side))
        for row, cell in enumerate(cells, first):
            if cell.number:
                pattern = f"#,##0.{'0' * cell.digits}".rstrip(".")
                for offset, value in enumerate(it for it in cell.number if it is not None):
                    colour = "#777777" if offset else "#000000"
                    write_cell(
                        sheet, row, column + offset, value, style(num_format=pattern, font_color=colour)
                    )
            elif cell.text and cell != NOTHING:
                _text(sheet, row, column, cell.text, style(align=side))
        if table.plot == "bars" and at == table.plotted % len(table.header):
            bars = {"type": "data_bar", "bar_color": _ACCENT, "min_type": "num", "min_value": 0}
            sheet.conditional_format(first, column, last, column, bars)
        column += len(headings)
    for row in range(first, last + 1) if table.plot == "lines" else ():
        figures = xl_range(row, table.labels, row, column - 1)
        sheet.add_sparkline(row, column, {"range": figures, "markers": True, "min": 0})
    if table.note:
        _text(sheet, last + 1, 0, table.note, style(font_color="#666666"))


def _text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    write_cell(sheet, row, column, _shortened(text, _LONGEST_TEXT), style)


def _shortened(text: str, limit: int) -> str:
    """Excel counts UTF-16 units."""
    units = text.encode("utf-16-le")
    return text if len(units) <= 2 * limit else units[: 2 * limit - 2].decode("utf-16-le", "ignore") + "…"


def _sheet_name(title: str, taken: Collection[str]) -> str:
    name = stem = _shortened(re.sub(r"[\[\]:*?/\\'\x00-\x1f]", " ", title).strip(), _LONGEST_NAME)
    number = 1
    while name.lower() in map(str.lower, taken):
        number += 1
        name = f"{_shortened(stem, _LONGEST_NAME - 6)} ({number})"
    return name
