"""What became of each error of a judgment in a new output."""

from collections.abc import Iterable, Sequence, Set
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from workbench.analysis.carry.trace import Trace
from workbench.edits.diff import find_edits, keys, within
from workbench.edits.errors import edits_of, excerpt
from workbench.edits.tokens import span_of, tokenise
from workbench.records import Error, Spans

# A long error persists though a word in it has changed.
_LONG = 4
_MOSTLY = 0.75


class Fate(StrEnum):
    FIXED = "fixed"
    """The judge's correction is there."""
    PERSISTING = "persisting"
    """The same wrong words are there."""
    CHANGED = "changed"
    """Neither is, so a judge must look."""


class Followed(NamedTuple):
    fate: Fate
    spans: Spans = ()
    """Where the new output has the wrong words, or the correction."""
    edits: tuple[tuple[int, range], ...] = ()
    """If it persists: each step that corrects it, and the output's tokens that this replaces."""


class Sequel:
    """A judged translation's errors, followed into a new output."""

    def __init__(self, mt: str, post_edit: str | None, errors: Sequence[Error], output: str) -> None:
        self.mt, self.errors, self.output = mt, errors, output
        self.post_edit = mt if post_edit is None else post_edit

    @cached_property
    def trace(self) -> Trace:
        return Trace(self.mt, self.post_edit, self.errors, self.output)

    @cached_property
    def edits(self) -> list[list[int]]:
        """The steps of each error's edits."""
        steps = {step.edit: index for index, step in enumerate(self.trace.steps) if step.edit}
        edits = list(steps)
        owned = (edits_of(error, edits) for error in self.errors)
        return [[steps[it] for it in own if not it.incidental] or [steps[it] for it in own] for own in owned]

    @cached_property
    def followed(self) -> list[Followed]:
        """One for each error."""
        if self.output == self.mt:
            return [Followed(Fate.PERSISTING, error.mt_spans) for error in self.errors]
        followed, claimed = [], dict[int, int]()
        for index in range(len(self.errors)):
            found = self._exactly(index) or self._mostly(index)
            # One word of the output cannot stand for two edits.
            if found and any(claimed.setdefault(at, step) != step for step, it in found.edits for at in it):
                found = None
            followed.append(found or Followed(Fate.CHANGED))
        return followed

    @cached_property
    def unseen(self) -> list[range]:
        """The output's tokens that need a judge: new wording, and what is left of the changed errors."""
        if self.output == self.mt:
            return []
        trace, doubtful = self.trace, list(self.trace.unseen())
        changed = [
            it for it, found in zip(self.errors, self.followed, strict=True) if found.fate is Fate.CHANGED
        ]
        old = {at for error in changed for span in error.mt_spans for at in within(trace.old, span)}
        new = {at for error in changed for span in error.post_edit_spans for at in within(trace.new, span)}
        doubtful += [range(at, at + 1) for (i, j), at in trace.matched() if i in old or j in new]
        runs: list[range] = []
        for run in sorted(doubtful, key=lambda run: (run.start, run.stop)):
            if runs and run.start <= runs[-1].stop:
                runs[-1] = range(runs[-1].start, max(run.stop, runs[-1].stop))
            else:
                runs.append(run)
        return runs

    def is_undisturbed(self, index: int) -> bool:
        """Whether no new wording adjoins the error, which might have made its words right."""
        places = [within(self.trace.output, span) for span in self.followed[index].spans]
        return not any(it.start <= run.stop and run.start <= it.stop for it in places for run in self.unseen)

    def _exactly(self, index: int) -> Followed | None:
        error, own, trace = self.errors[index], self.edits[index], self.trace
        if self.output == self.post_edit and (own or _is_respaced(error, self.mt, self.post_edit)):
            return Followed(Fate.FIXED, error.post_edit_spans)
        found = [it for step in own if (it := trace.edit(step))]
        made = {is_made for is_made, _ in found}
        if len(found) < len(own) or len(made) > 1:
            return None
        places = [where for _, where in found]
        if True in made:
            return Followed(Fate.FIXED, self._spans(places))
        marked = [where for span in error.mt_spans if (where := trace.span(span)) is not None]
        if len(marked) < len(error.mt_spans) or not (marked or own):
            return None
        spans = self._spans(marked or places)
        if not own and excerpt(self.output, spans) != excerpt(self.mt, self._whole_words(error.mt_spans)):
            return None  # A mark may be about case or spacing.
        return Followed(Fate.PERSISTING, spans, tuple(zip(own, places, strict=True)))

    def _mostly(self, index: int) -> Followed | None:
        own, trace = self.edits[index], self.trace
        wrong = {at for step in own for at in trace.steps[step].old}
        places = [where for step in own if (where := trace.around(step)) is not None]
        if len(wrong) < _LONG or len(places) < len(own):
            return None
        kept = sum(old in wrong for (old, _), _ in trace.matched())
        if kept < _MOSTLY * max(len(wrong), sum(map(len, places))):
            return None
        in_one_piece = len(self.errors[index].mt_spans) == 1
        spans = self._spans([range(places[0].start, places[-1].stop)] if in_one_piece else places)
        return Followed(Fate.PERSISTING, spans, tuple(zip(own, places, strict=True)))

    def _spans(self, places: Iterable[range]) -> Spans:
        return tuple(span_of(self.trace.output, where) for where in places)

    def _whole_words(self, spans: Spans) -> Spans:
        return tuple(span_of(self.trace.old, within(self.trace.old, span)) for span in spans)


def may_persist(mt: str, spans: Spans, words: Set[str]) -> bool:
    """A quick look, with no trace: a short error cannot persist in `words` that lack all its own keys."""
    tokens = tokenise(mt)
    places = [within(tokens, span) for span in spans]
    wrong = keys(tokens[at] for place in places for at in place)
    return not (all(places) and 0 < len(wrong) < _LONG and words.isdisjoint(wrong))


def is_fully_edited(mt: str, post_edit: str, errors: Sequence[Error]) -> bool:
    """Whether each marked error was edited, so that the judge has vouched for the post-edit."""
    edits = find_edits(mt, post_edit, errors) if errors else ()
    return all(edits_of(it, edits) or _is_respaced(it, mt, post_edit) for it in errors)


def _is_respaced(error: Error, mt: str, post_edit: str) -> bool:
    """Whether its correction is one of whitespace alone, which is no word edit."""
    old, new = excerpt(mt, error.mt_spans), excerpt(post_edit, error.post_edit_spans)
    return bool(error.post_edit_spans) and old != new and "".join(old.split()) == "".join(new.split())
