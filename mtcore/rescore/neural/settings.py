"""Which neural models to train, and how."""

import re
from typing import Annotated, Literal

from pydantic import Field, field_validator

from mtcore.base.settings import ANY_CASE, Section

Order = Literal["left-to-right", "right-to-left", "both"]


class Trained(Section):
    """What all the models have that are trained here."""

    width: int | None = Field(None, ge=16, le=2048, multiple_of=16)  # By default, to suit the text.
    epochs: int = Field(8, ge=1)
    words: int | None = Field(None, ge=1)
    minutes: float = Field(85.0, gt=0)
    ensemble: int = Field(1, ge=1, le=16)
    seed: int = Field(0, ge=0, lt=2**31)

    @property
    def reads_source(self) -> bool:
        return False


class FeedForward(Trained):
    kind: Literal["feedforward"] = "feedforward"
    history: int = Field(4, ge=1, le=10)
    source_window: int = Field(0, ge=0, le=21)

    @property
    def reads_source(self) -> bool:
        return self.source_window > 0


class Dependency(Trained):
    kind: Literal["dependency"] = "dependency"


class Recurrent(Trained):
    kind: Literal["recurrent"] = "recurrent"
    order: Annotated[Order, ANY_CASE] = "left-to-right"


class EncoderDecoder(Trained):
    kind: Literal["lstm", "convolutional", "attention"]
    order: Annotated[Order, ANY_CASE] = "both"
    inverse: bool = False
    layers: int = Field(3, ge=1, le=12)

    @property
    def reads_source(self) -> bool:
        return True


class Pretrained(Section):
    kind: Literal["pretrained"] = "pretrained"
    model: str = Field(min_length=1)
    prompt: str = ""


Network = FeedForward | Dependency | Recurrent | EncoderDecoder
Choice = Annotated[Network | Pretrained, Field(discriminator="kind")]


class Neural(Section):
    models: dict[str, Choice] = Field({"attention": EncoderDecoder(kind="attention")})

    @field_validator("models", mode="before")
    @classmethod
    def _named(cls, given: object) -> object:
        """A model's name is its kind, unless it says otherwise. A list of names will do."""
        if isinstance(given, str | list):
            given = dict.fromkeys(map(str, [given] if isinstance(given, str) else given))
        if not isinstance(given, dict):
            return {} if given is None else given
        models = {}
        for typed, options in given.items():
            name = str(typed).lower()
            if not re.fullmatch(r"[a-z0-9_-]{1,40}", name):  # It names a folder.
                raise ValueError(f"'{typed}' is no name for a model; use letters, digits and hyphens")
            if options is None or isinstance(options, dict):
                options = {"kind": name} | {str(key).lower(): value for key, value in (options or {}).items()}
                options["kind"] = str(options["kind"]).lower()
            models[name] = options
        return models
