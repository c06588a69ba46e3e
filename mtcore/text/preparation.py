"""One language's way from raw lines to the words of a model, as learned from its training text."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self, TypedDict

from mtcore.text.articles import fold_articles
from mtcore.text.casing import Truecaser
from mtcore.text.compounds import LINKING_LETTERS, CompoundSplitter
from mtcore.text.inflection import learn_endings
from mtcore.text.languages import base_language
from mtcore.text.tokens import Token, Tokenizer


class Learned(TypedDict):
    language: str
    abbreviations: list[str]
    counts: dict[str, int]
    endings: list[str]
    split_compounds: bool
    names: list[str]  # Words that the other language spells alike.


class Preparer:
    """Tokenises, truecases and splits compounds."""

    def __init__(self, learned: Learned) -> None:
        self.learned = learned
        self._tokenize = Tokenizer(learned["language"], learned["abbreviations"])
        self._truecase = Truecaser(learned["counts"])
        language = base_language(learned["language"])
        self.is_english = language == "en"
        self._splitter = None
        if learned["split_compounds"] and language in LINKING_LETTERS:
            self._splitter = CompoundSplitter(
                language, learned["counts"], self._truecase, learned["names"], learned["endings"]
            )

    @classmethod
    def counted(
        cls,
        language: str,
        abbreviations: list[str],
        counts: Mapping[str, int],
        *,
        split_compounds: bool = False,
        foreign: Mapping[str, int] | None = None,
    ) -> Self:
        """`counts` is `count_forms` of the training text, and `foreign` that of its translations."""
        return cls(
            Learned(
                language=language,
                abbreviations=abbreviations,
                counts=dict(counts),
                endings=learn_endings(counts),
                split_compounds=split_compounds,
                names=[word for word, count in counts.items() if _is_name(word, count, foreign or {})],
            )
        )

    def __call__(self, line: str) -> list[Token]:
        tokens = self._tokenize(line)
        words = self._cased([token.text for token in tokens])
        prepared = []
        for word, (_, start, end) in zip(words, tokens, strict=True):
            parts = self._splitter.split(word) if self._splitter else ()
            if len(parts) > 1:
                prepared += [Token(text, start + begin, start + stop) for text, begin, stop in parts[:-1]]
                word, start = parts[-1].text, start + parts[-1].start
            prepared.append(Token(word, start, end))
        return prepared

    def as_written(self, line: str) -> list[str]:
        """The words in the letter case that they have, and with no compound split."""
        words = self._tokenize.words(line)
        return fold_articles(words) if self.is_english else words

    def words(self, line: str) -> list[str]:
        return self.recut(self._tokenize.words(line))

    def recut(self, tokenised: Sequence[str]) -> list[str]:
        """The `words` of a line, from the tokeniser's."""
        words = self._cased(tokenised)
        if not self._splitter:
            return words
        recut = []
        for word in words:
            parts = self._splitter.split(word)
            recut += [part.text for part in parts] if len(parts) > 1 else [word]
        return recut

    def _cased(self, tokenised: Sequence[str]) -> list[str]:
        words = self._truecase(tokenised)
        return fold_articles(words) if self.is_english else words

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(self.learned), encoding="utf-8")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(json.loads(path.read_bytes()))


def _is_name(word: str, count: int, foreign: Mapping[str, int]) -> bool:
    """Whether the translations mostly keep it, capital and all."""
    kept = foreign.get(word, 0)
    return 2 * kept >= count and kept > foreign.get(word.lower(), 0)
