"""Which segments two versions may fairly be compared on.

A fix is found with no judge, and a new error only by one. So the segments that happen to have a judgment
for both versions are no fair sample: they flatter the newer one.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from workbench.analysis.intervals import enough_documents
from workbench.analysis.tally import Tally
from workbench.records import Status
from workbench.study import Study

FEWEST_SAMPLED = 20
"""Of the changed segments that a judge has looked at, unless there are no more."""


class Basis(NamedTuple):
    """Sets of places."""

    whole: set[int]
    """The old version's judged sample."""
    changed: set[int]
    """Of those, where the outputs differ."""
    waiting: set[int]
    """Of those, where the new output has no judgment."""
    sample: set[int]
    """What the tests use: the whole, a random part of it that is judged for both, or else nothing."""
    old_waiting: set[int]
    """Segments of the old version's sample that nobody has judged for it."""
    skipped: set[int]
    """Left out of the sample, since a judge skipped the new output."""


class Sampler:
    def __init__(self, study: Study, tallies: Mapping[str, Tally], *, assume_random: bool = False) -> None:
        """`tallies` are of all systems, oldest first."""
        self._tallies, self._assume_random = tallies, assume_random
        self._ledger = ledger = next(iter(tallies.values())).ledger
        numbers = [it for (it,) in study.database.run("SELECT number FROM segments ORDER BY rank, number")]
        shares = ([it for it in numbers if it in share] for share in study.assignments().values())
        self._orders = [[ledger.places[it] for it in order] for order in (numbers, *shares)]
        self._by_document = study.settings.sample is None

    def basis(self, old: str, new: str) -> Basis:
        before, after = self._tallies[old], self._tallies[new]
        shared = (before.texts.keys() & after.texts.keys()) - _skipped(before)
        differing = {it for it in shared if before.texts[it] != after.texts[it]}
        whole = self._due(old, new, differing) & shared
        skipped = whole & _skipped(after)
        whole -= skipped
        if old_waiting := whole - before.judged:
            whole = self._random_part(whole, before.judged, before.seen & whole)
        changed = whole & differing
        sample = whole
        if waiting := changed - after.judged:
            sample = self._random_part(whole, whole - waiting, after.seen & changed)
        return Basis(whole, changed, waiting, sample, old_waiting, skipped)

    def _due(self, old: str, new: str, differing: set[int]) -> set[int]:
        """A version that has judgments from another, for the same or a corrected text, has its sample too."""
        before, names = self._tallies[old], list(self._tallies)
        lenders = names[: names.index(old)] + [new] * before.seen.isdisjoint(differing)
        due = judged = before.judged
        for lender in map(self._tallies.__getitem__, lenders):
            if any(
                it not in before.seen or lender.texts[it] == before.texts[it] for it in lender.judged & judged
            ):
                due = due | lender.judged
        return due

    def _random_part(self, whole: set[int], done: set[int], seen: set[int]) -> set[int]:
        """What judges did in the study's random order, up to their first gap. They looked at `seen`."""
        if self._assume_random:
            # What needed no judge joins in the same proportion as what did.
            free = [it for it in self._orders[0] if it in whole and it in done and it not in seen]
            part = seen | set(free[: len(free) * len(seen) // (len(whole) - len(free))])
        else:
            part = set().union(*(_done_in_order(it, whole, done, seen) for it in self._orders))
            documents = self._ledger.documents[np.array(sorted(part & seen), np.intp)]
            if self._by_document and not enough_documents(documents):
                return set()
        return part if len(part & seen) >= FEWEST_SAMPLED else set()


def _done_in_order(order: Sequence[int], whole: set[int], done: set[int], seen: Collection[int]) -> list[int]:
    run = list(takewhile(done.__contains__, filter(whole.__contains__, order)))
    while run and run[-1] not in seen:  # The judge never got this far.
        run.pop()
    return run


def _skipped(tally: Tally) -> set[int]:
    return {tally.ledger.places[verdict.segment] for verdict in tally.set_aside([Status.SKIPPED])}
