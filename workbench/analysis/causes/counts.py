"""A version's errors by their stored causes."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from mtcore.explain.values import Rule
from workbench.analysis.causes.stored import KINDS, UNEXPLAINED, Cause, key, load_causes
from workbench.analysis.tally import Tally, tidy
from workbench.engines.provenance import Provenance
from workbench.study import Study

K = TypeVar("K", bound=Hashable)

_UNEXPLAINED = Cause(UNEXPLAINED, "")


@dataclass(frozen=True)
class Share:
    errors: float
    indices: Sequence[int] = field(repr=False)
    """In `Tally.errors`."""


@dataclass(frozen=True)
class UnknownWord(Share):
    word: str


@dataclass(frozen=True)
class BlamedRule(Share):
    rule: Rule


class Causes(NamedTuple):
    totals: dict[str, float]
    categories: dict[str, dict[str, float]]
    """By category, then by cause."""
    unknown_words: list[UnknownWord]
    rules: list[BlamedRule]
    """Both with the most errors first."""


class Attribution:
    """The cause of each error that counts."""

    def __init__(self, tally: Tally, stored: Mapping[int, Cause]) -> None:
        self._weights: list[float] = tally.weight[tally.errors.row].tolist()
        self.cells: defaultdict[tuple[str | None, str], list[int]] = defaultdict(list)
        """The indices of the errors of each category and cause; with None, of all categories."""
        self._words: defaultdict[str, list[int]] = defaultdict(list)
        self._rules: defaultdict[Rule, list[int]] = defaultdict(list)
        for at, (row, position, category) in enumerate(
            zip(*(it.tolist() for it in tally.errors[:3]), strict=True)
        ):
            if not self._weights[at]:
                continue
            verdict, cause = tally.verdicts[row], _UNEXPLAINED
            if stored:
                source, mark = tally.ledger.segments[tally.place[row]].source, verdict.errors[position]
                cause = stored.get(key(source, verdict.mt, verdict.post_edit, mark.mt, mark.post_edit), cause)
            for name in (None, tally.categories[category].name):
                self.cells[name, cause.kind].append(at)
            for word in cause.unknown_words:
                self._words[word].append(at)
            if cause.culprit:
                self._rules[cause.culprit].append(at)

    def causes(self, categories: Sequence[str]) -> Causes:
        def row(name: str | None) -> dict[str, float]:
            return {it: self._size(self.cells[name, it]) for it in KINDS if (name, it) in self.cells}

        return Causes(
            row(None),
            {name: row(name) for name in categories},
            [UnknownWord(size, own, word) for word, size, own in self._ranked(self._words)],
            [BlamedRule(size, own, rule) for rule, size, own in self._ranked(self._rules)],
        )

    def _size(self, indices: Sequence[int]) -> float:
        return tidy(sum(self._weights[at] for at in indices))

    def _ranked(self, found: Mapping[K, list[int]]) -> list[tuple[K, float, list[int]]]:
        return sorted(((it, self._size(own), own) for it, own in found.items()), key=lambda it: -it[1])


def attribute(study: Study, tally: Tally) -> Attribution | None:
    """None unless an mtcore model made the version, and it has errors."""
    made = Provenance.of(tally.ledger.versions[tally.system])
    return Attribution(tally, load_causes(study, made)) if made and len(tally.errors.row) else None
