"""From occurrences to scored rules, in bounded memory.

Occurrences are spilled into files by their source side, so that each file can be counted alone.
A *pair* is a rule without its labels: translation probabilities are the pairs', whose counts are less sparse.
"""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.discounts import discounts
from mtcore.base.hashing import MISSING, factorize, find_keys, index_keys
from mtcore.base.progress import Advance
from mtcore.base.threads import ordered_map, shards
from mtcore.grammar.extract import OCCURRENCE, ORDER_BITS, Hashes, Limits, extract
from mtcore.grammar.lexicon import WordTotals, word_totals
from mtcore.grammar.treebank import Treebank, count_slots, count_words, sum_over_words

EXAMPLES = 3
_WORDS_PER_FILE = 60_000
_SHARD = 1000
_CORPUS_PRIOR = 3.0  # So many occurrences' worth of trust in the whole, when one corpus disagrees.


class Pruning(NamedTuple):
    translations: int  # For one source side.
    rules: int  # For one source side, with each set of labels counted.
    singleton_symbols: int  # A rule that has slots and was seen once is kept only up to this source length.


class Counted(NamedTuple):
    """The kept rules, those with one source side together."""

    occurrences: Array  # For each rule, the one with the best links.
    counts: Array
    examples: Array  # (rules, EXAMPLES) sentence numbers; the last repeats if there are too few.
    features: dict[str, Array]  # float16


def count_rules(
    treebank: Treebank,
    corpus_names: Sequence[str],
    hashes: Hashes,
    limits: Limits,
    pruning: Pruning,
    scratch: Path,
    jobs: int,
    advance: Advance,
) -> Counted:
    """`advance` counts to 1."""
    files = [scratch / str(number) for number in range(len(treebank.source.values) // _WORDS_PER_FILE + 1)]
    work = shards(treebank.source.size, _SHARD)
    for parts in ordered_map(
        lambda shard: _split(extract(treebank, shard, hashes, limits), len(files)), work, jobs
    ):
        for file, part in zip(files, parts, strict=True):
            with file.open("ab") as stream:
                stream.write(part.data)
        advance(0.4 / len(work))

    counted = []
    for rules in ordered_map(
        partial(_count, treebank, corpus_names, word_totals(treebank), pruning), files, jobs
    ):
        counted.append(rules)
        advance(0.5 / len(files))
    features = {
        name: np.concatenate([part.features.pop(name) for part in counted]) for name in [*rules.features]
    }
    occurrences, counts, examples = map(np.concatenate, zip(*(part[:-1] for part in counted), strict=True))
    del counted
    features["inverse"] = (features["inverse"] - np.log(_target_counts(occurrences, files, jobs))).astype(
        "f2"
    )
    advance(0.1)
    return Counted(occurrences, counts, examples, features)


def _split(occurrences: Array, parts: int) -> list[Array]:
    homes = (occurrences["source_key"] % parts).astype(np.uint16)
    ordered = occurrences.take(np.argsort(homes, kind="stable"))
    return np.split(ordered, np.cumsum(np.bincount(homes, minlength=parts))[:-1])


def combine(keys: Array, others: Array) -> Array:
    return np.asarray((keys ^ (keys >> 31)) * 0x2545F4914F6CDD1D + others)


def _count(
    treebank: Treebank,
    corpus_names: Sequence[str],
    totals: dict[str, WordTotals],
    pruning: Pruning,
    file: Path,
) -> Counted:
    seen = np.fromfile(file, OCCURRENCE)
    labels = np.ascontiguousarray(seen["labels"]).view("<u4")[:, 0]
    pair_keys = combine(seen["source_key"], seen["target_key"])
    rule_of, firsts = factorize(combine(pair_keys, labels))
    counts = np.bincount(rule_of)
    rules = seen.take(firsts)
    source_of, _ = factorize(np.ascontiguousarray(rules["source_key"]))
    pair_of, _ = factorize(pair_keys[firsts])
    context_of, _ = factorize(combine(rules["source_key"], labels[firsts] >> 8))
    pair_counts = np.bincount(pair_of, counts).astype(np.int64)
    kept = _prune(rules, counts, source_of, pair_of, pair_counts, pruning)

    def total(groups: Array, of: Array = counts) -> Array:
        return np.bincount(groups, of)[groups[kept]]

    best, examples = _best_occurrences(treebank, totals, seen, rule_of, kept)
    smoothed = (pair_counts - discounts(pair_counts))[pair_of[kept]]
    features = {
        "direct": np.log(smoothed / total(source_of)),
        "inverse": np.log(smoothed),  # Until the target side's count is known.
        "labelled direct": np.log((counts - discounts(counts))[kept] / total(context_of)),
        "labels": np.log(counts[kept] / total(pair_of)),
        "rare": np.exp(1 - total(pair_of)),
        "rare source": 1 / total(source_of),
        **shape_features(best),
    }
    for side, weight, unlinked in (
        ("target", "lexical direct", "inserted"),
        ("source", "lexical inverse", "dropped"),
    ):
        offsets = getattr(treebank, side).offsets
        features[weight] = sum_over_words(totals[side].weights, offsets, best, side)
        features[unlinked] = sum_over_words(totals[side].unlinked, offsets, best, side)
    corpora = treebank.corpora[seen["sentence"]]
    for number, name in enumerate(corpus_names if len(corpus_names) > 1 else ()):
        here = np.bincount(rule_of, corpora == number)
        overall = total(pair_of) / total(source_of)
        local = (total(pair_of, here) + _CORPUS_PRIOR * overall) / (total(source_of, here) + _CORPUS_PRIOR)
        features[f"direct in {name}"] = np.log(local / overall)
        features[f"seen in {name}"] = total(pair_of, here) > 0
    narrow = {name: values.astype(np.float16) for name, values in features.items()}
    return Counted(best, counts[kept].astype(np.int32), examples, narrow)


def shape_features(rules: Array) -> dict[str, Array]:
    """Of OCCURRENCE records."""
    return {
        "rules": np.ones(len(rules)),
        "words": count_words(rules, "target"),
        "slots": count_slots(rules),
        "abstract": count_words(rules, "source") == 0,
        "reordering": rules["target_key"] & ORDER_BITS > 0,
        "phrase": rules["labels"][:, 0] == 0,
    }


def _prune(
    rules: Array, counts: Array, source_of: Array, pair_of: Array, pair_counts: Array, pruning: Pruning
) -> Array:
    """The numbers of the rules to keep, by source side."""
    slots = count_slots(rules)
    words = count_words(rules, "source")
    attested = (pair_counts[pair_of] > 1) | (slots == 0) | (slots + words <= pruning.singleton_symbols)
    kept = np.flatnonzero(attested)
    # Another labelling of a pair mostly gives the same translations again: a rare one is not worth its time.
    commonest = np.zeros(len(pair_counts), np.int64)
    np.maximum.at(commonest, pair_of, counts)
    kept = kept[(counts[kept] * 10 > commonest[pair_of[kept]]) | ((slots[kept] > 0) & (counts[kept] > 2))]

    pairs = kept[factorize(pair_of[kept].astype(np.int64))[1]]
    is_good = np.zeros(len(pair_counts), bool)
    is_good[pair_of[_best_few(pairs, source_of, pair_counts[pair_of], pruning.translations)]] = True
    return _best_few(kept[is_good[pair_of[kept]]], source_of, counts, pruning.rules)


def _best_few(members: Array, groups: Array, merits: Array, limit: int) -> Array:
    """The members with the highest merits in each group, by group."""
    members = members[np.argsort((groups[members].astype(np.int64) << 32) - merits[members], kind="stable")]
    return np.asarray(members[_ranks(groups[members]) < limit])


def _ranks(groups: Array) -> Array:
    """Each element's place in its run of equal ones."""
    places = np.arange(len(groups))
    return np.asarray(places - np.maximum.accumulate(np.where(np.diff(groups, prepend=-1) != 0, places, 0)))


def _best_occurrences(
    treebank: Treebank, totals: dict[str, WordTotals], seen: Array, rule_of: Array, kept: Array
) -> tuple[Array, Array]:
    """For each kept rule, the occurrence with the highest lexical weight, and a spread of its sentences."""
    renumbered = np.full(len(seen), MISSING, np.int32)
    renumbered[kept] = np.arange(len(kept))
    places = np.flatnonzero(renumbered[rule_of] != MISSING)
    places = places[np.argsort((renumbered[rule_of[places]].astype(np.int64) << 32) + places)]
    rules, seen = renumbered[rule_of[places]], seen.take(places)
    counts = np.bincount(rules, minlength=len(kept))
    starts = np.cumsum(counts) - counts
    weights = sum(
        sum_over_words(totals[side].weights, getattr(treebank, side).offsets, seen, side) for side in totals
    )
    highest = np.flatnonzero(weights == np.maximum.reduceat(weights, starts)[rules])
    spread = starts[:, None] + counts[:, None] * np.arange(EXAMPLES) // EXAMPLES
    return seen.take(highest[_ranks(rules[highest]) == 0]), seen["sentence"][spread]


def _target_counts(rules: Array, files: Sequence[Path], jobs: int) -> Array:
    """How often each rule's target side occurs, with any source side."""
    keys = rules["target_key"] & ~ORDER_BITS
    numbers, firsts = factorize(keys)
    distinct = keys[firsts]
    index = index_keys(distinct)

    def look_up(file: Path) -> Array:
        return find_keys(distinct, index, np.fromfile(file, OCCURRENCE)["target_key"] & ~ORDER_BITS)

    counts = np.zeros(len(distinct) + 1, np.int64)
    for places in ordered_map(look_up, files, jobs):
        np.add.at(counts, places, 1)
    return np.asarray(counts[numbers])
