"""The report's output formats. A new one is a function of the report and an entry in `RENDERERS`."""

import json
from collections.abc import Callable, Iterator
from dataclasses import asdict

from workbench.formats.spreadsheet import Cell, to_csv
from workbench.report import terminal
from workbench.report.value import Report


def as_json(report: Report) -> bytes:
    return json.dumps(asdict(report), ensure_ascii=False, indent=2).encode() + b"\n"


def as_csv(report: Report) -> bytes:
    """One figure a row, ready for a pivot table or a data frame."""

    def rows() -> Iterator[tuple[Cell, ...]]:
        yield "system", "section", "name", "value"
        for system, figures in report.systems.items():
            for key, value in asdict(figures).items():
                if isinstance(value, dict):
                    yield from ((system, key, *entry) for entry in value.items())
                else:
                    yield system, "summary", key, ", ".join(value) if isinstance(value, list) else value

    return to_csv(rows())


RENDERERS: dict[str, Callable[[Report], bytes]] = {"table": terminal.render, "json": as_json, "csv": as_csv}
