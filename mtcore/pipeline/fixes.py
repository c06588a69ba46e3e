"""Fixes: a small text file laid over a model, which stays as it was.

add ||| Schloss ||| lock ||| Das Schloss klemmt.
block ||| [1] aus ||| [1] from
"""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.grammar.spelling import Speller
from mtcore.text.lines import read_lines, write_lines

MAX_WORDS = 20
"""On each side of a fix."""
_BARS = "|||"
_SEPARATOR = re.compile(r"[ \t]*\|\|\|[ \t]*|\t")


class Fix(NamedTuple):
    action: Literal["add", "block"]
    source: str
    target: str
    came_from: str = ""
    """The source line that it was made on, which is no fair test any more."""


def read_fixes(path: Path) -> list[Fix]:
    lines = ((number, line.strip()) for number, line in enumerate(read_lines(path), 1))
    return [_parse(line, f"{path}, line {number}") for number, line in lines if line and line[0] != "#"]


def add_fix(path: Path, fix: Fix) -> None:
    line = f" {_BARS} ".join(" ".join(re.sub(r"\|(?=\|)", "| ", field).split()) for field in fix)
    new = _parse(line := line.removesuffix(f" {_BARS} "), str(path))
    if not path.exists():
        write_lines(path, [line])
    elif new not in read_fixes(path):
        write_lines(path, [*read_lines(path), line])


def _parse(line: str, place: str) -> Fix:
    action, *fields = (field.strip() for field in _SEPARATOR.split(line, 3))
    if action.lower() not in ("add", "block") or len(fields) < 2 or not all(fields[:2]):
        raise UserError(
            f"{place}: not a fix; write `add {_BARS} source {_BARS} target`, or the same with `block`"
        )
    if any(
        len(re.findall(r"\w+|\S", side)) > 3 * MAX_WORDS or len(side.split()) > MAX_WORDS
        for side in fields[:2]
    ):
        raise UserError(f"{place}: a side of a fix may have {MAX_WORDS} words; shorten it")
    return Fix("add" if action.lower() == "add" else "block", *fields)


def block(ranked: Array, speller: Speller, fixes: Iterable[Fix]) -> None:
    """Put the blocked rules last among those of their source side, with a score that no search accepts."""
    for fix in fixes:
        if fix.action == "block":
            side = speller.with_source(fix.source)
            rules = ranked[side.start : side.stop]
            is_blocked = np.isin(rules["rule"], speller.find(fix.source, fix.target))
            rules["score"][is_blocked] = rules["estimate"][is_blocked] = -np.inf
            rules[:] = rules[np.argsort(-rules["estimate"], kind="stable")]
