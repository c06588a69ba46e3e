"""The section on one system: Koehn's tables, and what lies behind them."""

from collections.abc import Iterator
from functools import partial

from workbench.analysis.causes.stored import UNEXPLAINED
from workbench.analysis.examples import Finder
from workbench.analysis.intervals import Rate
from workbench.report.document import NOTHING, Cell, Section, Table, count, figure, percent
from workbench.report.figures import Report, SystemReport
from workbench.report.layout_causes import cause_tables
from workbench.taxonomy import Taxonomy

_FIGURES = {
    "errors_per_sentence": ("Errors a sentence", 2),
    "errors_per_100_words": ("Per 100 words", 1),
    "errors": ("Errors", 1),
    "mqm": ("MQM", 2),
    "hter": ("HTER", 1),
    "bleu": ("BLEU", 1),
    "chrf": ("chrF", 1),
    "ter": ("TER", 1),
}
_SENTENCES_WITH = {
    "0": "0 errors",
    "1": "1 error",
    "2": "2 errors",
    "3": "3 errors",
    ">3": "more than 3 errors",
}
_CHOSEN = {
    "all": "",
    "random segments": ", drawn at random",
    "random documents": ", from documents in random order",
    "unknown": ", not in the study's random order, so they may be no fair sample",
}
_PER_100 = "Per 100 sentences"


def heading(name: str) -> str:
    return _FIGURES[name][0] if name in _FIGURES else name


def shown(name: str, rate: Rate | float | None, *, sign: str = "") -> Cell:
    return figure(rate, _FIGURES[name][1] if name in _FIGURES else 3, sign=sign)


def sample_note(system: SystemReport) -> str:
    if not (sampling := system.sampling):
        return "None of its segments is judged."
    left = system.segments - system.judged - system.skipped
    alike = ", from further documents," * (sampling.resampled == "documents")
    units = f"the {sampling.units:,} documents" if sampling.resampled == "documents" else "segments"
    return (
        f"Judged: {system.judged:,} of {system.segments:,} segments{_CHOSEN[sampling.method]}. "
        f"Intervals take {units} as independent; "
        f"about {sampling.more_to_halve:,} more segments{alike} would halve them"
        + (f", and {left:,} are left." if 0 < left < sampling.more_to_halve else ".")
    )


def system_section(report: Report, name: str, *, folded: bool) -> Section:
    system, finder = report.systems[name], report.evidence.judged[name]
    tables = [*_judged(system, finder, report.evidence.ledger.taxonomy)] if system.judged else []
    if system.causes and (attribution := report.evidence.attributions[name]):
        tables += cause_tables(system.causes, attribution, finder)
    apart = [
        [Cell(it), count(size, partial(finder.errors, [it], excused=True))]
        for it, size in system.excused.items()
    ]
    apart += [
        [Cell(f"Flag: {it}"), count(size, partial(finder.flagged, it))] for it, size in system.flagged.items()
    ]
    tables.append(Table("Marked, but no errors of the system", ["Mark", "Count"], apart))
    if listed := system.by_segment:
        keys = list(listed[0])[1:]
        rows = [[Cell(str(row["segment"])), *(shown(key, row[key]) for key in keys)] for row in listed]
        tables.append(Table("Each segment", ["Segment", *map(heading, keys)], rows))
    notes = [sample_note(system)] if len(set(map(sample_note, report.systems.values()))) > 1 else []
    if system.causes and list(system.causes.totals) == [UNEXPLAINED]:
        notes.append("'workbench explain' finds the causes of its errors, which are then counted here.")
    return Section(f"System {name}", tables, notes, folded)


def _judged(system: SystemReport, finder: Finder, taxonomy: Taxonomy) -> Iterator[Table]:
    headline = [[Cell(heading(key)), shown(key, rate)] for key, rate in system.rates.items()]
    yield Table("Results", ["Figure", "Value"], headline, plot="cards")
    rows = [
        [
            Cell(_SENTENCES_WITH[it]),
            count(size, partial(finder.judged, bucket=it)),
            percent(system.distribution_shares[it]),
        ]
        for it, size in system.distribution.items()
    ]
    yield Table("Distribution", ["Sentences with", "Count", "%"], rows, plot="bars")

    def category(name: str) -> list[Cell]:
        size = count(system.categories[name], partial(finder.errors, [name]))
        return [Cell(name), size, percent(system.category_rates[name])]

    header = ["Category", "Count", _PER_100]
    yield Table("Error categories", header, list(map(category, system.categories)), plot="bars")
    rows = []
    for group, size in system.groups.items():
        names = [taxonomy.by_id[member].name for member in taxonomy.groups[group]]
        if size:
            rows.append(
                [
                    Cell(group),
                    Cell("All"),
                    count(size, partial(finder.errors, names)),
                    percent(system.group_rates[group]),
                ]
            )
            rows += [[Cell(group), *category(name)] for name in system.categories if name in names]
    yield Table("Problem groups", ["Group", *header], rows, plot="bars")
    yield _operations(system, finder, taxonomy)
    yield _corrections(system, finder, taxonomy)
    if longest := system.longest_without_error:
        rows = [[Cell("Source"), Cell(longest.source)], [Cell("Output"), Cell(longest.mt)]]
        yield Table("Longest sentence with no error", ["Segment", str(longest.segment)], rows)
    yield from _breakdowns(system, finder)
    if time := system.time:
        rows = [
            [Cell("Timed judgments"), count(time.judgments)],
            [Cell("Minutes in all"), figure(time.seconds / 60, 1)],
            [Cell("Median seconds"), figure(time.median_seconds, 1)],
            [Cell("Mean seconds"), figure(time.seconds_per_segment, 1)],
            [Cell("Mean keystrokes"), figure(time.keystrokes_per_segment, 1)],
        ]
        yield Table("Judging time", ["Figure", "Value"], [it for it in rows if it[1].number], plot="cards")


def _operations(system: SystemReport, finder: Finder, taxonomy: Taxonomy) -> Table:
    cells: dict[tuple[str | None, str], list[str]] = {}
    for category in taxonomy.categories:
        cells.setdefault((category.operation, category.word_class or "any"), []).append(category.name)
    classed = {category.operation for category in taxonomy.categories if category.word_class}
    grid = {operation: counts for operation, counts in system.operations.items() if operation in classed}
    rows = [
        [
            Cell(word_class),
            *(
                count(counts.get(word_class, 0), partial(finder.errors, cells[operation, word_class]))
                if (operation, word_class) in cells
                else NOTHING
                for operation, counts in grid.items()
            ),
        ]
        for word_class in dict.fromkeys(word_class for _, word_class in cells)
        if any(word_class in counts for counts in grid.values())
    ]
    return Table("Operation by word class", ["Word class", *grid], rows, plot="heat")


def _corrections(system: SystemReport, finder: Finder, taxonomy: Taxonomy) -> Table:
    moving = {it.name for it in taxonomy.categories if it.operation == "reordering"}
    rows = [
        [
            Cell(category),
            Cell(old or "(nothing)"),
            _corrected(old, new, category in moving),
            count(size, partial(finder.errors, [category], correction=(old, new))),
        ]
        for category, corrections in system.corrections.items()
        for at, (old, new, size) in enumerate(corrections)
        if at == 0 or size > 1
    ]
    table = Table("Most frequent corrections", ["Category", "Output", "Post-edit", "Count"], rows)
    return table.without_empty_columns() if rows else table


def _corrected(old: str, new: str | None, is_move: bool) -> Cell:
    if new == old:
        return Cell("(moved)" if is_move else "(the same words)")
    return NOTHING if new is None else Cell(new or "(nothing)")


def _breakdowns(system: SystemReport, finder: Finder) -> Iterator[Table]:
    keys = ("errors_per_sentence", "errors_per_100_words", "mqm")
    notes = {
        "judge": "Judges may have seen different segments.",
        "length": "In words of the source.",
    }
    for facet, parts in system.breakdowns.items():
        rows = [
            [
                Cell(name),
                count(part.judged, partial(finder.judged, part=(facet, name)))
                if facet != "severity"
                else NOTHING,
                count(part.errors, partial(finder.errors, part=(facet, name))),
                *(shown(key, getattr(part, key)) for key in keys),
            ]
            for name, part in parts.items()
        ]
        if rows:
            header = [facet.title(), "Judged", "Errors", *map(heading, keys)]
            yield Table(f"By {facet}", header, rows, notes.get(facet, ""), "bars", -2).without_empty_columns()
