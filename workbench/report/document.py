"""What every renderer takes: sections of tables, charts and examples. All text in it is unescaped."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

from workbench.analysis.examples import Hit
from workbench.analysis.intervals import Rate

Lookup = Callable[[], Sequence[Hit]]
Plot = Literal["bars", "dots", "heat", "lines", "cards"]

_NARROWEST_TEXT = 12


class Cell(NamedTuple):
    text: str
    number: Rate | None = None
    digits: int = 0
    examples: Lookup | None = None
    """Gives what the count is of."""

    @property
    def interval(self) -> str:
        if self.number is None or self.number.low is None:
            return ""
        return f"[{self.number.low:z,.{self.digits}f}, {self.number.high:z,.{self.digits}f}]"

    def __str__(self) -> str:
        return f"{self.text} {self.interval}" if self.interval else self.text


NOTHING = Cell("-")


def count(value: float, examples: Lookup | None = None) -> Cell:
    digits = int(value != int(value))
    return Cell(f"{value:,.{digits}f}", Rate(value), digits, examples if value else None)


def figure(rate: Rate | float | None, digits: int, *, sign: str = "") -> Cell:
    if rate is None:
        return NOTHING
    rate = rate if isinstance(rate, Rate) else Rate(rate)
    return Cell(f"{rate.value:{sign}z,.{digits}f}", rate, digits)


def percent(rate: Rate | None, digits: int = 1) -> Cell:
    """For a column whose header says that it is in percent, or for 100 of something."""
    return figure(rate and rate.times(100), digits)


def p_value(p: float) -> Cell:
    return Cell("<0.001" if p < 0.001 else f"{p:.3f}", Rate(p), 3)


@dataclass(frozen=True)
class Table:
    """The leading columns of text label the rows. A format that cannot draw leaves out the plot.

    `bars` and `dots` draw the column `plotted` with its intervals, `heat` shades every figure, `lines`
    draws each row as a trend across its columns, and `cards` shows each row's figure large.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    note: str = ""
    plot: Plot | None = None
    plotted: int = -1

    @cached_property
    def labels(self) -> int:
        """How many columns come before the first figure."""
        columns = zip(*self.rows, strict=True)
        figures = (at for at, column in enumerate(columns) if any(cell.number for cell in column))
        return next(figures, len(self.header))

    def row_labels(self) -> list[str]:
        """The first column, with each label said once where it heads a run of rows."""
        texts = [row[0].text for row in self.rows]
        if self.labels < 2:
            return texts
        return ["" if text == above else text for text, above in zip(texts, [None, *texts], strict=False)]

    def without_empty_columns(self) -> "Table":
        kept = [at for at in range(len(self.header)) if any(row[at] != NOTHING for row in self.rows)]
        plotted = self.plotted % len(self.header)
        if plotted not in kept:
            return replace(self._columns(kept), plot=None)
        return replace(self._columns(kept), plotted=kept.index(plotted))

    def squeeze(self, widths: Sequence[int], limit: int) -> list[int]:
        """The widest columns of text give way, until the figures fit beside them or have half the line."""
        texts, figures = widths[: self.labels], widths[self.labels :]
        room, widest = limit - min(sum(figures), limit // 2), limit
        while widest > _NARROWEST_TEXT and sum(min(widest, it) for it in texts) > room:
            widest -= 1
        return [*(min(widest, it) for it in texts), *figures]

    def pages(self, widths: Sequence[int], limit: int) -> Iterator["Table"]:
        """Columns that do not fit continue in a further table, so that no figure is cut short."""
        labels = list(range(self.labels))
        pages = [labels.copy()]
        for at in range(len(labels), len(widths)):
            if len(pages[-1]) > len(labels) and sum(widths[it] for it in (*pages[-1], at)) > limit:
                pages.append(labels.copy())
            pages[-1].append(at)
        return map(self._columns, pages)

    def _columns(self, kept: Sequence[int]) -> "Table":
        rows = [[row[at] for at in kept] for row in self.rows]
        return replace(self, header=[self.header[at] for at in kept], rows=rows)


@dataclass(frozen=True)
class Gallery:
    """Examples that are shown in full, each with its texts one below the other."""

    title: str
    hits: Sequence[Hit]
    note: str = ""
    paired: Table | None = None
    """If each example's second and third text go side by side: the same for a format with no marks."""

    def as_table(self) -> Table:
        if self.paired:
            return self.paired
        rows = [
            [Cell(str(example.segment)), Cell(passage.label), Cell(passage.text)]
            for example, _ in self.hits
            for passage in example.passages
        ]
        return Table(self.title, ["Segment", "Side", "Text"], rows, self.note)


class Dot(NamedTuple):
    x: float
    y: float
    """From 0 to 1."""
    label: str
    group: str
    size: int
    value: float | None
    examples: Lookup


@dataclass(frozen=True)
class Map:
    """Dots on a plane, coloured by their values, with each group's name among its own."""

    title: str
    dots: Sequence[Dot]
    measure: str
    note: str
    higher_is_worse: bool


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Table | Gallery]
    notes: Sequence[str] = ()
    """Paragraphs that come first."""
    folded: bool = False
    """Whether it is a detail among many, which a screen shows only on request."""
    map: Map | None = None
    """Only HTML draws it."""

    def tables(self) -> list[Table]:
        """Every block that has anything to show."""
        tables = (block if isinstance(block, Table) else block.as_table() for block in self.blocks)
        return [table for table in tables if table.rows]


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]
    data: object
    """What the JSON format writes: dataclasses, named tuples and containers. Fields with no repr stay out."""
