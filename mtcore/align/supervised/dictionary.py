"""A user's bilingual dictionary, as evidence for links."""

from collections.abc import Sequence

import numpy as np

from mtcore.align.supervised.units import Side, Table, Text, lengths_of
from mtcore.align.text import Words
from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import factorize
from mtcore.base.keys import joined
from mtcore.base.progress import Progress

Entries = Sequence[tuple[str, str]]
"""A source word or phrase, and a translation of it."""

_UNITS = ("form", "stem")  # A dictionary lists base forms, so stems are matched too.
_LONGEST_ENTRY = 4  # Longer ones are examples, and say little about any two words.


def index_for(text: Text, entries: Entries, progress: Progress) -> Table:
    """The index of a dictionary whose columns may be in either order. The text tells which."""
    index = index_dictionary(entries)
    straight, swapped = (np.count_nonzero(listed(index, sides)[0]) for sides in (text, text[::-1]))
    if swapped > 2 * straight:
        progress.note("The dictionary has the target language first, so it is read from right to left.")
        return index_dictionary([(target, source) for source, target in entries])
    if entries and not straight:
        progress.note("No entry of the dictionary is in the gold pairs, so it has no effect.")
    return index


def index_dictionary(entries: Entries) -> Table:
    """For each two units, 1 if an entry has just these, and less if it has further words."""
    split = ((source.split(), target.split()) for source, target in entries)
    short = [entry for entry in split if max(map(len, entry)) <= _LONGEST_ENTRY]
    source, target = (Side.of(Words.of(entry[side] for entry in short)) for side in range(2))
    keys = _cell_keys((source, target))
    pairs, firsts = factorize(keys)
    sizes = source.ids.lengths * target.ids.lengths
    shares = np.zeros(len(firsts))
    np.maximum.at(shares, pairs, np.tile(sizes.repeat(sizes) ** -0.5, len(_UNITS)))
    return Table.of(keys[firsts], shares)


def listed(entries: Table, text: Text) -> Array:
    """(units, cells) what the dictionary says of each cell of the text."""
    if not len(entries.keys):
        return np.zeros((len(_UNITS), lengths_of(text).prod(axis=1).sum()), np.float32)
    return entries.look_up(_cell_keys(text)).reshape(len(_UNITS), -1)


def _cell_keys(text: Text) -> Array:
    """All cells by the first unit, then by the second."""
    source, target = text
    columns = Ragged(np.arange(len(target.ids.values)), target.ids.offsets).take(source.ids.row_numbers)
    return np.concatenate(
        [
            joined(source.keys(unit).repeat(columns.lengths), target.keys(unit)[columns.values]) + number
            for number, unit in enumerate(_UNITS)
        ]
    )
