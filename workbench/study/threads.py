"""Joining revisions from elsewhere to a study's threads, so that no judge's work is lost or displaced."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from workbench.records import Judgment, Revision, Status
from workbench.study.judgments import TICK, Judgments, Thread, successor, thread_of
from workbench.study.statistics import digest

_RESTORED = "restored-"  # Begins the id of a revision that puts a verdict back on top.


class Fork(NamedTuple):
    """One judge's differing work on one output, done in two copies of a study."""

    standing: Judgment
    overruled: Judgment


class Threads:
    """The threads of some segments, changed in memory and then stored at once."""

    def __init__(self, judgments: Judgments, incoming: Sequence[Judgment]) -> None:
        self._judgments = judgments
        self._known = judgments.known_ids(it.revision.id for it in incoming if it.revision)
        self._threads: defaultdict[Thread, list[Judgment]] = defaultdict(list)
        for judgment in judgments.revisions({it.segment for it in incoming}):
            self._threads[thread_of(judgment)].append(judgment)
        self._fresh: dict[str, Judgment] = {}
        self._joined: dict[Thread, None] = {}

    def adopt(self, judgment: Judgment) -> bool:
        """Take a revision as it is, if it has an id that is new here."""
        if judgment.revision is None or judgment.revision.id in self._known:
            return False
        self._add(judgment)
        self._joined[thread_of(judgment)] = None
        return True

    def revise(self, judgment: Judgment) -> None:
        """Make it the newest revision, unless the thread has seen it, or the judge has got further."""
        thread = self._threads[thread_of(judgment)]
        if judgment in thread or any(_outranks(old, judgment) for old in thread):
            return
        newest = max((it for it in thread if it.status is not Status.DRAFT), key=_age, default=None)
        self._add(replace(judgment, revision=successor(newest.revision if newest else None)))

    def store(self) -> tuple[int, list[Fork]]:
        """Returns how many revisions were new, and the forks among them."""
        forks = []
        for key in self._joined:
            thread = sorted(self._threads[key], key=_age)
            if len(thread) > 1:
                forks += self._settle_drafts(thread) + self._settle_revisions(thread)
        self._judgments.adopt_all((it, _revision(it)) for it in self._fresh.values())
        return len(self._fresh), forks

    def _add(self, judgment: Judgment) -> None:
        self._threads[thread_of(judgment)].append(judgment)
        self._known.add(_revision(judgment).id)
        self._fresh[_revision(judgment).id] = judgment

    def _settle_drafts(self, thread: list[Judgment]) -> list[Fork]:
        """As within one file, a draft gives way to the judge's later draft or verdict."""
        drafts = [it for it in thread if it.status is Status.DRAFT]
        if not drafts:
            return []
        last = [it for it in _own(thread) if it.status is Status.DRAFT or it.status.is_verdict][-1]
        stale = [draft for draft in drafts if draft is not last]
        if stored := [draft for draft in stale if not self._fresh.pop(_revision(draft).id, None)]:
            self._judgments.discard_draft(stored[0])
            if last.status is Status.DRAFT:
                self._fresh[_revision(last).id] = last
        return [Fork(last, draft) for draft in stale if last.status is Status.DRAFT and _differ(last, draft)]

    def _settle_revisions(self, thread: list[Judgment]) -> list[Fork]:
        """The newest stands, but a proposal from a copy that had no verdict yet never displaces one."""
        thread = [it for it in thread if it.status is not Status.DRAFT]
        own = _own(thread)
        informed = (it for it in reversed(own) if any(old.status.is_verdict for old in _lineage(it, thread)))
        standing = next(informed, None)
        if standing is None:
            return []
        if standing != (head := thread[-1]):
            identifier = f"{_RESTORED}{digest(_revision(standing).id, _revision(head).id) % 2**64:016x}"
            revision = Revision(identifier, _revision(standing).id, _revision(head).time + TICK)
            self._add(replace(standing, revision=revision))
        return [
            Fork(standing, end)
            for end in rivals_of(standing, thread)
            if {_revision(end).id, _revision(standing).id} & self._fresh.keys()
        ]


def rivals_of(standing: Judgment, thread: Sequence[Judgment]) -> list[Judgment]:
    """The verdicts that differ from the standing one and were never revised: other copies' work."""
    if len(thread) < 2:
        return []
    own = _own(thread)
    parents = {_revision(it).parent for it in own}
    revised = parents | {_revision(it).parent for it in thread if _revision(it).id in parents}
    ends = (it for it in own if it.status.is_verdict and _revision(it).id not in revised)
    return [it for it in ends if _differ(standing, it)]


def _revision(judgment: Judgment) -> Revision:
    assert judgment.revision is not None
    return judgment.revision


def _age(judgment: Judgment) -> tuple[datetime, str]:
    return _revision(judgment).time, _revision(judgment).id


def _own(thread: Iterable[Judgment]) -> list[Judgment]:
    """Without the revisions that a merge made, since those depend on the order of merging."""
    return [it for it in thread if not _revision(it).id.startswith(_RESTORED)]


def _lineage(judgment: Judgment, thread: Sequence[Judgment]) -> list[Judgment]:
    """A revision, its parent, and so on."""
    unvisited: dict[str | None, Judgment] = {_revision(it).id: it for it in thread}
    line = [judgment]
    while parent := unvisited.pop(_revision(line[-1]).parent, None):
        line.append(parent)
    return line


def _differ(first: Judgment, second: Judgment) -> bool:
    return replace(first, seconds=second.seconds, keystrokes=second.keystrokes) != second


def _outranks(old: Judgment, new: Judgment) -> bool:
    """A proposal or a draft from a file never displaces the judge's own work."""
    if new.status.is_verdict:
        return False
    return old.status.is_verdict or old.status is new.status is Status.DRAFT
