"""One judge's way through a study."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Self

from rapidfuzz.fuzz import ratio

from mtcore.base.errors import UserError
from workbench.judging.backlog import find_backlog
from workbench.judging.drafts import DraftWriter
from workbench.judging.effort import Effort
from workbench.judging.history import History, Step
from workbench.judging.items import Item, carried_over, items_of
from workbench.judging.placeholders import check_placeholders
from workbench.judging.tally import PACE_WINDOW, Tally
from workbench.judging.worksheet import Work, Worksheet
from workbench.records import Judgment, Lesson, Link, Status
from workbench.study import Study
from workbench.study.options import read_options
from workbench.study.queue import Queue
from workbench.study.statistics import digest
from workbench.validation import check_length, clean_name


class Session:
    """It opens where the judge left off. A method that cannot save raises UserError and stays put."""

    sheet: Worksheet
    siblings: list[Item]
    """The distinct outputs of the segment in hand."""
    position: int
    """Which of those is in hand."""

    def __init__(
        self, study: Study, judge: str, systems: Iterable[str] = (), effort: Effort | None = None
    ) -> None:
        study.database.check_writable()
        judge = clean_name(judge, "judge")
        self.study = study
        self.judge = next((it for it in study.judgments.judges() if it.casefold() == judge.casefold()), judge)
        self.options = read_options(study)
        self.effort = effort or Effort()
        self.history = History()
        self.systems: list[str] = []
        self._choose_versions(systems)
        self._queue = Queue(study, self.judge, self.systems)
        self.behind: deque[int] = deque()
        """The segments that are judged for another output and so come first."""
        latest = self._queue.latest_verdicts(PACE_WINDOW)
        self._resume(latest[0][0] if latest else None)
        self.tally = Tally(study.path, self.judge, self.systems, [it for _, it in reversed(latest) if it])
        self.drafts = DraftWriter(study.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.tally.stop()
        try:
            self.drafts.flush()
        finally:
            self.drafts.close()

    @property
    def is_blind(self) -> bool:
        """Whether the names of systems are kept from the judge."""
        return len(self.systems) > 1 and not self.options.show_systems

    @contextmanager
    def changing(self, run: object = None) -> Iterator[Worksheet]:
        """What the block does to the worksheet is one step of undo, and is on its way to the disk."""
        before = self.sheet.work
        yield self.sheet
        if self.sheet.work != before:
            self.history.record(Step(self.sheet.item, before, self.sheet.work), run)
            self.keep_draft()

    def keep_draft(self) -> None:
        draft = self.effort.stamp(self.sheet.as_judgment(Status.DRAFT))
        if self.sheet.is_changed:
            self.drafts.keep(draft)
        else:
            self.drafts.discard(draft)

    def confirm(self) -> None:
        """Store the worksheet as the judge's verdict, then turn to the next unjudged output, if any."""
        if self.sheet.untagged():
            raise UserError("every edit needs a category; tag it, or take it back")
        check_placeholders(self.sheet.item.segment.source, self.sheet.item.mt, self.sheet.post_edit)
        check_length("the post-edit", self.sheet.post_edit)
        self._conclude(Status.CONFIRMED)

    def skip(self) -> None:
        """Set the output aside, out of all counts, and turn to the next."""
        self._conclude(Status.SKIPPED)

    def step(self, *, backwards: bool = False) -> bool:
        """Turn to the neighbouring output, judged or not. False at either end."""
        self.drafts.flush()
        number = self.sheet.item.segment.number
        items, position = self.items(number), self.position + (-1 if backwards else 1)
        if not 0 <= position < len(items):
            neighbour = self._queue.step(number, backwards=backwards)
            if neighbour is None:
                return False
            items, position = self.items(neighbour), -1 if backwards else 0
        self._take(items, items[position])
        return True

    def open(self, number: int, system: str | None = None) -> None:
        """Turn to any system's output of any segment; with no system, to its first unjudged output."""
        self.drafts.flush()
        items = self.items(number, system)
        chosen = [item for item in items if system is None or system in item.systems]
        if not chosen:
            raise UserError(f"there is no translation of segment {number}")
        self._take(items, min(chosen, key=lambda item: item.is_judged))

    def undo(self) -> bool:
        """Take back the last change, wherever it was made. A verdict is taken back by a further revision."""
        if not self.history.done:
            return False
        step = self.history.done[-1]
        self._revisit(step.item)
        if step.verdict:
            earlier = step.item.judgment
            withdrawal = Judgment(
                earlier.segment, earlier.mt, self.judge, Status.WITHDRAWN, system=earlier.system
            )
            self._store(earlier if earlier.revision else withdrawal)
        self._restore(step.before)
        self.history.went_back()
        return True

    def redo(self) -> bool:
        if not self.history.undone:
            return False
        step = self.history.undone[-1]
        self._revisit(step.item)
        if step.verdict:
            self._store(step.verdict)
            self._advance()
        else:
            self._restore(step.after)
        self.history.went_forward()
        return True

    def refresh(self) -> None:
        """Judgments may have been stored past this session."""
        self._revisit(self.sheet.item)
        self.tally.recount()

    def include(self, system: str) -> None:
        """Judge a further system too, beginning with the segments that are judged for the others."""
        self.drafts.flush()
        if system not in self.systems:
            self._choose_versions([*self.systems, system])
        self._queue = Queue(self.study, self.judge, self.systems)
        self.tally.recount()
        if not self._catch_up():
            self._revisit(self.sheet.item)

    def rename_category(self, old: str, new: str) -> None:
        self.drafts.flush()
        self.study.categories.rename(old, new)
        self._revisit(self.sheet.item)

    def earlier_post_edit(self) -> str | None:
        """The judge's post-edit of another output of this source that is most like the one in hand."""
        mt = self.sheet.item.mt
        texts = [
            it.post_edit
            for it in self.study.judgments.current(self.sheet.item.segment.number)
            if it.judge == self.judge and it.status is Status.CONFIRMED and it.mt != mt and it.post_edit
        ]
        return max(texts, key=lambda text: ratio(mt, text), default=None)

    def own_links(self) -> tuple[Link, ...]:
        """Those that came with the output. In a blind study they would tell which system made it."""
        item = self.sheet.item
        outputs = {} if self.is_blind else self.study.outputs_of_segment(item.segment.number)
        return next((it.links for it in outputs.values() if it.links and it.text == item.mt), ())

    def lessons(self) -> list[Lesson]:
        """How the versions have learned from the segment in hand. It does not say which of them."""
        return [how for how, numbers in self._learned.items() if self.sheet.item.segment.number in numbers]

    def neighbour(self, offset: int) -> tuple[str, str | None] | None:
        """A nearby source sentence of the same document, with the same system's translation."""
        item = self.sheet.item
        segment = self.study.segment(item.segment.number + offset)
        if segment is None or segment.document != item.segment.document:
            return None
        output = self.study.outputs_of_segment(segment.number).get(item.systems[0])
        return segment.source, output.text if output else None

    def items(self, number: int, also: str | None = None) -> list[Item]:
        """The distinct outputs of a segment, in an order that does not give their systems away."""
        items = items_of(self.study, number, self.judge, {*self.systems, also})
        if self.is_blind:
            items.sort(key=lambda item: digest(self.study.settings.seed, number, item.mt))
        return items

    def _choose_versions(self, names: Iterable[str]) -> None:
        self.versions = self.study.select_systems(names)
        self.systems[:] = [it.name for it in self.versions]  # The tally counts from the same list.
        self._learned = {how: {at for it in self.versions for at in it.learned(how) or ()} for how in Lesson}

    def _resume(self, latest: int | None) -> None:
        first = self._queue.step(None)
        if first is None:
            raise UserError(f"{self.study.path} has no translations to judge; add some with 'workbench add'")
        is_behind = self._catch_up()
        if unfinished := self._queue.latest_draft():
            number, mt = unfinished
            items = self.items(number)
            self._take(items, max(items, key=lambda item: (item.mt == mt, item.draft is not None)))
        elif not (is_behind or self._take_unjudged(latest if latest and self._queue.holds(latest) else None)):
            items = self.items(first)
            self._take(items, items[0])

    def _conclude(self, status: Status) -> None:
        sheet = self.sheet
        self.drafts.flush()
        if sheet.is_changed or sheet.item.judgment.status is not status:
            verdict = self.effort.stamp(sheet.as_judgment(status))
            self._store(verdict)
            self.history.record(Step(sheet.item, sheet.work, sheet.work, verdict))
        self._advance()

    def _store(self, judgment: Judgment) -> None:
        def judged() -> int:
            return sum(len({*it.systems} & {*self.systems}) for it in self.siblings if it.is_judged)

        item, before = self.sheet.item, judged()
        self.study.judgments.save(judgment)
        self._revisit(item)
        if self._queue.holds(item.segment.number):
            self.tally.add(judged() - before, judgment.seconds)

    def _advance(self) -> None:
        number = self.sheet.item.segment.number
        if self.behind and all(item.is_judged for item in self.siblings):
            if not self._take_behind():
                self._take_unjudged(None)
        elif self.behind or not self.tally.is_finished:
            self._take_unjudged(number, self.position)

    def _catch_up(self) -> bool:
        """A comparison needs the old version's sample judged for the new one, in the study's order."""
        self.behind = find_backlog(self.study, self.judge, self.systems)
        return self._take_behind()

    def _take_behind(self) -> bool:
        while self.behind and all(item.is_judged for item in self.items(self.behind[0])):
            self.behind.popleft()
        return bool(self.behind) and self._take_unjudged(self.behind[0])

    def _take_unjudged(self, number: int | None, position: int = 0) -> bool:
        """Turn to the first unjudged output from this one on, and round again from the start."""
        items = self.items(number) if number else []
        passed = set()  # The queue does not know which outputs the judge has vouched for.
        while all(item.is_judged for item in items):
            number = self._queue.step(number, unjudged=True) or self._queue.step(None, unjudged=True)
            if number is None or number in passed:
                return False
            passed.add(number)
            items, position = self.items(number), 0
        self._take(items, min(items[position:] + items, key=lambda item: item.is_judged))
        return True

    def _revisit(self, item: Item) -> None:
        self.open(item.segment.number, item.systems[0])

    def _restore(self, work: Work) -> None:
        """Categories may have been renamed since."""
        categories = self.study.categories
        errors = (
            replace(it, category=it.category and categories.name_of(categories.id_of(it.category)))
            for it in work.errors
        )
        self.sheet.restore(replace(work, errors=tuple(errors)))
        self.keep_draft()

    def _take(self, items: list[Item], item: Item) -> None:
        self.siblings, self.position = items, items.index(item)
        self.sheet = Worksheet(carried_over(self.study, item, self.systems))
        self.history.end_run()
        so_far = item.draft or item.judgment
        self.effort.start(len(item.segment.source) + len(item.mt), so_far.seconds, so_far.keystrokes)
