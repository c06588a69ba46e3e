"""Making edits: all of them, or those of chosen errors."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from workbench.edits.diff import Edit, find_edits, within
from workbench.edits.errors import covers
from workbench.edits.tokens import Token, tokenise
from workbench.records import Error

_Place = tuple[int | None, int | None]
"""A token's number in the translation and in the post-edit, where it is in them."""


def exact_edits(mt: str, post_edit: str, errors: Iterable[Error] = ()) -> list[Edit]:
    """The edits of `find_edits`, and between them an incidental one for each change of whitespace."""
    old, new = tokenise(mt), tokenise(post_edit)
    edits, position, after = [], 0, 0
    steps = list(_steps(old, new, find_edits(mt, post_edit, errors)))
    for left, right, edit in [*steps, (range(0), range(0), None)]:
        last = not (left or right)
        start = len(mt) if last else old[left[0]].start if left else position
        end = len(post_edit) if last else new[right[0]].start if right else after
        if mt[position:start] != post_edit[after:end]:
            edits.append(
                Edit((position, start), (after, end), mt[position:start], post_edit[after:end], True)
            )
        position, after = old[left[-1]].end if left else start, new[right[-1]].end if right else end
        if edit:
            edits.append(edit._replace(mt_span=(start, position), post_edit_span=(end, after)))
    return edits


def apply_edits(mt: str, edits: Iterable[Edit]) -> str:
    """`edits` run from left to right. All of `exact_edits` give the post-edit exactly."""
    pieces, position = [], 0
    for edit in edits:
        pieces += [mt[position : edit.mt_span[0]], edit.new]
        position = edit.mt_span[1]
    return "".join([*pieces, mt[position:]])


def apply_error(mt: str, post_edit: str, error: Error, errors: Iterable[Error] = ()) -> str:
    """The translation with only this error corrected, and with what follows from that.

    `errors` are the judgment's, which keep their edits apart from this one's.
    """
    old, new = tokenise(mt), tokenise(post_edit)
    steps = list(_steps(old, new, find_edits(mt, post_edit, [*errors, error])))
    own = [edit is not None and covers(error, edit) for *_, edit in steps]
    places: list[_Place] = []
    for index, (left, right, edit) in enumerate(steps):
        if edit is None:
            places.append((left[0], right[0]))
            continue
        # A capital follows from the edit before it, and a/an from the one after.
        cause = index - 1 if edit.old.casefold() == edit.new.casefold() else index + 1
        applied = own[index] or (edit.incidental and 0 <= cause < len(own) and own[cause])
        places += [(None, j) for j in right] if applied else [(i, None) for i in left]
    if not places:
        return ""

    def word(place: _Place) -> str:
        return old[place[0]].text if place[0] is not None else new[place[1] or 0].text

    def space(first: _Place, second: _Place) -> str:
        sides = list(zip((mt, post_edit), (old, new), first, second, strict=True))
        for text, tokens, i, j in sides:
            if i is not None and j == i + 1:
                return text[tokens[i].end : tokens[j].start]
        # They are neighbours in neither text: a space, unless one of them clings to its own neighbour.
        clings = any(
            _touch(tokens, i) or _touch(tokens, None if j is None else j - 1) for _, tokens, i, j in sides
        )
        return (
            "" if clings and not (word(first).isascii() and (word(first) + word(second)).isalnum()) else " "
        )

    body = word(places[0]) + "".join(
        space(first, second) + word(second) for first, second in pairwise(places)
    )
    return mt[: old[0].start] + body + mt[old[-1].end :] if old else body


def _touch(tokens: Sequence[Token], index: int | None) -> bool:
    return index is not None and 0 <= index < len(tokens) - 1 and tokens[index].end == tokens[index + 1].start


def _steps(
    old: Sequence[Token], new: Sequence[Token], edits: Sequence[Edit]
) -> Iterator[tuple[range, range, Edit | None]]:
    """Walk through both texts, by an edit or by one token that they share."""
    i = j = 0
    for edit in [*edits, None]:
        left = within(old, edit.mt_span) if edit else range(0)
        while i < (left.start if edit else len(old)):
            yield range(i, i + 1), range(j, j + 1), None
            i, j = i + 1, j + 1
        if edit:
            right = within(new, edit.post_edit_span)
            yield left, right, edit
            i, j = left.stop, right.stop
