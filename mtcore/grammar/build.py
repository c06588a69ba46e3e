"""Laying counted rules out as a table on disk, block by block."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.hashing import index_trie
from mtcore.base.kernels import kernel
from mtcore.base.keys import joined
from mtcore.base.spill import (
    TALLY,
    ArrayFile,
    RaggedFile,
    blocks,
    by_key,
    homes_for,
    rows_in,
    runs,
    tallies,
)
from mtcore.base.threads import shards
from mtcore.grammar.extract import slot_at
from mtcore.grammar.scoring import EXAMPLES, Counted
from mtcore.grammar.table import COPY, BuiltIn, Grammar
from mtcore.grammar.treebank import MAX_SLOTS, PLACE, Treebank, count_slots, count_words
from mtcore.grammar.trie import build_trie
from mtcore.syntax.trees import NO_LABEL
from mtcore.text.vocabulary import BEGIN, END, stable_hashes

_CACHED_ROWS = 1 << 14  # So many rows of the feature table stay in the processor's cache.
_UNRELATED = 1e-3  # The least that one label resembles another.
_LABELLED = np.dtype([*TALLY.descr, ("label", "i8")])


def build_grammar(
    counted: Counted,
    treebank: Treebank,
    labels: Sequence[str],
    words: Sequence[str],
    folder: Path,
    scratch: Path,
) -> Grammar:
    """Write the table into `folder`. `words` are the target vocabulary."""

    def file(field: str) -> Path:
        return folder / f"rules.{field}.npy"

    def write(field: str, built_in: Array, learned: Callable[[slice], Array]) -> None:
        column = ArrayFile(file(field), built_in.dtype, *built_in.shape[1:])
        column.append(built_in)
        for block in blocks(len(counted.counts)):
            column.append(learned(block))

    occurrences, own = counted.occurrences, len(BuiltIn)
    names, built_in_features = _built_in_features(list(counted.features))
    write("features", built_in_features, lambda block: _feature_rows(counted.features, block, len(names)))
    write(
        "labels", _built_in_labels(treebank, words, len(labels)), lambda block: occurrences["labels"][block]
    )
    write("ids", np.arange(own), lambda block: _stable_ids(occurrences[block], labels))
    write("counts", np.zeros(own, np.int32), counted.counts.__getitem__)
    write("places", np.zeros(own, PLACE), lambda block: occurrences[block][list(PLACE.names or ())])
    write("examples", np.zeros((own, EXAMPLES), np.int32), counted.examples.__getitem__)
    targets = RaggedFile(folder / "rules.targets", np.int32)
    targets.append(built_in_targets())
    for block in blocks(len(occurrences)):
        targets.append(sides_at(occurrences[block], treebank.target, "target"))

    trie = build_trie(*_source_sides(occurrences, treebank, scratch), scratch)
    np.save(file("trie"), trie)
    np.save(file("trie_index"), index_trie(trie))
    substitutions = _substitutions(counted, len(labels), scratch)
    np.save(file("substitutions"), np.array(list(substitutions.values()), np.float32))
    Grammar.save_names(folder, [*labels, "GLUE"], names, list(substitutions))
    return Grammar.load(folder)


def _built_in_features(learned: list[str]) -> tuple[list[str], Array]:
    """The names of all features, and the rows of the built-in rules."""
    own = [rule for rule in BuiltIn if rule not in (BuiltIn.BEGIN, BuiltIn.END)]
    names = [*learned, *(rule.name.lower().replace("_", " ") for rule in own)]
    table = np.zeros((len(BuiltIn), len(names)), np.float16)
    table[own, len(learned) + np.arange(len(own))] = 1
    table[BuiltIn.COPY_NUMBER :, [names.index("rules"), names.index("words")]] = 1
    return names, table


def _feature_rows(columns: dict[str, Array], block: slice, width: int) -> Array:
    table = np.zeros((block.stop - block.start, width), np.float16)
    for part in shards(len(table), _CACHED_ROWS):
        rows = slice(part.start, part.stop)
        table[rows, : len(columns)] = np.stack([values[block][rows] for values in columns.values()], axis=1)
    return table


def _stable_ids(occurrences: Array, labels: Sequence[str]) -> Array:
    ids = joined(occurrences["source_key"], occurrences["target_key"])
    for column in occurrences["labels"].T:
        ids = joined(ids, stable_hashes(labels)[column])
    return ids


def built_in_targets() -> Ragged:
    return Ragged.of([[BEGIN], [-1, -2], [-1, END], *[[COPY]] * (len(BuiltIn) - BuiltIn.COPY_NUMBER)])


def _source_sides(occurrences: Array, treebank: Treebank, scratch: Path) -> tuple[Ragged, Array]:
    """The distinct ones, and where the rules of each start."""
    sides, offsets = RaggedFile(scratch / "sides", np.int32), ArrayFile(scratch / "first rules", np.int64)
    keys = occurrences["source_key"]
    for block in blocks(len(keys)):
        before = keys[block.start - 1] if block.start else ~keys[0]
        starts = block.start + np.flatnonzero(np.diff(keys[block], prepend=before))
        sides.append(sides_at(occurrences.take(starts), treebank.source, "source"))
        offsets.append(starts + len(BuiltIn))
    offsets.append(np.array([len(keys) + len(BuiltIn)]))
    return sides.mapped(), offsets.mapped()


def sides_at(places: Array, text: Ragged, side: str) -> Ragged:
    offsets = offsets_of(count_words(places, side) + count_slots(places))
    symbols = _read_symbols(text.values, text.offsets[places["sentence"]], places[side].copy(), offsets[-1])
    return Ragged(symbols, offsets)


@kernel
def _read_symbols(words: Array, starts: Array, spans: Array, size: int) -> Array:
    symbols = np.empty(size, np.int32)
    filled = 0
    for rule in range(len(spans)):
        place = int(spans[rule, 0, 0])
        while place < spans[rule, 0, 1]:
            slot = slot_at(spans[rule], place)
            symbols[filled] = -slot if slot else words[starts[rule] + place]
            place = int(spans[rule, slot, 1]) if slot else place + 1
            filled += 1
    return symbols


def _built_in_labels(treebank: Treebank, words: Sequence[str], glue: int) -> Array:
    """A copied word gets the label that the rarest words of its kind mostly have."""
    uses, labelled = np.zeros(len(words), np.int64), list[tuple[int, int]]()
    for block in blocks(len(treebank.target.values)):
        uses += np.bincount(treebank.target.values[block], minlength=len(words))
    for run in runs(treebank.trees.offsets):
        trees, text = rows_in(treebank.trees, run), rows_in(treebank.target, run)
        nodes = trees.values
        word_of = text.values[text.offsets[trees.row_numbers] + nodes["start"]]
        rare = (nodes["end"] - nodes["start"] == 1) & (uses[word_of] == 1)
        labelled += zip(word_of[rare].tolist(), nodes["label"][rare].tolist(), strict=True)

    def usual(kind: Callable[[str], bool]) -> int:
        labels = Counter(label for word, label in labelled if kind(words[word][0]))
        return max(labels, key=labels.__getitem__, default=NO_LABEL)

    labels = np.full((len(BuiltIn), 1 + MAX_SLOTS), glue, np.uint8)
    labels[BuiltIn.COPY_NUMBER, 0] = usual(str.isdigit)
    labels[BuiltIn.COPY_KNOWN :, 0] = usual(str.isupper)
    return labels


def _substitutions(counted: Counted, labels: int, scratch: Path) -> dict[str, Array]:
    """Any phrase may fill any slot, at a price that these features set."""
    phrase, slot = np.indices((labels + 1, labels + 1))
    in_rule = slot != labels
    # Two labels are alike if the same words get now one and now the other.
    together, work = np.eye(labels + 1), blocks(len(counted.counts))

    def lexical(block: slice) -> Array:
        rules = counted.occurrences[block]
        records = tallies(rules["target_key"], counted.counts[block], _LABELLED)
        records["label"] = rules["labels"][:, 0]
        return records.take(np.flatnonzero(count_slots(rules) == 0))

    if labels > 1:
        firsts = by_key(map(lexical, work), homes_for(len(counted.counts)), lambda it: it["label"], scratch)
        for first_labels, rules in zip(firsts, map(lexical, work), strict=True):
            np.add.at(together, (first_labels, rules["label"]), np.sqrt(rules["count"]))
    together += together.T
    likeness = together / np.sqrt(np.outer(together.diagonal(), together.diagonal()))
    return {
        "label mismatch": in_rule & (phrase != slot) & (phrase != NO_LABEL),
        "label likeness": in_rule * np.log(np.clip(likeness, _UNRELATED, 1)),
        "phrase in slot": in_rule & (phrase == NO_LABEL),
        "phrase glued": ~in_rule & (phrase == NO_LABEL),
    }
