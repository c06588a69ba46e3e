"""Words as Moses and its tools write them: reserved characters escaped, and one form for each mark."""

import html
from collections.abc import Iterator

from mtcore.text.tokens import CLOSING_QUOTE, HYPHEN, OPENING_QUOTE, ORDINAL_DOT

_RESERVED = {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
_ESCAPE = str.maketrans(_RESERVED)
_ESCAPE_ALL = str.maketrans(_RESERVED | {'"': "&quot;", "'": "&apos;"})
_PLAIN = {
    OPENING_QUOTE: ['"'],
    CLOSING_QUOTE: ['"'],
    HYPHEN: ["@-@", "-"],
    ORDINAL_DOT: ["."],
    "‘": ["'"],
    "–": ["-"],
}


def escape(word: str) -> str:
    return word.translate(_ESCAPE)


def unescape(word: str) -> str:
    """Quotes stay plain, since a word alone does not tell whether they open or close."""
    return HYPHEN if word == "@-@" else html.unescape(word)


def foreign_spellings(word: str) -> Iterator[str]:
    """How another tool may have written one of our words, the likeliest first."""
    for form in (word, *_PLAIN.get(word, ()), word.lower()):
        yield from (form, escape(form), form.translate(_ESCAPE_ALL))
