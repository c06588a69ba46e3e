"""Splitting rare compounds into words that the corpus knows better (Koehn and Knight 2003)."""

import math
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

from mtcore.text.casing import Truecaser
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
_MIN_PART_COUNT = 3
_MAX_PARTS = 4
_MAX_LETTERS = 60


class CompoundSplitter:
    def __init__(
        self, language: str, counts: Mapping[str, int], truecaser: Truecaser, names: Collection[str]
    ) -> None:
        """`counts` are of words in their true case. `names` are neither split nor parts."""
        self._links = ("", *LINKING_LETTERS[language])
        self._counts = counts
        self._usual = truecaser.usual
        self._names = frozenset(names)
        self.split = lru_cache(maxsize=1 << 18)(self._split)

    def _split(self, word: str) -> list[Token]:
        """The fewest parts, and of those the most frequent, with their places in the word."""
        count = self._counts.get(word, 0)
        whole = [Token(word, 0, len(word))]
        if count >= _KNOWN_WELL or word in self._names or not word.isalpha() or len(word) > _MAX_LETTERS:
            return whole
        splits = [parts for parts in self._splits(word, 0, _MAX_PARTS) if len(parts) > 1]
        best = min(splits, key=lambda parts: (len(parts), -self._mean_count(parts)), default=whole)
        return best if best is not whole and self._mean_count(best) > count else whole

    def _splits(self, word: str, start: int, parts: int) -> Iterator[list[Token]]:
        # The last part decides the word class, which German shows by a capital.
        last = self._part(word[start:], noun=not word.islower())
        if last and last.islower() == word.islower():
            yield [Token(last, start, len(word))]
        for end in range(start + 3, len(word) - 2 if parts > 1 else 0):
            letters = word[start:end]
            stems = [letters.removesuffix(link) for link in self._links if letters.endswith(link)]
            if len(letters) > 3:
                stems.append(letters + "e")  # "Schul" of "Schule"
            if known := list(filter(None, map(self._part, stems))):
                first = Token(max(known, key=self._counts.__getitem__), start, end)
                yield from ([first, *rest] for rest in self._splits(word, end, parts - 1))

    def _part(self, letters: str, *, noun: bool = False) -> str | None:
        part = self._usual(letters)
        if noun and part.islower():
            part = part.capitalize()
        # Short lower-case words are mostly prefixes and endings by chance.
        long_enough = len(part) >= (5 if part.islower() else 3) and not part.isupper()
        is_word = self._counts.get(part, 0) >= _MIN_PART_COUNT and part not in self._names
        return part if long_enough and is_word else None

    def _mean_count(self, parts: list[Token]) -> float:
        return math.exp(sum(math.log(self._counts[part.text]) for part in parts) / len(parts))
