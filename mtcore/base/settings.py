"""Settings as users type them."""

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

ANY_CASE = BeforeValidator(lambda value: value.lower() if isinstance(value, str) else value)


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: object) -> object:
        """Names may be in any letter case and have hyphens, and a section may be left empty."""
        if not isinstance(given, dict):
            return {} if given is None else given
        return {str(name).lower().replace("-", "_"): value for name, value in given.items()}
