"""The word edits that turn a translation into its post-edit. Whitespace alone is no edit."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rapidfuzz.distance import LCSseq

from workbench.edits.tokens import Token, tokenise
from workbench.records import Span


class Edit(NamedTuple):
    """`old` becomes `new`. An empty side has an empty span, just before the token that follows."""

    mt_span: Span
    post_edit_span: Span
    old: str
    new: str


@lru_cache(maxsize=8)
def find_edits(mt: str, post_edit: str) -> tuple[Edit, ...]:
    """From left to right."""
    old, new = tokenise(mt), tokenise(post_edit)
    edits = []
    for old_range, new_range in _changes(old, new):
        before, after = _span(old, old_range), _span(new, new_range)
        edits.append(Edit(before, after, mt[slice(*before)], post_edit[slice(*after)]))
    return tuple(edits)


def _changes(old: Sequence[Token], new: Sequence[Token]) -> Iterator[tuple[range, range]]:
    # Aligning without case keeps a change of capitals apart from the edits next to it.
    alignment = LCSseq.editops(*([token.text.casefold() for token in side] for side in (old, new)))
    i = j = 0
    for block in alignment.as_matching_blocks():
        word_for_word = block.a - i == block.b - j and _spaced(old[i : block.a]) and _spaced(new[j : block.b])
        if not word_for_word:
            yield range(i, block.a), range(j, block.b)
            i, j = block.a, block.b
        while i < block.a + block.size:
            if old[i].text != new[j].text:
                yield range(i, i + 1), range(j, j + 1)
            i, j = i + 1, j + 1


def _spaced(tokens: Sequence[Token]) -> bool:
    """Whether they are separate words, and not the characters or parts of one."""
    return all(left.end < right.start for left, right in pairwise(tokens))


def _span(tokens: Sequence[Token], indices: range) -> Span:
    if indices:
        return tokens[indices[0]].start, tokens[indices[-1]].end
    end = tokens[-1].end if tokens else 0
    place = tokens[indices.start].start if indices.start < len(tokens) else end
    return place, place
