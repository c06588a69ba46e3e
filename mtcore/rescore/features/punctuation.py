"""Three ideas about brackets, quotes and the groups of words between marks."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import regex

from mtcore.base.arrays import Array
from mtcore.rescore.analysis import NBest, Proposal
from mtcore.rescore.rescorer import Columns
from mtcore.rescore.syntax import linked_words
from mtcore.text.tokens import CLOSING_QUOTE, HYPHEN, OPENING_QUOTE, ORDINAL_DOT

_CLOSER_OF = {OPENING_QUOTE: CLOSING_QUOTE} | dict(zip("([{（「『《【", ")]}）」』》】", strict=True))
_PAIRED = {*_CLOSER_OF, *_CLOSER_OF.values()}
_MARK = regex.compile(r"\p{P}+")
_REPAIRED = 10  # A hypothesis further down is no likelier to win with its marks mended.


def _pair_up(words: Sequence[str]) -> tuple[list[tuple[int, int]], int]:
    """The places of the marks that open and close each pair, and the number of marks with no partner."""
    pairs, waiting, stray = [], [], 0
    for place, word in enumerate(words):
        if word in _CLOSER_OF:
            waiting.append(place)
        elif word in _PAIRED:
            if waiting and _CLOSER_OF[words[waiting[-1]]] == word:
                pairs.append((waiting.pop(), place))
            else:
                stray += 1
    return pairs, stray + len(waiting)


def unmatched_marks(n_best: NBest) -> Columns:
    """Brackets and quotes with no partner, or with nothing between them."""
    faults = np.zeros(len(n_best))
    if _PAIRED.intersection(n_best.spell(n_best.types)):
        for row, words in enumerate(n_best.words):
            pairs, stray = _pair_up(words)
            faults[row] = stray + sum(end == start + 1 for start, end in pairs)
    return {"unmatched marks": faults}


def _are_marks(words: Sequence[str]) -> Array:
    inner = (HYPHEN, ORDINAL_DOT)
    return np.array([word not in inner and bool(_MARK.fullmatch(word)) for word in words], bool)


def group_overlap(n_best: NBest) -> Columns:
    """How well the groups of words between marks agree on the two sides, from 0 to 1.

    Each link counts the Jaccard overlap of its two groups, so moving a word across a mark costs, and so
    does dropping the mark.
    """
    source_marks = np.tile(_are_marks(n_best.source_words), len(n_best))
    target_marks = _are_marks(n_best.spell(n_best.types))[n_best.type_numbers]
    source, target = linked_words(n_best)
    are_words = ~source_marks[source] & ~target_marks[target]
    rows = n_best.links.row_numbers[are_words]
    # Adding the row keeps the groups of different hypotheses apart.
    first, second = (
        np.cumsum(marks)[ends[are_words]] + rows
        for marks, ends in ((source_marks, source), (target_marks, target))
    )
    _, both, shared = np.unique(first << 32 | second, return_inverse=True, return_counts=True)
    overlaps = shared[both] / (np.bincount(first)[first] + np.bincount(second)[second] - shared[both])
    links = np.maximum(np.bincount(rows, minlength=len(n_best)), 1)
    return {"group overlap": np.bincount(rows, overlaps, len(n_best)) / links}


def repair_marks(ids: Mapping[str, int], n_best: NBest) -> Iterator[Proposal]:
    """Hypotheses without their unlinked brackets and quotes, and with those of the source that they lack."""
    source = n_best.source_words
    pairs = [pair for pair in _pair_up(source)[0] if all(source[place] in ids for place in pair)]
    for row in range(min(len(n_best), _REPAIRED)):
        words, links = n_best.hypotheses.row(row), n_best.links.row(row).tolist()
        marks = {place for place, word in enumerate(n_best.spell(words)) if word in _PAIRED}
        kept = [(i, j) for i, j in links if j in marks and source[i] in _PAIRED]
        dropped, rendered = marks - {j for _, j in kept}, {i for i, _ in kept}
        placed: list[tuple[float, int]] = [it for it in enumerate(words.tolist()) if it[0] not in dropped]
        for start, end in pairs:
            if inside := [j for i, j in links if start < i < end]:
                gap = 0.5 - 1 / (2 + end - start)  # An outer pair stands further out.
                for mark, place in ((start, min(inside) - gap), (end, max(inside) + gap)):
                    if mark not in rendered:
                        placed.append((place, ids[source[mark]]))
        yield Proposal(row, tuple(word for _, word in sorted(placed)))
