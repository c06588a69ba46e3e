"""The report as a value. Its field names are the keys of the JSON format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mtcore.base.bootstrap import Difference
from workbench.analysis.agreement import AgreementReport
from workbench.analysis.causes.counts import Attribution, Causes
from workbench.analysis.examples import Disputes, Finder
from workbench.analysis.intervals import Rate
from workbench.analysis.ledger import Ledger
from workbench.analysis.preferences import PreferenceReport, Votes
from workbench.analysis.profile import Correction, Part, Profile
from workbench.analysis.sampling import Sampling, Time
from workbench.analysis.topics.survey import TopicReport

FIGURES = ("errors_per_sentence", "errors_per_100_words", "mqm", "hter", "bleu", "chrf", "ter")


class Sentence(NamedTuple):
    segment: int
    source: str
    mt: str


@dataclass(frozen=True)
class SystemReport(Profile):
    """None stands where there is no basis for a figure."""

    segments: int
    skipped: int
    unconfirmed: int
    flagged: dict[str, int]
    """The segments with each flag, such as a bad source."""
    judges: list[str]
    errors_per_sentence: float | None
    errors_per_100_words: float | None
    mqm: float | None
    hter: float | None
    bleu: float | None
    chrf: float | None
    ter: float | None
    rates: dict[str, Rate]
    """The seven figures above with their intervals."""
    scores: dict[str, Rate]
    """The mean of each imported score."""
    signatures: dict[str, str]
    sampling: Sampling | None
    time: Time | None
    longest_without_error: Sentence | None
    corrections: dict[str, list[Correction]]
    breakdowns: dict[str, dict[str, Part]]
    by_segment: list[dict[str, float | None]] | None
    causes: Causes | None
    learned: list[int]
    """The segments that its training data or its fixes came from."""


class Contest(NamedTuple):
    """One figure of several systems, on the segments that all of them have it for."""

    segments: int
    values: dict[str, Rate]
    differences: dict[str, Difference]
    """From the first system of `values`."""


@dataclass(frozen=True)
class Comparison:
    figures: dict[str, Contest]
    profiles: dict[str, Profile]
    """Over the segments that were judged for every system that has judgments."""


class Evidence(NamedTuple):
    """Where the examples of each count are looked up."""

    ledger: Ledger
    judged: Mapping[str, Finder]
    compared: Mapping[str, Finder]
    estimated: Mapping[str, Finder]
    disputes: Disputes
    votes: Votes
    attributions: Mapping[str, Attribution | None]


@dataclass(frozen=True)
class Report:
    study: str
    languages: str
    taxonomy: str
    segments: int
    sample: int | None
    filters: Mapping[str, Sequence[str]]
    systems: dict[str, SystemReport]
    comparison: Comparison | None
    estimates: dict[str, Profile]
    """From the references, for the systems that nobody has judged."""
    agreement: AgreementReport | None
    preferences: PreferenceReport | None
    topics: TopicReport | None
    evidence: Evidence = field(repr=False, compare=False)
