"""The sections on several judges: their agreement, and their preferences between systems."""

from collections.abc import Mapping
from functools import partial

from workbench.analysis.agreement import UNMARKED, AgreementReport
from workbench.analysis.examples import Disputes, duels
from workbench.analysis.preferences import PreferenceReport
from workbench.report.document import Cell, Section, Table, count, figure, p_value, percent
from workbench.report.figures import Evidence
from workbench.validation import plural

_LEVELS = {
    "has_errors": "Whether an output has errors",
    "spans": "Spans: errors that overlap the other judge's",
    "categories": "Categories, where the spans overlap",
}
_MOST_CATEGORIES = 12


def agreement_section(agreement: AgreementReport, disputes: Disputes) -> Section:
    levels = []
    for key, label in _LEVELS.items():
        cases, agreed, share, kappa = getattr(agreement.overall, key)
        shown = [
            count(size, partial(disputes.cases, key, agreed=only))
            for size, only in ((cases, False), (agreed, True))
        ]
        levels.append([Cell(label), *shown, percent(share), figure(kappa, 2)])
    pairs = [
        [
            Cell(f"{first} and {second}"),
            count(own.pairs, partial(disputes.meetings, (first, second))),
            *(percent(getattr(own, key).share) for key in _LEVELS),
        ]
        for first, others in agreement.judges.items()
        for second, own in others.items()
    ]
    tables = [
        Table("All pairs of judges", ["On", "Cases", "Agreed", "%", "Kappa"], levels, plot="bars", plotted=3),
        Table(
            "Each pair, in percent",
            ["Judges", "Outputs", "Has errors", "Spans", "Categories"],
            pairs * (len(pairs) > 1),
        ),
        _confusion(agreement.confusion, disputes),
    ]
    meetings = plural(agreement.overall.pairs, "pair")
    note = f"From {meetings} of judgments of the same output, before any was settled."
    return Section("Agreement", tables, [note])


def _confusion(counts: Mapping[str, Mapping[str, int]], disputes: Disputes) -> Table:
    """One triangle, since the judges of a pair have no order."""
    names = sorted(counts.keys() - {UNMARKED}, key=lambda name: (-sum(counts[name].values()), name))
    groups = {f"{at}. {name}": [name] for at, name in enumerate(names[:_MOST_CATEGORIES], 1)}
    if rest := names[_MOST_CATEGORIES:]:
        groups[f"{len(groups) + 1}. All other categories"] = rest

    def cell(ours: list[str], theirs: list[str]) -> Cell:
        pairs = {(min(one, other), max(one, other)) for one in ours for other in theirs}
        size = sum(counts.get(one, {}).get(other, 0) for one, other in pairs)
        return count(size, partial(disputes.confusion, ours, theirs))

    columns = [*groups.values(), [UNMARKED]]
    rows = [
        [Cell(label), *[Cell("")] * at, *(cell(ours, theirs) for theirs in columns[at:])]
        for at, (label, ours) in enumerate(groups.items())
    ]
    header = ["Category", *map(str, range(1, len(groups) + 1)), "One judge only"]
    return Table("Confusion of categories", header, rows, "Columns are numbered as the rows.", "heat")


def preference_section(preferences: PreferenceReport, evidence: Evidence) -> Section:
    def segments(size: int, first: str, second: str, *votes: int) -> Cell:
        return count(size, partial(duels, evidence.ledger, evidence.votes, first, second, votes))

    ranking = [
        [
            Cell(it.system),
            count(it.cluster),
            Cell(str(it.best_rank) if it.best_rank == it.worst_rank else f"{it.best_rank}-{it.worst_rank}"),
            percent(it.score),
        ]
        for it in preferences.ranking
    ]
    pairs = [
        [
            Cell(first),
            Cell(second),
            *(segments(size, first, second, vote) for size, vote in ((wins, 1), (ties, 0), (losses, -1))),
            percent(preferred, 0),
            p_value(p),
        ]
        for first, second, wins, ties, losses, preferred, p in preferences.pairs
    ]
    header = ["System", "Against", "Better", "Tie", "Worse", "Preferred, %", "Sign test p"]
    tables = [
        Table(
            "Ranking",
            ["System", "Cluster", "Rank", "Chance to win, %"],
            ranking,
            "By the Bradley-Terry model. Every system of a cluster is clearly ahead of all below it.",
            "dots",
        ),
        Table(
            "Human preference", header, pairs, "The share preferred and the test leave out ties.", "bars", 5
        ),
    ]
    judgments = plural(preferences.judgments, "pairwise judgment")
    note = f"From {judgments}. The judges of one segment have one vote."
    return Section("Preferences", tables, [note])
