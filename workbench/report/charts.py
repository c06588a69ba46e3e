"""The geometry of a table's plot, in percent of its width or height."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from workbench.report.document import Cell, Table

_TICKS = 4


class Axis(NamedTuple):
    low: float
    high: float
    ticks: list[float]

    def at(self, value: float) -> float:
        return round(min(100, max(0, 100 * (value - self.low) / (self.high - self.low))), 2)


def axis(table: Table) -> Axis:
    """It ends on round numbers. Bars start at zero; dots need not."""
    numbers = [number for row in table.rows if (number := row[table.plotted].number)]
    ends = [end for number in numbers for end in number if end is not None]
    ends += [0] * (table.plot == "bars" or not ends)
    low, high = min(ends), max(ends)
    rough = (high - low or 1) / _TICKS
    power = 10 ** math.floor(math.log10(rough))
    step = next(it * power for it in (1, 2, 2.5, 5, 10) if it * power >= rough)
    first = math.floor(low / step)
    ticks = [it * step for it in range(first, max(first + 1, math.ceil(high / step)) + 1)]
    return Axis(ticks[0], ticks[-1], ticks)


def interval_widths(table: Table) -> list[int]:
    """For each column, the characters of its longest interval, by which its figures line up."""
    return [max(len(cell.interval) for cell in column) for column in zip(*table.rows, strict=True)]


def largest(table: Table) -> float:
    return max((cell.number.value for row in table.rows for cell in row if cell.number), default=0) or 1


def shade(cell: Cell, most: float) -> float:
    """From 0 to 1. The root keeps small counts visible beside one large one."""
    return round(math.sqrt(max(0, cell.number.value) / most), 2) if cell.number and most > 0 else 0


def trend(cells: Sequence[Cell]) -> list[tuple[float, float]]:
    """The points of a row's line, measured from the top left. Its foot is zero."""
    values = {at: cell.number.value for at, cell in enumerate(cells) if cell.number}
    low, high = min(0, *values.values(), 0), max(0, *values.values(), 0)
    return [
        (round(100 * at / max(1, len(cells) - 1), 1), round(100 * (high - value) / (high - low or 1), 1))
        for at, value in values.items()
    ]


def levels(cells: Sequence[Cell]) -> list[int | None]:
    """The height of each figure of a row in eighths, from 1 for zero to 8 for the largest."""
    values = [max(0, cell.number.value) if cell.number else None for cell in cells]
    most = max(filter(None, values), default=1)
    return [None if value is None else 1 + round(7 * value / most) for value in values]


def sparkline(cells: Sequence[Cell]) -> str:
    return "".join("·▁▂▃▄▅▆▇█"[level or 0] for level in levels(cells))
