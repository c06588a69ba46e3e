"""One system's metrics, kept by segment so that any choice of segments can be scored."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, cast

import numpy as np

from mtcore.base import bootstrap
from mtcore.base.bootstrap import Difference, Floats, Interval, Scorer
from workbench.analysis.intervals import Rate, rates, ratio, resampled
from workbench.analysis.ledger import Indices, Ledger
from workbench.analysis.metrics import Metrics
from workbench.analysis.ngrams import Pair
from workbench.analysis.significance import paired_test
from workbench.analysis.tally import Tally


class Series(NamedTuple):
    """Additive statistics, one row for each segment, in the order of the segments."""

    places: Indices
    statistics: Floats
    score: Scorer
    signature: str | None = None
    scale: float = 0
    """If the score is a rate of events, the factor on the first column over the second."""

    def within(self, places: Collection[int]) -> "Series":
        chosen = np.isin(self.places, list(places), kind="table") if places else slice(0)
        return self._replace(places=self.places[chosen], statistics=self.statistics[chosen])

    def by_place(self) -> dict[int, float]:
        return dict(zip(self.places.tolist(), self.score(self.statistics).tolist(), strict=True))

    def rate(self, ledger: Ledger) -> Rate:
        statistics, clusters = self.statistics, ledger.clusters(self.places)
        if self.scale:
            [found] = rates(statistics[:, :1], statistics[:, 1], clusters)
            return found.times(self.scale)._replace(value=float(self.score(statistics.sum(axis=0))))
        return resampled(statistics, self.score, clusters)


def against_references(
    ledger: Ledger, system: str, metrics: Metrics, names: Sequence[str]
) -> dict[str, Series]:
    """Over every selected output that has a reference, judged or not."""
    places: list[int] = []
    pairs: list[Pair] = []
    for entry in ledger.outputs[system]:  # Unselected too, so that every selection finds them stored.
        references = ledger.segments[entry.place].references
        if None in references:
            references = tuple(text for text in references if text is not None)
        if references:
            places.append(entry.place)
            pairs.append((entry.mt, cast("tuple[str, ...]", references)))
    found = {}
    for name in names if pairs else ():
        statistics, signature = metrics.statistics(name, pairs), metrics.signature(name, pairs)
        found[name] = Series(
            np.array(places), statistics, metrics[name].score, signature, 100 * (name == "ter")
        )
    return _selected(found, ledger, system)


def imported(ledger: Ledger, system: str) -> dict[str, Series]:
    """Other tools' scores, each of which is averaged over the segments."""
    found = {}
    for name, values in ledger.scores[system].items():
        places = np.array([ledger.places[number] for number in sorted(values)])
        found[name] = Series(places, np.array([(values[number], 1) for number in sorted(values)]), ratio)
    return _selected(found, ledger, system)


def from_judgments(tally: Tally, metrics: Metrics) -> dict[str, Series]:
    """The error rates, the MQM penalty and HTER, as far as there is a basis for them."""
    rows, found = tally.rows, {}
    if len(rows):
        one, words = np.ones(len(rows)), tally.ledger.words[tally.place[rows]]
        found["errors_per_sentence"] = _averaged(tally, rows, np.column_stack([tally.sizes[rows], one]))
        per_word = _averaged(tally, rows, np.column_stack([tally.sizes[rows], words]))
        found["errors_per_100_words"] = per_word._replace(
            score=lambda sums: ratio(sums * [100, 1]), scale=100
        )
        if not np.isnan(tally.penalties[rows]).any():
            found["mqm"] = _averaged(tally, rows, np.column_stack([tally.penalties[rows], one]))
    edited = [row for row in rows.tolist() if tally.verdicts[row].post_edit is not None]
    if pairs := [(it.mt, (it.post_edit or "",)) for it in map(tally.verdicts.__getitem__, edited)]:
        series = _averaged(tally, np.array(edited), metrics.statistics("hter", pairs))
        signature = metrics.signature("hter", pairs)
        found["hter"] = series._replace(score=metrics["hter"].score, signature=signature, scale=100)
    return found


def difference(ledger: Ledger, old: Series, new: Series) -> Difference:
    """For two series of the same segments. Errors and penalties for a segment are tested as in `compare`."""
    clusters = ledger.clusters(old.places)
    if old.scale != 1:
        return bootstrap.paired_test(old.statistics, new.statistics, old.score, clusters)
    changes = (new.statistics[:, :1] - old.statistics[:, :1]).round(9)
    value, (reach, p) = float(changes.mean()), (it.item() for it in paired_test(changes, clusters))
    return Difference(value, Interval(value - reach, value + reach) if reach else None, p)


def _averaged(tally: Tally, rows: Indices, statistics: Floats) -> Series:
    places, groups, judges = np.unique(tally.place[rows], return_inverse=True, return_counts=True)
    return Series(places, bootstrap.sum_by(statistics, groups) / judges[:, None], ratio, scale=1)


def _selected(series: dict[str, Series], ledger: Ledger, system: str) -> dict[str, Series]:
    if len(ledger.entries[system]) == len(ledger.outputs[system]):
        return series
    places = [entry.place for entry in ledger.entries[system]]
    return {name: part for name, whole in series.items() if len((part := whole.within(places)).places)}
