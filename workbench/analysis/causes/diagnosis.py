"""Asking the model that made an output about one error at a time.

A whole post-edit is seldom within a model's reach, so the target has only that error corrected.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mtcore.base.errors import UserError
from mtcore.explain.values import Diagnosis, Example, Explanation, Lack, Rule, Step, Verdict
from workbench.analysis.causes.stored import UNCORRECTED, Case, Cause
from workbench.edits.errors import excerpt
from workbench.edits.links import likely_source
from workbench.edits.mixtures import apply_error
from workbench.edits.spans import solid
from workbench.engines import one_line
from workbench.engines.provenance import Provenance
from workbench.records import Spans

if TYPE_CHECKING:
    from mtcore.explain.explainer import Explainer

_RUNNERS_UP = 20
_MOST_RULES = 4
# With the other causes, the rules that were used did what they could.
_FAULTS_OF_RULES = (Verdict.MODEL_ERROR, Lack.MISSING_RULE, Lack.PRUNED_RULE, Lack.ORDER)
_LEXICAL = (Lack.UNKNOWN_WORD, Lack.MISSING_RULE, Lack.PRUNED_RULE)
_NO_CORRECTION = Cause(UNCORRECTED, "Correct the error in the post-edit to learn why the model did not.")


class Finding(NamedTuple):
    target: str
    """The output with this error alone corrected."""
    cause: Cause
    explanation: Explanation
    rules: dict[Rule, list[Example]]
    """The learned ones behind the error, the likeliest culprit first, with their training sentences."""
    entries: list[tuple[str, str]]
    """Dictionary entries that may mend it."""

    def decided_by(self, size: int = 4) -> str:
        """Each feature's share of the target's score less the output's."""
        parts = self.explanation.diagnosis.decided_by if self.explanation.diagnosis else []
        return " · ".join(f"{it.name} {it.score:+.2f}" for it in parts[:size])


class Examiner:
    """For the outputs of one version."""

    def __init__(self, made: Provenance) -> None:
        self.made = made
        self._explainer = load_explainer(made)

    def examine(self, case: Case, *, brief: bool = False) -> Finding:
        """`brief` leaves out the runners-up and the training sentences."""
        error, target = case.error, case.mt
        if case.position is not None:
            target = apply_error(case.mt, case.post_edit, error, case.errors)
        asked = None if target == case.mt else one_line(target)
        found = self._explainer.explain(one_line(case.source), asked, 0 if brief else _RUNNERS_UP)
        if found.text != case.mt:
            # What the model says here would be about another text.
            raise UserError(
                "the model translates this segment differently here, as it may without the `neural` extra "
                "or after an upgrade; regenerate the version to explain it"
            )
        blamed = found.diagnosis.blamed if found.diagnosis else []
        rules = [it for it in blamed or _rules_at(found.derivations, error.mt_spans) if it.count]
        return Finding(
            target,
            _cause(found.diagnosis) if found.diagnosis else _NO_CORRECTION,
            found,
            {it: [] if brief else self._explainer.examples(it) for it in rules[:_MOST_RULES]},
            list(dict.fromkeys(_entries(case, found))),
        )

    def translate(self, source: str, fixes: Path) -> str:
        """With the fixes of this file in place of the version's own, as `regenerate` would."""
        from mtcore.pipeline.fixes import read_fixes

        return self._explainer.with_fixes(read_fixes(fixes)).explain(one_line(source), None, 0).text


def load_explainer(made: Provenance) -> "Explainer":
    model = made.open()

    from mtcore.explain.explainer import Explainer
    from mtcore.pipeline.fixes import Fix

    return Explainer(model, rescore=made.rescore, fixes=[Fix(*it) for it in made.fixes])


def _cause(diagnosis: Diagnosis) -> Cause:
    """Of several things that the target lacks, the first in the order of `Lack` names the cause."""
    lacks = {gap.lack for gap in diagnosis.gaps}
    kind: str = next((it for it in Lack if it in lacks), diagnosis.verdict)
    if kind == Verdict.BEST:  # The explainer sees no difference in white space.
        return Cause(str(Lack.WRITING), "The words are the same; their spacing is chosen after the search.")
    words = dict.fromkeys(gap.source for gap in diagnosis.gaps if gap.lack is Lack.UNKNOWN_WORD)
    culprit = next((it for it in diagnosis.blamed if it.count), None) if kind in _FAULTS_OF_RULES else None
    return Cause(str(kind), diagnosis.summary, tuple(words), culprit)


def _rules_at(steps: Sequence[Step], spans: Spans) -> Iterator[Rule]:
    """The innermost ones that cover any of these words, or the place of an omission."""
    for step in steps:
        first, last = step.target_span
        if any(first < max(end, start + 1) and start < last for start, end in spans):
            yield from list(_rules_at(step.children, spans)) or [step.rule]


def _entries(case: Case, found: Explanation) -> Iterator[tuple[str, str]]:
    for gap in found.diagnosis.gaps if found.diagnosis else ():
        if gap.lack in _LEXICAL and gap.source and gap.target:
            yield gap.source, gap.target
    error = case.error
    source = error.source_spans or likely_source(error, case.source, found.links)
    target = solid(error.post_edit_spans)
    if len(source) == len(target) == 1 and len(error.mt_spans) < 2:
        yield excerpt(case.source, source), excerpt(case.post_edit, error.post_edit_spans)
