"""From a finding to the categories of any taxonomy, by their facets or their MQM mapping."""

from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from workbench.edits.suggest.words import Finding
from workbench.taxonomy import Category, Taxonomy

_FUNCTION_WORDS = {"preposition", "determiner", "connective", "other"}
_MQM = {
    "wrong": "accuracy/mistranslation",
    "missing": "accuracy/omission",
    "added": "accuracy/addition",
    "inflection": "fluency/grammar",
    "reordering": "fluency/grammar",
    "unknown": "accuracy/untranslated text",
    "casing": "fluency/spelling",
    "spelling": "fluency/spelling",
    "muddle": "accuracy/mistranslation",
    "terminology": "terminology/inappropriate for context",
    "hallucination": "accuracy/addition",
    "repetition": "accuracy/addition",
    "commentary": "accuracy/addition",
    "language": "non-translation!",
}
# What to settle for in a taxonomy that lacks an operation or a word class.
_BROADER_OPERATION = {
    **dict.fromkeys(("hallucination", "repetition", "commentary"), "added"),
    **dict.fromkeys(("inflection", "unknown", "spelling", "terminology", "muddle"), "wrong"),
    "casing": "spelling",
    "language": "unknown",
}
_BROADER_CLASS = {"name": "noun", "number": "noun", "NP": "noun", "phrasal verb": "verb"}
_FITS = 10


class Chooser:
    def __init__(self, taxonomy: Taxonomy) -> None:
        self.taxonomy = taxonomy
        self._best: dict[Finding, str | None] = {}

    def best(self, finding: Finding) -> str | None:
        """The name of the category that fits best, if any does."""
        if finding not in self._best:
            category = max(self.taxonomy.categories, key=lambda it: _fit(it, finding))
            self._best[finding] = category.name if _fit(category, finding) >= _FITS else None
        return self._best[finding]

    def ranked(self, findings: Sequence[Finding]) -> list[str]:
        """All names: each finding's category, then the others by how near they are to the first."""
        rest = sorted(self.taxonomy.categories, key=lambda it: -_nearness(it, findings[0]))
        return list(dict.fromkeys([*filter(None, map(self.best, findings)), *(it.name for it in rest)]))


def _mqm_path(finding: Finding) -> list[str]:
    if finding.word_class == "punctuation":
        return ["fluency", "punctuation"]
    if finding.word_class in _FUNCTION_WORDS and finding.operation != "unknown":
        return ["fluency", "grammar"]
    return _MQM[finding.operation].split("/")


def _fit(category: Category, finding: Finding) -> float:
    """At least `_FITS` where the category may be suggested."""
    wanted = _mqm_path(finding)
    path = [step.strip() for step in (category.mqm or category.name).casefold().split("/")]
    by_mqm = 0.0
    if path == wanted or path == wanted[-1:]:
        by_mqm = 30
    elif shared := Prefix.similarity(path, wanted):
        by_mqm = 14 if shared == len(path) else 12 if shared == len(wanted) else 2
    if category.word_class == finding.word_class:
        by_class = 8
    elif category.word_class is None:
        by_class = 4
    elif category.word_class == _BROADER_CLASS.get(finding.word_class or ""):
        by_class = 6
    else:
        return by_mqm / 10 + 4 * (category.operation == finding.operation)
    if category.operation == finding.operation:
        return 40 + by_class + by_mqm / 10
    if category.operation is None:
        named = category.word_class is not None
        return max(by_mqm + by_class / 10, 32 * named, _FITS * (path == ["other"]))
    if category.operation == _BROADER_OPERATION.get(finding.operation):
        return 16 + by_class + by_mqm / 10
    return by_mqm / 3 + by_class / 10


def _nearness(category: Category, finding: Finding) -> float:
    """A judge most often keeps the shape of the edit, and disputes its class or its cause."""
    replaces = {finding.operation, category.operation} <= {"wrong", "inflection", "unknown", "spelling"}
    same_class = category.word_class == finding.word_class and category.word_class is not None
    always_near = category.operation in ("style", "terminology", "muddle")
    return (
        _fit(category, finding) / 10
        + 2 * (category.operation == finding.operation)
        + replaces * (1 + 3 * same_class)
        + 2.5 * always_near
    )
