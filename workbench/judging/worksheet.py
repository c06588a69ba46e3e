"""One output in a judge's hands."""

from dataclasses import dataclass, replace

from workbench.edits.errors import complete, follow, join
from workbench.records import Error, Judgment, Segment, Status


@dataclass(frozen=True)
class Item:
    """An output text of a segment. It is judged once for all the `systems` that produced it."""

    segment: Segment
    systems: tuple[str, ...]
    judgment: Judgment
    """What the study holds, or an empty draft."""
    draft: Judgment | None = None

    @property
    def mt(self) -> str:
        return self.judgment.mt

    @property
    def is_judged(self) -> bool:
        return self.judgment.status.is_verdict


class Worksheet:
    """The post-edit and its errors. Every edit belongs to an error at all times."""

    def __init__(self, item: Item) -> None:
        self.item = item
        self._stored = _opened(item.judgment)
        self.post_edit, self.errors = _opened(item.draft or item.judgment)
        # Tags by post-edit, so that undoing an edit in the editor brings its tag back as well.
        self._tagged: dict[str, list[Error]] = {}

    @property
    def is_changed(self) -> bool:
        """Whether it differs from what the study holds."""
        return (self.post_edit, self.errors) != self._stored

    def untagged(self) -> list[int]:
        return [index for index, error in enumerate(self.errors) if error.category is None]

    def edit(self, post_edit: str) -> None:
        if post_edit == self.post_edit:
            return
        if any(error.category for error in self.errors):
            self._tagged[self.post_edit] = self.errors
        self.errors = self._tagged.get(post_edit) or follow(
            self.errors, self.item.mt, self.post_edit, post_edit
        )
        self.post_edit = post_edit

    def tag(self, index: int, category: str) -> None:
        self._splice(index, index + 1, replace(self.errors[index], category=category))

    def join_with_previous(self, index: int) -> None:
        self._splice(index - 1, index + 1, join(self.errors[index - 1], self.errors[index]))

    def revert(self) -> None:
        """Go back to what the study holds."""
        self.edit(self._stored[0])
        self.errors = self._stored[1]

    def as_judgment(self, status: Status) -> Judgment:
        stored = self.item.judgment
        marks_only = stored.post_edit is None and bool(self.errors) and self.post_edit == stored.mt
        post_edit = None if marks_only else self.post_edit
        return replace(stored, status=status, post_edit=post_edit, errors=tuple(self.errors), revision=None)

    def _splice(self, start: int, stop: int, error: Error) -> None:
        self.errors = [*self.errors[:start], error, *self.errors[stop:]]
        self._tagged.clear()  # They predate this decision.


def _opened(judgment: Judgment) -> tuple[str, list[Error]]:
    post_edit = judgment.mt if judgment.post_edit is None else judgment.post_edit
    return post_edit, complete(judgment.errors, judgment.mt, post_edit)
