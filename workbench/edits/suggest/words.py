"""Words with what is known of their grammar, and the changes that a post-edit makes to them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from workbench.edits.tokens import is_unspaced, tokenise


class Kind(StrEnum):
    """Word classes. The values are those of the taxonomy, where it has them."""

    NOUN = "noun"
    NAME = "name"
    NUMBER = "number"
    VERB = "verb"
    ADJECTIVE = "adjective"
    ADVERB = "adverb"
    PREPOSITION = "preposition"
    DETERMINER = "determiner"
    CONNECTIVE = "connective"
    PRONOUN = "pronoun"
    AUXILIARY = "auxiliary"
    PARTICLE = "particle"
    """Of a phrasal or separable verb."""
    OTHER = "other"
    PUNCTUATION = "punctuation"
    UNTAGGED = "untagged"


NOMINAL = frozenset({Kind.NOUN, Kind.NAME, Kind.NUMBER})
VERBAL = frozenset({Kind.VERB, Kind.AUXILIARY})
CONTENT = NOMINAL | {Kind.VERB, Kind.ADJECTIVE, Kind.ADVERB}


@dataclass(slots=True, eq=False)
class Word:
    index: int
    text: str
    start: int
    end: int
    key: str
    """What is compared: the text without case."""
    kind: Kind
    lemma: str
    relation: str = ""
    head: "Word | None" = field(default=None, repr=False)

    @property
    def is_content(self) -> bool:
        if self.kind is Kind.UNTAGGED:  # In most languages, the short words are the function words.
            return len(self.key) > 3 or is_unspaced(self.key)
        return self.kind in CONTENT

    @property
    def is_punctuation(self) -> bool:
        return self.kind is Kind.PUNCTUATION


@dataclass(slots=True, eq=False)
class Change:
    """Words that go and words that come, on their way to being one error."""

    old: list[Word]
    new: list[Word]
    place: tuple[int, int]
    """The numbers of the words that it stands before, for a side that has none."""
    operation: str | None = None
    """Set where grouping already knows it: `reordering`, `muddle`, `repetition` and so on."""

    def absorb(self, other: "Change") -> None:
        self.old = sorted([*self.old, *other.old], key=lambda word: word.index)
        self.new = sorted([*self.new, *other.new], key=lambda word: word.index)


class Finding(NamedTuple):
    """What kind of error a change is, in the two facets of a category."""

    operation: str
    word_class: str | None = None


def plain_word(index: int, text: str, start: int) -> Word:
    key = text.casefold().replace("’", "'")
    kind = Kind.UNTAGGED if text.isalpha() or any(map(str.isalnum, text)) else Kind.PUNCTUATION
    return Word(index, text, start, start + len(text), "a" if key == "an" else key, kind, key)


def plain_words(text: str) -> list[Word]:
    """The words as far as they can be told without a pipeline."""
    return [plain_word(index, token.text, token.start) for index, token in enumerate(tokenise(text))]


def without_punctuation(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if word.kind is not Kind.PUNCTUATION]


def roots(words: Sequence[Word]) -> list[Word]:
    """The words that depend on none of the others."""
    inside = set(words)
    return [word for word in without_punctuation(words) if word.head not in inside]


def main_word(words: Sequence[Word]) -> Word:
    """The word that gives a group its class: the content word highest in the tree, or else the last."""
    inside = set(words)

    def rank(word: Word) -> tuple[bool, bool, int, bool, bool, int]:
        depth, head = 0, word.head
        while head is not None and head in inside and depth < len(words):
            depth, head = depth + 1, head.head
        major = word.kind in (Kind.VERB, Kind.NOUN, Kind.NAME)
        return word.is_content, not word.is_punctuation, -depth, word.kind is Kind.VERB, major, word.index

    return words[0] if len(words) == 1 else max(words, key=rank)
