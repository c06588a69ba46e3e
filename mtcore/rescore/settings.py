"""The settings of rescoring."""

from pydantic import Field

from mtcore.base.settings import Section
from mtcore.rescore.neural.settings import Neural


class Rescore(Section):
    enabled: bool = True
    k_best: int = Field(100, ge=2, le=5000)
    neural: Neural = Neural()
