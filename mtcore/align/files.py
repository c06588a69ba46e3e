"""Reading tokenised parallel text from the files that users have."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mtcore.align.text import Words
from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines, read_parallel

MAX_WORDS = 4000
"""In a sentence. Time and memory grow with the product of a pair's two lengths."""
_BARS = "|||"


def read_text(source: Path, target: Path | None) -> tuple[Words, Words]:
    """Two files that run in step or, with no `target`, one of `source ||| target` lines."""
    first, second = map(Words.of, read_sentences(source, target))
    for side, path in ((first, source), (second, target or source)):
        for number in np.flatnonzero(side.ids.lengths > MAX_WORDS).tolist():
            raise UserError(
                f"{path}, line {number + 1}: {len(side.ids.row(number)):,} words, and the limit is "
                f"{MAX_WORDS:,}; split the text into sentences"
            )
    return first, second


def read_sentences(source: Path, target: Path | None) -> list[Iterator[list[str]]]:
    """Each side's words, sentence by sentence."""
    if target is not None:
        return [map(str.split, lines) for lines in read_parallel([source, target])]
    lines = read_lines(source)
    return [_side(lines, side, source) for side in range(2)]


def _side(lines: list[str], side: int, path: Path) -> Iterator[list[str]]:
    for number, line in enumerate(lines, 1):
        sides = line.split(_BARS)
        if len(sides) == 2:
            yield sides[side].split()
        elif not line.strip():
            yield []
        else:
            raise UserError(
                f"{path}, line {number}: {'no' if len(sides) == 1 else 'more than one'} {_BARS}; "
                f"write `source {_BARS} target`, or give the two sides as two files"
            )
