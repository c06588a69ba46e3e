"""Settling disputes, one after another."""

from collections.abc import Sequence
from dataclasses import replace

from workbench.judging.disputes import Dispute, hearings
from workbench.records import Judgment, Status
from workbench.study import Study


class Settling:
    """One person's way through the disputes. A method that cannot save raises UserError and stays put."""

    def __init__(self, study: Study, by: str, disputes: list[Dispute]) -> None:
        self.disputes = disputes
        self.position = next((at for at, it in enumerate(disputes) if it.is_open), 0)
        self._study, self._by = study, by
        self._undo: list[tuple[int, list[Judgment]]] = []

    @property
    def dispute(self) -> Dispute:
        return self.disputes[self.position]

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    def take(self, side: Judgment) -> None:
        """Settle as this side has it, and turn to the next open dispute."""
        dispute = self.dispute
        settlement = dispute.settled_as(side, self._by)
        with self._study.transaction():
            displaced = []
            if side.status is not Status.CONFIRMED and any(side is it for it in dispute.overruled):
                # Only confirmed settlements replace the originals, so the judge's own skip must stand again.
                displaced.append(self._study.judgments.history(side)[-1])
                self._study.judgments.append(side)
            self._study.judgments.save(settlement)
        self.settled(settlement, displaced)

    def settled(self, settlement: Judgment, displaced: Sequence[Judgment] = ()) -> None:
        """The dispute in hand has been stored as settled."""
        withdrawal = replace(settlement, status=Status.WITHDRAWN, post_edit=None, errors=(), extra={})
        earlier = [*displaced, self.dispute.settlement or withdrawal, *filter(None, [self.dispute.draft])]
        self._undo.append((self.position, earlier))
        self.reread()
        size = len(self.disputes)
        ahead = (at % size for at in range(self.position, self.position + size))
        self.position = next((at for at in ahead if self.disputes[at].is_open), self.position)

    def undo(self) -> bool:
        if not self._undo:
            return False
        position, earlier = self._undo[-1]
        with self._study.transaction():
            for judgment in earlier:
                self._study.judgments.save(judgment)
        self._undo.pop()
        self.position = position
        self.reread()
        return True

    def step(self, steps: int) -> None:
        self.position = (self.position + steps) % len(self.disputes)
        self.reread()

    def reread(self) -> None:
        """Others may be at work in the same file."""
        [fresh] = hearings(self._study, self.dispute.segment.number, [self.dispute.system])
        if fresh.sides:
            self.disputes[self.position] = fresh
