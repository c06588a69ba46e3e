"""What a model says of an error, as passages and rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from textual.content import Content

from mtcore.base.terminal import printable
from mtcore.explain.values import Alternative, Example, Rule
from workbench.analysis.carry.fates import Fate, Sequel
from workbench.analysis.causes.diagnosis import Finding
from workbench.analysis.causes.stored import Case
from workbench.edits.diff import find_edits
from workbench.edits.links import behind
from workbench.tui.content import (
    LINKED,
    MUTED,
    QUIET,
    Annotated,
    contrasted,
    highlighted,
    marked,
    plain,
    superscript,
    word_diff,
)
from workbench.tui.texts import Passage

_FATES = {
    Fate.FIXED: "The error is fixed.",
    Fate.PERSISTING: "The error persists.",
    Fate.CHANGED: "The error has changed.",
}
_LEAD = 12  # Characters of an alternative that are shown before its first difference.


class Entry(NamedTuple):
    source: str
    target: str


Offer = Rule | Entry | Alternative


def offers_of(case: Case, finding: Finding) -> list[Offer]:
    own: list[Offer] = [*finding.rules, *map(Entry._make, finding.entries)]
    return own * (case.position is not None) + [*finding.explanation.runners_up]


def offer_line(offer: Offer, finding: Finding, width: int) -> Content:
    if isinstance(offer, Alternative):
        found = finding.explanation
        text = _contrast(found.text, offer.text)
        skipped = max(min((text.focus or 0) - _LEAD, len(offer.text) - (width - 16)), 0)
        return Content.assemble(
            (f"{offer.score - found.score:<+11.2f}", MUTED), "…" * bool(skipped), text.content[skipped:]
        )
    sides = printable(f"{offer.source} → {offer.target}")
    if isinstance(offer, Rule):
        return Content.assemble(
            ("Rule       ", "$text-accent"), sides, (f"  {offer.count:,}× in training", MUTED)
        )
    return Content.assemble(("New entry  ", "$text-accent"), sides)


def case_passages(case: Case, finding: Finding | None) -> Iterator[Passage]:
    error = case.error
    lit = error.source_spans or behind(finding.explanation.links if finding else (), error.mt_spans)
    source = highlighted(case.source, [(it, LINKED) for it in lit], lit[0][0] if lit else None)
    yield Passage("source", "Source", source)
    focus = error.mt_spans[0][0] if error.mt_spans else None
    if finding and finding.target != case.mt:
        yield Passage("mt", "Asked for", word_diff(case.mt, finding.target, (), None, focus))
    else:
        yield Passage("mt", "Translation", marked(case.mt, [error], None, focus))


def cause_passages(case: Case, finding: Finding) -> Iterator[Passage]:
    if case.position is not None:
        cause = finding.cause
        text = Content.assemble((f"{cause.kind.capitalize()}. ", "bold"), printable(cause.summary))
        yield Passage("cause", "Cause", Annotated(text))
    if decided := finding.decided_by():
        yield Passage("decided", "Decided by", Annotated(plain(decided)))
    if before := finding.explanation.before_rescoring:
        yield Passage("before", "Unrescored", _contrast(case.mt, before), optional=True)


def alternative_passage(case: Case, offer: Alternative) -> Passage:
    return Passage("alternative", "Alternative", _contrast(case.mt, offer.text))


def mended_passages(case: Case, text: str) -> Iterator[Passage]:
    yield Passage("mended", "With fixes", _contrast(case.mt, text))
    outcome = "The translation is unchanged. Other rules may give the same words."
    if text != case.mt and case.position is not None:
        outcome = _FATES[Sequel(case.mt, case.post_edit, case.errors, text).followed[case.position].fate]
    yield Passage("outcome", "", Annotated(Content.styled(outcome, "bold")))


def example_passages(examples: Sequence[Example]) -> Iterator[Passage]:
    """The rule's words are highlighted, and those that are linked bear the same number."""
    for at, example in enumerate(examples):
        covered = range(*example.source_words or (0, len(example.source)))
        links = [(i, j) for i, j in example.links if i in covered]
        numbers = {i: number for number, i in enumerate(sorted({i for i, _ in links}), 1)}
        sides = (
            (example.source, example.source_words, [(i, numbers[i]) for i in numbers]),
            (example.target, example.target_words, [(j, numbers[i]) for i, j in links]),
        )
        for side, (words, span, marks) in enumerate(sides):
            label = "" if side else "Trained on"
            yield Passage(f"example {at} {side}", label, _linked(words, range(*span or (0, 0)), marks))


def _linked(words: Sequence[str], covered: range, marks: Sequence[tuple[int, int]]) -> Annotated:
    pieces = [
        Content.assemble(
            (printable(word), LINKED if at in covered else QUIET),
            "˒".join(superscript(number) for place, number in marks if place == at),
        )
        for at, word in enumerate(words)
    ]
    return Annotated(Content(" ").join(pieces), focus=sum(len(it) + 1 for it in pieces[: covered.start]))


def _contrast(mt: str, other: str) -> Annotated:
    edits = find_edits(mt, other)
    shown = contrasted(other, [it.post_edit_span for it in edits])
    return shown._replace(focus=edits[0].post_edit_span[0] if edits else None)
