"""A sentence pair's links, drawn as a matrix in text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from mtcore.align.files import read_sentences
from mtcore.align.gold import Links, parse_line
from mtcore.base.errors import UserError
from mtcore.base.terminal import printable
from mtcore.text.lines import read_lines

_LINKED, _BLANK = ("■", "bold"), ("·", "dim")
_JUDGED = {  # By whether the link was found, and whether it is sure, possible or neither.
    (True, "sure"): ("■", "green", "right"),
    (True, "possible"): ("◆", "green", "right, possible"),
    (True, None): ("×", "bold red", "wrong"),
    (False, "sure"): ("□", "bold yellow", "missed"),
    (False, "possible"): ("◇", "dim", "possible"),
}
_LONGEST_LABEL = 24


def draw_files(
    source: Path, target: Path | None, links: Path, gold: Path | None, numbers: Sequence[int], width: int
) -> list[Text]:
    """The pairs on these lines, counted from 1. The files of links may end before the text does."""
    wanted = range(1, max(numbers) + 1)
    sides = [
        {number: words for number, words in zip(wanted, side, strict=False) if number in numbers}
        for side in read_sentences(source, target)
    ]
    files = {path: read_lines(path) for path in (links, gold) if path}
    drawn = []
    for number in numbers:
        short = [path for path in files if number > len(files[path])] if number in sides[0] else [source]
        if short:
            raise UserError(f"{short[0]} has no line {number}; choose an earlier one")
        words = sides[0][number], sides[1][number]
        read = {path: parse_line(path, number, files[path][number - 1], [*map(len, words)]) for path in files}
        drawn.append(Text(f"Line {number}", "bold"))
        drawn += draw(*words, read[links].possible, read[gold] if gold else None, width)
    return drawn


def draw(
    source: Sequence[str], target: Sequence[str], links: set[tuple[int, int]], gold: Links | None, width: int
) -> Iterator[Text]:
    """A row for each source word and a column for each target word, in panels that fit the width."""

    def mark(link: tuple[int, int]) -> tuple[str, str]:
        if gold is None:
            return _LINKED if link in links else _BLANK
        kind = "sure" if link in gold.sure else "possible" if link in gold.possible else None
        return _JUDGED.get((link in links, kind), _BLANK)[:2]

    rows, columns = _labels(source), _labels(target)
    margin = max(map(cell_len, rows), default=0)
    panels = list(_panels(columns, width - margin - 1))
    for panel in panels:
        # Each target word stands level, at the top of a line that runs down to its column.
        for place, j in enumerate(panel):
            yield Text.assemble(" " * (margin + 1), ("│ " * place + "╭ ", "dim"), columns[j])
        for i, label in enumerate(rows):
            marks = [mark((i, j)) for j in panel]
            if len(panels) == 1 or any(sign != _BLANK for sign in marks):
                padding = " " * (margin - cell_len(label))
                yield Text.assemble(padding, label, *(part for sign in marks for part in (" ", sign)))
        yield Text()
    if gold is not None:
        yield Text("  ").join(
            Text.assemble((sign, style), f" {name}") for sign, style, name in _JUDGED.values()
        )


def _labels(words: Sequence[str]) -> list[str]:
    shown = map(printable, words)
    return [
        word if cell_len(word) <= _LONGEST_LABEL else set_cell_size(word, _LONGEST_LABEL - 1) + "…"
        for word in shown
    ]


def _panels(columns: Sequence[str], room: int) -> Iterator[range]:
    start = 0
    for j, label in enumerate(columns):
        if j > start and 2 * (j - start + 1) + cell_len(label) > room:
            yield range(start, j)
            start = j
    yield range(start, len(columns))
