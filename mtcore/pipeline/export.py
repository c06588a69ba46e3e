"""A model's parts in the formats of other tools."""

from collections.abc import Iterator

from mtcore.base.arrays import load_arrays
from mtcore.grammar.moses import score_columns, table_lines
from mtcore.lm.arpa import arpa_lines
from mtcore.lm.model import LanguageModel
from mtcore.pipeline.parts import Parts


def language_model(parts: Parts) -> Iterator[str]:
    """The lines of the main model of words, in ARPA text."""
    words = [*parts.target_vocabulary.words, *parts.read_json("lm", "more words")]
    return arpa_lines(load_arrays(parts.model.path("lm") / "0", LanguageModel), words)


def rule_table(parts: Parts) -> Iterator[str]:
    return table_lines(
        parts.grammar, parts.treebank, [parts.source_vocabulary.words, parts.target_vocabulary.words]
    )


def column_weights(parts: Parts) -> dict[str, float]:
    """The rule table's scores in order, with their tuned weights."""
    weights = parts.read_json("tune", "weights")
    return {name: weights[name] for name in score_columns(parts.grammar)}
