"""The report laid out as plain tables, for every format that people read."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from workbench.report.value import Report, SystemReport

_METRIC_NAMES = {"bleu": "BLEU", "chrf": "chrF", "hter": "HTER"}
_SENTENCES_WITH = {
    "0": "0 errors",
    "1": "1 error",
    "2": "2 errors",
    "3": "3 errors",
    ">3": "more than 3 errors",
}


class Table(NamedTuple):
    """Cells are unescaped text. The first column labels the rows."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: bool = True


def heading(report: Report) -> str:
    sample = f", a random sample of {report.sample:,} for judging" if report.sample else ""
    return f"{report.study}: {report.languages}, {report.segments:,} segments{sample}"


def tables(report: Report) -> list[Table]:
    """Those that have anything to show."""
    judged = {name: system for name, system in report.systems.items() if system.judged}
    found = [
        _overview(report.systems),
        _side_by_side("Sentences with", judged, _distribution),
        _side_by_side("Error categories", judged, lambda system: system.categories, by_frequency=True),
        _side_by_side("Problem groups", judged, lambda system: system.groups),
        *_longest(judged),
        _signatures(report.systems),
    ]
    return [table for table in found if table.rows]


def _overview(systems: Mapping[str, SystemReport]) -> Table:
    columns: dict[str, Callable[[SystemReport], str]] = {
        "Outputs": lambda system: _count(system.segments),
        "Judged": lambda system: _count(system.judged),
        "Skipped": lambda system: _count(system.skipped or None),
        "Unconfirmed": lambda system: _count(system.unconfirmed or None),
        "Errors": lambda system: _count(system.errors if system.judged else None),
        "Per sentence": lambda system: _fixed(system.errors_per_sentence, 2),
        "BLEU": lambda system: _fixed(system.bleu, 1),
        "chrF": lambda system: _fixed(system.chrf, 1),
        "HTER": lambda system: _fixed(system.hter, 1),
        "MQM": lambda system: _fixed(system.mqm, 2),
    }
    shown = {title: cell for title, cell in columns.items() if any(map(cell, systems.values()))}
    rows = [[name, *(cell(system) or "-" for cell in shown.values())] for name, system in systems.items()]
    return Table("Systems", ["Systems", *shown], rows)


def _side_by_side(
    title: str,
    systems: Mapping[str, SystemReport],
    counts_of: Callable[[SystemReport], Mapping[str, float]],
    *,
    by_frequency: bool = False,
) -> Table:
    columns = list(map(counts_of, systems.values()))
    labels = list(dict.fromkeys(label for column in columns for label in column))
    if by_frequency:
        labels.sort(key=lambda label: -sum(column.get(label, 0) for column in columns))
    rows = [[label, *(_count(column.get(label, 0)) for column in columns)] for label in labels]
    return Table(title, [title, *systems], rows)


def _distribution(system: SystemReport) -> dict[str, float]:
    return {_SENTENCES_WITH[bucket]: count for bucket, count in system.distribution.items()}


def _longest(systems: Mapping[str, SystemReport]) -> Iterator[Table]:
    for name, system in systems.items():
        if example := system.longest_without_error:
            rows = [["Source", example.source], ["Translation", example.mt]]
            title = f"Longest sentence with no error: {name}, segment {example.segment}"
            yield Table(title, [], rows, numeric=False)


def _signatures(systems: Mapping[str, SystemReport]) -> Table:
    used = dict.fromkeys(entry for system in systems.values() for entry in system.signatures.items())
    return Table(
        "Signatures", [], [[_METRIC_NAMES[key], signature] for key, signature in used], numeric=False
    )


def _count(count: float | None) -> str:
    return "" if count is None else f"{count:,.1f}".removesuffix(".0")


def _fixed(value: float | None, digits: int) -> str:
    return "" if value is None else f"{value:.{digits}f}"
