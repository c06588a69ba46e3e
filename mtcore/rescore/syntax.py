"""Parses as columns of numbers, and parsed sentence pairs, which a feature learns from and scores alike."""

import zlib
from functools import cache
from typing import NamedTuple, Protocol, Self

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.syntax.dependencies import ROOT, Role
from mtcore.syntax.parsed import ParsedText

_UNIVERSAL = "X ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB"
CLASSES = {name: number for number, name in enumerate(_UNIVERSAL.split())}


class Syntax(NamedTuple):
    """An int32 for each word of some sentences."""

    heads: Array  # A place in the sentence, or ROOT.
    classes: Array  # One of CLASSES.
    tags: Array  # Hashes of the treebank's own tags,
    relations: Array  # and of its relations.
    offsets: Array

    @classmethod
    def of(cls, parses: ParsedText) -> Self:
        words, offsets = parses.words
        used, numbers = np.unique(words["role"], return_inverse=True)
        table = np.array([_numbers(parses.roles[role]) for role in used.tolist()], np.int32).reshape(-1, 3)
        classes, tags, relations = (column[numbers] for column in table.T)
        return cls(words["head"].copy(), classes, tags, relations, offsets)

    def take(self, numbers: Array) -> "Syntax":
        """These sentences, in this order."""
        places, offsets = Ragged(np.arange(len(self.heads)), self.offsets).take(numbers)
        return Syntax(
            self.heads[places], self.classes[places], self.tags[places], self.relations[places], offsets
        )

    @property
    def rows(self) -> Array:
        """For each word, the number of its sentence."""
        return Ragged(self.heads, self.offsets).row_numbers

    @property
    def parents(self) -> Array:
        """`heads` as places among all the words. A root is its own parent."""
        return np.where(self.heads == ROOT, np.arange(len(self.heads)), self.offsets[self.rows] + self.heads)


@cache
def _numbers(role: Role) -> tuple[int, int, int]:
    tag, relation = (zlib.crc32(name.encode()) >> 1 for name in (role.tag or role.word_class, role.relation))
    return CLASSES.get(role.word_class, 0), tag, relation


class Parsed(Protocol):
    """Sentences of the target language."""

    @property
    def hypotheses(self) -> Ragged: ...

    @property
    def syntax(self) -> Syntax: ...


class Pairs(Parsed, Protocol):
    """An n-best list, or a `Sample`. Each of these has a row for each pair."""

    @property
    def sources(self) -> Ragged: ...

    @property
    def links(self) -> Ragged: ...

    @property
    def source_syntax(self) -> Syntax: ...


class TargetText(NamedTuple):
    """The target side of the training text."""

    hypotheses: Ragged
    syntax: Syntax


class Sample(NamedTuple):
    """Training pairs that are parsed on both sides."""

    sources: Ragged
    hypotheses: Ragged
    links: Ragged
    source_syntax: Syntax
    syntax: Syntax

    def take(self, numbers: Array) -> "Sample":
        return Sample._make(field.take(numbers) for field in self)


def linked_words(pairs: Pairs) -> tuple[Array, Array]:
    """The two ends of each link, as places among all the source words and all the target words."""
    links, rows = pairs.links.values, pairs.links.row_numbers
    return pairs.sources.offsets[rows] + links["source"], pairs.hypotheses.offsets[rows] + links["target"]


def origins(pairs: Pairs) -> Array:
    """For each target word, the last source word that it is linked to, as in `linked_words`, or -1."""
    source, target = linked_words(pairs)
    found = np.full(len(pairs.hypotheses.values), -1)
    np.maximum.at(found, target, source)
    return found
