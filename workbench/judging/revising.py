"""One output taken out of turn: the judge's own judgment of it, or a settlement."""

from dataclasses import replace

from workbench.judging.items import Item
from workbench.judging.session import Session
from workbench.records import Judgment, Status


class Revising(Session):
    """It stays on its output, and ends with the first verdict."""

    def __init__(
        self,
        main: Session,
        number: int,
        system: str,
        settlement: Judgment | None = None,
        draft: Judgment | None = None,
    ) -> None:
        """With a `settlement` to start from, the work is stored as that, and no judge's own is touched."""
        self.settlement = settlement
        self.verdict: Judgment | None = None
        self._number, self._draft = number, draft
        super().__init__(main.study, main.judge, [system])

    @property
    def is_blind(self) -> bool:
        """Whoever opened the output has said what may be known about it."""
        return True

    def items(self, number: int, also: str | None = None) -> list[Item]:
        items = super().items(number, also)
        if self.settlement is None:
            return items
        return [replace(item, judgment=self.settlement, draft=self._draft) for item in items]

    def _resume(self, latest: int | None) -> None:
        [item] = items = self.items(self._number)
        self._take(items, item)

    def _conclude(self, status: Status) -> None:
        self.drafts.flush()
        verdict = self.sheet.as_judgment(status)
        if self.settlement:
            self.study.judgments.save(verdict)
        elif self.sheet.is_changed or self.sheet.item.judgment.status is not status:
            self.study.judgments.save(self.effort.stamp(verdict))
        self.verdict = verdict

    def _revisit(self, item: Item) -> None:
        """There is nowhere else to have been."""
