"""Making edits: all of them, or those of chosen errors."""

from collections.abc import Iterable

from workbench.edits.diff import Edit, find_edits
from workbench.edits.errors import covers
from workbench.edits.mixtures import follows_from, mixture, spell, steps
from workbench.edits.tokens import tokenise
from workbench.records import Error


def exact_edits(mt: str, post_edit: str, errors: Iterable[Error] = ()) -> list[Edit]:
    """The edits of `find_edits`, and between them an incidental one for each change of whitespace."""
    old, new = tokenise(mt), tokenise(post_edit)
    edits, position, after = [], 0, 0
    walk = list(steps(old, new, find_edits(mt, post_edit, errors)))
    for left, right, edit in [*walk, (range(0), range(0), None)]:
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
    walk = list(steps(tokenise(mt), tokenise(post_edit), find_edits(mt, post_edit, [*errors, error])))
    own = {index for index, step in enumerate(walk) if step.edit and covers(error, step.edit)}
    made = (index in own or follows_from(walk, index) in own for index in range(len(walk)))
    return spell(mt, post_edit, mixture(walk, made))[0]
