"""The comparison as a value. Its field names are the keys of the JSON format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from workbench.analysis.versions.changes import Regression
from workbench.analysis.versions.evidence import Evidence
from workbench.analysis.versions.rates import Shift
from workbench.analysis.versions.references import References


class Segments(NamedTuple):
    shared: int
    """Those that both versions have translated."""
    missing: int
    """Those that only the old one has."""
    changed: int
    changed_unjudged: int
    """Those whose new output nobody has judged."""
    old_judged: int
    """The old version's judged sample."""
    old_judged_changed: int
    old_judged_waiting: int
    """Of the changed ones in it, those whose new output nobody has judged."""
    tested: int
    """All of the sample, a random part of it, or none."""
    skipped: int
    """Left out of the sample, since a judge skipped the new output."""


class CategoryChange(NamedTuple):
    fixed: float
    persisting: float
    changed: float
    new: float
    rate: Shift | None


class Pair(NamedTuple):
    """A segment's two outputs, with their errors or their chrF."""

    segment: int
    old: str
    new: str
    old_score: float
    new_score: float


class Extremes(NamedTuple):
    improved: list[Pair]
    damaged: list[Pair]


class Learned(NamedTuple):
    """A segment that is no test."""

    segment: int
    why: str
    old: str
    new: str


class LeftOut(NamedTuple):
    """What a compared version's training data or fixes came from. It is in no other figure."""

    segments: list[Learned]
    errors: dict[str, float]
    """What became of the old version's errors there."""


class Trend(NamedTuple):
    """Errors for a segment of the old version's sample, by version. None until that version is judged."""

    errors: dict[str, float | None]
    categories: dict[str, dict[str, float | None]]


@dataclass(frozen=True)
class VersionComparison:
    """None stands where there is no basis for a figure."""

    study: str
    languages: str
    old: str
    new: str
    verdict: str | None
    """`better`, `worse` or `no clear difference`, by the errors that judges confirmed."""
    summary: str
    segments: Segments
    errors: dict[str, float]
    rate: Shift | None
    mqm: Shift | None
    categories: dict[str, CategoryChange]
    regressed: int
    regressions: list[Regression]
    by_errors: Extremes
    by_chrf: Extremes
    trend: Trend | None
    settings: dict[str, Mapping[str, Any]]
    """Those that differ, each by version."""
    in_training: dict[str, list[int]]
    """For each version that knows, the segments that were in its training data."""
    from_fixes: dict[str, list[int]]
    """For each version with fixes, the segments that they were made on."""
    left_out: LeftOut
    references: References | None
    evidence: Evidence = field(repr=False, compare=False)
