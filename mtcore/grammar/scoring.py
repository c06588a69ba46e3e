"""From all the occurrences of some source sides to their rules, pruned and scored.

A *pair* is a rule without its labels: translation probabilities are the pairs', whose counts are less sparse.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.discounts import discounts
from mtcore.base.hashing import MISSING, factorize, find_keys, index_keys
from mtcore.base.kernels import kernel
from mtcore.base.keys import joined
from mtcore.grammar.extract import OCCURRENCE, ORDER_BITS
from mtcore.grammar.lexicon import WordTotals, sum_over_words
from mtcore.grammar.treebank import Treebank, count_slots, count_words

EXAMPLES = 3
_CORPUS_PRIOR = 3.0  # So many occurrences' worth of trust in the whole, when one corpus disagrees.

Occurrences = Callable[[], Iterable[Array]]
"""Gives one or more blocks of OCCURRENCE records, in the order of the text, each time that it is called."""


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


class Scored(NamedTuple):
    kept: Counted  # Its "inverse" is still to be divided by the count of the target side.
    target_keys: Array  # Of the kept rules, and then of the pruned ones.
    target_counts: Array


def score_rules(
    treebank: Treebank,
    corpus_names: Sequence[str],
    totals: dict[str, WordTotals],
    pruning: Pruning,
    occurrences: Occurrences,
) -> Scored:
    """Memory grows with the distinct rules. One source side may occur as often as the text has words."""
    rules, keys, by_corpus = _distinct(occurrences(), treebank.corpora, len(corpus_names))
    counts = by_corpus.sum(axis=0)
    source_of, _ = factorize(np.ascontiguousarray(rules["source_key"]))
    pair_of, _ = factorize(joined(rules["source_key"], rules["target_key"]))
    context_of, _ = factorize(joined(rules["source_key"], _labels(rules) >> 8))
    pair_counts = np.bincount(pair_of, counts).astype(np.int64)
    kept = _prune(rules, counts, source_of, pair_of, pair_counts, pruning)

    def total(groups: Array, of: Array = counts) -> Array:
        return np.bincount(groups, of)[groups[kept]]

    best, examples = _best_occurrences(treebank, totals, occurrences(), keys[kept], counts[kept])
    smoothed = (pair_counts - discounts(pair_counts))[pair_of[kept]]
    features = {
        "direct": np.log(smoothed / total(source_of)),
        "inverse": np.log(smoothed),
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
        features[weight] = sum_over_words(totals[side].weights, treebank, best, side)
        features[unlinked] = sum_over_words(totals[side].unlinked, treebank, best, side)
    for name, here in zip(corpus_names, by_corpus, strict=True) if len(corpus_names) > 1 else ():
        overall = total(pair_of) / total(source_of)
        local = (total(pair_of, here) + _CORPUS_PRIOR * overall) / (total(source_of, here) + _CORPUS_PRIOR)
        features[f"direct in {name}"] = np.log(local / overall)
        features[f"seen in {name}"] = total(pair_of, here) > 0
    narrow = {name: values.astype(np.float16) for name, values in features.items()}
    order = np.append(kept, np.delete(np.arange(len(rules)), kept))
    counted = Counted(best, counts[kept].astype(np.int32), examples, narrow)
    return Scored(counted, rules["target_key"][order] & ~ORDER_BITS, counts[order])


def _labels(rules: Array) -> Array:
    """All of a rule's in one number, its own in the lowest byte."""
    return np.ascontiguousarray(rules["labels"]).view("<u4")[:, 0]


def _rule_keys(seen: Array) -> Array:
    return joined(joined(seen["source_key"], seen["target_key"]), _labels(seen))


def _distinct(occurrences: Iterable[Array], corpora: Array, size: int) -> tuple[Array, Array, Array]:
    """Each rule's first occurrence, its key, and its counts as (corpora, rules)."""
    rules, keys, counts = [], np.zeros(0, np.int64), np.zeros((size, 0), np.int64)
    for seen in occurrences:
        known, keys = len(keys), np.append(keys, _rule_keys(seen))
        numbers, firsts = factorize(keys)
        keys = keys[firsts]
        rules.append(seen.take(firsts[known:] - known))
        cells = corpora[seen["sentence"]] * len(keys) + numbers[known:]
        earlier, counts = counts, np.bincount(cells, minlength=size * len(keys)).reshape(size, len(keys))
        counts[:, :known] += earlier
    return np.frombuffer(bytearray().join(part.data for part in rules), OCCURRENCE), keys, counts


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
    treebank: Treebank,
    totals: dict[str, WordTotals],
    occurrences: Iterable[Array],
    keys: Array,
    counts: Array,
) -> tuple[Array, Array]:
    """For each of these rules, the occurrence with the highest lexical weight, and a spread of sentences."""
    best, examples = np.zeros(len(keys), OCCURRENCE), np.zeros((len(keys), EXAMPLES), np.int32)
    index, highest, met = index_keys(keys), np.full(len(keys), -np.inf), np.zeros(len(keys), np.int64)
    for seen in occurrences:
        rules = find_keys(keys, index, _rule_keys(seen))
        places = np.flatnonzero(rules != MISSING)
        seen = seen.take(places)
        source, target = (sum_over_words(totals[side].weights, treebank, seen, side) for side in totals)
        _note(seen, rules[places], source + target, counts, met, highest, best, examples)
    return best, examples


@kernel
def _note(
    seen: Array,
    rules: Array,
    weights: Array,
    counts: Array,
    met: Array,
    highest: Array,
    best: Array,
    examples: Array,
) -> None:
    """The first three arrays are by occurrence. The others are by rule, and all but `counts` are updated."""
    for number, rule in enumerate(rules):
        if weights[number] > highest[rule]:
            highest[rule], best[rule] = weights[number], seen[number]
        for example in range(EXAMPLES):
            if met[rule] == counts[rule] * example // EXAMPLES:
                examples[rule, example] = seen[number].sentence
        met[rule] += 1
