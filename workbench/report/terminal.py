"""The report for a terminal."""

from collections.abc import Iterator

import rich.table
from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.text import Text

from mtcore.base.terminal import printable
from workbench.report.tables import Table, heading, tables
from workbench.report.value import Report

_GAP = 2
_FILE_WIDTH = 120


def show(report: Report, console: Console) -> None:
    console.print(_text(heading(report), "bold"))
    for table in tables(report):
        for part in _figures(table, console.width) if table.numeric else [_prose(table)]:
            console.print()
            console.print(part)


def render(report: Report) -> bytes:
    console = Console(width=_FILE_WIDTH, color_system=None)
    with console.capture() as capture:
        show(report, console)
    return "".join(f"{line.rstrip()}\n" for line in capture.get().splitlines()).encode()


def _figures(table: Table, width: int) -> Iterator[RenderableType]:
    """Columns that do not fit continue in a further table, so that no figure is cut short."""
    columns = list(zip(table.header, *table.rows, strict=True))
    widths = [max(map(cell_len, column)) + _GAP for column in columns]
    pages: list[list[int]] = [[0, 1]]
    for index in range(2, len(columns)):
        if sum(widths[i] for i in pages[-1]) + widths[index] - _GAP > width:
            pages.append([0])
        pages[-1].append(index)
    for page in pages:
        grid = rich.table.Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 0, 0, 1), pad_edge=False)
        for index in page:
            grid.add_column(_text(table.header[index]), justify="right" if index else "left", overflow="fold")
        for row in table.rows:
            grid.add_row(*(_text(row[index]) for index in page))
        yield grid


def _prose(table: Table) -> RenderableType:
    grid = rich.table.Table.grid(padding=(0, _GAP, 0, 0))
    grid.add_column(style="dim")
    grid.add_column(overflow="fold")
    for row in table.rows:
        grid.add_row(*map(_text, row))
    return Group(_text(table.title, "bold"), grid)


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
