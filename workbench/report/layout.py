"""The report laid out as a document, with the sections that span its systems."""

from collections.abc import Iterator, Mapping
from functools import partial

from workbench.analysis.examples import Finder
from workbench.analysis.intervals import Rate
from workbench.analysis.profile import Profile
from workbench.records import Status
from workbench.report.document import NOTHING, Cell, Document, Section, Table, count, figure, p_value, percent
from workbench.report.figures import Comparison, Report
from workbench.report.layout_judges import agreement_section, preference_section
from workbench.report.layout_system import heading, sample_note, shown, system_section
from workbench.report.layout_topics import topic_sections
from workbench.report.value import UNCONFIRMED
from workbench.validation import plural

_MOST_UNFOLDED = 3
_INTERVALS = "Brackets give 95% intervals."


def lay_out(report: Report) -> Document:
    own = [name for name, it in report.systems.items() if it.judged or it.by_segment or it.flagged]
    folded = len(own) > _MOST_UNFOLDED
    topics = report.topics and topic_sections(report.topics, report.evidence, folded=folded)
    sections = [
        _overview(report),
        report.comparison and _comparison(report, report.comparison),
        report.preferences and preference_section(report.preferences, report.evidence),
        *(system_section(report, name, folded=folded) for name in own),
        *(topics or ()),
        _estimate(report),
        report.agreement and agreement_section(report.agreement, report.evidence.disputes),
        _signatures(report),
    ]
    facts = [report.languages, plural(report.segments, "segment")]
    if report.sample:
        facts.append(f"a random sample of {report.sample:,} for judging")
    facts += [f"only {name} {', '.join(values)}" for name, values in report.filters.items()]
    return Document(
        report.study,
        " · ".join(facts),
        [it for it in sections if it and (it.tables() or not it.blocks)],
        report,
    )


def _overview(report: Report) -> Section:
    systems, judged_rows, metric_rows = report.systems, [], []
    imported = list(dict.fromkeys(name for system in systems.values() for name in system.scores))
    rated = ("errors_per_sentence", "errors_per_100_words", "mqm")
    metrics = ("bleu", "chrf", "ter", "hter")
    for name, system in systems.items():
        finder = report.evidence.judged[name]
        aside = [(system.skipped, [Status.SKIPPED]), (system.unconfirmed, list(UNCONFIRMED))]
        judged_rows.append(
            [
                Cell(name),
                count(system.segments),
                count(system.judged, finder.judged),
                *(
                    count(size, partial(finder.set_aside, kinds)) if size else NOTHING
                    for size, kinds in aside
                ),
                count(system.errors, finder.errors) if system.judged else NOTHING,
                *(shown(key, system.rates.get(key)) for key in rated),
            ]
        )
        scores = [shown(key, system.rates.get(key)) for key in metrics]
        if system.scores or any(cell.number for cell in scores):
            metric_rows.append([Cell(name), *scores, *(figure(system.scores.get(it), 3) for it in imported)])
    header = ["System", "Outputs", "Judged", "Skipped", "Unconfirmed", "Errors", *map(heading, rated)]
    several = len(systems) > 1
    ranked = -1 if all(it.mqm is not None for it in systems.values()) else -3
    tables = [
        Table("Judgments", header, judged_rows, plot="dots" if several else None, plotted=ranked),
        Table(
            "Metrics",
            ["System", *map(heading, metrics), *imported],
            metric_rows,
            "HTER is over the judged outputs, and the others over all that have a reference or a score.",
            "dots" if several else None,
            plotted=1,
        ),
    ]
    return Section("Overview", [it.without_empty_columns() for it in tables if it.rows], list(_notes(report)))


def _notes(report: Report) -> Iterator[str]:
    judged = {name: system for name, system in report.systems.items() if system.judged}
    notes = {sample_note(system) for system in judged.values()}
    if not judged:
        yield f"Nothing here is judged for errors yet; 'workbench annotate' does that. {_INTERVALS}"
    elif len(notes) == 1:
        yield f"{notes.pop()} {_INTERVALS}"
    else:
        yield _INTERVALS
    for name, system in report.systems.items():
        if system.learned:
            yield (
                f"The training data or the fixes of {name} came from {len(system.learned):,} of the "
                "segments, which flatters it here; 'workbench compare' leaves them out."
            )
    profiles = report.comparison.profiles if report.comparison else {}
    if len(judged) > 1 and not profiles:
        yield "No segment was judged for every system, so their error rates cannot be compared."
    elif any(it.judged != judged[name].judged for name, it in profiles.items()):
        yield "The systems were judged on different segments. Compare them in the next section, not here."


def _comparison(report: Report, comparison: Comparison) -> Section:
    tables = []
    for name, contest in comparison.figures.items():
        if name == "errors_per_100_words":  # The same segments have the same words.
            continue
        rows = []
        for system, value in contest.values.items():
            cells = [NOTHING, NOTHING]
            if change := contest.differences.get(system):
                cells = [shown(name, Rate(change.value, *change.interval or ()), sign="+"), p_value(change.p)]
            rows.append([Cell(system), shown(name, value), *cells])
        title = f"{heading(name)}, on the same {plural(contest.segments, 'segment')}"
        tables.append(
            Table(title, ["System", heading(name), "Difference", "p"], rows, plot="dots", plotted=1)
        )
    if profiles := comparison.profiles:
        title = f"Errors by category, on the same {plural(next(iter(profiles.values())).judged, 'segment')}"
        tables.append(_side_by_side(title, profiles, report.evidence.compared, rates=False))
    note = "Differences are from the first system. Each p is of a paired test, uncorrected."
    return Section("Comparison", tables, [note])


def _side_by_side(
    title: str, profiles: Mapping[str, Profile], finders: Mapping[str, Finder], *, rates: bool
) -> Table:
    def cell(system: str, category: str) -> Cell:
        examples, profile = partial(finders[system].errors, [category]), profiles[system]
        if rates and category in profile.categories:
            return percent(profile.category_rates[category], 0)._replace(examples=examples)
        return count(profile.categories.get(category, 0), examples)

    names = list(dict.fromkeys(name for profile in profiles.values() for name in profile.categories))
    names.sort(key=lambda name: -sum(profile.categories.get(name, 0) for profile in profiles.values()))
    rows = [[Cell(name), *(cell(system, name) for system in profiles)] for name in names]
    return Table(title, ["Category", *profiles], rows, plot="heat" if len(profiles) > 1 else "bars")


def _estimate(report: Report) -> Section:
    size = max((profile.judged for profile in report.estimates.values()), default=0)
    note = (
        f"No judge has seen this. It tags each difference from the reference in {size:,} random segments, "
        "and many differences are no errors. Read it for the order of the categories, not for their size."
    )
    title = "Estimated differences from the reference, for 100 sentences"
    table = _side_by_side(title, report.estimates, report.evidence.estimated, rates=True)
    return Section("Estimate, not judged", [table], [note])


def _signatures(report: Report) -> Section:
    used = dict.fromkeys(entry for system in report.systems.values() for entry in system.signatures.items())
    rows = [[Cell(heading(name)), Cell(signature)] for name, signature in used]
    return Section("Signatures", [Table("As sacrebleu defines the metrics", ["Metric", "Signature"], rows)])
