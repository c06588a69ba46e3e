"""The settings of rescoring."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from mtcore.base.settings import ANY_CASE, Section
from mtcore.rescore.neural.settings import Neural


def feature_name(typed: str) -> str:
    """A name may be typed in any letter case, and with spaces or underscores."""
    return "-".join(typed.lower().replace("_", " ").split())


class Rescore(Section):
    enabled: bool = True
    variants: int = Field(32, ge=0, le=1000)  # That the networks score, to steer the search.
    finalists: int = Field(4, ge=1, le=5000)  # The list that is rescored after steering,
    k_best: int = Field(100, ge=2, le=5000)  # and without it.
    features: list[str] = Field(["ngram-consensus"])
    combiner: Annotated[Literal["best", "linear", "network"], ANY_CASE] = "best"
    neural: Neural = Neural()

    @field_validator("features", mode="before")
    @classmethod
    def _as_names(cls, given: object) -> object:
        """The names may also stand on one line."""
        names = given.split(",") if isinstance(given, str) else given or []
        if not isinstance(names, list):
            return given
        return list(dict.fromkeys(filter(None, (feature_name(str(name)) for name in names))))
