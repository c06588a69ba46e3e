"""From tokens to the input of a search, and from its word ids back to words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.decode.entries import Entries
from mtcore.decode.hypergraph import Sentence
from mtcore.grammar.table import BuiltIn
from mtcore.syntax.dependencies import ROOT, Parse
from mtcore.text.inflection import other_forms
from mtcore.text.languages import LanguagePair
from mtcore.text.numbers import localize_number
from mtcore.text.preparation import Learned
from mtcore.text.tokens import Token
from mtcore.text.vocabulary import UNKNOWN, Vocabulary


class Input(NamedTuple):
    tokens: Sequence[Token]
    sentence: Sentence
    new_words: list[str]  # Copied words that the target vocabulary lacks; their ids follow its own.
    line: str  # The raw text that the tokens point into.
    fixed: Sequence[int] = ()  # The tokens that a user's entry translates.


class Encoder:
    def __init__(
        self,
        languages: LanguagePair,
        source: Vocabulary,
        target: Vocabulary,
        has_rules: Array,
        learned: Learned,
        entries: Entries,
        parse: Callable[[str, Sequence[Token]], Parse] | None = None,
    ) -> None:
        self._languages, self._source, self._target = languages, source, target
        self._has_rules, self._entries, self._parse = has_rules, entries, parse
        self._endings, self._names = learned["endings"], frozenset(learned["names"])

    def encode(self, line: str, tokens: Sequence[Token]) -> Input:
        """`tokens` are some or all of the line's."""
        new_words: list[str] = []
        joined, translations = zip(*self._entries.apply(line, tokens), strict=True)
        readings, copies = [], []
        for token, translation in zip(joined, translations, strict=True):
            # As an unknown word that is copied, an entry is out of the reach of all rules.
            readings.append((UNKNOWN, BuiltIn.COPY_UNKNOWN) if translation else self._read(token.text))
            copies.append(
                [self._target_id(word, new_words) for word in translation or [self._copy(line, token)]]
            )
        heads = np.array(self._parse(line, joined).heads if self._parse else [ROOT] * len(joined))
        words, copy_rules = np.array(readings, np.int64).T.copy()
        fixed = [place for place, translation in enumerate(translations) if translation]
        return Input(joined, Sentence(words, copy_rules, Ragged.of(copies), heads), new_words, line, fixed)

    def words(self, ids: Array, source: Input) -> list[str]:
        known = self._target.words
        return [known[id] if id < len(known) else source.new_words[id - len(known)] for id in ids.tolist()]

    def reference_ids(self, words: Sequence[str], source: Input) -> Array:
        """Ids under which a reference matches the translations of `source`."""
        new_words = source.new_words.copy()
        return np.array([self._target_id(word, new_words) for word in words], np.int32)

    def _copy(self, line: str, token: Token) -> str:
        """A name keeps the spelling that it came in; marks keep the form that says what they do."""
        return (
            localize_number(line[token.start : token.end], self._languages)
            if token.text[0].isalnum()
            else token.text
        )

    def _target_id(self, word: str, new_words: list[str]) -> int:
        if word in self._target.ids:
            return self._target.ids[word]
        if word not in new_words:
            new_words.append(word)
        return len(self._target) + new_words.index(word)

    def _read(self, text: str) -> tuple[int, BuiltIn]:
        """The source word to look up, and the rule that copies it."""
        word = self._source.ids.get(text, UNKNOWN)
        if text[0].isdigit():
            return word, BuiltIn.COPY_NUMBER
        if self._has_rules[word]:
            return word, BuiltIn.COPY_KNOWN
        if text not in self._target.ids:
            for form in other_forms(text, self._endings):
                if form in self._names and text != f"{form}s":
                    continue  # Didier is not a form of Didi, but a name may have a genitive.
                if self._has_rules[other := self._source.ids.get(form, UNKNOWN)]:
                    return other, BuiltIn.COPY_INFLECTED if text.islower() else BuiltIn.COPY_INFLECTED_NAME
        return word, BuiltIn.COPY_UNKNOWN
