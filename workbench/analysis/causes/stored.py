"""The cause of an error as the study keeps it, under a digest of all that it depends on."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import msgspec

from mtcore.explain.values import Lack, Rule, Verdict
from workbench.engines.provenance import Provenance
from workbench.records import Error, Judgment, Spans
from workbench.study import Study
from workbench.study.statistics import digest
from workbench.study.verdicts import read_statistics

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


class Cause(msgspec.Struct, frozen=True):
    kind: str
    """One of KINDS."""
    summary: str
    unknown_words: tuple[str, ...] = ()
    culprit: Rule | None = None
    """The learned rule that is likeliest to blame."""


def key(source: str, mt: str, post_edit: str | None, mt_spans: Spans, post_edit_spans: Spans) -> int:
    """An error keeps its cause when it is retagged."""
    return digest(source, mt, mt if post_edit is None else post_edit, mt_spans, post_edit_spans)


def load_causes(study: Study, made: Provenance) -> dict[int, Cause]:
    decode = msgspec.json.Decoder(Cause).decode
    return {at: decode(stored) for at, stored in read_statistics(study, _shelf(made)).items()}


def store_causes(study: Study, made: Provenance, causes: Iterable[tuple[Case, Cause]]) -> None:
    study.statistics.store(_shelf(made), {case.key: msgspec.json.encode(it) for case, it in causes})


def _shelf(made: Provenance) -> str:
    return f"causes {made.identity}"
