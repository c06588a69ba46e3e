"""Guessing which known word an unknown one is a form of, in any language that inflects by endings."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

_ENDINGS = 12
_MAX_ENDING = 3
_MIN_STEM = 4


def learn_endings(words: Collection[str]) -> list[str]:
    """The endings that most often make one word of another."""
    endings = Counter(
        word[-length:]
        for word in words
        for length in range(1, _MAX_ENDING + 1)
        if len(word) - length >= _MIN_STEM and word.isalpha() and word[:-length] in words
    )
    return [ending for ending, count in endings.most_common(_ENDINGS) if count > 1]


def other_forms(word: str, endings: Sequence[str]) -> Iterator[str]:
    """Words that differ from this one in their ending alone, the nearest first."""
    choices = ["", *sorted(endings, key=len)]
    for old in choices:
        if word.endswith(old) and len(word) - len(old) >= _MIN_STEM:
            yield from (word.removesuffix(old) + new for new in choices if new != old)
