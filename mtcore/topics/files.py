"""Files of `label TAB text` lines."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines

MAX_CLASSES = 500
_TOP = 5  # The lines among which a header may stand, below a title.
_LABEL_HEADINGS = {"label", "labels", "class", "category"}
_TEXT_HEADINGS = {"text", "texts", "document", "words"}


class Line(NamedTuple):
    number: int
    label: str | None
    text: str


def read_texts(path: Path) -> list[Line]:
    """Without blank lines, a header and its title. Where most lines have no tab, they are texts alone."""
    lines = [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    if 2 * sum("\t" in line for _, line in lines) < len(lines):
        return [Line(number, None, line) for number, line in lines]
    top = [at + 1 for at, (_, line) in enumerate(lines[:_TOP]) if _is_header(line)]
    found = []
    for number, line in lines[min(top, default=0) :]:
        label, tab, text = line.partition("\t")
        if not tab:
            raise UserError(f"{path}, line {number}: no tab, unlike most lines; write `label TAB text`")
        found.append(Line(number, _bare(label), text))
    return found


def classes_of(lines: list[Line], path: Path) -> tuple[Array, list[str]]:
    """Each line's class, and the classes' labels. A label is the same in any letter case."""
    spellings: dict[str, str] = {}
    for line in lines:
        if not line.label:
            raise UserError(
                f"{path}, line {line.number}: no label; write `label TAB text`, or give --method lda"
            )
        spellings.setdefault(_key(line.label), line.label)
    if len(spellings) > len({line.text for line in lines}) and 2 * len(spellings) > len(lines):
        raise UserError(f"{path}: it has more labels than texts; put the label first, as `label TAB text`")
    if not 2 <= len(spellings) <= MAX_CLASSES:
        raise UserError(
            f"{path}: DiscLDA needs from 2 to {MAX_CLASSES} different labels, not {len(spellings):,}; "
            "write `label TAB text`, or give --method lda"
        )
    keys, classes = np.unique([_key(line.label or "") for line in lines], return_inverse=True)
    return classes, [spellings[key] for key in keys]


def _key(label: str) -> str:
    return unicodedata.normalize("NFKC", label).casefold()


def _bare(field: str) -> str:
    """Without the quotes that a spreadsheet adds."""
    field = field.strip()
    return field[1:-1].replace('""', '"') if len(field) > 1 and field[0] == field[-1] == '"' else field


def _is_header(line: str) -> bool:
    label, _, text = line.lower().partition("\t")
    return _bare(label) in _LABEL_HEADINGS and _bare(text) in _TEXT_HEADINGS
