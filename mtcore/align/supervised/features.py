"""The one set of features that every method weighs. Measures are scaled to lie between about 0 and 1."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz import distance, process

from mtcore.align.supervised.candidates import Candidates
from mtcore.align.supervised.counts import (
    COARSE_CLASSES,
    FAINT,
    FINE_CLASSES,
    FREQUENT_WORDS,
    VIEWS,
    Counts,
    pair_keys,
)
from mtcore.align.supervised.graph import LEVELS, SHAPES, STEPS
from mtcore.align.supervised.linear import Features, Indicator
from mtcore.base.arrays import Array
from mtcore.base.keys import joined

_SPECIFIC = 0.5  # The value of a feature for one word or class. Being small, it is regularised more.
_GROUPS = {"rank": FREQUENT_WORDS + 1, "coarse": COARSE_CLASSES + 1, "fine": FINE_CLASSES + 1}
_ACROSS = [(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right]
_AROUND = [*_ACROSS, (0, -2), (0, 2), (-2, 0), (2, 0)]


class _Tokens(NamedTuple):
    """What is known of each token on one side."""

    groups: dict[str, Array]  # As in _GROUPS.
    frequency: Array
    linkage: Array  # Its word's mean fertility in the corpus.
    letters: Array
    punctuation: Array
    agreed: Array  # Its fertility here, in the links that both directions agree on.
    claimed: Array  # Its fertility here, in the direction that allows it several links.
    surest: Array


def describe(
    candidates: Candidates, counts: Counts, kinds: Collection[str], link_probabilities: bool
) -> Features:
    """The features of the links, and of the other kinds of Parts that are named."""
    near = {step: candidates.near(*step) for step in [(0, 0), *_AROUND]}
    tokens = [_tokens(candidates, counts, near[0, 0], side) for side in range(2)]
    measures = [
        np.ones(len(candidates.cells)),
        *_generative(candidates, near[0, 0]),
        *_association(candidates, counts, near[0, 0], link_probabilities),
        *_position(candidates, near[0, 0]),
        *_spelling(candidates),
        *candidates.dictionary,
        *_context(candidates, tokens, near),
    ]
    indicators = list(_lexical(candidates, tokens, near))
    if "fertility" in kinds:
        indicators += _fertility(candidates, tokens)
    if "pairs" in kinds:
        indicators += _first_order(candidates, tokens)
    if "shapes" in kinds:
        scales = np.array([1 if " to " in shape else 0.2 for shape in SHAPES])
        indicators.append(Indicator("shapes", np.arange(len(SHAPES)), len(SHAPES), scales))
    return Features(candidates.graph, np.array(measures, np.float32), indicators)


def _tokens(candidates: Candidates, counts: Counts, agreement: Array, side: int) -> _Tokens:
    text, linked = candidates.text[side], candidates.tokens[side]
    ids, forms = text.ids.values, text.cuts["form"]
    groups = (counts.lexis.source, counts.lexis.target)[side].look_up(forms).astype(np.int32)[:, ids]
    _, seen, links = counts.views["form"][side].look_up(forms)[:, ids]
    return _Tokens(
        dict(zip(_GROUPS, groups, strict=True)),
        _log(10 * np.maximum(seen, 1) / float(counts.lexis.sizes[1 + side]), 1e-4),
        (links + 0.7) / (seen + 1),
        np.minimum(text.letters[ids], 15) / 10,
        text.punctuation[ids],
        np.bincount(linked, agreement, len(ids)).astype(np.float32),
        np.bincount(linked, candidates.posteriors[side], len(ids)).astype(np.float32).clip(0, 3),
        _highest(agreement, linked, len(ids)),
    )


def _generative(candidates: Candidates, agreement: Array) -> Iterator[Array]:
    for posterior in (*candidates.posteriors, agreement):
        yield from (posterior, _log(posterior, 1e-4))
    yield from (agreement**2, _log(1 - agreement, 1e-3))
    yield from (*_log(candidates.lexicons, 1e-5), np.sqrt(candidates.lexicons.prod(axis=0)))
    yield from candidates.model1


def _association(
    candidates: Candidates, counts: Counts, agreement: Array, link_probabilities: bool
) -> Iterator[Array]:
    """Conditional link probability, Dice and the log-likelihood ratio; for phrases, the first two."""
    text, tokens = candidates.text, candidates.tokens
    (counted,) = counts.lexis.sentences.look_up(pair_keys(text))[:, candidates.graph.sentences]
    for view, units in VIEWS.items():
        association, keys = counts.views[view], counts.lexis.keys(text, view)
        source, target = (
            association[side].look_up(keys[side])[:2].take(tokens[side], axis=1) for side in range(2)
        )
        together, linked = association.pairs.look_up(joined(keys[0][tokens[0]], keys[1][tokens[1]]))
        # Links in the other pairs, and meetings in those and this one.
        linked = np.maximum(linked - counted * agreement, 0)
        together = 1 + (together - counted) * (linked > FAINT)
        linked *= link_probabilities
        source, target = (np.maximum(side + 1 - counted, together) for side in (source, target))
        if view in ("ending", "class"):  # These are in most sentences.
            yield _log(linked / np.sqrt(source[1] * target[1]), 1e-3)
            continue
        dice = 2 * together / (source[0] + target[0]) * together / (together + 1)
        yield from (np.sqrt(np.minimum(linked / (together - 0.5), 1)), np.sqrt(dice))
        if units[0] == units[1]:
            total = float(counts.lexis.sizes[0]) + 1
            yield np.log1p(likelihood_ratio(together, source[0], target[0], total)) / np.log(total)
            yield 1 / together
            for side, linked_tokens in zip(text, tokens, strict=True):
                yield dice / _highest(dice, linked_tokens, len(side.ids.values))[linked_tokens]


def likelihood_ratio(together: Array, first: Array, second: Array, total: float) -> Array:
    """Dunning's, as Moore uses it: from numbers of sentences, and 0 for words that avoid each other."""
    ratio = np.zeros(len(together))
    together, first, second = (counts.astype(float) for counts in (together, first, second))
    for seen, expected in (
        (together, first * second),
        (first - together, first * (total - second)),
        (second - together, (total - first) * second),
        (total - first - second + together, (total - first) * (total - second)),
    ):
        ratio += seen * np.log(np.maximum(seen * total, 1) / np.maximum(expected, 1))
    return np.asarray(np.maximum(ratio, 0) * (together * total > first * second))


def _position(candidates: Candidates, agreement: Array) -> Iterator[Array]:
    source, target = (candidates.places + 0.5) / candidates.lengths
    apart = abs(source - target)
    yield from (apart, np.sqrt(apart), apart * agreement)


def _spelling(candidates: Candidates) -> Iterator[Array]:
    source, target = candidates.text
    rows, columns = source.ids.values[candidates.tokens[0]], target.ids.values[candidates.tokens[1]]
    spellings = source.spellings[rows].tolist(), target.spellings[columns].tolist()
    similarity = process.cpdist(*spellings, scorer=distance.Indel.normalized_similarity)
    shorter = np.minimum(source.letters[rows], target.letters[columns])
    yield from (similarity == 1, similarity * (shorter > 3), similarity**3 * (shorter > 2))
    yield np.minimum(process.cpdist(*spellings, scorer=distance.Prefix.similarity), 5) / 5


def _context(
    candidates: Candidates, tokens: list[_Tokens], near: dict[tuple[int, int], Array]
) -> Iterator[Array]:
    """The two words by themselves, and the generative links around them."""
    source, target = (
        _Tokens({}, *(values[linked] for values in side[1:]))
        for side, linked in zip(tokens, candidates.tokens, strict=True)
    )
    yield from (*source[1:], *target[1:])
    yield abs(source.frequency - target.frequency)
    yield abs(source.letters - target.letters)
    yield abs(source.punctuation - target.punctuation)
    yield source.frequency * target.frequency
    yield source.frequency * target.frequency * near[0, 0]

    # A word that has no other link may join its neighbour's, or fill a gap on a diagonal.
    free_source, free_target = (np.clip(1 - side.agreed + near[0, 0], 0, 1) for side in (source, target))
    for down, right in _AROUND:
        yield near[down, right]
        if not (down and right):
            yield near[down, right] * (free_source if down else free_target)
    both_free = free_source * free_target
    yield from (both_free, near[1, 1] * near[-1, -1])
    yield from (both_free * (near[1, 1] + near[-1, -1]), both_free * (near[1, -1] + near[-1, 1]))


def _lexical(
    candidates: Candidates, tokens: list[_Tokens], near: dict[tuple[int, int], Array]
) -> Iterator[Indicator]:
    """Pairs of frequent words and of classes; and which of them lean on the word before or after."""
    for group, size in _GROUPS.items():
        source, target = (tokens[side].groups[group][candidates.tokens[side]] for side in range(2))
        yield Indicator("links", source * size + target, size * size, _SPECIFIC)
        for which, steps in ((source, [(-1, 0), (1, 0)]), (target, [(0, -1), (0, 1)])):
            yield Indicator("links", which, size, _SPECIFIC)
            yield from (Indicator("links", which, size, _SPECIFIC * near[step]) for step in steps)


def _fertility(candidates: Candidates, tokens: list[_Tokens]) -> Iterator[Indicator]:
    lengths = candidates.graph.lengths
    sides = np.tile([0, 1], len(lengths)).repeat(lengths.ravel())[:, None]
    order = np.argsort(sides.ravel(), kind="stable").argsort()

    def by_word(source: Array, target: Array) -> Array:
        return np.concatenate([source, target])[order, None]

    yield Indicator("fertility", sides * LEVELS + np.arange(LEVELS), 2 * LEVELS, 1)
    roles = 2 * sides + (np.arange(LEVELS) > 0)  # The first link or a further one, on either side.
    for trait in ("frequency", "linkage", "letters", "punctuation"):
        yield Indicator("fertility", roles, 4, by_word(*(getattr(side, trait) for side in tokens)))
    for group in ("rank", "coarse"):
        which = 4 * by_word(*(side.groups[group] for side in tokens)) + roles
        yield Indicator("fertility", which, 4 * _GROUPS[group], _SPECIFIC)


def _first_order(candidates: Candidates, tokens: list[_Tokens]) -> Iterator[Indicator]:
    steps, size = candidates.graph.steps, _GROUPS["coarse"]
    yield Indicator("pairs", steps, len(STEPS), 1)
    ends = candidates.graph.pairs.T.copy()
    for side, linked in zip(tokens, candidates.tokens, strict=True):
        yield from (
            Indicator("pairs", steps, len(STEPS), frequency)
            for frequency in side.frequency[linked].take(ends)
        )
        first, second = side.groups["coarse"][linked].take(ends)
        yield Indicator("pairs", (steps * size + first) * size + second, len(STEPS) * size * size, _SPECIFIC)


def _log(values: Array, floor: float) -> Array:
    """The logarithm, scaled so that the floor gives 0 and 1 gives 1."""
    return np.asarray(1 - np.log(np.maximum(values, floor)) / np.float32(np.log(floor)))


def _highest(values: Array, tokens: Array, size: int) -> Array:
    highest = np.zeros(size, values.dtype)
    np.maximum.at(highest, tokens, values)
    return highest
