"""A document as GitHub's Markdown."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from mtcore.base.terminal import printable
from workbench.report.charts import sparkline
from workbench.report.document import Cell, Document, Table

_SPECIAL = re.compile(r"[\\`*_\[\]|~$#@]|:(?=//)|(?<=www)\.")
_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})


def render(document: Document) -> bytes:
    parts = [f"# {_escape(document.title)}", _escape(document.subtitle)]
    for section in document.sections:
        parts += [f"## {_escape(section.title)}", *map(_escape, section.notes)]
        for table in section.tables():
            parts += [f"### {_escape(table.title)}", "\n".join(_lines(table)), _escape(table.note)]
    return ("\n\n".join(filter(None, parts)) + "\n").encode()


def _lines(table: Table) -> Iterator[str]:
    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(cells)} |"

    labels = table.labels
    if table.plot == "lines":
        rows = [[*row, Cell(sparkline(row[labels:]))] for row in table.rows]
        table = replace(table, header=[*table.header, "Trend"], rows=rows)
    yield line(map(_escape, table.header))
    yield line("---" if at < labels else "--:" for at in range(len(table.header)))
    yield from (line(map(_cell, row)) for row in table.rows)


def _cell(cell: Cell) -> str:
    return f"{_escape(cell.text)} {cell.interval}".rstrip()


def _escape(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", printable(text).translate(_ENTITIES))
