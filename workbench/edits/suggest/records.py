"""Suggestions as judgment records."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mtcore.text.lines import read_parallel
from workbench.edits.suggest import Suggester, Triple
from workbench.records import Judgment, Output, Record, Segment, Status
from workbench.validation import check_length


def read_triples(source: Path, mt: Path, post_edit: Path) -> list[Triple]:
    paths = source, mt, post_edit
    texts = read_parallel(paths)
    for path, lines in zip(paths, texts, strict=True):
        for number, line in enumerate(lines, 1):
            check_length(f"{path}, line {number}", line)
    return list(zip(*texts, strict=True))


def suggested_records(
    suggester: Suggester, triples: Sequence[Triple], system: str, judge: str
) -> Iterator[Record]:
    """One record for each triple. `missed_terms` lists the terms that even the post-edit lacks."""
    suggestions = zip(triples, suggester.suggest_all(triples), strict=True)
    for number, ((source, mt, post_edit), errors) in enumerate(suggestions, 1):
        missed = [
            {"source": term.source, "targets": term.targets, "source_span": span}
            for term, span in suggester.missed_terms(source, post_edit)
        ]
        extra = {"missed_terms": missed} if missed else {}
        judgment = Judgment(
            number, mt, judge, Status.SUGGESTED, post_edit, tuple(errors), system, extra=extra
        )
        yield Record(Segment(number, source), system, Output(mt), judgment, suggester.languages)
