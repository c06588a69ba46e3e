"""What the aligner knows of one of its two languages, and how it learns that from expected counts."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from mtcore.align.association import WORD
from mtcore.align.counts import UNSEEN
from mtcore.align.expectation import EDGE, Side
from mtcore.align.hmm import FAR, JUMPS, REACH
from mtcore.align.spelling import STEM_LETTERS, form_of, signatures, without_accents
from mtcore.align.text import Words
from mtcore.base.arrays import Array

_HABITS = 1024  # The commonest forms have jumps of their own. The others share row 0.
_HABIT_PRIOR = 30  # After so many jumps, a word's own weigh as much as the usual ones.
_JUMP_FLOOR = 0.005  # Without it, a phrase that moves far is soon left unlinked.
_FIRST_JUMPS = np.append(0.255 * 0.6 ** np.abs(np.arange(FAR) - REACH - 1), 0) + _JUMP_FLOOR  # Mostly by 1.
_JUMP_PRIOR = 100  # How many jumps that guess is worth.
_EMPTY_IN_MODEL_1, _EMPTY_IN_HMM = 1.0, 0.2


class Statistics(NamedTuple):
    """float32."""

    form_links: Array
    stem_links: Array
    empty: Array  # By form.
    jumps: Array


@dataclass
class Language:
    """Forms and stems are numbered from 1, commonest form first."""

    forms: dict[str, int]
    stems: dict[str, int]
    statistics: Statistics

    @classmethod
    def of(cls, text: Words) -> Self:
        """Knows the text's words, and nothing about them yet."""
        seen: dict[str, int] = {}
        for word, count in zip(text.vocabulary, text.frequencies().tolist(), strict=True):
            if count:
                form = form_of(word)
                seen[form] = seen.get(form, 0) + count
        forms = _numbered(sorted(sorted(seen), key=seen.__getitem__, reverse=True))
        stems = _numbered(list(dict.fromkeys(without_accents(form)[:STEM_LETTERS] for form in forms)))
        jumps = np.ones((_HABITS, 2, JUMPS), np.float32)
        jumps[:, 0] = _FIRST_JUMPS
        links, stem_links = np.zeros(len(forms) + 1, np.float32), np.zeros(len(stems) + 1, np.float32)
        return cls(forms, stems, Statistics(links, stem_links, links + _EMPTY_IN_MODEL_1, jumps))

    def spell(self, vocabulary: list[str]) -> Array:
        """WORD records with the fields that training does not change."""
        forms = [form_of(word) for word in vocabulary]
        plain = [without_accents(form) for form in forms]
        words = np.zeros(len(forms), WORD)
        words["signature"] = signatures(plain)
        words["form"] = [self.forms.get(form, UNSEEN) for form in forms]
        words["stem"] = [self.stems.get(form[:STEM_LETTERS], UNSEEN) for form in plain]
        has_habit = (words["form"] != UNSEEN) & (words["form"] + EDGE < _HABITS)
        words["habit"] = np.where(has_habit, words["form"] + EDGE, 0)
        return words

    def side(self, spelled: Array) -> Side:
        words, known = spelled.copy(), self.statistics
        words["form_links"], words["empty"] = known.form_links[words["form"]], known.empty[words["form"]]
        words["stem_links"] = known.stem_links[words["stem"]]
        return Side(words, known.jumps)

    def learn(self, form_links: Array, stem_links: Array, seen: Array, jumps: Array, for_hmm: bool) -> None:
        """The M step, from expected links, each form's occurrences, and expected jumps if there are any."""
        unlinked = np.maximum(seen - form_links, 0)
        usual_odds = (unlinked.sum() + 1) / (form_links.sum() + 1)
        odds = (unlinked / usual_odds + 1) / (form_links + 1)
        empty = np.sqrt(odds) * (_EMPTY_IN_HMM if for_hmm else _EMPTY_IN_MODEL_1)
        arrays = form_links, stem_links, empty, _jump_factors(jumps) if jumps.any() else self.statistics.jumps
        self.statistics = Statistics(*(array.astype(np.float32) for array in arrays))


def _numbered(words: list[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(words, UNSEEN + 1)}


def _jump_factors(counts: Array) -> Array:
    """Each of a jump's two words moves its weight half-way, on a log scale, towards that word's habit."""
    usual = counts[:, 0].sum(axis=0) + _JUMP_PRIOR * _FIRST_JUMPS
    usual /= usual.sum()
    factors = np.sqrt((counts / usual + _HABIT_PRIOR) / (counts.sum(axis=2, keepdims=True) + _HABIT_PRIOR))
    usual[FAR] /= FAR  # It is shared among about that many states.
    factors[:, 0] *= usual / usual.sum() + _JUMP_FLOOR
    return np.asarray(factors)
