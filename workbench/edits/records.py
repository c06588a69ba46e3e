"""Suggestions as judgment records."""

from collections.abc import Iterator, Sequence

from workbench.edits.suggest import Suggester, Triple
from workbench.records import Judgment, Output, Record, Segment, Status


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
