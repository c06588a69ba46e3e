"""Laying counted rules out as a table."""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.hashing import MISSING, factorize, index_trie, pack_all
from mtcore.base.kernels import kernel
from mtcore.base.threads import shards
from mtcore.grammar.counting import Counted, combine
from mtcore.grammar.extract import slot_at
from mtcore.grammar.table import COPY, ROOT, SLOT, TRIE_NODE, BuiltIn, Grammar, Rules
from mtcore.grammar.treebank import MAX_SLOTS, PLACE, Treebank, count_slots, count_words
from mtcore.syntax.trees import NO_LABEL
from mtcore.text.vocabulary import BEGIN, END, stable_hashes

_BLOCK = 1 << 14  # Rules. So many rows of the table stay in the cache.
_UNRELATED = 1e-3  # The least that one label resembles another.


def build_grammar(
    counted: Counted, treebank: Treebank, labels: Sequence[str], words: Sequence[str]
) -> Grammar:
    """`words` are the target vocabulary. `counted.features` is emptied, to save memory."""
    occurrences = counted.occurrences
    features, names = _feature_table(counted.features, len(BuiltIn) + len(occurrences))
    places = np.zeros(len(BuiltIn) + len(occurrences), PLACE)
    for field in PLACE.names or ():
        places[field][len(BuiltIn) :] = occurrences[field]
    starts = np.flatnonzero(np.diff(occurrences["source_key"], prepend=0)) + len(BuiltIn)
    trie = build_trie(sides_at(places[starts], treebank.source, "source"), np.append(starts, len(places)))

    substitutions = _substitutions(counted, len(labels))
    rules = Rules(
        trie=trie,
        trie_index=index_trie(trie),
        targets=Ragged.join(
            [built_in_targets(), sides_at(places[len(BuiltIn) :], treebank.target, "target")]
        ),
        labels=np.concatenate([_built_in_labels(treebank, words, len(labels)), occurrences["labels"]]),
        features=features,
        ids=np.append(np.arange(len(BuiltIn)), _stable_ids(occurrences, labels)),
        counts=np.pad(counted.counts, (len(BuiltIn), 0)),
        places=places,
        examples=np.pad(counted.examples, ((len(BuiltIn), 0), (0, 0))),
        substitutions=np.array(list(substitutions.values()), np.float32),
    )
    return Grammar(rules, [*labels, "GLUE"], names, list(substitutions))


def _feature_table(columns: dict[str, Array], size: int) -> tuple[Array, list[str]]:
    own = [rule for rule in BuiltIn if rule not in (BuiltIn.BEGIN, BuiltIn.END)]
    names = [*columns, *(rule.name.lower().replace("_", " ") for rule in own)]
    table = np.zeros((size, len(names)), np.float16)
    table[own, len(columns) + np.arange(len(own))] = 1
    table[BuiltIn.COPY_NUMBER : len(BuiltIn), [names.index("rules"), names.index("words")]] = 1
    for part in shards(size - len(BuiltIn), _BLOCK):
        block = np.stack([values[part.start : part.stop] for values in columns.values()], axis=1)
        table[len(BuiltIn) + part.start : len(BuiltIn) + part.stop, : len(columns)] = block
    columns.clear()
    return table, names


def _stable_ids(occurrences: Array, labels: Sequence[str]) -> Array:
    ids = combine(occurrences["source_key"], occurrences["target_key"])
    for column in occurrences["labels"].T:
        ids = combine(ids, stable_hashes(labels)[column])
    return ids


def built_in_targets() -> Ragged:
    return Ragged.of([[BEGIN], [-1, -2], [-1, END], *[[COPY]] * (len(BuiltIn) - BuiltIn.COPY_NUMBER)])


def build_trie(sources: Ragged, rule_offsets: Array) -> Array:
    """A trie of distinct source sides, level by level. Side i has the rules from `rule_offsets[i]`."""
    levels = [np.array([(MISSING, 0, MISSING, 0, 0)], TRIE_NODE)]
    reached = np.full(sources.size, ROOT)
    for depth in range(sources.lengths.max(initial=0)):
        longer = np.flatnonzero(sources.lengths > depth)
        symbols = sources.values[sources.offsets[longer] + depth]
        symbols[symbols < 0] = SLOT
        numbers, firsts = factorize(pack_all(reached[longer], symbols))
        level = np.zeros(len(firsts), TRIE_NODE)
        level["parent"], level["symbol"], level["after_slot"] = (
            reached[longer[firsts]],
            symbols[firsts],
            MISSING,
        )
        reached[longer] = sum(map(len, levels)) + numbers
        levels.append(level)
    trie = np.concatenate(levels)
    trie["first_rule"][reached], trie["end_rule"][reached] = rule_offsets[:-1], rule_offsets[1:]
    slots = np.flatnonzero(trie["symbol"] == SLOT)
    trie["after_slot"][trie["parent"][slots]] = slots
    return trie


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
    nodes = treebank.trees.values
    single = nodes["end"] - nodes["start"] == 1
    word_of = treebank.target.values[
        treebank.target.offsets[treebank.trees.row_numbers[single]] + nodes["start"][single]
    ]
    rare = np.bincount(treebank.target.values)[word_of] == 1
    labelled = list(zip(word_of[rare].tolist(), nodes["label"][single][rare].tolist(), strict=True))

    def usual(kind: Callable[[str], bool]) -> int:
        labels = Counter(label for word, label in labelled if kind(words[word][0]))
        return max(labels, key=labels.__getitem__, default=NO_LABEL)

    labels = np.full((len(BuiltIn), 1 + MAX_SLOTS), glue, np.uint8)
    labels[BuiltIn.COPY_NUMBER, 0] = usual(str.isdigit)
    labels[BuiltIn.COPY_KNOWN :, 0] = usual(str.isupper)
    return labels


def _substitutions(counted: Counted, labels: int) -> dict[str, Array]:
    """Any phrase may fill any slot, at a price that these features set."""
    phrase, slot = np.indices((labels + 1, labels + 1))
    in_rule = slot != labels
    # Two labels are alike if the same words get now one and now the other.
    lexical = np.flatnonzero(count_slots(counted.occurrences) == 0)
    label_of, counts = counted.occurrences["labels"][lexical, 0], counted.counts[lexical]
    target_of, firsts = factorize(counted.occurrences["target_key"][lexical])
    together = np.eye(labels + 1)
    np.add.at(together, (label_of[firsts[target_of]], label_of), np.sqrt(counts))
    together += together.T
    likeness = together / np.sqrt(np.outer(together.diagonal(), together.diagonal()))
    return {
        "label mismatch": in_rule & (phrase != slot) & (phrase != NO_LABEL),
        "label likeness": in_rule * np.log(np.clip(likeness, _UNRELATED, 1)),
        "phrase in slot": in_rule & (phrase == NO_LABEL),
        "phrase glued": ~in_rule & (phrase == NO_LABEL),
    }
