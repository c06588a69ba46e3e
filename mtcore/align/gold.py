"""Links made by people, and how well other links match them (Och and Ney 2003)."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mtcore.align.text import Words
from mtcore.base.arrays import Array, Ragged
from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines
from mtcore.text.links import LINK

_LINK = re.compile(r"([0-9]{1,4})([-?pP])([0-9]{1,4})")


class Gold(NamedTuple):
    """Rows of LINK. The possible links include the sure ones."""

    sure: Ragged
    possible: Ragged

    def take(self, numbers: Array) -> "Gold":
        return Gold(self.sure.take(numbers), self.possible.take(numbers))


class Score(NamedTuple):
    """In percent."""

    precision: float
    recall: float
    aer: float


def read_gold(path: Path, text: tuple[Words, Words] | None = None) -> Gold:
    """Read `i-j` (sure) and `i?j` or `ipj` (possible), and check them against their text, if it is given."""
    lines = read_lines(path)
    if text:
        size = text[0].ids.size
        if len(lines) < size or any(line.strip() for line in lines[size:]):
            raise UserError(f"{path} has {len(lines):,} lines for {size:,} sentence pairs; give one for each")
        lines = lines[:size]
    sure, possible = [], []
    for number, line in enumerate(lines):
        links = _parse(line, f"{path}, line {number + 1}")
        if text:
            rows, columns = (len(side.ids.row(number)) for side in text)
            for source, target, _ in links:
                if source >= rows or target >= columns:
                    raise UserError(
                        f"{path}, line {number + 1}: link {source}-{target} is outside a pair of {rows} and "
                        f"{columns} words; count from 0, and put the source word first"
                    )
        sure.append(sorted({(source, target) for source, target, is_sure in links if is_sure}))
        possible.append(sorted({(source, target) for source, target, _ in links}))
    return Gold(Ragged.of(sure, LINK), Ragged.of(possible, LINK))


def _parse(line: str, place: str) -> Sequence[tuple[int, int, bool]]:
    links = []
    for token in line.split():
        if not (link := _LINK.fullmatch(token)):
            raise UserError(f"{place}: {token[:30]!r} is not a link; write 3-4, or 3?4 for a possible one")
        links.append((int(link[1]), int(link[3]), link[2] == "-"))
    return links


def score(links: Ragged, gold: Gold) -> Score:
    """Precision against the possible links, recall of the sure ones, and the alignment error rate."""
    found, sure, possible = (
        set(zip(rows.row_numbers.tolist(), rows.values.tolist(), strict=True)) for rows in (links, *gold)
    )
    allowed, recalled = len(found & possible), len(found & sure)
    return Score(
        _percent(allowed, len(found)),
        _percent(recalled, len(sure)),
        100 - _percent(allowed + recalled, len(found) + len(sure)),
    )


def _percent(part: int, whole: int) -> float:
    return 100 * part / whole if whole else 100.0
