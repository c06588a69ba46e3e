"""A derivation as a tree of rules that a person can read."""

from collections.abc import Mapping, Sequence

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.decode.hypergraph import NONE, Derivations
from mtcore.explain.values import Rule, Step
from mtcore.grammar.table import BuiltIn
from mtcore.grammar.treebank import count_slots
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.translator import Piece
from mtcore.text.spans import Span

_GLUE = Rule("", "", "glue", (), "", 0)


def learned_rule(parts: Parts, number: int) -> Rule:
    rules, names = parts.grammar.rules, parts.grammar.labels
    place = rules.places[number : number + 1]
    label, *slots = (names[label] for label in rules.labels[number, : 1 + count_slots(place)[0]])
    name = f"{int(rules.ids[number]) % 2**64:016x}"
    return Rule(*parts.speller.sides(place)[0], label, tuple(slots), name, int(rules.counts[number]))


def rule_of(parts: Parts, piece: Piece, step: np.record) -> Rule:
    number, word = int(step["rule"]), step["source"][0]
    if number >= len(BuiltIn):
        return learned_rule(parts, number)
    if number <= BuiltIn.END:
        return _GLUE
    copy = parts.encoder.words(piece.source.sentence.copies.row(word), piece.source)
    label = "fix" if word in piece.source.fixed else BuiltIn(number).name.lower().replace("_", " ")
    return Rule(piece.source.tokens[word].text, " ".join(copy), label, (), "", 0)


def tree_of(parts: Parts, piece: Piece, spans: Sequence[Span], weights: Mapping[str, float]) -> Step:
    """All the glue is one step, at the top. `spans` are those of the piece's words in some text."""
    steps, names, tokens = piece.steps, parts.decoder.feature_names, piece.source.tokens
    words = parts.encoder.reference_ids(piece.words, piece.source)
    rows, step_rows = (Ragged(row, np.array([0, len(row)])) for row in (words, steps))
    values = parts.decoder.step_values(Derivations(rows, step_rows, np.zeros(1), piece.source.sentence))

    def step_at(place: int, own: Array, children: Sequence[int]) -> Step:
        (first, end), (start, stop) = steps[place]["source"], steps[place]["target"]
        features = {name: value for name, value in zip(names, own.tolist(), strict=True) if value}
        return Step(
            rule_of(parts, piece, steps[place]),
            (tokens[first].start, tokens[end - 1].end),
            (spans[min(start, len(spans) - 1)][0], spans[min(stop, len(spans)) - 1][1]),
            features,
            sum(weights[name] * value for name, value in features.items()),
            tuple(step_at(it, values[it], steps[it]["children"]) for it in children if it != NONE),
        )

    is_glue = steps["rule"] <= BuiltIn.END
    glued = [
        child for child in sorted(steps["children"][is_glue].flat) if child != NONE and not is_glue[child]
    ]
    return step_at(0, values[is_glue].sum(axis=0), glued)
