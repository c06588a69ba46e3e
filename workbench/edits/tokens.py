"""Splitting text of any language into the units of a word diff."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import regex

from mtcore.text.tokens import UNSPACED
from workbench.records import Span

SPACE = r"\s\x1c-\x1f\u200b\u2060\ufeff"
"""Whitespace as a character class, with the kinds that have no width."""
_WORD = rf"[\w--[{UNSPACED}]]+"
# An English clitic stays with its word, while an elided word such as `l'` stands alone.
_JOINT = r"['’](?=(?i:[stdm]|ll|re|ve)\b)|(?<=\d)[.,:](?=\d)"
_ELISION = rf"(?:['’](?=[\p{{L}}--[{UNSPACED}]]))?"
# A word of a script with spaces, or else any one visible character with its accents.
_TOKEN = regex.compile(rf"{_WORD}(?:(?:{_JOINT}){_WORD})*{_ELISION}|(?=[^{SPACE}])\X", regex.VERSION1)
_UNSPACED_LETTER = regex.compile(f"[{UNSPACED}]")


class Token(NamedTuple):
    text: str
    start: int
    end: int


class Located(Protocol):
    """A token, or anything else that has a place in a text."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


@lru_cache(maxsize=256)
def tokenise(text: str) -> Sequence[Token]:
    return tuple(Token(match.group(), *match.span()) for match in _TOKEN.finditer(text))


def is_unspaced(text: str) -> bool:
    """Whether it has a letter of a script that puts no spaces between words."""
    return bool(_UNSPACED_LETTER.search(text))


def span_of(tokens: Sequence[Located], indices: range) -> Span:
    """No tokens have an empty span, just before the token that follows."""
    if indices:
        return tokens[indices[0]].start, tokens[indices[-1]].end
    end = tokens[-1].end if tokens else 0
    place = tokens[indices.start].start if indices.start < len(tokens) else end
    return place, place
