"""The settings of rescoring."""

from pydantic import Field

from mtcore.base.settings import Section


class Rescore(Section):
    enabled: bool = True
    k_best: int = Field(100, ge=2, le=5000)
    history: int = Field(4, ge=1, le=10)
    source_window: int = Field(5, ge=0, le=21)
    epochs: int = Field(4, ge=1)
