"""The values that every layer passes around.

Spans are code-point offsets into the unchanged text, end exclusive. None means that there is no such
text, which differs from an empty one.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, NamedTuple

from mtcore.text.languages import LanguagePair
from mtcore.text.spans import Span as Span

Spans = tuple[Span, ...]
Link = tuple[Span, Span]
"""A piece of the source, and the piece of the output that translates it."""

BAD_SOURCE, BAD_REFERENCE = "bad source", "bad reference"
"""Flags of a judgment."""

PLACEHOLDER = re.compile(r"</[0-9]{1,4}>|<[0-9]{1,4}/?>")
"""What stands for an inline tag in a text: `<1>` and `</1>` around words, or `<2/>` alone."""


class Status(StrEnum):
    DRAFT = "draft"
    SUGGESTED = "suggested"
    CARRIED = "carried"
    SKIPPED = "skipped"
    CONFIRMED = "confirmed"
    WITHDRAWN = "withdrawn"
    """Takes the earlier revisions back. It is seen only in a judgment's history."""

    @property
    def is_verdict(self) -> bool:
        """Whether the judge has had the last word."""
        return self in (Status.CONFIRMED, Status.SKIPPED)


@dataclass(frozen=True, slots=True)
class Segment:
    number: int
    source: str
    references: tuple[str | None, ...] = ()
    document: str | None = None
    domain: str | None = None


class Lesson(StrEnum):
    """How a version may know a segment beforehand, which makes it no test. These are keys of an origin."""

    TRAINING = "in_training"
    FIX = "from_fixes"

    @property
    def label(self) -> str:
        return "trained on" if self is Lesson.TRAINING else "fixed here"


@dataclass(frozen=True, slots=True)
class System:
    """A system, or one version of it. `origin` says how its outputs were made."""

    name: str
    added: datetime
    origin: Mapping[str, Any]

    def learned(self, how: Lesson) -> list[int] | None:
        """The numbers of the segments that it has learned from in this way, if it knows."""
        numbers = self.origin.get(how)
        return [it for it in numbers if isinstance(it, int)] if isinstance(numbers, list) else None


@dataclass(frozen=True, slots=True)
class Output:
    text: str
    links: tuple[Link, ...] = ()


@dataclass(frozen=True, slots=True)
class Error:
    """One error, of any number of words. A missing word has an empty MT span at its place."""

    category: str | None
    """The category's name, or None while the error waits for its tag."""
    mt_spans: Spans = ()
    post_edit_spans: Spans = ()
    source_spans: Spans = ()
    severity: str | None = None
    note: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)


class Revision(NamedTuple):
    id: str
    parent: str | None
    time: datetime


@dataclass(frozen=True, slots=True)
class Judgment:
    """What one judge says about one output text of one segment. Equal content compares equal."""

    segment: int
    mt: str
    judge: str
    status: Status = Status.CONFIRMED
    post_edit: str | None = None
    errors: tuple[Error, ...] = ()
    system: str | None = None
    """The system that an imported rating was given for. It prevails there."""
    settled: bool = False
    """Whether it ends a disagreement, and so counts in place of the other judges'."""
    note: str | None = None
    seconds: float | None = None
    keystrokes: int | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)
    revision: Revision | None = field(default=None, compare=False)


class Outcome(StrEnum):
    """How the first system of a pair did against the second."""

    BETTER = "better"
    TIE = "tie"
    WORSE = "worse"


class Preference(NamedTuple):
    """One judge's choice between two systems' outputs of a segment."""

    segment: int
    judge: str
    first: str
    second: str
    outcome: Outcome | None
    """None withdraws the parent."""
    ranking: str | None = None
    """Shared by the pairs that come from one ranking of several outputs."""
    seconds: float | None = None
    id: str = ""
    parent: str | None = None
    """The preference that this one takes the place of."""
    time: datetime | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """What file formats read and write: a segment, perhaps with an output, perhaps with a judgment."""

    segment: Segment
    system: str | None = None
    output: Output | None = None
    judgment: Judgment | None = None
    languages: LanguagePair | None = None
    place: str = field(default="", compare=False)
    """The file and line that it came from, for messages."""
    scores: Mapping[str, float] = field(default_factory=dict)
    """Of the output, by metric."""
    history: tuple[Judgment, ...] = ()
    """Revisions in this segment that no record shows as its judgment."""


class Original(NamedTuple):
    """An imported XLIFF file, kept so that post-edits can be written back into it."""

    name: str
    content: bytes
    segments: tuple[int, ...]
    """The number of each of its units."""
    system: str | None
    """The system whose outputs are its targets."""
