"""Moses's phrase tables and rule tables.

    [X][NP] hat [X][VBN] [X] ||| [X][NP] has [X][VBN] [S] ||| 0.5 0.25 ||| 0-0 1-1 2-2 ||| 4 8 2

The fields are the two sides, the scores, the links and the counts. A phrase table has no brackets.
"""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.errors import UserError
from mtcore.grammar.table import BuiltIn, Grammar
from mtcore.grammar.treebank import MAX_SLOTS, Treebank
from mtcore.syntax.trees import MAX_LABELS, NO_LABEL
from mtcore.text.escapes import escape, split_at_spaces, unescape
from mtcore.text.lines import iter_lines
from mtcore.text.links import LINK, parse_links
from mtcore.text.tokens import CLOSING_QUOTE, OPENING_QUOTE
from mtcore.text.vocabulary import RESERVED

MAX_SOURCE, MAX_TARGET = 10, 20
MAX_SCORES = 100  # Each is a feature, with a weight to tune.
_LOWEST = -80.0  # Of a logarithm. Moses reads scores in single precision.
_QUOTES = ("&quot;", '"')


class Table(NamedTuple):
    """A row for each rule. On both sides, slots are -1, -2, ... in source order."""

    source: Ragged
    target: Ragged
    links: Ragged  # Between words only.
    labels: Array  # (rules, 1 + MAX_SLOTS)
    scores: Array  # Logarithms.
    counts: Array


class ForeignTable(NamedTuple):
    table: Table
    words: list[str]  # Of both sides.
    labels: list[str]
    skipped: int  # Rules that the decoder has no room for.


class _Rule(NamedTuple):
    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]
    label: str
    scores: list[float]
    times: float


def score_columns(grammar: Grammar) -> list[str]:
    """The features that a table holds. The rest belong to the built-in rules."""
    return grammar.rule_features[: grammar.rule_features.index("glue")]


def table_lines(
    grammar: Grammar, treebank: Treebank, words: Sequence[Sequence[str]], numbers: Iterable[int] | None = None
) -> Iterator[str]:
    """`words` are the source and the target vocabulary. A grammar with no labels gives a phrase table."""
    rules, columns = grammar.rules, len(score_columns(grammar))
    vocabularies = [[*map(escape, side)] for side in words]
    labels = [f"[{escape(label)}]" for label in grammar.labels]
    is_flat = not (rules.places["source"][:, 1].any() or rules.labels[len(BuiltIn) :].any())
    with np.errstate(invalid="ignore"):
        every_score = (
            np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(float).clip(_LOWEST, -_LOWEST)
        )
    scores = [f"{math.exp(score):.6g}" for score in every_score.tolist()]
    sentence = -1
    for rule in range(len(BuiltIn), len(rules.ids)) if numbers is None else numbers:
        place, (label, *slots) = rules.places[rule], rules.labels[rule].tolist()
        if place["sentence"] != sentence:
            sentence = place["sentence"]
            texts = [side.row(sentence).tolist() for side in treebank[:2]]
            links = treebank.links.row(sentence).tolist()
        spans = place["source"].tolist(), place["target"].tolist()
        slot_names = [f"[X]{labels[slot]}" for slot in slots]
        (source, source_places), (target, target_places) = (
            _side(*parts, slot_names) for parts in zip(texts, vocabularies, spans, strict=True)
        )
        own = [(i, j) for i, j in links if i in source_places and source[source_places[i]][0] != "["]
        own += [
            (first[0], second[0]) for first, second in zip(*(it[1:] for it in spans), strict=True) if first[1]
        ]
        fields = (
            source if is_flat else [*source, "[X]"],
            target if is_flat else [*target, labels[label]],
            map(scores.__getitem__, rules.features[rule, :columns].view(np.uint16).tolist()),
            (f"{source_places[i]}-{target_places[j]}" for i, j in sorted(own)),
            [str(rules.counts[rule])] * 3,
        )
        yield " ||| ".join(map(" ".join, fields))


def _side(
    text: Sequence[int], words: Sequence[str], spans: Sequence[Sequence[int]], slot_names: Sequence[str]
) -> tuple[list[str], dict[int, int]]:
    """A rule's symbols, and the number of the one that starts at each place of the sentence."""
    slots = {start: (name, end) for name, (start, end) in zip(slot_names, spans[1:], strict=True) if end}
    numbers: dict[int, int] = {}
    symbols, (place, end) = [], spans[0]
    while place < end:
        numbers[place] = len(numbers)
        symbol, place = slots.get(place) or (words[text[place]], place + 1)
        symbols.append(symbol)
    return symbols, numbers


def read_table(path: Path) -> ForeignTable:
    words: dict[str, int] = {}
    labels = {"X": NO_LABEL}
    sides, lengths = (array("i"), array("i"), array("h")), array("i")
    rule_labels, scores, counts, skipped = array("B"), array("f"), array("f"), 0

    def label_id(name: str) -> int:
        return (
            labels.setdefault(name, len(labels)) if len(labels) < MAX_LABELS else labels.get(name, NO_LABEL)
        )

    for rule in _rules(path):
        slots = _slots(rule.source)
        is_glue = any(word in RESERVED for word in rule.source) or len(rule.source) == len(slots) == 1
        is_small = 0 < len(rule.source) <= MAX_SOURCE and 0 < len(rule.target) <= MAX_TARGET
        if is_glue or not is_small or len(slots) > MAX_SLOTS:
            skipped += 1
            continue
        source_slots = {place: ~number for number, place in enumerate(slots)}
        target_slots = {j: source_slots[i] for i, j in rule.links if i in source_slots}
        for values, symbols, own in zip(sides, rule[:2], (source_slots, target_slots), strict=False):
            values.extend(
                own.get(place) or words.setdefault(it, len(words)) for place, it in enumerate(symbols)
            )
        links = [link for link in rule.links if link[0] not in source_slots]
        sides[2].extend(place for link in links for place in link)
        lengths.extend((len(rule.source), len(rule.target), len(links)))
        names = [rule.label, *(rule.source[place].rpartition("[")[2][:-1] for place in slots)]
        rule_labels.extend([*map(label_id, names), *[NO_LABEL] * (MAX_SLOTS - len(slots))])
        scores.extend(rule.scores)
        counts.append(rule.times)
    if not counts:
        raise UserError(f"{path} holds no rule that can be used; give a Moses phrase table or rule table")
    arrays = np.asarray(sides[0]), np.asarray(sides[1]), np.asarray(sides[2]).view(LINK)
    source, target, linked = map(Ragged, arrays, map(offsets_of, np.reshape(lengths, (-1, 3)).T))
    logarithms = np.log(np.reshape(scores, (len(counts), -1)).clip(math.exp(_LOWEST), math.exp(-_LOWEST)))
    table = Table(
        source,
        target,
        linked,
        np.reshape(rule_labels, (len(counts), -1)),
        logarithms.astype(np.float16),
        np.clip(counts, 1, 1e9).astype(np.int32),
    )
    forms = [unescape(word.partition("|")[0] or word) for word in words]  # Without factors, as in `Haus|NN`.
    return ForeignTable(table, forms, [*map(unescape, labels)], skipped)


def _is_label(symbol: str) -> bool:
    return symbol[0] == "[" and symbol[-1] == "]"


def _is_slot(symbol: str) -> bool:
    return "][" in symbol and _is_label(symbol)


def _slots(symbols: Sequence[str]) -> list[int]:
    return [place for place, symbol in enumerate(symbols) if _is_slot(symbol)]


def _rules(path: Path) -> Iterator[_Rule]:
    columns = None
    for number, line in enumerate(iter_lines(path), 1):
        if not line.strip():
            continue
        try:
            rule = _parse(line)
            if len(rule.scores) != (columns := columns or len(rule.scores)):
                raise ValueError(f"{len(rule.scores)} scores, where the first rule has {columns}")
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
        if not any(quote in line for quote in _QUOTES):
            yield rule
            continue
        # Our input tells opening from closing quotes, and the rule must serve for both.
        for marks in ((OPENING_QUOTE, CLOSING_QUOTE), (CLOSING_QUOTE, OPENING_QUOTE)):
            yield rule._replace(
                source=_with_quotes(rule.source, marks), target=_with_quotes(rule.target, marks)
            )


def _with_quotes(symbols: Sequence[str], marks: Sequence[str]) -> list[str]:
    turns = cycle(marks)
    return [next(turns) if symbol in _QUOTES else symbol for symbol in symbols]


def _parse(line: str) -> _Rule:
    fields = [*line.split("|||"), "", ""]
    source, target, label = split_at_spaces(fields[0]), split_at_spaces(fields[1]), "X"
    try:
        scores, links = [*map(float, fields[2].split())], parse_links(fields[3])
        times = float([*fields[4].split()[2:], "1"][0])
    except (ValueError, IndexError):
        scores = []
    if not scores or not math.isfinite(sum(scores) + times):
        raise ValueError("not a rule; write `source ||| target ||| scores ||| links`")
    if len(scores) > MAX_SCORES:
        raise ValueError(f"{len(scores):,} scores, and the limit is {MAX_SCORES}; keep those that matter")
    if min(scores) < 0:
        raise ValueError("a score is negative; give probabilities, not their logarithms")
    if all(side and _is_label(side[-1]) for side in (source, target)):
        source, label = source[:-1], target.pop()[1:-1]
        if any(_is_label(it) and not _is_slot(it) for it in (*source, *target)):
            raise ValueError("a slot needs a source and a target label; write it as [X][NP]")
    if not all(0 <= i < len(source) and 0 <= j < len(target) for i, j in links):
        raise ValueError("a link is outside the rule; count from 0, and put the source first")
    joined = [(i, j) for i, j in links if _is_slot(source[i]) or _is_slot(target[j])]
    for side, symbols in enumerate((source, target)):
        if sorted(link[side] for link in joined) != _slots(symbols):
            raise ValueError("each slot needs one link, to a slot of the other side")
    return _Rule(source, target, links, label, scores, times)
