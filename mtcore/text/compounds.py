"""Splitting rare compounds into words that the corpus knows better (Koehn and Knight 2003)."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from mtcore.text.casing import Truecaser
from mtcore.text.inflection import other_forms
from mtcore.text.tokens import Token

LINKING_LETTERS = {
    "da": ("s", "e"),
    "de": ("s", "es", "n", "en"),
    "et": (),
    "fi": (),
    "hu": (),
    "nb": ("s", "e"),
    "nl": ("s", "en"),
    "no": ("s", "e"),
    "sv": ("s",),
}
"""The languages that write compounds as one word, and what may stand between the parts."""

_KNOWN_WELL = 5  # A word seen this often is translated whole.
_RARE = 2
_MAX_PARTS = 4
_MAX_LETTERS = 60
_SHORT = 8  # A new word of so few letters that falls into shorter ones, as "Rest-all" does, is mostly a name.


class _Standard(NamedTuple):
    """What a part needs."""

    letters: int
    lower_case_letters: int  # Short lower-case words are mostly prefixes and endings by chance.
    rare_letters: int  # And so are short rare ones.
    may_inflect: bool  # The last part may be another form of a known word.


_STRICT = _Standard(3, 5, _MAX_LETTERS, may_inflect=False)
_LAST_RESORT = _Standard(4, 4, 6, may_inflect=True)
_LAST_RESORT_LETTERS = 11


class CompoundSplitter:
    def __init__(
        self,
        language: str,
        counts: Mapping[str, int],
        truecaser: Truecaser,
        names: Collection[str],
        endings: Sequence[str],
    ) -> None:
        """`counts` are of words in their true case. `names` are neither split nor parts."""
        self._links = ("", *LINKING_LETTERS[language])
        self._counts, self._endings = counts, endings
        self._usual = truecaser.usual
        self._names = frozenset(names)
        self.split = lru_cache(maxsize=1 << 18)(self._split)

    def _split(self, word: str) -> list[Token]:
        """The parts, with their places in the word."""
        count = self._counts.get(word, 0)
        whole = [Token(word, 0, len(word))]
        if count >= _KNOWN_WELL or word in self._names or not word.isalpha() or len(word) > _MAX_LETTERS:
            return whole
        parts = self._best(word, _STRICT)
        if count:
            return parts if parts and self._mean_count(parts) > count else whole
        if word[1:] not in (word[1:].lower(), word[1:].upper()):  # "WordPress"
            return whole
        if len(word) <= _SHORT and any(part.end - part.start == _STRICT.letters for part in parts):
            return whole
        if not parts and len(word) >= _LAST_RESORT_LETTERS and not self._known_form(word):
            parts = self._best(word, _LAST_RESORT)
        return parts or whole

    def _best(self, word: str, standard: _Standard) -> list[Token]:
        """The fewest parts, and of those the most frequent; or none."""
        splits = [parts for parts in self._splits(word, 0, _MAX_PARTS, standard) if len(parts) > 1]
        return min(splits, key=lambda parts: (len(parts), -self._mean_count(parts)), default=[])

    def _splits(self, word: str, start: int, parts: int, standard: _Standard) -> Iterator[list[Token]]:
        # The last part decides the word class, which German shows by a capital.
        rest = word[start:]
        forms = (rest, *(other_forms(rest, self._endings) if standard.may_inflect else ()))
        last = next(filter(None, (self._part(it, standard, noun=not word.islower()) for it in forms)), None)
        if last and last.islower() == word.islower():
            yield [Token(last, start, len(word))]
        for end in range(start + 3, len(word) - 2 if parts > 1 else 0):
            letters = word[start:end]
            stems = [letters.removesuffix(link) for link in self._links if letters.endswith(link)]
            if len(letters) > 3:
                stems.append(letters + "e")  # "Schul" of "Schule"
            if known := [part for stem in stems if (part := self._part(stem, standard))]:
                first = Token(max(known, key=self._counts.__getitem__), start, end)
                yield from ([first, *rest] for rest in self._splits(word, end, parts - 1, standard))

    def _part(self, letters: str, standard: _Standard, *, noun: bool = False) -> str | None:
        part = self._usual(letters)
        if noun and part.islower():
            part = part.capitalize()
        count = self._counts.get(part, 0)
        if not count or part in self._names or part.isupper():
            return None
        needed = standard.lower_case_letters if part.islower() else standard.letters
        return part if len(part) >= (standard.rare_letters if count <= _RARE else needed) else None

    def _known_form(self, word: str) -> bool:
        return any(form in self._counts for form in other_forms(word, self._endings))

    def _mean_count(self, parts: list[Token]) -> float:
        return math.exp(sum(math.log(self._counts[part.text]) for part in parts) / len(parts))
