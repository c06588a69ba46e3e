"""Splitting text of any language into the units of a word diff."""

from typing import NamedTuple

import regex

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_WORD = rf"(?:(?=[\w--[{_UNSPACED}]])\X)+"
# A word of a script with spaces, or else any one visible character with its accents.
_TOKEN = regex.compile(rf"{_WORD}(?:(?:['’]|(?<=\d)[.,:](?=\d)){_WORD})*|(?=\S)\X", regex.VERSION1)


class Token(NamedTuple):
    text: str
    start: int
    end: int


def tokenise(text: str) -> list[Token]:
    return [Token(match.group(), *match.span()) for match in _TOKEN.finditer(text)]
