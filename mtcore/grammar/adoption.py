"""Making another tool's rules ours. Each becomes a row of the treebank, which is then its place."""

from collections.abc import Callable, Sequence

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.kernels import kernel, row_of
from mtcore.grammar.extract import OCCURRENCE, Hashes, note_keys
from mtcore.grammar.moses import MAX_SOURCE, MAX_TARGET, ForeignTable, Table
from mtcore.grammar.scoring import EXAMPLES, Counted, shape_features
from mtcore.grammar.treebank import Treebank
from mtcore.text.vocabulary import UNKNOWN

Respell = Callable[[Sequence[str]], Ragged]
"""The ids of our tokens for each of some words."""


def in_our_words(foreign: ForeignTable, respellers: Sequence[Respell]) -> Table:
    """A word that we cut into several is linked by its last piece."""
    table, sides, links = foreign.table, [], foreign.table.links.values.copy()
    for name, side, respell in zip(("source", "target"), table[:2], respellers, strict=True):
        used, symbols = np.unique(side.values, return_inverse=True)
        slots = used[used < 0]
        spellings = respell([foreign.words[word] for word in used[len(slots) :]])
        pieces = Ragged.join([Ragged.of(slots[:, None].tolist()), spellings]).take(symbols)
        sides.append(Ragged(pieces.values, pieces.offsets[side.offsets]))
        starts = side.offsets[table.links.row_numbers]
        links[name] = np.maximum(pieces.offsets[starts + links[name] + 1] - pieces.offsets[starts] - 1, 0)
    source, target = sides
    is_unary = (source.lengths == 1) & (source.values.take(source.offsets[:-1], mode="clip") < 0)
    fits = (source.lengths <= 2 * MAX_SOURCE) & (target.lengths <= MAX_TARGET + MAX_SOURCE)
    kept = np.flatnonzero(fits & (source.lengths > 0) & (target.lengths > 0) & ~is_unary)
    linked = Ragged(links, table.links.offsets).take(kept)
    return Table(source.take(kept), target.take(kept), linked, *(column[kept] for column in table[3:]))


def as_text(side: Ragged) -> Ragged:
    """A rule's side as a row of the treebank, where a slot is one unknown word."""
    return Ragged(np.maximum(side.values, UNKNOWN), offsets_of(side.lengths))


def count_table(table: Table, treebank: Treebank, hashes: Hashes) -> Counted:
    """The table's rules are the last rows of the treebank."""
    found = np.zeros(len(table.counts), OCCURRENCE)
    found["sentence"] = np.arange(treebank.source.size - len(found), treebank.source.size)
    found["labels"] = table.labels
    for name, side in zip(("source", "target"), table[:2], strict=True):
        found[name][:, 0, 1] = side.lengths
        slots = np.flatnonzero(side.values < 0)
        rules = side.row_numbers[slots]
        found[name][rules, -side.values[slots]] = (slots - side.offsets[rules])[:, None] + [0, 1]
    _note_all_keys(found, treebank.source.mapped(hashes.source), treebank.target.mapped(hashes.target))
    order = np.argsort(found["source_key"], kind="stable")
    found = found[order]
    features = {f"table {number}": column for number, column in enumerate(table.scores[order].T, 1)}
    features |= {name: values.astype(np.float16) for name, values in shape_features(found).items()}
    return Counted(found, table.counts[order], np.tile(found["sentence"][:, None], EXAMPLES), features)


@kernel
def _note_all_keys(found: Array, source: Ragged, target: Ragged) -> None:
    for record in found:
        note_keys(record, row_of(source, record.sentence), row_of(target, record.sentence))
