"""The sections on the topics of the sources."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np

from workbench.analysis.examples import Hit, chained, outputs
from workbench.analysis.topics.burden import Label, Standing
from workbench.analysis.topics.excess import FEWEST_UNITS, SIGNIFICANT
from workbench.analysis.topics.survey import FEWEST_OUTPUTS, Peculiar, Spot, Topic, TopicReport
from workbench.report.document import NOTHING, Cell, Dot, Map, Plot, Section, Table, count, figure, p_value
from workbench.report.figures import Evidence

_UNITS = {"documents": "Documents", "stretches": "Stretches", "segments": None, None: None}
_MEASURES = {"errors_per_100_words": "Per 100 words", "chrf": "chrF", None: ""}


def topic_sections(report: TopicReport, evidence: Evidence, *, folded: bool) -> Iterator[Section]:
    if report.too_small:
        yield Section(
            "Topics", [], [f"This study is too small for topics to mean anything: {report.too_small}."]
        )
        return
    layout, systems = _Layout(report, evidence), list(report.systems)
    tables = [
        layout.ranking("By topic", report.ranking, report.topics, systems) if systems else layout.sizes()
    ]
    notes = list(layout.notes())
    if report.peculiar and report.peculiar.ranking:
        tables.insert(0, layout.peculiar(report.peculiar))
    elif report.peculiar:
        cause = report.peculiar.too_small or "what DiscLDA found in half of the texts fails in the other half"
        notes.insert(0, f"No topic can be called peculiar to '{report.peculiar.label}': {cause}.")
    yield Section("Topics", tables, notes, map=layout.map() if report.spots else None)
    if len(systems) > 1 and any(report.systems.values()):
        tables = [layout.ranking(name, own, report.topics, [name]) for name, own in report.systems.items()]
        yield Section("Topics of each system", tables, folded=folded)


class _Layout:
    def __init__(self, report: TopicReport, evidence: Evidence) -> None:
        self._report, self._evidence, self._ledger = report, evidence, evidence.ledger
        self._judged = report.measure == "errors_per_100_words"

    def notes(self) -> Iterator[str]:
        report = self._report
        yield "Each document or passage counts under its main topic, which LDA finds from its source words."
        if not self._judged:
            instead = (
                "the mean chrF of the segments stands in for errors"
                if report.measure
                else "nothing is ranked"
            )
            yield f"No system has {FEWEST_OUTPUTS} judged segments here, so {instead}."
        if len(report.systems) > 1:
            yield f"The figures are over {len(report.systems)} systems together."
        if report.measure:
            method = f" Each p shuffles whole {report.units}, and allows for testing many topics."
            tested = any(it.p is not None for it in report.ranking)
            yield "The worst come first. Expected is what texts of the same lengths have." + method * tested

    def sizes(self) -> Table:
        rows = [
            [
                Cell(name),
                count(len(it.segments), partial(self._outputs, self._places(it), self._ledger.systems[:1])),
            ]
            for name, it in self._report.topics.items()
        ]
        return Table("By topic", ["Topic", "Segments"], rows, plot="bars")

    def ranking(
        self,
        title: str,
        ranking: Sequence[Standing],
        topics: Mapping[str, Topic],
        systems: Sequence[str],
        label: Label | None = None,
        lead: str = "",
    ) -> Table:
        units, rows = _UNITS[self._report.units], []
        for it in ranking:
            places = self._places(topics[it.topic])
            rows.append(
                [
                    Cell(it.topic + " *" * it.significant),
                    count(it.documents) if units else NOTHING,
                    count(it.outputs, partial(self._outputs, places, systems)),
                    NOTHING
                    if it.errors is None
                    else count(it.errors, partial(self._errors, places, systems, label)),
                    figure(it.rate, 1),
                    figure(it.expected, 1),
                    NOTHING if it.p is None else p_value(it.p),
                ]
            )
        size, measure = "Judged" if self._judged else "Outputs", _MEASURES[self._report.measure]
        header = ["Topic", units or "", size, "Errors", measure, "Expected", "p"]
        plot: Plot = "bars" if self._judged else "dots"
        return Table(title, header, rows, lead + self._verdict(ranking), plot, -3).without_empty_columns()

    def peculiar(self, found: Peculiar) -> Table:
        lead = (
            "DiscLDA learned these from half of the texts; the figures are of such errors in the other half. "
        )
        systems, label = list(self._report.systems), self._report.label
        return self.ranking(
            f"Topics peculiar to: {found.label}", found.ranking, found.topics, systems, label, lead
        )

    def map(self) -> Map:
        report, systems = self._report, list(self._report.systems) or self._ledger.systems[:1]
        dots = [
            Dot(
                it.x,
                it.y,
                self._name(it),
                it.topic,
                len(it.places),
                it.rate,
                partial(self._outputs, it.places, systems),
            )
            for it in report.spots
        ]
        note = "Texts with like topics lie close. A larger dot has more segments; a click opens them."
        measure = "Errors for 100 words" if self._judged else _MEASURES[report.measure]
        return Map("Map of the documents", dots, measure, note, higher_is_worse=self._judged)

    def _verdict(self, ranking: Sequence[Standing]) -> str:
        if any(it.p is None for it in ranking):
            return (
                f"Not tested: with under {FEWEST_UNITS} {self._report.units}, a subject may be one hard text."
            )
        which = "A topic with * is" if any(it.significant for it in ranking) else "No topic is"
        return f"{which} worse than chance explains (p < {SIGNIFICANT})."

    def _name(self, spot: Spot) -> str:
        first, last = (self._ledger.segments[spot.places[at]] for at in (0, -1))
        extent = f"segment {first.number}" if first is last else f"segments {first.number}-{last.number}"
        return f"{first.document}, {extent}" if first.document else extent.capitalize()

    def _places(self, topic: Topic) -> np.ndarray:
        return np.array([self._ledger.places[it] for it in topic.segments], np.intp)

    def _outputs(self, places: np.ndarray, systems: Sequence[str]) -> Sequence[Hit]:
        if self._judged:
            return chained([self._evidence.judged[it].at(places) for it in systems])
        return chained([outputs(self._ledger, it, places) for it in systems])

    def _errors(self, places: np.ndarray, systems: Sequence[str], label: Label | None) -> Sequence[Hit]:
        return chained([self._evidence.judged[it].errors_at(places, label and label.of) for it in systems])
