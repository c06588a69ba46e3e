"""The usual ways to join the links of the two directions (Koehn et al. 2003)."""

import numpy as np

from mtcore.align.unsupervised import likelier_than
from mtcore.base.arrays import Array, Ragged
from mtcore.base.kernels import inline, kernel, row_of

_LIKELY = 0.5  # In its own direction a word has one link at most, so at most one passes this.
DIRECTED = likelier_than(_LIKELY)._replace(alone=_LIKELY)
"""Asks for the candidates that `symmetrize` needs."""

_NO_FINAL, _FINAL, _FINAL_AND = 3, 1, 2  # How many of a link's two words must still be free.
_GROWING = {"grow-diag": _NO_FINAL, "grow-diag-final": _FINAL, "grow-diag-final-and": _FINAL_AND}


def symmetrize(candidates: Ragged, name: str) -> Ragged:
    """Keep some of the CANDIDATE links. In `forward` each target word has at most one link."""
    forward, reverse = (candidates.values[field] > _LIKELY for field in ("forward", "backward"))
    if name in _GROWING:
        kept = _grow(candidates, forward, reverse, _GROWING[name])
    else:
        kept = {
            "forward": forward,
            "reverse": reverse,
            "intersection": forward & reverse,
            "union": forward | reverse,
        }[name]
    return Ragged(candidates.values[kept], np.searchsorted(np.flatnonzero(kept), candidates.offsets))


@kernel
def _grow(links: Ragged, forward: Array, reverse: Array, final: int) -> Array:
    """From the intersection, add neighbours from the union that link a free word; then the final step."""
    kept = forward & reverse
    free = np.ones((2, 1 << 15), np.int8)
    for sentence in range(len(links.offsets) - 1):
        row = row_of(links, sentence)
        start = links.offsets[sentence]
        held = kept[start : start + len(row)]
        for number in range(len(row)):
            if held[number]:
                _take(row, number, held, free)
        grew = True
        while grew:
            grew = False
            for number in range(len(row)):
                in_union = forward[start + number] or reverse[start + number]
                if in_union and _free_words(row, number, free) and _has_neighbour(row, number, held):
                    _take(row, number, held, free)
                    grew = True
        for direction in (forward, reverse):
            for number in range(len(row)):
                if direction[start + number] and _free_words(row, number, free) >= final:
                    _take(row, number, held, free)
        for link in row:
            free[0, link.source] = free[1, link.target] = 1
    return np.asarray(kept)


@inline
def _take(row: Array, number: int, held: Array, free: Array) -> None:
    held[number] = True
    free[0, row[number].source] = free[1, row[number].target] = 0


@inline
def _free_words(row: Array, number: int, free: Array) -> int:
    return int(free[0, row[number].source] + free[1, row[number].target])


@inline
def _has_neighbour(row: Array, number: int, held: Array) -> bool:
    """The row is in order of source words, so the neighbours are close by."""
    for step in (-1, 1):
        other = number + step
        while 0 <= other < len(row) and abs(row[other].source - row[number].source) <= 1:
            if held[other] and abs(row[other].target - row[number].target) <= 1:
                return True
            other += step
    return False
