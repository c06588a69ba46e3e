"""A document for a terminal. It is laid out here, since Rich's tables take longer than the whole report."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from rich.cells import cell_len

from mtcore.base.terminal import printable
from workbench.report.charts import sparkline
from workbench.report.document import Cell, Document, Table

_GAP = 2
_FILE_WIDTH = 120
_BAR_WIDTH = 20
_BOLD, _DIM, _ACCENT, _TITLE = "1", "2", "36", "1;36"


def render(document: Document) -> bytes:
    return "".join(f"{line}\n" for line in Screen(_FILE_WIDTH, styled=False).lines(document)).encode()


class Screen:
    def __init__(self, width: int, *, styled: bool, fold: bool = False) -> None:
        self._width, self._styled, self._fold = width, styled, fold

    def lines(self, document: Document) -> Iterator[str]:
        yield from self._paragraph(document.title, _BOLD)
        yield from self._paragraph(document.subtitle)
        for section in document.sections:
            if self._fold and section.folded:
                continue
            yield ""
            title = printable(section.title)
            yield self._paint(f"━━ {title} {'━' * (min(self._width, 100) - cell_len(title) - 4)}", _TITLE)
            for note in section.notes:
                yield from self._paragraph(note, _DIM)
            for table in section.tables():
                yield ""
                yield from self._paragraph(table.title, _BOLD)
                yield from self._table(table)
                yield from self._paragraph(table.note, _DIM)
        if self._fold and any(section.folded for section in document.sections):
            yield ""
            yield from self._paragraph("Each system's own tables come with --system NAME, or with -o FILE.")

    def _table(self, table: Table) -> Iterator[str]:
        pages = list(table.pages([width + _GAP for width in self._widths(table)], self._width + _GAP))
        for number, page in enumerate(pages):
            widths = self._widths(page)
            spare = min(_BAR_WIDTH, self._width - sum(widths) - _GAP * len(widths))
            bars = _bars(page, spare) if len(pages) == 1 and page.plot == "bars" and spare > 5 else []
            if table.plot == "lines" and page is pages[-1] and spare >= len(table.header) - table.labels:
                bars = [sparkline(row[table.labels :]) for row in table.rows]
            # Bars stand beside the last column, so those of another need its name.
            is_other = bars and page.plot == "bars" and page.header[page.plotted] != page.header[-1]
            bars = [printable(page.header[page.plotted]) if is_other else "", *bars] if bars else []
            columns = [self._column(page, at, width) for at, width in enumerate(widths)]
            yield from [""] * bool(number)
            for at, cells in enumerate(zip(*columns, strict=True)):
                for parts in zip_longest(*cells):
                    line = (" " * _GAP).join(
                        it or " " * width for it, width in zip(parts, widths, strict=True)
                    )
                    yield (
                        f"{line}  {self._paint(bars.pop(0), _ACCENT)}" if bars and parts[-1] else line
                    ).rstrip()
                if at == 0:
                    yield self._paint("─" * (sum(widths) + _GAP * (len(widths) - 1)), _DIM)

    def _widths(self, table: Table) -> list[int]:
        widths = [
            max(_width([heading]), _width([it.text for it in cells]) + _interval_width(cells))
            for heading, *cells in zip(table.header, *table.rows, strict=True)
        ]
        return [it - _GAP for it in table.squeeze([it + _GAP for it in widths], self._width + _GAP)]

    def _column(self, table: Table, at: int, width: int) -> list[list[str]]:
        """The lines of the heading and of each cell."""
        cells = [row[at] for row in table.rows]
        if at < table.labels:
            texts = [table.header[at], *(table.row_labels() if at == 0 else [it.text for it in cells])]
            return [[it + " " * (width - cell_len(it)) for it in _wrap(text, width)] for text in texts]
        tail = _interval_width(cells)
        figures = [
            _right(cell.text, width - tail) + self._paint(f" {cell.interval}".ljust(tail)[:tail], _DIM)
            for cell in cells
        ]
        return [[text] for text in (_right(table.header[at], width), *figures)]

    def _paragraph(self, text: str, style: str = "") -> list[str]:
        return [self._paint(line, style) for line in _wrap(text, self._width) if line]

    def _paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self._styled and style and text.strip() else text


def _wrap(text: str, width: int) -> list[str]:
    text = printable(text)
    if cell_len(text) <= width:
        return [text]
    return textwrap.wrap(text, max(1, width * len(text) // cell_len(text)), break_on_hyphens=False) or [""]


def _right(text: str, width: int) -> str:
    return " " * (width - _width([text])) + printable(text)


def _width(texts: Sequence[str]) -> int:
    return max(len(text) if text.isascii() else cell_len(printable(text)) for text in texts)


def _interval_width(cells: Sequence[Cell]) -> int:
    widest = max(len(cell.interval) for cell in cells)
    return widest and widest + 1


def _bars(table: Table, width: int) -> list[str]:
    values = [max(0, number.value) if (number := row[table.plotted].number) else 0 for row in table.rows]
    halves = (round(2 * width * value / (max(values) or 1)) for value in values)
    return ["━" * (it // 2) + "╸" * (it % 2) for it in halves]
