"""Files of `label TAB text` lines."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines

MOST_CLASSES = 500
_HEADERS = {"label", "labels", "class", "category"}, {"text", "texts", "document", "words"}


class Line(NamedTuple):
    number: int
    label: str | None
    text: str


def read_texts(path: Path) -> list[Line]:
    """Without the blank lines and a header. Where most lines have no tab, they are texts alone."""
    lines = [(number, line) for number, line in enumerate(read_lines(path), 1) if line.strip()]
    if 2 * sum("\t" in line for _, line in lines) < len(lines):
        return [Line(number, None, line) for number, line in lines]
    found: list[Line] = []
    for number, line in lines:
        label, tab, text = line.partition("\t")
        if not tab:
            raise UserError(f"{path}, line {number}: no tab, unlike most lines; write `label TAB text`")
        if found or not all(
            _bare(it).lower() in names for it, names in zip((label, text), _HEADERS, strict=True)
        ):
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
        spellings.setdefault(line.label.casefold(), line.label)
    if len(spellings) > len({line.text for line in lines}) and 2 * len(spellings) > len(lines):
        raise UserError(f"{path}: it has more labels than texts; put the label first, as `label TAB text`")
    if not 2 <= len(spellings) <= MOST_CLASSES:
        raise UserError(
            f"{path}: DiscLDA needs from 2 to {MOST_CLASSES} different labels, not {len(spellings):,}; "
            "write `label TAB text`, or give --method lda"
        )
    keys, classes = np.unique([str(line.label).casefold() for line in lines], return_inverse=True)
    return classes, [spellings[key] for key in keys]


def _bare(field: str) -> str:
    """Without the quotes that a spreadsheet adds."""
    field = field.strip()
    return field[1:-1].replace('""', '"') if len(field) > 1 and field[0] == field[-1] == '"' else field
