"""The MQM penalty, with the weights of the WMT evaluations."""

from collections.abc import Iterable

from workbench.analysis.counts import weighted
from workbench.records import Error
from workbench.study.contents import Row
from workbench.taxonomy import Taxonomy

_SEVERITIES = {"critical": 5.0, "major": 5.0, "minor": 1.0, "neutral": 0.0}


def mqm_penalty(rows: Iterable[Row], taxonomy: Taxonomy) -> float | None:
    """The mean for a judged segment. None while there is none, or an error has no known severity."""
    kinds = {category.name: (category.mqm or category.name).casefold() for category in taxonomy.categories}
    total = segments = 0.0
    for judgment, weight in weighted(rows):
        segments += weight
        for error in judgment.errors:
            penalty = _penalty(error, kinds.get(error.category or "", ""))
            if penalty is None:
                return None
            total += weight * penalty
    return total / segments if segments else None


def _penalty(error: Error, kind: str) -> float | None:
    severity = (error.severity or "").casefold()
    if severity not in _SEVERITIES:
        return None
    if kind.startswith("non-translation"):
        return 25.0
    if kind.startswith("source") or kind.endswith("creative reinterpretation"):
        return 0.0
    if kind == "fluency/punctuation" and severity == "minor":
        return 0.1
    return _SEVERITIES[severity]
