"""The built-in n-best features: each one's name in the settings, and how it is loaded from a model."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import load_arrays
from mtcore.lm.model import LanguageModel
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.tables import load_lexicon
from mtcore.rescore.analysis import NBest, Proposal
from mtcore.rescore.features import consensus, dependencies, lexicon, penalties, punctuation, shallow
from mtcore.rescore.features.conditional import Story
from mtcore.rescore.features.tree_to_string import Channel, tree_to_string
from mtcore.rescore.features.tree_to_tree import tree_to_tree
from mtcore.rescore.ranking import Additions
from mtcore.rescore.rescorer import Columns, Feature
from mtcore.rescore.syntax import Pairs, Parsed


class Entry(NamedTuple):
    load: Callable[[Parts], Feature]
    table: str | None = None  # The stage that it needs.
    parsed: tuple[str, ...] = ()  # The sides whose tags or trees it reads.


_TARGET, _BOTH = ("target",), ("source", "target")


def _additions(name: str, parts: Parts, propose: Callable[[NBest], Iterable[Proposal]]) -> Feature:
    return Additions(name, propose, load_arrays(parts.model.path("lm") / "0", LanguageModel))


def _repair(parts: Parts) -> Feature:
    return _additions("repaired", parts, partial(punctuation.repair_marks, parts.target_vocabulary.ids))


def _with_commonest(function: Callable[[dict[str, int], NBest], Columns]) -> Entry:
    return Entry(lambda parts: partial(function, parts.read_json("commonest", "words")), "commonest")


def _with_lexicon(function: Callable[[lexicon.Lexicon, NBest], Columns]) -> Entry:
    return Entry(lambda parts: partial(function, load_lexicon(parts)), "lexicon")


def _told(story: Story[Pairs] | Story[Parsed], table: str, parsed: tuple[str, ...] = _BOTH) -> Entry:
    return Entry(lambda parts: story.load(parts.model.path(table)), table, parsed)


def _with_parser(function: Callable[[Columns], Columns]) -> Entry:
    def load(parts: Parts) -> Feature:
        tell = dependencies.PARSER.load(parts.model.path("parser"))
        return lambda n_best: function(tell(n_best))

    return Entry(load, "parser", _TARGET)


def _tree_to_string(parts: Parts) -> Feature:
    channel = load_arrays(parts.model.path("tree-to-string") / "channel", Channel)
    return partial(tree_to_string, load_lexicon(parts), channel)


def _tree_to_tree(parts: Parts) -> Feature:
    operations = np.load(parts.model.path("tree-to-tree") / "operations.npy")
    return partial(tree_to_tree, load_lexicon(parts), operations)


def _arcs(parts: Parts) -> Feature:
    tell = dependencies.ARC_CORRESPONDENCE.load(parts.model.path("arcs"))
    return lambda n_best: {**dependencies.arc_counts(n_best), **tell(n_best)}


CATALOG = {
    "unmatched-marks": Entry(lambda _: punctuation.unmatched_marks),
    "group-overlap": Entry(lambda _: punctuation.group_overlap),
    "mark-repair": Entry(_repair),
    "word-penalties": _with_commonest(penalties.word_penalties),
    "pooled-word-penalty": _with_commonest(penalties.pooled_word_penalty),
    "inverse-model-1": _with_lexicon(lexicon.inverse_model_1),
    "direct-model-1": _with_lexicon(lexicon.direct_model_1),
    "missing-words": _with_lexicon(lexicon.missing_words),
    "lattice-consensus": Entry(lambda _: consensus.lattice_consensus),
    "recombination": Entry(lambda parts: _additions("recombined", parts, consensus.recombine)),
    "ngram-consensus": Entry(lambda _: consensus.ngram_consensus),
    "tag-counts": Entry(lambda _: shallow.tag_counts, None, _BOTH),
    "tag-fertility": _told(shallow.TAG_FERTILITY, "tag-fertility"),
    "projected-tags": _told(shallow.PROJECTED_TAGS, "projected-tags"),
    "aligned-tags": _told(shallow.ALIGNED_TAGS, "aligned-tags"),
    "tag-sequence": _told(shallow.TAG_SEQUENCE, "tag-sequence", _TARGET),
    "parser": _with_parser(dependencies.parser_probability),
    "parser-over-unigrams": _with_parser(dependencies.parser_over_unigrams),
    "tree-to-string": Entry(_tree_to_string, "tree-to-string", _BOTH),
    "tree-to-tree": Entry(_tree_to_tree, "tree-to-tree", _BOTH),
    "dependency-tree-to-tree": Entry(_arcs, "arcs", _BOTH),
}
