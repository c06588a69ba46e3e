"""Cutting a line into tokens that remember where they stood.

Marks that do more than one job get one form for each: an opening quote differs from a closing one, a hyphen
inside a word from a dash, and an ordinal's dot from a full stop. Each swap is one character for one.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import regex

from mtcore.text.languages import base_language

OPENING_QUOTE, CLOSING_QUOTE, HYPHEN, ORDINAL_DOT = "“", "”", "‐", "․"
SENTENCE_ENDS = frozenset(".!?。！？।؟")
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"

_ORDINAL_LANGUAGES = "cs da de et fi hr hu is lv nb no pl sk sl tr"
_ELIDING_LANGUAGES = {"ca", "fr", "it"}
_LETTER = rf"[[\p{{L}}\p{{M}}\p{{N}}\u00ad\u200c\u200d]--[{UNSPACED}]]"
_OPENS = r"(?<![^\s(\[{:/–—“‘-])"
_MARKS = [
    (rf'{_OPENS}["„”«»](?=[^\s,;:!?)])|«(?=\s+\S[^«]*\s»)|„', "\0"),
    (r"(?<=\S)(?<![\0(\[:" + UNSPACED + r'，：。])“|“(?!\S)|["«»]', CLOSING_QUOTE),
    (r"\0", OPENING_QUOTE),
    (r"[’‘‚´`]", "'"),
    (rf"{_OPENS}'(?=\w)", "‘"),
    (r"(?<=[\w.])[-‑](?=\w)", HYPHEN),
    (r"[—―]|(?<!\S)-(?!\S)", "–"),
]
_BEFORE_PERIOD = regex.compile(r"\b(\p{L}{2,6})\b(\.(?=[\s,]+\S))?")


class Token(NamedTuple):
    text: str
    start: int  # In code points of the raw line.
    end: int


class Tokenizer:
    def __init__(self, language: str, abbreviations: Sequence[str] = ()) -> None:
        language = base_language(language)
        self._marks = [(regex.compile(pattern), mark) for pattern, mark in _MARKS]
        if language in _ORDINAL_LANGUAGES.split():
            self._marks.append((regex.compile(r"(?<=(?<![\w.,:])\d{1,2})\.(?=\s+\w)"), ORDINAL_DOT))
        # An empty list would match everywhere.
        self._pattern = regex.compile(
            _token_pattern(language), regex.V1, abbreviations=["Dr", *abbreviations]
        )

    def __call__(self, line: str) -> list[Token]:
        tokens = [Token(match[0], *match.span()) for match in self._pattern.finditer(self._marked(line))]
        if not _is_composed(line):
            tokens = [token._replace(text=_composed(token.text)) for token in tokens]
        return tokens

    def words(self, line: str) -> list[str]:
        """The tokens' texts, in half the time."""
        words = self._pattern.findall(self._marked(line))
        return words if _is_composed(line) else [*map(_composed, words)]

    def _marked(self, line: str) -> str:
        for pattern, mark in self._marks:
            line = pattern.sub(mark, line)
        return line


def _token_pattern(language: str) -> str:
    start = rf"(?=[\p{{L}}\p{{N}}]){_LETTER}"
    if language == "en":
        clitic = r"(?i:n't|'(?:s|re|ve|ll|d|m))\b"
        word = rf"{clitic}|{start}+(?=(?i:n't)\b)|{start}+(?:(?!{clitic})'{start}+)*"
    elif language in _ELIDING_LANGUAGES:
        word = rf"{start}+(?:'(?=\p{{L}}))?"
    else:
        word = rf"{start}+(?:'{start}+)*"
    return "|".join(
        [
            r"(?:https?://|www\.)[^\s“”<>]*[\w/]",
            r"(?<![\w.+-])[\w.+-]{1,64}@\w+(?:[.‐]\w+)+",
            r"(?<![\w.])(?:\w{2,64}\.){1,4}(?:com|org|net|gov|edu|info|io|de|eu|uk)\b",
            r"(?:\p{Cased}\.){2,}(?!\w)|\p{Lu}\.(?=\s+\w)",
            r"\p{Ll}\.(?=\s\p{L}\.)|(?<=\b\p{L}\.\s)\p{Ll}\.",  # "d. h."
            rf"\d+(?:[.,:]\d+)+{_LETTER}*",
            rf"(?:{word})(?:\.(?<=\b\L<abbreviations>\.)(?=\s*\S))?",
            r"\.{2,}|-{2,}|\p{Katakana}[\p{Katakana}ー]*",
            r"(?![\s\p{Cc}\p{Cf}])\X",
        ]
    )


def _is_composed(line: str) -> bool:
    return "\u00ad" not in line and unicodedata.is_normalized("NFC", line)


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text.replace("\u00ad", ""))


def learn_abbreviations(lines: Iterable[str]) -> list[str]:
    """Short words that nearly always have a period after them, though the line goes on."""
    counts = Counter(pair for line in lines for pair in _BEFORE_PERIOD.findall(line))
    return sorted(
        word
        for (word, period), count in counts.items()
        # Titles such as "Mr" are also written with no period.
        if period and count >= (1 + counts[word, ""]) * (0.5 if len(word) <= 3 and word.istitle() else 3)
        if count > 1
    )


def split_sentences(line: str, tokens: Sequence[Token], limit: int) -> list[Sequence[Token]]:
    """Cut after each sentence, and at a comma or wherever it must be so that no piece passes `limit`."""
    pieces: list[Sequence[Token]] = []
    start = 0
    for end in range(1, len(tokens) + 1):
        if end == len(tokens) or _starts_sentence(line, tokens, end):
            while end - start > limit:
                cuts = range(start + limit, start + limit // 2, -1)
                cut = next((cut for cut in cuts if tokens[cut - 1].text in ",;:–，、"), start + limit)
                pieces.append(tokens[start:cut])
                start = cut
            pieces.append(tokens[start:end])
            start = end
    return pieces


def _starts_sentence(line: str, tokens: Sequence[Token], place: int) -> bool:
    last = place - 2 if place > 1 and tokens[place - 1].text in (CLOSING_QUOTE, ")") else place - 1
    if tokens[last].text not in SENTENCE_ENDS:
        return False
    glued = tokens[place].start == tokens[place - 1].end and tokens[last].text.isascii()
    first = line[tokens[place].start]
    return not glued and ((first.isalpha() and not first.islower()) or tokens[place].text == OPENING_QUOTE)
