"""Words as Moses and its tools write them: reserved characters escaped, and one form for each mark."""

import re
from collections.abc import Iterator

from mtcore.text.tokens import CLOSING_QUOTE, HYPHEN, OPENING_QUOTE, ORDINAL_DOT

_CODES = {"&": "&amp;", "|": "&#124;", "<": "&lt;", ">": "&gt;", "[": "&#91;", "]": "&#93;"}
_CODES |= {'"': "&quot;", "'": "&apos;"}
_ESCAPE = str.maketrans(_CODES)
# Not all of HTML's, which would spoil an address such as `?a=1&copy=2`.
_MEANINGS = {code: mark for mark, code in _CODES.items()}
_MEANINGS |= {"&bar;": "|", "&bra;": "[", "&ket;": "]"}  # Of older versions
_ESCAPED = re.compile("|".join(_MEANINGS))
_PLAIN = {
    OPENING_QUOTE: ['"'],
    CLOSING_QUOTE: ['"'],
    HYPHEN: ["@-@", "-"],
    ORDINAL_DOT: ["."],
    "‘": ["'"],
    "–": ["-"],
}


def split_at_spaces(text: str) -> list[str]:
    """As Moses and KenLM do: any other white space, such as a no-break space, belongs to a word."""
    return [*filter(None, text.replace("\t", " ").split(" "))]


def escape(word: str) -> str:
    return word.translate(_ESCAPE)


def unescape(word: str) -> str:
    """Quotes stay plain, since a word alone does not tell whether they open or close."""
    return HYPHEN if word == "@-@" else _unescaped(word)


def joined(text: str) -> str:
    """A decoder's output without its escapes and the cuts that BPE, SentencePiece and Moses make in words."""
    if text.lstrip().startswith("▁"):
        text = text.replace(" ", "").replace("▁", " ")
    return _unescaped(re.sub(r"@@( |$)", "", text.strip(" ")).replace(" @-@ ", "-"))


def _unescaped(text: str) -> str:
    return _ESCAPED.sub(lambda match: _MEANINGS[match[0]], text)


def foreign_spellings(word: str) -> Iterator[str]:
    """How another tool may have written one of our words, the likeliest first."""
    for form in (word, *_PLAIN.get(word, ()), word.lower()):
        yield from (form, escape(form))
