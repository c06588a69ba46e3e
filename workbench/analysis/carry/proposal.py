"""The judgment that a new output opens with."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from workbench.analysis.carry.fates import Fate, Sequel
from workbench.analysis.carry.trace import Trace
from workbench.edits.diff import within
from workbench.edits.mixtures import Place, follows_from, spell
from workbench.edits.tokens import Token, span_of
from workbench.records import Error, Judgment, Spans, Status
from workbench.study import Study


class Carried(NamedTuple):
    judgment: Judgment
    """Of status `carried`, with the persisting errors tagged, and corrected in its post-edit."""
    origin: Judgment
    """The confirmed judgment that it comes from."""
    fates: tuple[Fate, ...]
    """Of each of the origin's errors."""
    new_wording: Spans
    """What the judge has not seen, in the output. An empty span is where words were dropped."""
    new_in_post_edit: Spans
    """The same in the carried post-edit."""


def carry_in(
    study: Study, segment: int, mt: str, judge: str, systems: Collection[str] = ()
) -> Carried | None:
    """`carry` from the study's judgments, for a judge who is at work on `systems`, or on all."""
    outputs = study.outputs_of_segment(segment)
    own_work = {output.text for name, output in outputs.items() if not systems or name in systems}
    return carry(study.judgments.current(segment), mt, judge, own_work)


def carry(
    judgments: Iterable[Judgment], mt: str, judge: str, own_work: Collection[str] = ()
) -> Carried | None:
    """From whichever confirmed judgment of the segment leaves the least to read. None if there is none.

    The judge's own come first. Another judge's are passed over for `mt` and the other texts in `own_work`,
    on which the judges must stay independent.
    """
    confirmed = [it for it in judgments if it.status is Status.CONFIRMED and it.mt != mt]
    others = [it for it in confirmed if it.mt not in own_work]
    origins = [it for it in confirmed if it.judge == judge] or [it for it in others if it.settled] or others
    if not origins:
        return None
    sequels = [(Sequel(it.mt, it.post_edit, it.errors, mt), it) for it in origins]

    def effort(candidate: tuple[Sequel, Judgment]) -> tuple[int, float]:
        sequel, origin = candidate
        age = -origin.revision.time.timestamp() if origin.revision else 0
        return sum(len(run) or 1 for run in sequel.unseen), age

    return _propose(*min(sequels, key=effort), judge)


def _propose(sequel: Sequel, origin: Judgment, judge: str) -> Carried:
    trace, fates = sequel.trace, tuple(it.fate for it in sequel.followed)
    persisting = [index for index, fate in enumerate(fates) if fate is Fate.PERSISTING]
    places, starts = _corrected(sequel.trace, dict(edit for it in sequel.followed for edit in it.edits))
    post_edit, tokens = spell(sequel.output, sequel.post_edit, places)

    def carried(index: int) -> Error:
        error, spans = origin.errors[index], []
        for span in error.post_edit_spans if sequel.edits[index] else ():
            words = within(trace.new, span)
            if inside := [at for at, (_, new) in enumerate(places) if new is not None and new in words]:
                spans.append(span_of(tokens, range(inside[0], inside[-1] + 1)))
        if any(start == end for start, end in error.post_edit_spans):
            removals = (starts[step] for step in sequel.edits[index] if not trace.steps[step].new)
            spans += [span_of(tokens, range(at, at)) for at in removals]
        return replace(error, mt_spans=sequel.followed[index].spans, post_edit_spans=tuple(sorted(spans)))

    errors = tuple(sorted(map(carried, persisting), key=lambda error: error.mt_spans))
    # Flags are about the segment.
    flags = {"flags": origin.extra["flags"]} if origin.extra.get("flags") else {}
    only_marked = errors and post_edit == sequel.output
    judgment = Judgment(
        origin.segment,
        sequel.output,
        judge,
        Status.CARRIED,
        None if only_marked else post_edit,
        errors,
        extra=flags,
    )
    new_wording = tuple(span_of(trace.output, run) for run in sequel.unseen)
    return Carried(judgment, origin, fates, new_wording, _moved(sequel.unseen, places, tokens))


def _corrected(trace: Trace, edits: dict[int, range]) -> tuple[list[Place], dict[int, int]]:
    """The output's tokens with these steps' edits made, and where in them each edit starts."""
    following = [index for index in range(len(trace.steps)) if follows_from(trace.steps, index) in edits]
    edits = {index: it[1] for index in following if (it := trace.edit(index)) and not it[0]} | edits
    in_post_edit = {at: new for (_, new), at in trace.matched()}
    places: list[Place] = []
    starts, done = {}, 0
    for index, where in sorted(edits.items(), key=lambda edit: (edit[1].start, edit[0])):
        places += [(at, in_post_edit.get(at)) for at in range(done, where.start)]
        starts[index], done = len(places), max(done, where.stop)
        places += [(None, at) for at in trace.steps[index].new]
    return places + [(at, in_post_edit.get(at)) for at in range(done, len(trace.output))], starts


def _moved(runs: Iterable[range], places: Sequence[Place], tokens: Sequence[Token]) -> Spans:
    kept = [(old, at) for at, (old, _) in enumerate(places) if old is not None]
    spans = []
    for run in runs:
        start = next((at for old, at in kept if old >= run.start), len(places))
        stop = max((at + 1 for old, at in kept if old in run), default=start)
        spans.append(span_of(tokens, range(start, stop)))
    return tuple(spans)
