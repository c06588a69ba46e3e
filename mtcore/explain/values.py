"""What an explanation holds. Spans are code-point offsets into the line and its translation."""

from dataclasses import dataclass, field
from enum import StrEnum

from mtcore.text.spans import Span


class Verdict(StrEnum):
    """Why a target is not the output. Of several sentences in a line, the last named prevails."""

    BEST = "best"
    SEARCH_ERROR = "search error"
    MODEL_ERROR = "model error"
    GAVE_UP = "gave up"
    UNREACHABLE = "unreachable"


class Lack(StrEnum):
    """What makes a target unreachable."""

    UNKNOWN_WORD = "unknown word"
    MISSING_RULE = "missing rule"
    PRUNED_RULE = "pruned rule"  # The training text has it, but the table did not keep it.
    BLOCKED_RULE = "blocked rule"
    ORDER = "missing reordering"
    WRITING = "writing"  # The words are the same; spacing, capitals and quotes are chosen afterwards.


@dataclass(frozen=True)
class Rule:
    """Its sides are tokens with spaces between them, and slots are written `[1]`, `[2]`, `[3]`."""

    source: str
    target: str
    label: str
    slot_labels: tuple[str, ...]
    id: str
    """The same in every model."""
    count: int
    """In the training text. It is 0 for glue, a copied word or a fix, which cannot be blocked."""


@dataclass(frozen=True)
class Step:
    """A rule in a derivation."""

    rule: Rule
    source_span: Span
    target_span: Span
    features: dict[str, float]
    """What the step adds to each feature, where that is not 0."""
    score: float
    children: tuple["Step", ...]


@dataclass(frozen=True)
class Part:
    """One feature's share of a score, or of the difference between two."""

    name: str
    value: float
    score: float


@dataclass(frozen=True)
class Alternative:
    text: str
    score: float


@dataclass(frozen=True)
class Gap:
    """A piece of the target that the model has no way to make."""

    lack: Lack
    source: str
    """As it stands in the line."""
    target: str
    source_span: Span


@dataclass(frozen=True)
class Diagnosis:
    verdict: Verdict
    summary: str
    """One sentence."""
    blamed: list[Rule] = field(default_factory=list)
    """The rules that made the words which the target changes, the likeliest culprit first."""
    gaps: list[Gap] = field(default_factory=list)
    """If it is unreachable."""
    margin: float | None = None
    """The target's score less the output's, if it can be derived."""
    decided_by: list[Part] = field(default_factory=list)
    """The parts of the margin, the largest first."""
    derivations: list[Step] = field(default_factory=list)
    """The target's, for each sentence that differs from the output. Their target spans are in the target."""


@dataclass(frozen=True)
class Explanation:
    source: str
    text: str
    score: float
    parts: list[Part]
    """They add up to the score."""
    derivations: list[Step]
    """One for each sentence of the line."""
    links: list[tuple[Span, Span]]
    runners_up: list[Alternative]
    before_rescoring: str | None
    """The search's own choice, if rescoring took another."""
    diagnosis: Diagnosis | None


@dataclass(frozen=True)
class Example:
    """A training pair that a rule came from."""

    corpus: str
    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]
    """Between the tokens."""
    source_words: tuple[int, int] | None
    """The tokens that the rule covers, if they can be told."""
    target_words: tuple[int, int] | None
