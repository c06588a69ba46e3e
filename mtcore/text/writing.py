"""From the words of a translation to text, as learned from the target side of the training text."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple, Self

from mtcore.text.articles import choose_articles, learn_onsets
from mtcore.text.casing import capitalize_sentence
from mtcore.text.preparation import Preparer
from mtcore.text.spacing import Habit, detokenize, learn_habits
from mtcore.text.spans import Span

_SAMPLE = 100_000


class Writer(NamedTuple):
    habits: dict[str, Habit]
    onsets: dict[str, bool] | None  # For English only.

    @classmethod
    def learn(cls, lines: Sequence[str], prepare: Preparer) -> Self:
        sample = [(line, prepare(line)) for line in lines[:: len(lines) // _SAMPLE + 1]]
        return cls(learn_habits(sample), learn_onsets(sample) if prepare.is_english else None)

    def write(self, sentences: Sequence[tuple[Sequence[str], bool]]) -> tuple[str, list[Span]]:
        """The text and each word's span in it. With a sentence comes whether it starts with a capital."""
        words = []
        for sentence, capital in sentences:
            spelled = sentence if self.onsets is None else choose_articles(sentence, self.onsets)
            words += capitalize_sentence(spelled, first=capital)
        return detokenize(words, self.habits)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        habits, onsets = json.loads(path.read_bytes())
        return cls({word: Habit(*habit) for word, habit in habits.items()}, onsets)
