"""What other programs' files say about segments, before those have their numbers in a study."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from workbench.records import Error, Preference

Languages = tuple[str | None, str | None]
"""The source and the target language, as far as a file states them."""
UNNAMED = ""
"""The system of a file that names none."""


class Mark(NamedTuple):
    """An error, with the texts that its spans point into. None stands for the study's."""

    error: Error
    source: str | None
    mt: str | None


@dataclass
class Rating:
    """One judge's work on one system's output."""

    system: str
    judge: str | None
    marks: list[Mark] | None
    """None for a post-edit whose errors are still to be suggested."""
    post_edit: str | None = None
    note: str | None = None
    extra: Mapping[str, Any] = field(default_factory=dict)


@dataclass(slots=True)
class Entry:
    place: str
    source: str | None = None
    number: int | None = None
    """The segment's number, if the file gives one."""
    document: str | None = None
    domain: str | None = None
    languages: Languages = (None, None)
    references: dict[str, str] = field(default_factory=dict)
    """By translator, or whatever else tells them apart."""
    outputs: dict[str, str] = field(default_factory=dict)
    ratings: list[Rating] = field(default_factory=list)
    scores: dict[tuple[str, str], float] = field(default_factory=dict)
    """By system and metric."""
    preferences: list[Preference] = field(default_factory=list)

    @property
    def texts(self) -> list[str | None]:
        return [self.source, *self.references.values(), *self.outputs.values()]


@dataclass
class Batch:
    """One file: an entry for each of its segments, in its order."""

    entries: list[Entry]
    notes: list[str] = field(default_factory=list)
    """What the user should know about how it was read."""
    is_tokenised: bool = False
    """Whether its sources and references are only a system's view of the real ones."""
    is_documents: bool = False
    """Whether an entry is a whole document, with a blank line between paragraphs."""
    is_original: bool = False
    """Whether the file is kept, so that post-edits can go back into it."""
    has_tags: bool = False
    """Whether placeholders in its texts stand for inline tags."""


@lru_cache(maxsize=1024)
def language_code(tag: str | None) -> str | None:
    """`de` for `deu`, and `en_US` for `EN-us`. None for what names no language, such as `any`."""
    language, *subtags = re.split("[-_]", (tag or "").strip().lower())
    if not re.fullmatch("[a-z]{2,3}", language) or language in ("any", "und", "mul", "all"):
        return None
    if len(language) == 3:
        from langcodes import standardize_tag

        language, *implied = standardize_tag(language).lower().split("-")  # `prs` is `fa-AF`.
        subtags = subtags or implied
    if not subtags or not re.fullmatch("[a-z0-9]{2,4}", subtags[0]):
        return language
    return f"{language}_{subtags[0].title() if len(subtags[0]) == 4 else subtags[0].upper()}"


def language_tag(code: str) -> str:
    """`en-US` for `en_US`, as XML wants it."""
    return code.replace("_", "-")


def language_pair(text: str) -> Languages:
    """The codes of `cs-uk_UA` or `en-US-de-DE`, or none."""
    codes = re.fullmatch(r"(\w+)-(\w+)", text) or re.fullmatch(r"(\w+-\w+)-(\w+-\w+)", text)
    return (language_code(codes[1]), language_code(codes[2])) if codes else (None, None)
