"""The settings of a model, one section for each stage of training."""

from pathlib import Path
from typing import Annotated, Literal, Self

import yaml
from pydantic import Field, ValidationError

from mtcore.base.errors import UserError
from mtcore.base.settings import ANY_CASE, Section
from mtcore.pipeline.model import Model
from mtcore.rescore.settings import Rescore
from mtcore.text.settings import load_settings

_PLENTY = 1_000_000  # As good as no limit, and still a number that the kernels can hold.


class Text(Section):
    max_words: int = Field(100, ge=1, le=250)
    split_compounds: bool = True


class Align(Section):
    method: Annotated[str | None, ANY_CASE] = None
    threshold: float = Field(0.05, gt=0, lt=1)


class Syntax(Section):
    pipeline: str | None = None
    constraints: bool | str = True
    source: bool = False
    source_pipeline: str | None = None
    marks: bool = True


class Grammar(Section):
    kind: Annotated[Literal["syntax", "phrase"], ANY_CASE] = "syntax"
    source_symbols: int = Field(5, ge=1, le=10)
    target_words: int = Field(7, ge=1, le=20)
    scope: int = Field(3, ge=0, le=3)
    loose_words: int = Field(2, ge=0, le=_PLENTY)
    phrases: bool = True
    translations: int = Field(30, ge=1, le=_PLENTY)
    rules: int = Field(400, ge=1, le=_PLENTY)
    singleton_symbols: int = Field(3, ge=0, le=_PLENTY)


class Lm(Section):
    order: int = Field(5, ge=2, le=10)
    classes: int = Field(200, ge=0, le=2000)
    class_order: int = Field(5, ge=2, le=10)
    domain: bool = True


class Search(Section):
    pop_limit: int = Field(50, ge=1, le=5000)
    beam: float = Field(6, gt=0, le=_PLENTY)
    rule_limit: int = Field(100, ge=1, le=_PLENTY)
    distortion_limit: int = Field(10, ge=0, le=20)
    max_span: int = Field(25, ge=1, le=100)


class Tune(Section):
    sentences: int = Field(1500, ge=1, le=_PLENTY)
    rounds: int = Field(4, ge=0, le=_PLENTY)
    k_best: int = Field(100, ge=2, le=5000)
    seed: int = Field(0, ge=0, lt=2**31)


class Config(Section):
    text: Text = Text()
    align: Align = Align()
    syntax: Syntax = Syntax()
    grammar: Grammar = Grammar()
    lm: Lm = Lm()
    search: Search = Search()
    tune: Tune = Tune()
    rescore: Rescore = Rescore()

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read a YAML file that gives the settings to change."""
        return load_settings(path, cls, "`mtcore config` prints all the settings")

    @classmethod
    def of(cls, model: Model) -> Self:
        try:
            return cls.model_validate(model.settings)
        except ValidationError as error:
            name = ".".join(map(str, error.errors()[0]["loc"]))
            raise UserError(
                f"{model.folder}: this mtcore does not know its setting {name}, or the value that it has; "
                "upgrade, or train the model again"
            ) from None

    def changed(self, section: str, **settings: object) -> Self:
        given = self.model_dump()
        return self.model_validate(given | {section: given[section] | settings})

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(), sort_keys=False)
