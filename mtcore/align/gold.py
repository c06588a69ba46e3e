"""Links made by people, and how well other links match them (Och and Ney 2003)."""

import re
from collections.abc import Iterator, Sequence
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from mtcore.align.text import Words
from mtcore.base.arrays import Array, Ragged
from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines
from mtcore.text.links import LINK

_LINK = re.compile(r"([0-9]{1,4})([-?pP])([0-9]{1,4})(?::[0-9.]+)?")


class Gold(NamedTuple):
    """Rows of LINK. The possible links include the sure ones."""

    sure: Ragged
    possible: Ragged

    def take(self, numbers: Array) -> "Gold":
        return Gold(self.sure.take(numbers), self.possible.take(numbers))


class Links(NamedTuple):
    """Of one pair."""

    sure: set[tuple[int, int]]
    possible: set[tuple[int, int]]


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
    lengths: Iterator[Sequence[int] | None]
    lengths = zip(*(side.ids.lengths.tolist() for side in text), strict=True) if text else repeat(None)
    return _gold_of([parse_line(path, number, line, next(lengths)) for number, line in enumerate(lines, 1)])


def parse_line(path: Path, number: int, line: str, lengths: Sequence[int] | None = None) -> Links:
    """One line of a file of links, for a pair of these lengths. A chance after a link is ignored."""
    links = Links(set(), set())
    for token in line.split():
        if not (match := _LINK.fullmatch(token)):
            raise UserError(
                f"{path}, line {number}: {token[:30]!r} is not a link; write 3-4, or 3?4 for a possible one"
            )
        link = int(match[1]), int(match[3])
        if lengths and (link[0] >= lengths[0] or link[1] >= lengths[1]):
            raise UserError(
                f"{path}, line {number}: link {token} is outside a pair of {lengths[0]} and {lengths[1]} "
                "words; count from 0, and put the source word first"
            )
        links.possible.add(link)
        if match[2] == "-":
            links.sure.add(link)
    return links


def _gold_of(rows: Sequence[Links]) -> Gold:
    sure, possible = (Ragged.of([sorted(row[kind]) for row in rows], LINK) for kind in range(2))
    return Gold(sure, possible)


def score_file(links: Path, gold: Path, first_line: int | None) -> Score:
    """Score a file of links, or as many of its lines from `first_line` as there are gold pairs."""
    lines, gold_lines = read_lines(links), read_lines(gold)
    expected = _gold_of([parse_line(gold, n, line) for n, line in enumerate(gold_lines, 1)])
    if not len(expected.sure.values):
        raise UserError(f"{gold} has no sure links to score against; write them as 3-4")
    # Blank lines at the end are an editor's, unless the other file shows them to be pairs without links.
    while first_line and not gold_lines[-1].strip():
        gold_lines.pop()
    start = (first_line or 1) - 1
    if any(map(str.strip, gold_lines[max(len(lines) - start, 0) :])):
        raise UserError(
            f"{links} ends at line {len(lines):,}, before the {len(gold_lines):,} pairs of {gold} do"
        )
    if first_line is None and any(map(str.strip, lines[len(gold_lines) :])):
        raise UserError(
            f"{links} has {len(lines):,} lines but {gold} has {len(gold_lines):,}; "
            "say with --from-line where the gold pairs start"
        )
    scored = enumerate(lines[start : start + len(gold_lines)], start + 1)
    return score(_gold_of([parse_line(links, n, line) for n, line in scored]).possible, expected)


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
