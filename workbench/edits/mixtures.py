"""Texts that take some words from a translation and some from its post-edit."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.edits.diff import Edit, find_edits, within
from workbench.edits.errors import covers
from workbench.edits.tokens import Token, tokenise
from workbench.records import Error

Place = tuple[int | None, int | None]
"""A token's number in the translation and in the post-edit, where it is in them."""


class Step(NamedTuple):
    """An edit, or else one token that the two texts share."""

    old: range
    new: range
    edit: Edit | None


def steps(old: Sequence[Token], new: Sequence[Token], edits: Sequence[Edit]) -> Iterator[Step]:
    """Walk through both texts."""
    i = j = 0
    for edit in [*edits, None]:
        left = within(old, edit.mt_span) if edit else range(0)
        while i < (left.start if edit else len(old)):
            yield Step(range(i, i + 1), range(j, j + 1), None)
            i, j = i + 1, j + 1
        if edit:
            right = within(new, edit.post_edit_span)
            yield Step(left, right, edit)
            i, j = left.stop, right.stop


def follows_from(walk: Sequence[Step], index: int) -> int | None:
    """The step that causes an incidental edit: a capital follows from the one before, a/an from the next."""
    edit = walk[index].edit
    if edit is None or not edit.incidental:
        return None
    return index - 1 if edit.old.casefold() == edit.new.casefold() else index + 1


def mixture(walk: Iterable[Step], made: Iterable[bool]) -> list[Place]:
    """The tokens of the text in which these steps' edits are made."""
    places: list[Place] = []
    for (old, new, edit), is_made in zip(walk, made, strict=True):
        if edit is None:
            places.append((old[0], new[0]))
        else:
            places += [(None, at) for at in new] if is_made else [(at, None) for at in old]
    return places


def spell(mt: str, post_edit: str, places: Sequence[Place]) -> tuple[str, list[Token]]:
    """The text of these tokens, spaced as the two texts space them, and the tokens as they stand in it."""
    old, new = tokenise(mt), tokenise(post_edit)
    words = [old[i].text if i is not None else new[j or 0].text for i, j in places]

    def space(at: int) -> str:
        sides = list(zip((mt, post_edit), (old, new), places[at - 1], places[at], strict=True))
        for text, tokens, i, j in sides:
            if i is not None and j == i + 1:
                return text[tokens[i].end : tokens[j].start]
        # They are neighbours in neither text: a space, unless one of them clings to its own neighbour.
        clings = any(
            _touch(tokens, i) or _touch(tokens, None if j is None else j - 1) for _, tokens, i, j in sides
        )
        would_fuse = len(tokenise(words[at - 1] + words[at])) < 2
        return "" if clings and not would_fuse else " "

    if not places:
        return "", []
    text, spelled = mt[: old[0].start] if old else "", []
    for at, word in enumerate(words):
        text += space(at) if at else ""
        spelled.append(Token(word, len(text), len(text) + len(word)))
        text += word
    return text + (mt[old[-1].end :] if old else ""), spelled


def apply_error(mt: str, post_edit: str, error: Error, errors: Iterable[Error] = ()) -> str:
    """The translation with only this error corrected, and with what follows from that.

    `errors` are the judgment's, which keep their edits apart from this one's.
    """
    walk = list(steps(tokenise(mt), tokenise(post_edit), find_edits(mt, post_edit, [*errors, error])))
    own = {index for index, step in enumerate(walk) if step.edit and covers(error, step.edit)}
    made = (index in own or follows_from(walk, index) in own for index in range(len(walk)))
    return spell(mt, post_edit, mixture(walk, made))[0]


def _touch(tokens: Sequence[Token], index: int | None) -> bool:
    return index is not None and 0 <= index < len(tokens) - 1 and tokens[index].end == tokens[index + 1].start
