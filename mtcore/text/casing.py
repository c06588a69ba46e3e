"""Taking away the capitals that words owe only to their place, and putting them back."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from mtcore.text.tokens import CLOSING_QUOTE, OPENING_QUOTE, SENTENCE_ENDS

_BEFORE_A_CAPITAL = SENTENCE_ENDS | {":", OPENING_QUOTE}
_HEADLINE_WORDS = 4


class Truecaser:
    def __init__(self, counts: Mapping[str, int]) -> None:
        """`counts` is from `count_forms`."""
        self._counts = counts
        self._usual = {form.lower(): form for form in sorted(counts, key=counts.__getitem__)}

    def __call__(self, words: Sequence[str]) -> list[str]:
        return [
            word if telling and (word in self._counts or self.usual(word).isupper()) else self.usual(word)
            for word, telling in zip(words, _case_is_telling(words), strict=True)
        ]

    def usual(self, word: str) -> str:
        """The word as it is mostly written."""
        return self._usual.get(word.lower(), word)


def count_forms(sentences: Iterable[Sequence[str]]) -> Counter[str]:
    """How often each word is written in each way, where nothing forces its case."""
    return Counter(
        word
        for words in sentences
        for word, telling in zip(words, _case_is_telling(words), strict=True)
        if telling
    )


def _case_is_telling(words: Sequence[str]) -> Iterator[bool]:
    long_words = [word for word in words if len(word) > 3]
    headline = len(long_words) >= _HEADLINE_WORDS and all(not word[0].islower() for word in long_words)
    at_start = True
    for word in words:
        yield not word[0].isupper() or not (at_start or headline)
        at_start = word in _BEFORE_A_CAPITAL or (at_start and not word[0].isalnum())


def capitalize_sentence(words: Sequence[str], *, first: bool) -> list[str]:
    """Capitals for the start of quoted speech, after a full stop and, if `first`, for the first word."""
    cased = []
    wanted = first
    for place, word in enumerate(words):
        # "iPhone" keeps its shape.
        cased.append(word[0].title() + word[1:] if wanted and word.islower() and "/" not in word else word)
        speech = word == OPENING_QUOTE and place > 0 and words[place - 1] in (":", ",")
        wanted = (
            speech or word in SENTENCE_ENDS or (wanted and not word[0].isalnum() and word != CLOSING_QUOTE)
        )
    return cased
