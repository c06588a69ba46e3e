"""The tables on why a model made its errors."""

from collections.abc import Iterator, Sequence
from functools import partial

from workbench.analysis.causes.counts import Attribution, Causes, Share
from workbench.analysis.causes.stored import UNEXPLAINED
from workbench.analysis.examples import Finder
from workbench.report.document import Cell, Table, count

_MOST_LISTED = 20


def cause_tables(causes: Causes, attribution: Attribution, finder: Finder) -> Iterator[Table]:
    def row(label: str, category: str | None, sizes: dict[str, float]) -> list[Cell]:
        cells = (
            count(sizes.get(kind, 0), partial(finder.chosen, attribution.cells.get((category, kind), ())))
            for kind in causes.totals
        )
        return [Cell(label), *cells]

    def errors(share: Share) -> Cell:
        return count(share.errors, partial(finder.chosen, share.indices))

    if list(causes.totals) == [UNEXPLAINED]:
        return
    rows = [row(name, name, sizes) for name, sizes in causes.categories.items()]
    note = "The model was asked about each error alone."
    note += " 'workbench explain' asks about the rest." * (UNEXPLAINED in causes.totals)
    header = ["Category", *map(str.capitalize, causes.totals)]
    yield Table("Category by cause", header, [row("All errors", None, causes.totals), *rows], note, "heat")
    rows = [[Cell(it.word), errors(it)] for it in causes.unknown_words[:_MOST_LISTED]]
    yield Table("Unknown words", ["Word", "Errors"], rows, _rest(causes.unknown_words))
    rows = [
        [Cell(it.rule.source), Cell(it.rule.target), errors(it), count(it.rule.count)]
        for it in causes.rules[:_MOST_LISTED]
    ]
    yield Table("Rules to blame", ["Source", "Target", "Errors", "In training"], rows, _rest(causes.rules))


def _rest(ranked: Sequence[Share]) -> str:
    return f"The first {_MOST_LISTED} of {len(ranked):,}; the JSON format has all." * (
        len(ranked) > _MOST_LISTED
    )
