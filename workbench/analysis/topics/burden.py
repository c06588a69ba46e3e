"""What went wrong in each segment, and how that adds up by topic."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple, Self

import numpy as np

from mtcore.base.bootstrap import Floats
from mtcore.base.errors import UserError
from workbench.analysis.intervals import Rate, enough_documents, rates
from workbench.analysis.ledger import Indices, Ledger
from workbench.analysis.scores import Series
from workbench.analysis.tally import Tally, tidy
from workbench.analysis.topics.excess import FEWEST_UNITS, SIGNIFICANT, excess, expected_errors


class Standing(NamedTuple):
    """One topic's figures. `rate` and `expected` are errors for 100 source words, or else chrF."""

    topic: str
    documents: int
    outputs: int
    errors: float | None
    rate: Rate
    expected: float
    p: float | None
    significant: bool


class Burden(NamedTuple):
    """Parallel arrays over outputs. With no judgments, the errors are the words that chrF misses."""

    places: Indices
    words: Floats
    errors: Floats
    expected: Floats

    @classmethod
    def of_errors(cls, tally: Tally, chosen: np.ndarray | slice = slice(None)) -> Self:
        """`chosen` is a mask over the tally's errors."""
        rows, places = tally.errors.row[chosen], np.unique(tally.place[tally.rows])
        errors = np.bincount(tally.place[rows], tally.weight[rows], len(tally.ledger.segments))
        return cls.of_counts(tally.ledger, places, errors[places].astype(np.float64))

    @classmethod
    def of_chrf(cls, ledger: Ledger, series: Series) -> Self:
        missed = 1 - series.score(series.statistics) / 100
        return cls.of_counts(ledger, series.places, missed * ledger.words[series.places])

    @classmethod
    def pooled(cls, parts: Iterable["Burden"]) -> Self:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    @classmethod
    def of_counts(cls, ledger: Ledger, places: Indices, errors: Floats) -> Self:
        words = ledger.words[places].astype(np.float64)
        context = np.bincount(ledger.documents, ledger.words)[ledger.documents[places]].astype(np.float64)
        if len(np.unique(ledger.documents[places])) < FEWEST_UNITS:  # The curve would follow each document.
            context[:] = 1
        return cls(places, words, errors, expected_errors(errors, words, context))

    def where(self, chosen: np.ndarray) -> "Burden":
        return Burden._make(column[chosen] for column in self)

    def standings(
        self, names: Sequence[str], topic: Indices, unit: Indices, tests: int, *, chrf: bool = False
    ) -> list[Standing]:
        """The worst first. `topic` and `unit` are by place, and `tests` is the factor on each p."""
        topics, units, found = topic[self.places], unit[self.places], []
        score, chances = excess(self.errors, self.expected, units, topics, len(names))
        for at in np.argsort(-score, kind="stable").tolist():
            own, clusters = self.where(topics == at), units[topics == at]
            if not own.words.any():
                continue
            [rate] = rates(
                own.errors[:, None], own.words, clusters if enough_documents(clusters) else own.places
            )
            rate, expected = rate.times(100), float(100 * own.expected.sum() / own.words.sum())
            p = None if chances is None else min(1.0, tests * float(chances[at]))
            found.append(
                Standing(
                    topic=names[at],
                    documents=len(np.unique(clusters)),
                    outputs=len(own.places),
                    errors=None if chrf else tidy(own.errors.sum()),
                    rate=Rate(100 - rate.value) if chrf else rate,
                    expected=100 - expected if chrf else expected,
                    p=p,
                    significant=p is not None and p < SIGNIFICANT,
                )
            )
        return found


class Label(NamedTuple):
    """A kind of error."""

    name: str
    of: Callable[[Tally], np.ndarray]
    """A mask over a tally's errors."""


def find_label(name: str, ledger: Ledger, severities: Collection[str]) -> Label:
    """A category, a group of them or a severity, in any letter case."""
    taxonomy, folded = ledger.taxonomy, name.strip().casefold()

    def among(identifiers: Collection[str]) -> Callable[[Tally], np.ndarray]:
        return lambda tally: np.array([it.id in identifiers for it in tally.categories])[
            tally.errors.category
        ]

    if category := taxonomy.find(name):
        return Label(category.name, among([category.id]))
    for group, members in taxonomy.groups.items():
        if group.casefold() == folded:
            return Label(group, among(members))
    if folded in severities:
        return Label(
            folded, lambda it: np.array([own == folded for own in it.severities], bool)[it.errors.severity]
        )
    close = [it.name for it in taxonomy.search(name)[:3]]
    remedy = f"did you mean {' or '.join(map(repr, close))}?" if close else "'workbench report' lists them"
    raise UserError(f"the study has no category, group or severity '{name}'; {remedy}")
