"""Features of part-of-speech tags and chunks."""

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import mix
from mtcore.base.kernels import helper, kernel, row_of
from mtcore.rescore.features.conditional import SEED, Events, Story, earlier
from mtcore.rescore.rescorer import Columns
from mtcore.rescore.syntax import CLASSES, Pairs, Parsed, Syntax, linked_words, origins

_KINDS = {
    "noun": ("NOUN", "PROPN", "PRON"),
    "verb": ("VERB", "AUX"),
    "preposition": ("ADP",),
    "modifier": ("ADJ", "NUM", "DET"),
    "adverb": ("ADV",),
    "conjunction": ("CCONJ", "SCONJ"),
}
_KIND_OF = np.array(
    [next((n for n, kind in enumerate(_KINDS.values()) if name in kind), len(_KINDS)) for name in CLASSES]
)
_NOUN, _VERB, _MODIFIER = (list(_KINDS).index(kind) for kind in ("noun", "verb", "modifier"))
_CHUNKS = list(_KINDS)[:3]
_FAR = 4  # Longer jumps are all alike,
_MANY = 12  # and so are larger counts.
_LONGEST_TEMPLATE = 7
_TAG_HISTORY = 5


def _counts(syntax: Syntax, values: Array, size: int, weights: Array | None = None) -> Array:
    """(sentences, size): how many words have each value."""
    sentences = len(syntax.offsets) - 1
    return np.bincount(syntax.rows * size + values, weights, sentences * size).reshape(sentences, size)


def count_chunks(syntax: Syntax) -> Array:
    """(sentences, kinds). A chunk is a head with the words beside it that are of its kind or modify it."""
    kinds, parents, words = _KIND_OF[syntax.classes], syntax.parents, np.arange(len(syntax.heads))
    kinds = np.where((kinds == _MODIFIER) & (kinds[parents] == _NOUN), _NOUN, kinds)
    owners = np.where(kinds == kinds[parents], parents, words)
    goes_on = np.zeros(len(words), bool)
    goes_on[1:] = (owners[1:] == owners[:-1]) | (owners[1:] == words[:-1]) | (owners[:-1] == words[1:])
    return _counts(syntax, kinds, len(_KINDS) + 1, ~goes_on)


def tag_counts(pairs: Pairs) -> Columns:
    """The words and chunks of each kind, how far the chunks differ from the source's, and changes of kind."""
    kinds, source_kinds = _KIND_OF[pairs.syntax.classes], _KIND_OF[pairs.source_syntax.classes]
    words, chunks = _counts(pairs.syntax, kinds, len(_KINDS) + 1), count_chunks(pairs.syntax)
    gaps = np.abs(chunks - count_chunks(pairs.source_syntax))
    source, target = linked_words(pairs)
    has_changed = np.zeros(len(source_kinds), bool)
    has_changed[source] = True
    has_changed[source[source_kinds[source] == kinds[target]]] = False
    changed = _counts(pairs.source_syntax, source_kinds, len(_KINDS) + 1, has_changed)
    return {
        **{f"{kind}s": words[:, n] for n, kind in enumerate(_KINDS)},
        **{f"{kind} chunks": chunks[:, n] for n, kind in enumerate(_CHUNKS)},
        **{f"{kind} chunk gap": gaps[:, n] for n, kind in enumerate(_CHUNKS)},
        "nouns made other": changed[:, _NOUN],
        "verbs made other": changed[:, _VERB],
    }


def _fertilities(pairs: Pairs) -> list[Events]:
    """How many words of each class there are: alone, and given how many the source has."""
    source, target = (
        np.minimum(_counts(syntax, syntax.classes, len(CLASSES)), _MANY).ravel()
        for syntax in (pairs.source_syntax, pairs.syntax)
    )
    rows, classes = np.divmod(np.arange(len(target)), len(CLASSES))
    return [Events.of(rows, target, classes), Events.of(rows, target, classes, source)]


def _projected(pairs: Pairs) -> list[Events]:
    """The source's tags in the order of their translations, and the jumps between them."""
    found = origins(pairs)
    rows, found = pairs.syntax.rows[found >= 0], found[found >= 0]
    tags, places = pairs.source_syntax.tags[found], found - pairs.sources.offsets[rows]
    jumps = np.clip(places - earlier(places, rows, 1), -_FAR, _FAR) + _FAR
    last, before = earlier(tags, rows, 1), earlier(tags, rows, 2)
    return [
        Events.of(rows, tags, last, before, earlier(tags, rows, 3)),
        Events.of(rows, jumps, tags, last, earlier(jumps, rows, 1), before),
    ]


def _aligned(pairs: Pairs) -> list[Events]:
    """The two tag sequences of each template: together, and the target's given the source's."""
    source, target = (Ragged(it.classes, it.offsets) for it in (pairs.source_syntax, pairs.syntax))
    rows, first, second = templates(source, target, pairs.links).T
    return [Events.of(rows, first * 31 + second), Events.of(rows, second, first)]


@kernel
def templates(source: Ragged, target: Ragged, links: Ragged) -> Array:
    """Cuts each target into its shortest phrase pairs. A row for each: its sentence, and the two hashes."""
    found, size = np.empty((len(target.values), 3), np.int64), 0
    for row in range(len(target.offsets) - 1):
        tags, own, start = row_of(target, row), row_of(links, row), 0
        while start < len(tags):
            end, last = start + 1, min(start + _LONGEST_TEMPLATE, len(tags))
            while end <= last and not _reach(own, start, end)[2]:
                end += 1
            end = end if end <= last else start + 1
            low, high, _ = _reach(own, start, end)
            found[size] = row, _hash(row_of(source, row)[low:high]), _hash(tags[start:end])
            start, size = end, size + 1
    return found[:size]


@helper
def _reach(links: Array, start: int, end: int) -> tuple[int, int, bool]:
    """The source span that a target span is linked to, and whether the two are a phrase pair."""
    low, high = 1 << 30, 0
    for link in links:
        if start <= link.target < end:
            low, high = min(low, link.source), max(high, link.source + 1)
    for link in links:
        if low <= link.source < high and not start <= link.target < end:
            return low, high, False
    return low, high, low < high


@helper
def _hash(tags: Array) -> int:
    key = SEED
    for tag in tags:
        key = mix(key, tag)
    return key


def _tag_sequence(text: Parsed) -> list[Events]:
    tags, rows = text.syntax.tags, text.syntax.rows
    return [Events.of(rows, tags, *(earlier(tags, rows, n + 1) for n in range(_TAG_HISTORY)))]


TAG_FERTILITY = Story(["bag of tags", "tag fertility"], _fertilities)
PROJECTED_TAGS = Story(["projected tags", "projected jumps"], _projected)
ALIGNED_TAGS = Story(["aligned tags", "aligned tags given source"], _aligned)
TAG_SEQUENCE = Story(["tag sequence"], _tag_sequence)
