"""The cause of an error as the study keeps it, under a digest of all that it depends on."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from mtcore.explain.values import Lack, Verdict
from workbench.engines.provenance import Provenance
from workbench.records import Error, Judgment, Spans
from workbench.study import Study
from workbench.study.causes import Cause as Cause
from workbench.study.causes import read_causes, write_causes
from workbench.study.statistics import digest

UNCORRECTED, UNEXPLAINED = "not corrected", "not explained"
DEFINITE = (*map(str, Lack), str(Verdict.MODEL_ERROR), str(Verdict.SEARCH_ERROR))
KINDS = (*DEFINITE, str(Verdict.GAVE_UP), UNCORRECTED, UNEXPLAINED)


class Case(NamedTuple):
    """One of the errors of an output, or with no `position` the output alone."""

    source: str
    mt: str
    post_edit: str
    errors: tuple[Error, ...] = ()
    position: int | None = None

    @classmethod
    def all_of(cls, source: str, judgment: Judgment) -> list[Self]:
        mt, errors = judgment.mt, judgment.errors
        post_edit = mt if judgment.post_edit is None else judgment.post_edit
        return [cls(source, mt, post_edit, errors, at) for at in range(len(errors))]

    @property
    def error(self) -> Error:
        return Error(None) if self.position is None else self.errors[self.position]

    @property
    def key(self) -> int:
        return key(self.source, self.mt, self.post_edit, self.error.mt_spans, self.error.post_edit_spans)


def key(source: str, mt: str, post_edit: str | None, mt_spans: Spans, post_edit_spans: Spans) -> int:
    """An error keeps its cause when it is retagged."""
    return digest(source, mt, mt if post_edit is None else post_edit, mt_spans, post_edit_spans)


def load_causes(study: Study, made: Provenance) -> dict[int, Cause]:
    return {error: cause for (_, error), cause in read_causes(study, made.identity).items()}


def store_causes(study: Study, made: Provenance, causes: Iterable[tuple[Case, Cause]]) -> None:
    write_causes(study, {(made.identity, case.key): cause for case, cause in causes})
