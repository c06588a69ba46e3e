"""The word edits that turn a translation into its post-edit. Whitespace alone is no word edit."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple, TypeVar

from rapidfuzz.distance import LCSseq, Postfix, Prefix

from workbench.edits.tokens import Token, span_of, tokenise
from workbench.records import Error, Span, Spans

T = TypeVar("T")
Pair = tuple[int, int]
"""A token of the translation, and the same token in the post-edit."""
Owners = Sequence[int | None]
"""For each token, the number of the error that it lies in."""

_START, _END = attrgetter("start"), attrgetter("end")
_BEFORE_CAPITAL = frozenset(".!?:…。¿¡\"'“”„«»‘’()–—-*•")
# Forms of one word, chosen by the sound that follows.
_VARIANTS = (
    "a an|le l'|la l'|il l'|lo l'|il lo|un un'|una un'|de d'|di d'|que qu'|ne n'|je j'|se s'|me m'|te t'"
    "|ce c'|ce cet|y e|o u|e ed|a ad|a az|в во|с со|о об|к ко"
)
_SOUND_VARIANTS = {frozenset(forms.split()) for forms in _VARIANTS.split("|")}


class Edit(NamedTuple):
    """`old` becomes `new`. An empty side has an empty span, just before the token that follows."""

    mt_span: Span
    post_edit_span: Span
    old: str
    new: str
    incidental: bool = False
    """Whether it only follows from the edit next to it, as a/an or a capital may. It is no error."""


def find_edits(mt: str, post_edit: str, errors: Iterable[Error] = ()) -> tuple[Edit, ...]:
    """From left to right.

    Two texts allow several diffs: in `said Kim`, either word may have moved. Pass the errors to get
    the diff that is aligned and cut as they are, in which `covers` finds each edit's own error.
    """
    spans = tuple((it.mt_spans, it.post_edit_spans) for it in errors if it.mt_spans and it.post_edit_spans)
    return _find_edits(mt, post_edit, spans)


@lru_cache(maxsize=16)
def _find_edits(mt: str, post_edit: str, errors: tuple[tuple[Spans, Spans], ...]) -> tuple[Edit, ...]:
    old, new = tokenise(mt), tokenise(post_edit)
    old_owners = owners(old, [spans for spans, _ in errors])
    new_owners = owners(new, [spans for _, spans in errors])
    pairs = _align(old, new, old_owners, new_owners)

    def edit(left: range, right: range, incidental: bool = False) -> Edit:
        before, after = span_of(old, left), span_of(new, right)
        return Edit(before, after, mt[slice(*before)], post_edit[slice(*after)], incidental)

    edits = []
    for left, right in gaps(pairs, len(old), len(new)):
        for piece in _cut(left, right, old_owners, new_owners) if left or right else ():
            unowned = all(old_owners[i] is None for i in piece[0])
            separate = len(piece[0]) == len(piece[1]) and _spaced(old, piece[0]) and _spaced(new, piece[1])
            if unowned and separate:
                edits += [edit(range(i, i + 1), range(j, j + 1)) for i, j in zip(*piece, strict=True)]
            else:
                edits.append(edit(*piece))
        i, j = left.stop, right.stop
        if i < len(old) and old[i].text != new[j].text:
            edits.append(edit(range(i, i + 1), range(j, j + 1), is_incidental(old, new, i, j)))
    return tuple(edits)


def keys(tokens: Iterable[Token]) -> list[str]:
    """What is aligned. Ignoring case and a/an keeps such changes apart from the edits next to them."""
    return ["a" if (key := token.text.casefold()) == "an" else key for token in tokens]


def common(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Pair]:
    """A longest common subsequence."""
    numbers: dict[Hashable, int] = {}
    sides = ([numbers.setdefault(key, len(numbers)) for key in side] for side in (old, new))
    blocks = LCSseq.editops(*sides).as_matching_blocks()
    return [(block.a + step, block.b + step) for block in blocks for step in range(block.size)]


def differing(old: list[T], new: list[T], key: Callable[[T], str]) -> tuple[list[T], list[T]]:
    """Both without what they share at their ends. Equal ones, as of a move, stay whole."""
    old_keys, new_keys = list(map(key, old)), list(map(key, new))
    if old_keys == new_keys:
        return old, new
    start = Prefix.similarity(old_keys, new_keys)
    end = Postfix.similarity(old_keys[start:], new_keys[start:])
    return old[start : len(old) - end], new[start : len(new) - end]


def gaps(pairs: Sequence[Pair], old_length: int, new_length: int) -> Iterator[tuple[range, range]]:
    """What lies before each pair, and after the last. Most are empty."""
    for (i, j), (next_i, next_j) in pairwise([(-1, -1), *pairs, (old_length, new_length)]):
        yield range(i + 1, next_i), range(j + 1, next_j)


def within(tokens: Sequence[Token], span: Span) -> range:
    """The tokens that a span touches."""
    first = bisect_right(tokens, span[0], key=_END)
    stop = bisect_left(tokens, span[1], key=_START)
    return range(first, stop if span[0] < span[1] else first)


def owners(tokens: Sequence[Token], errors: Sequence[Spans]) -> Owners:
    found = {i: number for number, spans in enumerate(errors) for it in spans for i in within(tokens, it)}
    return [found.get(index) for index in range(len(tokens))]


def is_incidental(old: Sequence[Token], new: Sequence[Token], i: int, j: int) -> bool:
    """Whether two tokens differ only because the words around them do."""
    before, after = old[i].text, new[j].text
    if before.casefold() != after.casefold():
        forms = {form.casefold().replace("’", "'") for form in (before, after)}
        return forms in _SOUND_VARIANTS and keys(old[i + 1 : i + 2]) != keys(new[j + 1 : j + 2])
    tokens, index = (old, i) if before[0].isupper() else (new, j)
    opens = index == 0 or tokens[index - 1].text in _BEFORE_CAPITAL
    return before[1:] == after[1:] and opens and keys(old[i - 1 : i]) != keys(new[j - 1 : j])


def _align(old: Sequence[Token], new: Sequence[Token], old_owners: Owners, new_owners: Owners) -> list[Pair]:
    """The plain alignment, unless one around the errors leaves less for them to explain."""
    old_keys, new_keys = keys(old), keys(new)
    plain = common(old_keys, new_keys)
    if all(old_owners[i] is None and new_owners[j] is None for i, j in plain):
        return _with_variants(plain, old, new)
    # Owned tokens match nothing at first, and then whatever is left between the others.
    around = common(
        [key if owner is None else 0 for key, owner in zip(old_keys, old_owners, strict=True)],
        [key if owner is None else 1 for key, owner in zip(new_keys, new_owners, strict=True)],
    )
    for left, right in list(gaps(around, len(old), len(new))):
        if left and right:
            inner = common(old_keys[left.start : left.stop], new_keys[right.start : right.stop])
            around += [(left[i], right[j]) for i, j in inner]

    def merit(pairs: list[Pair]) -> tuple[int, int]:
        explained = sum((old_owners[i] is None) + (new_owners[j] is None) for i, j in pairs)
        return explained, len(pairs)

    return _with_variants(max(plain, sorted(around), key=merit), old, new)


def _with_variants(pairs: list[Pair], old: Sequence[Token], new: Sequence[Token]) -> list[Pair]:
    """Also pair forms such as `le` and `l'` where they open a change."""
    variants = [
        (left[0], right[0])
        for left, right in gaps(pairs, len(old), len(new))
        if left and right and is_incidental(old, new, left[0], right[0])
    ]
    return sorted(pairs + variants)


def _cut(left: range, right: range, old: Owners, new: Owners) -> Iterator[tuple[range, range]]:
    """Cut a change where one error ends. Words of no error join an error's that they stand against."""
    old_runs, new_runs = _runs(left, old), _runs(right, new)
    shared = common([old[run[0]] for run in old_runs], [new[run[0]] for run in new_runs])
    i, j = left.start, right.start
    for before, after in gaps(shared, len(old_runs), len(new_runs)):
        removed, added = [old_runs[k] for k in before], [new_runs[k] for k in after]
        if len(removed) == len(added) == 1 and None in (old[removed[0][0]], new[added[0][0]]):
            pieces = [(len(removed[0]), len(added[0]))]
        else:
            pieces = [(len(run), 0) for run in removed] + [(0, len(run)) for run in added]
        if before.stop < len(old_runs):
            pieces.append((len(old_runs[before.stop]), len(new_runs[after.stop])))
        for old_length, new_length in pieces:
            yield range(i, i + old_length), range(j, j + new_length)
            i, j = i + old_length, j + new_length


def _runs(indices: range, owned_by: Owners) -> list[list[int]]:
    return [list(run) for _, run in groupby(indices, owned_by.__getitem__)]


def _spaced(tokens: Sequence[Token], indices: range) -> bool:
    """Whether they are separate words, and not the characters or parts of one."""
    return all(tokens[left].end < tokens[right].start for left, right in pairwise(indices))
