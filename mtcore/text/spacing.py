"""Joining tokens into text, with the spacing and the marks that the training text uses."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from mtcore.text.spans import Span
from mtcore.text.tokens import HYPHEN, ORDINAL_DOT, UNSPACED, Token

_UNSPACED = regex.compile(f"[{UNSPACED}]")
_PLAIN = str.maketrans({HYPHEN: "-", ORDINAL_DOT: "."})


class Habit(NamedTuple):
    """How a token other than a plain word is written."""

    spelling: str
    joins_left: bool
    joins_right: bool


def learn_habits(sentences: Iterable[tuple[str, Sequence[Token]]]) -> dict[str, Habit]:
    """Each mark's usual spelling, and on which sides it touches a word, from raw lines with their tokens."""
    spellings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    left: Counter[str] = Counter()
    right: Counter[str] = Counter()
    for line, tokens in sentences:
        for token in tokens:
            if not token.text.isalnum():
                spellings[token.text][line[token.start : token.end]] += 1
        for first, second in pairwise(tokens):
            # When two marks touch, either may be the cause; a space speaks for both.
            touch = first.end == second.start
            right[first.text] += second.text.isalnum() if touch else -1
            left[second.text] += first.text.isalnum() if touch else -1
    habits = {}
    for text, counts in spellings.items():
        usual = _default_habit(text)
        habit = Habit(
            next((raw for raw, _ in counts.most_common() if raw.islower() == text.islower()), text),
            left[text] > 0 if left[text] else usual.joins_left,
            right[text] > 0 if right[text] else usual.joins_right,
        )
        if habit != usual:
            habits[text] = habit
    return habits


@lru_cache(maxsize=1 << 16)
def _default_habit(text: str) -> Habit:
    category = unicodedata.category(text) if len(text) == 1 else ""
    if category.startswith("P") and unicodedata.east_asian_width(text) in "FW":
        return Habit(text, True, True)
    closes = category in ("Pe", "Pf") or text in (*".,;:!?%'", "...", HYPHEN, ORDINAL_DOT)
    return Habit(text.translate(_PLAIN), closes, category in ("Ps", "Pi") or text == HYPHEN)


def detokenize(words: Sequence[str], habits: Mapping[str, Habit]) -> tuple[str, list[Span]]:
    """The text, and where each word stands in it."""
    text, spans = "", []
    joined = True
    for word in words:
        habit = habits.get(word) or _default_habit(word)
        if not (joined or habit.joins_left or (_UNSPACED.match(word) and _UNSPACED.match(text[-1]))):
            text += " "
        spans.append((len(text), len(text) + len(habit.spelling)))
        text += habit.spelling
        joined = habit.joins_right
    return text, spans
