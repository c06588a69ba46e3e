"""The Python interface, for notebooks and scripts."""

import html
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from mtcore.base.terminal import TerminalProgress
from workbench.analysis.examples import Hit
from workbench.analysis.ledger import Ledger
from workbench.analysis.selection import Selection
from workbench.analysis.tally import Tally
from workbench.records import Record, Segment
from workbench.report import renderers
from workbench.report.comparison import layout as comparison_layout
from workbench.report.comparison import value as comparison
from workbench.report.comparison.figures import VersionComparison
from workbench.report.document import Document
from workbench.report.figures import Report
from workbench.report.json import plain
from workbench.report.layout import lay_out
from workbench.report.value import Options, build_report
from workbench.study import Study
from workbench.study.contents import export_records

Names = str | Sequence[str]

_FRAME = 'style="width:100%;height:48rem;border:0"'


class _Shown:
    """It prints as its tables, and shows in a notebook as its page."""

    def _document(self) -> Document:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """As `--format json` has it."""
        return dict(plain(self))

    def render(self, format_name: str) -> bytes:
        return renderers.render(self._document(), renderers.format_for(format_name))

    def __repr__(self) -> str:
        return self.render("table").decode()

    def _repr_html_(self) -> str:
        page = html.escape(self.render("html").decode())
        return f'<iframe sandbox="allow-scripts allow-forms" {_FRAME} srcdoc="{page}"></iframe>'


class Results(_Shown, Report):
    def examples(self, system: str, category: Names | None = None) -> Sequence[Hit]:
        """The judgments that have errors of a category, or of any."""
        return self.evidence.judged[system].errors(None if category is None else _listed(category))

    def _document(self) -> Document:
        return lay_out(self)


class Compared(_Shown, VersionComparison):
    def _document(self) -> Document:
        return comparison_layout.lay_out(self)


class OpenStudy(AbstractContextManager["OpenStudy"]):
    """It holds no lock between calls, so judges can work while it is open."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self._study = Study.open(Path(path).expanduser())
        self.languages = self._study.settings.languages

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Study {self._study.path.name}: {self.languages}, systems {', '.join(self.systems)}>"

    def close(self) -> None:
        self._study.close()

    @property
    def systems(self) -> list[str]:
        return [system.name for system in self._study.systems()]

    def segments(self) -> list[Segment]:
        return self._study.segments()

    def judgments(self, systems: Names = (), *, confirmed_only: bool = True) -> Iterator[Record]:
        """Each judgment with its segment, system and output."""
        records = export_records(self._study, _listed(systems), confirmed_only=confirmed_only)
        return (record for record in records if record.judgment)

    def errors(self, **filters: Names) -> Iterator[dict[str, Any]]:
        """One flat row for each error that counts. Their weights add up to the report's counts."""
        ledger = Ledger(self._study, _selection(filters))
        for system in ledger.systems:
            tally = Tally(ledger, system)
            codes, corrections = tally.corrections[0], list(tally.corrections[1])
            for at in np.flatnonzero(tally.weight[tally.errors.row]):
                row, severity = tally.errors.row[at], tally.errors.severity[at]
                verdict, segment = tally.verdicts[row], ledger.segments[tally.place[row]]
                category, old, new = corrections[codes[at]]
                yield {
                    "system": system,
                    "segment": segment.number,
                    "document": segment.document,
                    "domain": segment.domain,
                    "judge": verdict.judge,
                    "category": tally.categories[category].name,
                    "severity": tally.severities[severity],
                    "old": old,
                    "new": new,
                    "weight": float(tally.weight[row]),
                }

    def report(
        self,
        *,
        by: Names = (),
        ter: bool = False,
        hter: str = "default",
        estimate: bool = True,
        segments: bool = False,
        topics: int | None = None,
        topic_label: str | None = None,
        **filters: Names,
    ) -> Results:
        """`filters` are the fields of `Selection`, each with one value or several."""
        options = Options(_listed(by), ter, hter, estimate, segments, topics, topic_label)
        options = replace(options, map=options.wants_topics)
        return Results(**vars(build_report(self._study, _selection(filters), options, TerminalProgress())))

    def compare(self, old: str, new: str, *others: str, **options: Any) -> Compared:
        """`options` are `top`, `word_classes` and `assume_random`."""
        chosen = comparison.Options(others, **options)
        return Compared(
            **vars(comparison.build_comparison(self._study, old, new, chosen, TerminalProgress()))
        )


def _selection(filters: dict[str, Names]) -> Selection:
    return Selection(**{name: _listed(values) for name, values in filters.items()})


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else names
