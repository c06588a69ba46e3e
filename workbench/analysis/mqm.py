"""The MQM penalty, with the weights of the WMT evaluations."""

from workbench.taxonomy import Category

SEVERITIES = {"critical": 5.0, "major": 5.0, "minor": 1.0, "neutral": 0.0}


def penalty(category: Category, severity: str) -> float | None:
    """None if the severity is not one of MQM's."""
    if severity not in SEVERITIES:
        return None
    if _kind(category).startswith("non-translation"):
        return 25.0
    if _kind(category) == "fluency/punctuation" and severity == "minor":
        return 0.1
    return SEVERITIES[severity]


def is_excused(category: Category) -> bool:
    """Whether a mark of this category is no error of the system's."""
    kind = _kind(category)
    return kind.startswith(("source issue", "source error")) or kind.endswith("creative reinterpretation")


def _kind(category: Category) -> str:
    return (category.mqm or category.name).casefold().replace("_", " ")
