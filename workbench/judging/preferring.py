"""One judge's blind choices between two outputs of a segment."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from mtcore.base.errors import UserError
from workbench.judging.effort import Effort
from workbench.records import Outcome, Preference, Segment
from workbench.study import Study
from workbench.study.queue import Queue
from workbench.study.statistics import digest

_POINTS = {Outcome.BETTER: 1.0, Outcome.TIE: 0.5, Outcome.WORSE: 0.0}
_REVERSED = {Outcome.BETTER: Outcome.WORSE, Outcome.TIE: Outcome.TIE, Outcome.WORSE: Outcome.BETTER}
_LEAST_DOUBT = 0.05  # Even a pair whose order looks certain comes up now and then.


class Pair(NamedTuple):
    """In the order shown."""

    segment: Segment
    systems: tuple[str, str]
    texts: tuple[str, str]


class Standings:
    """Enough of a ranking to tell which comparison would teach the most."""

    def __init__(self) -> None:
        self._points: defaultdict[str, float] = defaultdict(float)
        self._games: Counter[str] = Counter()
        self._meetings: Counter[frozenset[str]] = Counter()

    def add(self, first: str, second: str, outcome: Outcome | None, times: int = 1) -> None:
        assert outcome
        for system, won in ((first, _POINTS[outcome]), (second, 1 - _POINTS[outcome])):
            self._points[system] += times * won
            self._games[system] += times
        self._meetings[frozenset((first, second))] += times

    def worth(self, first: str, second: str) -> float:
        """High for systems that have seldom met, and whose order is still in doubt."""
        games = [self._games[it] + 2 for it in (first, second)]
        lead = (self._points[first] + 1) / games[0] - (self._points[second] + 1) / games[1]
        doubt = math.exp(-2 * lead**2 / (1 / games[0] + 1 / games[1]))
        return max(doubt, _LEAST_DOUBT) / (1 + self._meetings[frozenset((first, second))])


class _Turn(NamedTuple):
    """A question, with the answers that needed no judge on the way to it."""

    visit: int
    """Counts through the segments, and on through them again while some have pairs left."""
    pair: Pair | None
    given: Sequence[Preference]


class Preferring:
    """Each segment gets one pair before any gets a second, so that whatever is done is a fair sample.

    A method that cannot save raises UserError and stays put.
    """

    def __init__(self, study: Study, judge: str, systems: Sequence[str]) -> None:
        if len(systems) < 2:
            raise UserError("a preference needs two systems; add another with 'workbench add'")
        self.effort = Effort()
        self._study, self._systems = study, systems
        self._judge, self._standings = judge, Standings()
        for name, first, second, outcome, times in study.preferences.totals():
            if {first, second} <= {*systems}:
                self._standings.add(first, second, outcome, times)
                if name.casefold() == judge.casefold():
                    self._judge = name
        self._order = Queue(study, judge, systems).numbers()
        self._answers: defaultdict[int, dict[frozenset[str], Preference]] = defaultdict(dict)
        for preference in study.preferences.current(self._judge):
            if (pair := _systems_of(preference)) <= {*systems}:
                self._answers[preference.segment][pair] = preference
        self._undo: list[tuple[_Turn, list[Preference]]] = []
        self._turn = self._look_ahead(0)
        if self._turn.pair is None:
            self._save(self._turn.given)
        self._show(self._turn)

    @property
    def pair(self) -> Pair | None:
        """None once there is nothing left to ask."""
        return self._turn.pair

    @property
    def progress(self) -> tuple[int, int]:
        """The pairs that are answered, and the segments that there are."""
        return sum(map(len, self._answers.values())), len(self._order)

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    def choose(self, outcome: Outcome | None) -> None:
        """How the first output does against the second. None leaves the pair for another time."""
        turn, answers = self._turn, list(self._turn.given)
        if turn.pair is None:
            return
        number, seconds = turn.pair.segment.number, self.effort.seconds
        if outcome:
            answers.append(Preference(number, self._judge, *turn.pair.systems, outcome, seconds=seconds))
        saved = self._save(answers)
        self._undo.append((turn, saved))
        self._show(self._look_ahead(turn.visit + 1))
        if self.pair is None:
            saved += self._save(self._turn.given)

    def undo(self) -> bool:
        if not self._undo:
            return False
        turn, saved = self._undo[-1]
        with self._study.transaction():
            for preference in saved:
                self._study.preferences.withdraw(preference)
        for preference in saved:
            del self._answers[preference.segment][_systems_of(preference)]
            self._standings.add(preference.first, preference.second, preference.outcome, -1)
        self._undo.pop()
        self._show(turn)
        return True

    def _show(self, turn: _Turn) -> None:
        self._turn = turn
        if pair := turn.pair:
            self.effort.start(sum(map(len, (pair.segment.source, *pair.texts))))

    def _save(self, preferences: Iterable[Preference]) -> list[Preference]:
        with self._study.transaction():
            saved = list(map(self._study.preferences.save, preferences))
        for preference in saved:
            self._answers[preference.segment][_systems_of(preference)] = preference
            self._standings.add(preference.first, preference.second, preference.outcome)
        return saved

    def _look_ahead(self, start: int) -> _Turn:
        given: defaultdict[int, dict[frozenset[str], Preference]] = defaultdict(dict)
        visit, pair = start, None
        for visit in range(start, len(self._order) * math.comb(len(self._systems), 2)):
            laps, index = divmod(visit, len(self._order))
            number = self._order[index]
            answers = self._answers.get(number, {}) | given.get(number, {})
            if len(answers) > laps or (chosen := self._choose_pair(number, answers)) is None:
                continue
            systems, texts = chosen
            if outcome := _implied(systems, texts, answers.values()):
                given[number][frozenset(systems)] = Preference(number, self._judge, *systems, outcome)
            else:
                segment = self._study.segment(number)
                assert segment is not None
                pair = Pair(segment, systems, (texts[systems[0]], texts[systems[1]]))
                break
        return _Turn(visit, pair, [it for own in given.values() for it in own.values()])

    def _choose_pair(
        self, number: int, answers: Mapping[frozenset[str], Preference]
    ) -> tuple[tuple[str, str], dict[str, str]] | None:
        """Whatever their texts, since passing over identical outputs would hide ties."""
        outputs = self._study.outputs_of_segment(number)
        texts = {system: outputs[system].text for system in self._systems if system in outputs}
        shuffled = sorted(texts, key=lambda it: digest(self._study.settings.seed, self._judge, number, it))
        left = [pair for pair in combinations(shuffled, 2) if frozenset(pair) not in answers]
        if not left:
            return None
        first, second = max(left, key=lambda pair: self._standings.worth(*pair))
        return (first, second), texts


def _implied(
    systems: tuple[str, str], texts: Mapping[str, str], answers: Iterable[Preference]
) -> Outcome | None:
    """Identical outputs tie, and the same two texts get the same answer as before."""
    asked = texts[systems[0]], texts[systems[1]]
    if asked[0] == asked[1]:
        return Outcome.TIE
    for it in answers:
        if it.outcome and {texts.get(it.first), texts.get(it.second)} == {*asked}:
            return it.outcome if texts[it.first] == asked[0] else _REVERSED[it.outcome]
    return None


def _systems_of(preference: Preference) -> frozenset[str]:
    return frozenset((preference.first, preference.second))
