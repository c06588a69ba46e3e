"""How a judge has tagged corrections before."""

from collections.abc import Iterable
from typing import NamedTuple

from workbench.edits.diff import differing
from workbench.edits.tokens import tokenise
from workbench.records import Error, Judgment, Spans, Status
from workbench.taxonomy import Taxonomy

Correction = tuple[tuple[str, ...], tuple[str, ...]]
"""The words that go and the words that come, without case."""


class Precedent(NamedTuple):
    category_id: str
    mt: str
    post_edit: str
    error: Error


class Memory:
    """The latest tag of each correction. It holds ids, so a category may be renamed."""

    def __init__(self) -> None:
        self._latest: dict[Correction, Precedent] = {}

    def __bool__(self) -> bool:
        return bool(self._latest)

    def add(self, judgments: Iterable[Judgment], taxonomy: Taxonomy) -> None:
        confirmed = (it for it in judgments if it.status is Status.CONFIRMED)
        for judgment in sorted(
            confirmed, key=lambda it: it.revision.time.timestamp() if it.revision else float("inf")
        ):
            mt, post_edit = judgment.mt, judgment.post_edit
            for error in judgment.errors:
                category = taxonomy.find(error.category or "")
                if category and post_edit is not None and error.post_edit_spans:
                    self._latest[_correction(mt, post_edit, error)] = Precedent(
                        category.id, mt, post_edit, error
                    )

    def recall(self, mt: str, post_edit: str, error: Error) -> Precedent | None:
        return self._latest.get(_correction(mt, post_edit, error)) if self._latest else None


def _correction(mt: str, post_edit: str, error: Error) -> Correction:
    old, new = differing(_words(mt, error.mt_spans), _words(post_edit, error.post_edit_spans), str)
    folded = tuple(map(str.casefold, old)), tuple(map(str.casefold, new))
    return (tuple(old), tuple(new)) if folded[0] == folded[1] else folded  # A change of capitals is no move.


def _words(text: str, spans: Spans) -> list[str]:
    return [token.text for start, end in spans for token in tokenise(text[start:end])]
