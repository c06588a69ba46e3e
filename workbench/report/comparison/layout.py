"""The comparison laid out as a document."""

import json
from collections.abc import Iterator, Mapping
from functools import partial

from workbench.analysis.intervals import Rate
from workbench.analysis.versions.changes import KINDS
from workbench.analysis.versions.rates import LEVEL, Shift
from workbench.report.comparison.figures import Extremes, VersionComparison
from workbench.report.comparison.layout_references import metric_section, reference_sections
from workbench.report.document import NOTHING, Cell, Document, Gallery, Section, Table, count, figure, p_value
from workbench.validation import plural

_ALL = "All errors"
_MOST_LEFT_OUT = 20


def lay_out(comparison: VersionComparison) -> Document:
    references = comparison.references
    sections = [
        _verdict(comparison),
        _errors(comparison),
        _regressions(comparison),
        _left_out(comparison),
        references and metric_section(references),
        _settings(comparison),
        _trend(comparison),
        _sentences(comparison),
        *(reference_sections(references) if references else ()),
    ]
    facts = [comparison.study, comparison.languages, plural(comparison.segments.shared, "segment")]
    title = f"{comparison.new} against {comparison.old}"
    return Document(title, " · ".join(facts), [it for it in sections if it and it.tables()], comparison)


def _verdict(comparison: VersionComparison) -> Section:
    segments, evidence, old = comparison.segments, comparison.evidence, comparison.old
    worse = partial(evidence.segments, [it.segment for it in comparison.regressions])
    sizes = {
        "Changed": count(segments.changed),
        "Changed, not judged": count(segments.changed_unjudged),
        f"Judged for {old}": count(segments.old_judged),
        "Known to be worse": count(comparison.regressed, worse),
    }
    notes = [comparison.summary]
    left_out = {"has no output for": segments.missing, "was skipped in": segments.skipped}
    notes += [
        f"Left out: {comparison.new} {why} {plural(size, 'segment')}."
        for why, size in left_out.items()
        if size
    ]
    if learned := len(comparison.left_out.segments):
        notes.append(f"Left out: {plural(learned, 'segment')} that training data or a fix came from.")
    rows = [[Cell(label), size] for label, size in sizes.items()]
    return Section("Verdict", [Table("Segments", ["Segments", "Count"], rows, plot="cards")], notes)


def _errors(comparison: VersionComparison) -> Section:
    def counts(label: str, sizes: Mapping[str, float], categories: list[str] | None) -> list[Cell]:
        return [
            Cell(label),
            *(count(sizes[it], partial(comparison.evidence.errors, it, categories)) for it in KINDS),
        ]

    categories = comparison.categories
    rows = [counts(name, change._asdict(), [name]) for name, change in categories.items()]
    note = (
        "Fixed: the judge's correction is there. Persisting: the same wrong words are. Changed: neither is. "
    )
    note += "New: a judge found it in the new version alone"
    waiting = comparison.segments.old_judged_waiting
    note += f"; {plural(waiting, 'segment')} may hold more." if waiting else "."
    total = [counts(_ALL, comparison.errors, None)] if rows else []
    tables = [
        Table(
            f"What became of the errors of {comparison.old}",
            ["Category", *map(str.capitalize, KINDS)],
            total + rows,
            note,
        )
    ]
    if comparison.rate:
        shifts = {name: change.rate for name, change in categories.items() if change.rate}
        header = ["Category", comparison.old, comparison.new, "Change", "p", "Verdict"]
        note = (
            f"Brackets give 95% intervals. Each category's p is corrected for the {len(shifts)} of them, by "
            f"Holm's method; a verdict needs p < {LEVEL}."
        )
        rows = [_shift(name, shift, 100, 1) for name, shift in [(_ALL, comparison.rate), *shifts.items()]]
        tables.append(Table("Errors for 100 sentences", header, rows, note, "dots", plotted=3))
        if comparison.mqm and (comparison.mqm.old or comparison.mqm.new):
            row = _shift("MQM", comparison.mqm, 1, 2)
            tables.append(Table("The penalty for a segment, by severity", ["Measure", *header[1:]], [row]))
    return Section("Errors", [it.without_empty_columns() for it in tables if it.rows])


def _shift(label: str, shift: Shift, factor: float, digits: int) -> list[Cell]:
    rates = (figure(it * factor, digits) for it in (shift.old, shift.new))
    verdict = Cell(shift.verdict) if shift.p < LEVEL else NOTHING
    return [
        Cell(label),
        *rates,
        figure(shift.change.times(factor), digits, sign="+"),
        p_value(shift.p),
        verdict,
    ]


def _regressions(comparison: VersionComparison) -> Section:
    rows = [
        [Cell(str(it.segment)), Cell("; ".join(it.reasons)), Cell(it.old), Cell(it.new)]
        for it in comparison.regressions
    ]
    header = ["Segment", "Why", comparison.old, comparison.new]
    return Section("Regressions", [Table("Segments that are known to be worse", header, rows)])


def _left_out(comparison: VersionComparison) -> Section | None:
    segments, errors = comparison.left_out
    if not segments:
        return None
    fates = [[Cell(_ALL), *(count(errors[it]) for it in KINDS)]] * any(errors.values())
    rows = [list(map(Cell, (str(number), *texts))) for number, *texts in segments[:_MOST_LEFT_OUT]]
    rest = f"The first {len(rows)} of {len(segments):,}; the JSON format has all." * (
        len(rows) < len(segments)
    )
    tables = [
        Table("What became of the errors there", ["Category", *map(str.capitalize, KINDS)], fates),
        Table("Segments that are no test", ["Segment", "Why", comparison.old, comparison.new], rows, rest),
    ]
    note = "A version has learned from these segments, which flatters it. No other figure counts them."
    return Section("Left out", tables, [note])


def _settings(comparison: VersionComparison) -> Section:
    def shown(value: object) -> Cell:
        return NOTHING if value is None else Cell(value if isinstance(value, str) else json.dumps(value))

    settings = comparison.settings
    rows = [[Cell(name), *map(shown, values.values())] for name, values in settings.items()]
    return Section("Settings", [Table("What differs", ["Setting", *next(iter(settings.values()), ())], rows)])


def _trend(comparison: VersionComparison) -> Section | None:
    if not (trend := comparison.trend):
        return None
    rows = [
        [Cell(name), *(figure(None if it is None else Rate(it * 100), 1) for it in rates.values())]
        for name, rates in [(_ALL, trend.errors), *trend.categories.items()]
    ]
    note = f"In the order in which the versions were added, on the sample of {comparison.old}."
    if None in trend.errors.values():
        note += " A version has no figures until its changed segments are judged, or if it learned from them."
    return Section(
        "Trend", [Table("Errors for 100 sentences", ["Category", *trend.errors], rows, note, "lines")]
    )


def _sentences(comparison: VersionComparison) -> Section:
    def galleries(extremes: Extremes, measure: str, beside: str) -> Iterator[Gallery]:
        for title, pairs in zip(("Most improved", "Most damaged"), extremes, strict=True):
            hits, rows = [], []
            for segment, old, new, *scores in pairs:
                before, after = (f"{round(it, 1 if measure == 'errors' else None):g}" for it in scores)
                remarks = f"{measure}: {before}", f"{measure}: {after}"
                hits.append(
                    comparison.evidence.side_by_side(segment, remarks, better=pairs is extremes.improved)
                )
                text = next((it.text for it in hits[-1].example.passages if it.label == beside), "")
                rows.append(list(map(Cell, (str(segment), f"{before} to {after}", text, old, new))))
            header = ["Segment", measure.replace("errors", "Errors"), beside, comparison.old, comparison.new]
            title = f"{title}, by {measure}"
            yield Gallery(title, hits, paired=Table(title, header, rows))

    blocks = [
        *galleries(comparison.by_errors, "errors", "Source"),
        *galleries(comparison.by_chrf, "chrF", "Reference"),
    ]
    return Section("Sentences", blocks)
