"""A user's bilingual dictionary, as evidence for links."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mtcore.align.supervised.units import Side, Table, joined
from mtcore.align.text import Words
from mtcore.base.arrays import Array, Ragged
from mtcore.base.errors import UserError
from mtcore.base.hashing import factorize
from mtcore.text.lines import read_lines

Entries = Sequence[tuple[str, str]]
"""A source word or phrase, and a translation of it."""

UNITS = ("form", "stem")
"""A dictionary lists base forms, so stems are matched too."""

_LONGEST_ENTRY = 4  # Longer ones are examples, and say little about any two words.
_COLUMNS = re.compile(r"\t|\|\|\|")


def read_dictionary(path: Path) -> list[tuple[str, str]]:
    """Lines of `source TAB target`, `source ||| target` or two words. Further columns are ignored."""
    entries = []
    for number, line in enumerate(read_lines(path), 1):
        columns = [column.strip() for column in _COLUMNS.split(line)]
        if len(columns) == 1 and len(line.split()) == 2 and not re.search("[,;] ", line):
            columns = line.split()
        if len(columns) > 1 and all(columns[:2]):
            entries.append((columns[0], columns[1]))
        elif len(columns) == 1 and columns[0]:
            raise UserError(f"{path}, line {number}: put a tab between the source word and its translation")
    if not entries:
        raise UserError(f"{path} has no entries; write a source word, a tab and its translation on each line")
    return entries


def index_dictionary(entries: Entries) -> Table:
    """For each two units, 1 if an entry has just these, and less if it has further words."""
    split = ((source.split(), target.split()) for source, target in entries)
    short = [entry for entry in split if max(map(len, entry)) <= _LONGEST_ENTRY]
    source, target = (Side.of(Words.of(entry[side] for entry in short)) for side in range(2))
    numbers = source.ids.row_numbers
    partners = Ragged(np.arange(len(target.ids.values)), target.ids.offsets).take(numbers)
    rows, columns = partners.row_numbers, partners.values
    keys = [entry_keys(source.keys(unit)[rows], target.keys(unit)[columns], unit) for unit in UNITS]
    pairs, firsts = factorize(np.concatenate(keys))
    shares = np.zeros(len(firsts))
    sizes = (source.ids.lengths * target.ids.lengths)[numbers[rows]]
    np.maximum.at(shares, pairs, np.tile(sizes**-0.5, len(UNITS)))
    return Table.of(np.concatenate(keys)[firsts], shares)


def entry_keys(source: Array, target: Array, unit: str) -> Array:
    return np.asarray(joined(source, target) + UNITS.index(unit))
