"""Error by error: what a new version fixed, kept and brought, and where it is known to be worse."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from workbench.analysis.carry.fates import Fate, Sequel, may_persist
from workbench.analysis.tally import Tally, tidy
from workbench.edits.diff import keys, within
from workbench.edits.errors import excerpt
from workbench.edits.tokens import tokenise
from workbench.records import Spans
from workbench.study.verdicts import Verdict, errors_of

NEW = "new"
KINDS = (*map(str, Fate), NEW)


class Opinion(NamedTuple):
    """A judgment that counts."""

    verdict: Verdict
    weight: float
    categories: dict[int, str]
    """By position, for the marks that are errors of the system."""

    def sequel(self, output: str) -> Sequel:
        return Sequel(self.verdict.mt, self.verdict.post_edit, errors_of(self.verdict), output)


class Event(NamedTuple):
    """An error of the old version with its fate, or a new one."""

    place: int
    kind: str
    category: str
    weight: float
    verdict: Verdict
    position: int
    spans: Spans
    """In the new output."""


class Regression(NamedTuple):
    segment: int
    old: str
    new: str
    reasons: list[str]


class Changes:
    def __init__(self, tallies: Mapping[str, Tally], old: str, new: str) -> None:
        """`tallies` are of all systems, oldest first."""
        names = list(tallies)
        self._earlier = {name: _opinions(tallies[name]) for name in names[: names.index(old)]}
        self._old, self._new = _opinions(tallies[old]), _opinions(tallies[new])
        self._before, self._after = tallies[old].texts, tallies[new].texts
        self._segments = tallies[old].ledger.segments
        self.changed = [it for it, text in self._before.items() if self._after.get(it, text) != text]
        """The places where the outputs differ, judged or not."""
        self.events = {place: list(self._events(place)) for place in self._old if place in self._after}

    def counts(self) -> dict[str, dict[str, float]]:
        """By category, then by kind."""
        counts: defaultdict[str, dict[str, float]] = defaultdict(lambda: dict.fromkeys(KINDS, 0.0))
        for events in self.events.values():
            for event in events:
                counts[event.category][event.kind] += event.weight
        return counts

    def totals(self, place: int) -> tuple[float, float] | None:
        """The errors of the two outputs, if both are judged: by the same judges, where there are such."""
        old, new = self._old.get(place), self._new.get(place)
        if not (old and new):
            return None
        both = {it.verdict.judge for it in old} & {it.verdict.judge for it in new}
        before, after = (
            [len(it.categories) for it in side if not both or it.verdict.judge in both] for side in (old, new)
        )
        return tidy(sum(before) / len(before)), tidy(sum(after) / len(after))

    def regressions(self) -> Iterator[Regression]:
        for place in self.changed:
            reasons = [f"back from {name}: {error}" for error, name in dict(self._returned(place)).items()]
            if (totals := self.totals(place)) and totals[1] > totals[0]:
                reasons.append(f"more errors: {round(totals[0], 1)} before, {round(totals[1], 1)} now")
            if reasons:
                yield Regression(
                    self._segments[place].number, self._before[place], self._after[place], reasons
                )

    def _events(self, place: int) -> Iterator[Event]:
        persisting: dict[str, list[Spans]] = {}
        for old in self._old[place]:
            followed = old.sequel(self._after[place]).followed if old.categories else []
            kept = persisting[old.verdict.judge] = []
            for position, category in old.categories.items():
                fate, spans, _ = followed[position]
                kept += [spans] * (fate is Fate.PERSISTING)
                yield Event(place, fate, category, old.weight, old.verdict, position, spans)
        for new in self._new.get(place, ()) if self._before[place] != self._after[place] else ():
            own = persisting.get(new.verdict.judge)
            known = [it for kept in persisting.values() for it in kept] if own is None else own
            for position, category in new.categories.items():
                spans = new.verdict.errors[position].mt
                if (same := next((it for it in known if _overlap(it, spans)), None)) is None:
                    yield Event(place, NEW, category, new.weight, new.verdict, position, spans)
                else:
                    known.remove(same)

    def _returned(self, place: int) -> Iterator[tuple[str, str]]:
        """Each error that the old version was rid of and the new one has again, with where it was."""
        before, after = self._before[place], self._after[place]
        marked = None
        if judged := self._new.get(place):
            marked = [it.verdict.errors[at].mt for it in judged for at in it.categories]
        for name, opinions in self._earlier.items():
            for earlier in opinions.get(place, ()):
                if not earlier.categories or earlier.verdict.mt == before:
                    continue
                then = earlier.sequel(before)
                for position, spans in _recurring(earlier, after, marked):
                    category, words = earlier.categories[position], excerpt(after, spans)
                    if self._was_gone(place, then.followed[position].fate, category):
                        yield f"{category}, '{words}'" if words else category, name

    def _was_gone(self, place: int, fate: Fate, category: str) -> bool:
        if fate is Fate.CHANGED and place in self._old:
            return all(category not in it.categories.values() for it in self._old[place])
        return fate is Fate.FIXED


def _opinions(tally: Tally) -> dict[int, list[Opinion]]:
    """By place."""
    by_row = {row: Opinion(tally.verdicts[row], float(tally.weight[row]), {}) for row in tally.rows.tolist()}
    for row, position, category in zip(*(column.tolist() for column in tally.errors[:3]), strict=True):
        if row in by_row:
            by_row[row].categories[position] = tally.categories[category].name
    opinions: dict[int, list[Opinion]] = {}
    for row, opinion in by_row.items():
        opinions.setdefault(int(tally.place[row]), []).append(opinion)
    return opinions


def _recurring(earlier: Opinion, output: str, marked: Sequence[Spans] | None) -> Iterator[tuple[int, Spans]]:
    """The errors that the output has too. If a judge has seen it, what they `marked` has the last word."""
    sequel, positions = earlier.sequel(output), list(earlier.categories)
    if marked is not None:
        words = _words_at(output, marked)
        positions = [
            at for at in positions if marked and may_persist(sequel.mt, sequel.errors[at].mt_spans, words)
        ]
    for at in positions:
        fate, spans, _ = sequel.followed[at]
        if fate is Fate.PERSISTING and (
            sequel.is_undisturbed(at) if marked is None else any(_overlap(it, spans) for it in marked)
        ):
            yield at, spans


def _words_at(text: str, errors: Iterable[Spans]) -> set[str]:
    """The keys of the tokens that overlap these errors, or touch them."""
    tokens = tokenise(text)
    places = (within(tokens, (start - 1, end + 1)) for spans in errors for start, end in spans)
    return set(keys(tokens[at] for place in places for at in place))


def _overlap(first: Spans, second: Spans) -> bool:
    """A place may be marked on either side of a space, so spans that touch overlap."""
    return first == second or any(a <= d and c <= b for a, b in first for c, d in second)
