"""Any report document as lines, each of which knows where its counts are."""

from collections.abc import Collection, Iterator, Sequence
from itertools import zip_longest
from math import ceil
from typing import NamedTuple

from rich.cells import cell_len
from textual.content import Content

from mtcore.base.terminal import printable
from workbench.analysis.examples import Hit
from workbench.analysis.intervals import Rate
from workbench.report.document import Cell, Document, Gallery, Lookup, Section, Table
from workbench.tui.content import MUTED
from workbench.tui.examples import example_passages, marked_side
from workbench.tui.texts import MARGIN, line_starts

_GAP = 2
_BAR_WIDTH = 24
_LEVELS = "▁▂▃▄▅▆▇█"

Address = tuple[str, ...]
"""The titles and labels that lead to a line. They outlast a change of the figures."""


class Link(NamedTuple):
    start: int
    end: int
    """Characters of the line."""
    title: str
    examples: Lookup
    first: int = 0
    """The example to begin with."""


class Line(NamedTuple):
    content: Content
    address: Address = ()
    """A section's has one part, a table's two, and a row's more. The cursor passes over lines with none."""
    links: Sequence[Link] = ()


class Pages:
    def __init__(self, width: int, *, references: bool) -> None:
        self._width, self._references = width, references

    def lines(self, document: Document, unfolded: Collection[str]) -> Iterator[Line]:
        for section in document.sections:
            is_open = not section.folded or section.title in unfolded
            title = printable(f"{'━━' if is_open else '+ '} {section.title} ")
            rule = "━" * (self._width - cell_len(title)) * is_open
            yield Line(Content.styled(title + rule, "bold $text-accent"), (section.title,))
            if is_open:
                yield from self._section(section)

    def _section(self, section: Section) -> Iterator[Line]:
        for note in section.notes:
            yield from self._paragraph(note)
        for block in section.blocks:
            if block.rows if isinstance(block, Table) else block.hits:
                address = section.title, block.title
                yield Line(Content())
                first, *rest = _wrap(Content.styled(printable(block.title), "bold"), self._width)
                yield from (Line(first, address), *map(Line, rest))
                yield from (
                    self._table(block, address) if isinstance(block, Table) else self._gallery(block, address)
                )
                yield from self._paragraph(block.note)
        yield Line(Content())

    def _paragraph(self, text: str) -> Iterator[Line]:
        return map(Line, _wrap(Content.styled(printable(text), MUTED), self._width) if text else ())

    def _gallery(self, gallery: Gallery, address: Address) -> Iterator[Line]:
        for at, hit in enumerate(gallery.hits):
            title = f"Segment {hit.example.segment}"
            link = Link(0, len(title), gallery.title, lambda: gallery.hits, at)
            yield from [Line(Content())] * bool(at)
            yield Line(Content.styled(title, "underline"), (*address, title), [link])
            for passage in example_passages(hit, references=self._references):
                if gallery.paired and passage.name in ("1", "2"):
                    yield from self._side_by_side(hit) if passage.name == "1" else ()
                    continue
                for row, text in enumerate(_wrap(passage.text.content, self._width - MARGIN)):
                    margin = Content.styled("" if row else passage.label, "$text-accent")
                    yield Line(margin.truncate(MARGIN, pad=True) + text)

    def _side_by_side(self, hit: Hit) -> Iterator[Line]:
        sides, widths = hit.example.passages[1:3], [(self._width - _GAP) // 2] * 2
        names = [Content.styled(printable(it.label), "$text-accent") for it in sides]
        texts = [marked_side(hit, it).content for it in sides]
        return map(Line, [*_row(names, widths, 2), *_row(texts, widths, 2)])

    def _table(self, table: Table, address: Address) -> Iterator[Line]:
        pages = list(table.pages([width + _GAP for width in self._widths(table)], self._width + _GAP))
        for number, page in enumerate(pages):
            widths = self._widths(page)
            spare = min(_BAR_WIDTH, self._width - sum(widths) - _GAP * len(widths))
            plots = _plots(page, spare) if len(pages) == 1 else []
            tails = [_interval_width(column) for column in zip(*page.rows, strict=True)]
            hottest = max((it.number.value for row in page.rows for it in row if it.number), default=0)
            heads = [Content.styled(printable(it), f"bold {MUTED}") for it in page.header]
            yield from [Line(Content())] * bool(number)
            *above, head = _row(heads, widths, page.labels)
            if plots and page.plot != "lines":  # It says which column is drawn.
                head += Content.styled(f"  {printable(page.header[page.plotted])}", MUTED).truncate(
                    spare + _GAP
                )
            yield from map(Line, [*above, head])
            for row, label, plot in zip_longest(page.rows, page.row_labels(), plots, fillvalue=""):
                assert not isinstance(row, str)
                names = [it.text for it in row[: page.labels]]
                cells = [Content(printable(it)) for it in [label, *names[1:]][: page.labels]]
                cells += [
                    _figure(cell, tail, hottest if page.plot == "heat" else 0)
                    for cell, tail in zip(row[page.labels :], tails[page.labels :], strict=True)
                ]
                first, *rest = _row(cells, widths, page.labels)
                links, end = [], len(first)
                for at in reversed(range(page.labels, len(row))):
                    if examples := row[at].examples:
                        title = " · ".join(filter(None, [*names, page.header[at]]))
                        links.append(
                            Link(end - tails[at] - len(row[at].text), end - tails[at], title, examples)
                        )
                    end -= widths[at] + _GAP
                first += Content.styled(f"  {plot}" * bool(plot), "$text-primary")
                yield Line(first, (*address, *names, str(number)), links[::-1])
                yield from map(Line, rest)

    def _widths(self, table: Table) -> list[int]:
        widths = [
            max(cell_len(heading), max(cell_len(it.text) for it in cells) + _interval_width(cells)) + _GAP
            for heading, *cells in zip(table.header, *table.rows, strict=True)
        ]
        return [width - _GAP for width in table.squeeze(widths, self._width + _GAP)]


def _row(cells: Sequence[Content], widths: Sequence[int], labels: int) -> list[Content]:
    """Labels wrap, and figures stand to the right."""
    columns = [
        _wrap(cell, width) if at < labels else [cell.pad_left(width - cell.cell_length)]
        for at, (cell, width) in enumerate(zip(cells, widths, strict=True))
    ]
    return [
        Content(" " * _GAP).join(
            it.truncate(width, pad=True) for it, width in zip(parts, widths, strict=True)
        )
        for parts in zip_longest(*columns, fillvalue=Content())
    ]


def _wrap(content: Content, width: int) -> list[Content]:
    if content.cell_length <= width and "\n" not in content.plain:
        return [content]
    return [it.rstrip() for it in content.divide(line_starts(content.plain, max(width, 2))[1:])]


def _figure(cell: Cell, tail: int, hottest: float) -> Content:
    heat = round(50 * cell.number.value / hottest) if hottest > 0 and cell.number else 0
    style = "underline" * bool(cell.examples) + f" on $primary {heat}%" * (heat > 0)
    interval = f" {cell.interval}".ljust(tail)[:tail]
    return Content.assemble((printable(cell.text), style.strip()), (interval, MUTED))


def _interval_width(cells: Sequence[Cell]) -> int:
    return max(len(cell.interval) + bool(cell.interval) for cell in cells)


def _plots(table: Table, width: int) -> list[str]:
    """A bar or a trend for each row, where there is room."""
    if table.plot == "lines" and width >= len(table.header) - table.labels:
        return [_trend(row[table.labels :]) for row in table.rows]
    if table.plot not in ("bars", "dots") or width < 6 or len(table.rows) < 2:
        return []
    rates = [row[table.plotted].number for row in table.rows]
    if table.plot == "dots":
        return _dots(rates, width)
    values = [max(0, it.value) if it else 0 for it in rates]
    return ["━" * ceil(width * value / (max(values) or 1)) for value in values]


def _dots(rates: Sequence[Rate | None], width: int) -> list[str]:
    """Each value on the line of its interval, on one scale."""
    ends = [it for rate in rates if rate for it in rate if it is not None]
    least, span = min(ends, default=0), (max(ends) - min(ends) if ends else 0) or 1

    def dot(rate: Rate) -> str:
        value, low, high = (
            round((width - 1) * ((rate.value if it is None else it) - least) / span) for it in rate
        )
        return f"{' ' * min(low, value)}{'─' * (value - low)}●{'─' * (high - value)}"

    return [dot(rate) if rate else "" for rate in rates]


def _trend(cells: Sequence[Cell]) -> str:
    highest = max((it.number.value for it in cells if it.number), default=0) or 1
    return "".join(
        _LEVELS[round(7 * max(it.number.value, 0) / highest)] if it.number else " " for it in cells
    )
