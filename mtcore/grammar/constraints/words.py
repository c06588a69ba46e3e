"""What a constraint says about each word of a parsed text."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.hashing import factorize, pack_all
from mtcore.grammar.constraints.description import Agreement, Constraint, Entry, Frames, Pattern
from mtcore.grammar.constraints.equations import FREE, TERMS, Marked
from mtcore.syntax.dependencies import ROOT
from mtcore.syntax.parsed import ParsedText

_RARE_READING = 0.1  # Of a word's uses. Below it, the parser is likelier wrong than the word ambiguous.
_RARE_FRAME = 0.03
_FEW_USES = 10  # They tell nothing about the frames that a word lacks.


class Text:
    """A parsed text with its words, all sentences end to end."""

    def __init__(self, parses: ParsedText, words: Array, vocabulary: Sequence[str]) -> None:
        self.words, self._vocabulary = words, vocabulary
        self.role_of, self.roles = parses.words.values["role"], parses.roles
        self._parses = parses

    @cached_property
    def heads(self) -> Array:
        """The place of each word's head. A root is its own."""
        rows = self._parses.words
        heads = rows.values["head"]
        return np.where(heads == ROOT, np.arange(len(heads)), rows.offsets[rows.row_numbers] + heads)

    def fitting(self, pattern: Pattern) -> Array:
        fits = np.array([*map(pattern.fits_role, self.roles)])[self.role_of]
        if pattern.word or pattern.ending or pattern.capital is not None:
            fits &= np.array([*map(pattern.fits_word, self._vocabulary)])[self.words]
        return np.asarray(fits)

    def arcs(self, dependent: Pattern, head: Pattern) -> Array:
        """Whether each word is such a dependent of such a head."""
        has_head = self.heads != np.arange(len(self.heads))
        return np.asarray(self.fitting(dependent) & self.fitting(head)[self.heads] & has_head)


def mark(constraint: Constraint, text: Text) -> Marked:
    terms = np.zeros(len(text.words), TERMS)
    terms["value"] = terms["demand"] = FREE
    if isinstance(constraint, Frames):
        _mark_frames(constraint, text, terms)
    else:
        _mark_agreement(constraint, text, terms)
    return Marked(terms, isinstance(constraint, Frames))


def _mark_agreement(agreement: Agreement, text: Text, terms: Array) -> None:
    for arc in agreement.arcs:
        here = text.arcs(arc.dependent, arc.head)
        terms["agrees"][here] |= arc.agrees
        terms["frees"][here] |= arc.frees
        terms["demand"][here] &= agreement.structures(arc.readings)
    unmarked = np.ones(len(terms), bool)
    for entry in agreement.words:
        here = unmarked & text.fitting(entry.when)
        unmarked &= ~here
        terms["value"][here] = agreement.structures(entry.readings)
        if entry.learn:
            terms["value"][here] &= _learn(agreement, entry, text, here, terms["agrees"])[text.words[here]]


def _learn(agreement: Agreement, entry: Entry, text: Text, here: Array, agrees: Array) -> Array:
    """For each word of the vocabulary, the structures that the parser often gave it or its dependents."""
    readings = []
    for role in text.roles:
        seen = dict(pair.partition("=")[::2] for pair in role.morphology.split("|"))
        readings.append(tuple(seen.get(name) for name in entry.learn))
    distinct = list(dict.fromkeys(readings))
    sets = [
        agreement.structures(
            [{name: tuple(it.split(",")) for name, it in zip(entry.learn, row, strict=True) if it}]
        )
        for row in distinct
    ]
    teachers = np.flatnonzero(here if entry.teacher == "word" else agrees & here[text.heads])
    taught = np.array(sets)[np.array([*map(distinct.index, readings)])[text.role_of[teachers]]]
    words = text.words[teachers if entry.teacher == "word" else text.heads[teachers]]
    tells = (taught != FREE) & (taught != 0)
    return _usual(words[tells], taught[tells], text.words.max() + 1, _RARE_READING, 1)


def _mark_frames(frames: Frames, text: Text, terms: Array) -> None:
    for bit, pattern in reversed(list(enumerate(frames.arguments.values()))):
        terms["argument"][text.arcs(pattern, frames.heads)] = 1 << bit
    frame = np.zeros(len(terms), np.int64)
    np.bitwise_or.at(frame, text.heads, terms["argument"])
    heads = text.fitting(frames.heads)
    # A participle has other frames than the past tense that is spelled like it.
    _, tags = np.unique([role.tag for role in text.roles], return_inverse=True)
    forms, firsts = factorize(pack_all(text.words[heads], tags[text.role_of[heads]]))
    terms["value"][heads] = _usual(forms, 1 << frame[heads], len(firsts), _RARE_FRAME, _FEW_USES)[forms]


def _usual(words: Array, sets: Array, size: int, share: float, uses: int) -> Array:
    """For each word, the union of the sets that have such a share of its uses; FREE if it has too few."""
    pairs, _ = factorize(pack_all(words, factorize(sets)[0]))
    totals = np.bincount(words, minlength=size)
    often = np.bincount(pairs)[pairs] >= share * totals[words]
    union = np.zeros(size, np.int64)
    np.bitwise_or.at(union, words[often], sets[often])
    return np.where((totals < uses) | (union == 0), FREE, union)
