"""Compounds, names and titles are marked whole, as a person would mark them."""

from collections.abc import Iterator, Sequence

from workbench.edits.diff import Pair, is_incidental
from workbench.edits.suggest.texts import Texts
from workbench.edits.suggest.words import NOMINAL, Change, Kind, Word
from workbench.edits.tokens import Token

_WITHIN_A_TERM = {"compound", "flat", "flat:name", "compound:nn", "pnc"}


def recased(staying: Sequence[Pair], texts: Texts) -> Iterator[Change]:
    """Changes of capitals. Those of one name or title, as in `board of trade`, are one error."""
    differing = [
        (i, j)
        for i, j in staying
        if texts.old[i].text.lower() == texts.new[j].text.lower() and texts.old[i].text != texts.new[j].text
    ]
    if not differing:
        return
    old, new = ([Token(it.text, it.start, it.end) for it in side] for side in (texts.old, texts.new))
    runs: list[list[Pair]] = []
    for i, j in differing:
        if is_incidental(old, new, i, j):
            continue
        last_i, last_j = runs[-1][-1] if runs else (-3, -3)
        linked = i - last_i == 2 and (i - 1, j - 1) in staying and old[i - 1].text in ("of", "for", "-")
        if (i - last_i, j - last_j) == (1, 1) or (linked and j - last_j == 2):
            runs[-1].append((i, j))
        else:
            runs.append([(i, j)])
    for run in runs:
        (i, j), (last_i, last_j) = run[0], run[-1]
        yield Change(list(texts.old[i : last_i + 1]), list(texts.new[j : last_j + 1]), (i, j), "casing")


def widened(change: Change, texts: Texts, taken: set[Word]) -> Change:
    """A wrong noun with the rest of its compound: `[child support allowance → child rearing allowance]`.

    The words that it gains are added to `taken`, and it gains none that are.
    """
    old, new = list(change.old), list(change.new)
    for step, edge in ((-1, 0), (1, -1)):
        while old and new:
            i, j = old[edge].index + step, new[edge].index + step
            if not (0 <= i < len(texts.old) and 0 <= j < len(texts.new)):
                break
            before, after = texts.old[i], texts.new[j]
            if before.key != after.key or {before, after} & taken:
                break
            if not (_is_one_term(before, old[edge]) or _is_one_term(after, new[edge])):
                break
            taken |= {before, after}
            old, new = ([before, *old], [after, *new]) if step < 0 else ([*old, before], [*new, after])
    return Change(old, new, change.place)


def _is_one_term(word: Word, neighbour: Word) -> bool:
    first, second = sorted((word, neighbour), key=lambda it: it.index)
    if word.kind not in NOMINAL and word.kind is not Kind.ADJECTIVE:
        return False
    if first.kind is Kind.ADJECTIVE or second.kind is Kind.ADJECTIVE:
        return first.text.istitle() and second.text.istitle() and first.index > 0
    return first.relation in _WITHIN_A_TERM or (second.relation in _WITHIN_A_TERM and second.head is first)
