"""One judge's way through a study."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

from mtcore.base.errors import UserError
from workbench.judging.drafts import DraftWriter
from workbench.judging.worksheet import Item, Worksheet
from workbench.records import Judgment, Status
from workbench.study import Study
from workbench.study.judgments import prevailing
from workbench.study.queue import Queue
from workbench.study.statistics import digest
from workbench.validation import clean_name


class Session:
    """It opens where the judge left off. A method that cannot save raises UserError and stays put."""

    sheet: Worksheet
    position: int
    """Which of the segment's distinct outputs is in hand."""
    alternatives: int
    """How many of those the segment has."""

    def __init__(self, study: Study, judge: str, systems: Iterable[str] = ()) -> None:
        if not study.database.writable:
            raise UserError(f"{study.path}: the study is read-only; judge in a copy that you can write")
        judge = clean_name(judge, "judge")
        self.study = study
        self.judge = next((it for it in study.judgments.judges() if it.casefold() == judge.casefold()), judge)
        self.systems = [system.name for system in study.select_systems(systems)]
        self._queue = Queue(study, self.judge, self.systems)
        first = self._queue.step(None)
        if first is None:
            raise UserError(f"{study.path} has no translations to judge; add some with 'workbench add'")
        self.total, self.done = self._queue.total(), self._queue.done()
        if unfinished := self._queue.latest_draft():
            number, mt = unfinished
            items = self._items(number)
            self._take(items, max(items, key=lambda item: (item.mt == mt, item.draft is not None)))
        elif not self._take_unjudged(None):
            items = self._items(first)
            self._take(items, items[0])
        self.drafts = DraftWriter(study.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        try:
            self.drafts.flush()
        finally:
            self.drafts.close()

    def keep_draft(self) -> None:
        """Put the worksheet on its way to the disk. Call it after every change."""
        draft = self.sheet.as_judgment(Status.DRAFT)
        if self.sheet.is_changed:
            self.drafts.keep(draft)
        else:
            self.drafts.discard(draft)

    def confirm(self) -> None:
        """Store the worksheet as the judge's verdict, then turn to the next unjudged output, if any."""
        if self.sheet.untagged():
            raise UserError("every edit needs a category; tag it, or take it back")
        item, verdict = self.sheet.item, self.sheet.as_judgment(Status.CONFIRMED)
        self.drafts.flush()
        if self.sheet.is_changed or item.judgment.status is not Status.CONFIRMED:
            verdict = self.study.judgments.save(verdict)
            self.done += 0 if item.is_judged else len(item.systems)
            self.sheet = Worksheet(replace(item, judgment=verdict, draft=None))
        items = self._items(item.segment.number)
        if waiting := [other for other in items[self.position :] + items if not other.is_judged]:
            self._take(items, waiting[0])
        elif not self._take_unjudged(item.segment.number) and not self._take_unjudged(None):
            self.done = self.total = self._queue.total()

    def step(self, *, backwards: bool = False) -> bool:
        """Turn to the neighbouring output, judged or not. False at either end."""
        self.drafts.flush()
        number = self.sheet.item.segment.number
        items, position = self._items(number), self.position + (-1 if backwards else 1)
        if not 0 <= position < len(items):
            neighbour = self._queue.step(number, backwards=backwards)
            if neighbour is None:
                return False
            items, position = self._items(neighbour), -1 if backwards else 0
        self._take(items, items[position])
        return True

    def _take(self, items: list[Item], item: Item) -> None:
        self.sheet = Worksheet(item)
        self.position, self.alternatives = items.index(item), len(items)

    def _take_unjudged(self, after: int | None) -> bool:
        number = self._queue.step(after, unjudged=True)
        if number is None:
            return False
        items = self._items(number)
        self._take(items, min(items, key=lambda item: item.is_judged))
        return True

    def _items(self, number: int) -> list[Item]:
        """The distinct outputs of a segment, in an order that does not give their systems away."""
        segment = self.study.segment(number)
        assert segment is not None
        own = [judgment for judgment in self.study.judgments.current(number) if judgment.judge == self.judge]
        drafts = {(it.mt, it.system): it for it in own if it.status is Status.DRAFT}
        items: dict[tuple[str, str | None], Item] = {}
        for system, output in self.study.outputs_of_segment(number).items():
            if system not in self.systems:
                continue
            blank = Judgment(number, output.text, self.judge, Status.DRAFT)
            imported_draft = drafts.get((output.text, system))
            if imported_draft:
                blank = replace(blank, system=system)
            judgment = next(iter(prevailing(own, system, output.text)), blank)
            thread = judgment.mt, judgment.system
            systems = items[thread].systems if thread in items else ()
            items[thread] = Item(segment, (*systems, system), judgment, drafts.get(thread))
        return sorted(items.values(), key=lambda item: digest(self.study.settings.seed, number, item.mt))
