"""One segment's texts, as the stages of a suggestion share them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.edits.suggest.lexicon import Lexicon
from workbench.edits.suggest.words import Word
from workbench.edits.tokens import is_unspaced, tokenise
from workbench.records import Span

_WRITING = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK", "IDEOGRAPHIC": "CJK"}


@dataclass
class Texts:
    source: str
    mt: str
    post_edit: str
    old: Sequence[Word]
    new: Sequence[Word]
    lexicon: Lexicon

    @cached_property
    def _source_words(self) -> dict[str, Span]:
        return {token.text.casefold(): (token.start, token.end) for token in reversed(tokenise(self.source))}

    @cached_property
    def _new_keys(self) -> set[str]:
        return {word.key for word in self.new}

    @cached_property
    def _script(self) -> str:
        scripts = [script(word.text) for word in self.new if word.text[0].isalpha()]
        return max(sorted(set(scripts)), key=scripts.count, default="")

    def in_source(self, word: Word) -> Span | None:
        if is_unspaced(word.text) or "-" in word.text:
            start = self.source.find(word.text)
            return (start, start + len(word.text)) if start >= 0 else None
        return self._source_words.get(word.key)

    def is_in_other_script(self, word: Word) -> bool:
        return word.text[0].isalpha() and script(word.text) != self._script

    def is_untranslated(self, word: Word) -> bool:
        """Whether a word of the translation is the source's, and not a false friend such as `bank`."""
        span = self.in_source(word)
        if span is None or not word.text[0].isalpha() or word.key in self._new_keys:
            return False
        if self.is_in_other_script(word):
            return True
        if self.lexicon.knows(word):
            # A German noun gives itself away by its capital.
            return word.index > 0 and word.text.istitle() and self.source[slice(*span)] == word.text
        return len(word.key) > 2 and not is_unspaced(word.key)


def script(text: str) -> str:
    name = unicodedata.name(text[0], "?").split()[0]
    return _WRITING.get(name, name)
