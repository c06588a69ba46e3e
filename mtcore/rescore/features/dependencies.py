"""Features of dependency trees: a parser's probability, and how the arcs of the two sides correspond."""

import numpy as np

from mtcore.base.arrays import Array
from mtcore.rescore.features.conditional import Events, Story, earlier
from mtcore.rescore.rescorer import Columns
from mtcore.rescore.syntax import Pairs, Parsed, origins
from mtcore.syntax.dependencies import ROOT

_NOTHING = -1
_KINSHIPS = ("unlinked", "merged", "kept", "reversed", "stretched", "flattened", "broken")


def _derivation(text: Parsed) -> list[Events]:
    """Collins's (1997) story: on each side, a head takes dependents from the inside out until it stops.

    A dependent is first a tag with a relation, and then a word. The last events are a unigram model's.
    """
    syntax, words = text.syntax, text.hypotheses.values
    rows, places = syntax.rows, np.arange(len(words))
    is_root = syntax.heads == ROOT
    roles = syntax.tags ^ np.where(is_root, 0, syntax.relations)
    parents = syntax.parents
    head_tags, head_words, head_roles = (
        np.where(is_root, _NOTHING, column[parents]) for column in (syntax.tags, words, roles)
    )
    is_right = is_root | (places > parents)
    # The roots of a sentence are the dependents of one more head.
    sides = 2 * np.where(is_root, len(words) + rows, parents) + is_right
    order = np.lexsort((np.where(is_right, places, -places), sides))
    siblings = np.empty_like(roles)
    siblings[order] = earlier(roles[order], sides[order], 1)
    outermost = np.full(2 * (len(words) + len(syntax.offsets)), _NOTHING, np.int32)
    outermost[sides[order]] = roles[order]
    heads, is_after = np.divmod(np.arange(2 * len(words)), 2)
    taken = Events.of(rows, roles, head_tags ^ is_right, siblings, head_roles, head_words)
    stopped = Events.of(
        rows[heads],
        np.full(len(heads), _NOTHING),
        syntax.tags[heads] ^ is_after,
        outermost[: len(heads)],
        roles[heads],
        words[heads],
    )
    return [
        Events(*(np.concatenate(both) for both in zip(taken, stopped, strict=True))),
        Events.of(rows, words, syntax.tags, roles ^ (head_tags >> 1), head_words),
        Events.of(rows, words),
    ]


PARSER = Story(["structure", "words", "unigrams"], _derivation)


def parser_probability(told: Columns) -> Columns:
    return {"parser": told["structure"] + told["words"]}


def parser_over_unigrams(told: Columns) -> Columns:
    """Rare words make any parse unlikely; this leaves what the grammar has to say."""
    return {"parser over unigrams": told["structure"] + told["words"] - told["unigrams"]}


def _kinships(pairs: Pairs) -> tuple[Array, Array]:
    """The target words that have a head, and what the source words of each and its head are to each other."""
    arcs = np.flatnonzero(pairs.syntax.heads != ROOT)
    found, above = origins(pairs), np.append(pairs.source_syntax.parents, _NOTHING)
    word, head = found[arcs], found[pairs.syntax.parents[arcs]]
    tests = [
        (word < 0) | (head < 0),
        word == head,
        above[word] == head,
        above[head] == word,
        above[above[word]] == head,
        above[word] == above[head],
    ]
    return arcs, np.select(tests, range(len(tests)), len(tests))


def arc_counts(pairs: Pairs) -> Columns:
    arcs, kinships = _kinships(pairs)
    rows, size = pairs.syntax.rows[arcs], pairs.hypotheses.size
    return {f"{name} arcs": np.bincount(rows, kinships == n, size) for n, name in enumerate(_KINSHIPS)}


def _correspondence(pairs: Pairs) -> list[Events]:
    """What each arc is in the source, and the relation that its word has there."""
    arcs, kinships = _kinships(pairs)
    syntax, rows = pairs.syntax, pairs.syntax.rows[arcs]
    relations = np.append(pairs.source_syntax.relations, _NOTHING)[origins(pairs)[arcs]]
    own, head = syntax.relations[arcs], syntax.classes[syntax.parents[arcs]]
    return [Events.of(rows, kinships, own, head), Events.of(rows, relations, own, kinships)]


ARC_CORRESPONDENCE = Story(["arc kinship", "arc relation"], _correspondence)
