"""The file that describes a language's constraints."""

from importlib.resources import as_file, files
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, RootModel, Tag, model_validator

from mtcore.base.settings import ANY_CASE, Section
from mtcore.grammar.constraints.equations import FREE
from mtcore.syntax.dependencies import Role
from mtcore.text.languages import base_language
from mtcore.text.settings import load_settings

_MAX_STRUCTURES = 63
_MAX_ARGUMENTS = 5
_MAX_CONSTRAINTS = 8
_MAX_PATTERNS = 1000  # Each takes a pass over the text.


def _listed(given: object) -> list[str]:
    return [str(value) for value in (given if isinstance(given, list | tuple) else [given])]


Choices = Annotated[tuple[str, ...], BeforeValidator(_listed)]
Reading = dict[str, Choices]
"""For some attributes, the values that they may have."""


class Pattern(Section):
    """A word fits if it has one of the choices for each key that is given, and all of `has`."""

    word: Choices = ()
    ending: Choices = ()
    capital: bool | None = None
    word_class: Choices = Field((), alias="class")
    tag: Choices = ()
    relation: Choices = ()
    has: Choices = ()

    def fits_word(self, word: str) -> bool:
        return (
            (not self.word or word in self.word)
            and (not self.ending or word.endswith(self.ending))
            and self.capital in (None, word[0].isupper())
        )

    def fits_role(self, role: Role) -> bool:
        asked = ((role.word_class, self.word_class), (role.tag, self.tag), (role.relation, self.relation))
        fits = all(value in choices for value, choices in asked if choices)
        return fits and set(self.has) <= set(role.morphology.split("|"))


class Entry(Section):
    """What the words that fit may be."""

    when: Pattern
    readings: list[Reading] = Field([{}], alias="is")
    learn: Choices = ()  # Attributes that may have only the values seen with the word in the training text.
    teacher: Annotated[Literal["word", "dependents"], ANY_CASE] = Field("word", alias="from")


class Arc(Section):
    dependent: Pattern
    head: Pattern = Pattern()
    agrees: bool = False
    readings: list[Reading] = Field([{}], alias="is")  # What the dependent must be.
    frees: bool = False  # The head may then be anything, as a conjunction may.


class Agreement(Section):
    attributes: dict[str, Choices]
    words: list[Entry] = Field(max_length=_MAX_PATTERNS)  # A word takes the first that fits, if any.
    arcs: list[Arc] = Field(max_length=_MAX_PATTERNS)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if not 0 < prod(map(len, self.attributes.values())) <= _MAX_STRUCTURES:
            raise ValueError(f"the attributes' values must have from 1 to {_MAX_STRUCTURES} combinations")
        parts: list[Entry | Arc] = [*self.words, *self.arcs]
        readings = [reading for part in parts for reading in part.readings]
        readings.append({name: () for entry in self.words for name in entry.learn})
        for reading in readings:
            for name, values in reading.items():
                if name not in self.attributes:
                    raise ValueError(f"{name} is not among the attributes")
                if strange := set(values) - set(self.attributes[name]):
                    raise ValueError(f"{min(strange)} is not among the values of {name}")
        return self

    def structures(self, readings: list[Reading]) -> int:
        """The set of those that one of the readings allows."""
        every = [dict(zip(self.attributes, it, strict=True)) for it in product(*self.attributes.values())]
        allowed = [
            any(all(structure[name] in values for name, values in reading.items()) for reading in readings)
            for structure in every
        ]
        return FREE if all(allowed) else sum(fits << place for place, fits in enumerate(allowed))


class Frames(Section):
    """A structure is a set of arguments that a head still wants. Its number has a bit for each."""

    heads: Pattern
    arguments: dict[str, Pattern] = Field(max_length=_MAX_ARGUMENTS)


def _kind(given: object) -> str:
    is_frames = isinstance(given, Frames) or (isinstance(given, dict) and "arguments" in given)
    return "frames" if is_frames else "agreement"


Constraint = Annotated[
    Annotated[Agreement, Tag("agreement")] | Annotated[Frames, Tag("frames")], Discriminator(_kind)
]


class _File(RootModel[Annotated[dict[str, Constraint], Field(max_length=_MAX_CONSTRAINTS)]]):
    pass


def load_constraints(path: Path) -> dict[str, Constraint]:
    return load_settings(path, _File, "docs/constraints.md describes the file").root


def constraints_for(language: str) -> dict[str, Constraint]:
    """Those that come with mtcore; none for most languages."""
    with as_file(files(__package__) / f"{base_language(language)}.yaml") as path:
        return load_constraints(path) if path.exists() else {}
