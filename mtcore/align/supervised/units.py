"""The units in which text is counted: word forms, stems, endings and two-word phrases.

A unit is known by a 64-bit key that is the same in every text, so a model needs no vocabulary.
"""

from typing import NamedTuple, Self

import numpy as np

from mtcore.align.spelling import form_of, without_accents
from mtcore.align.text import Words
from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import find_keys, index_keys
from mtcore.base.keys import joined
from mtcore.text.vocabulary import stable_hashes

_BEGINNINGS = {"stem": 5, "root": 3}
_LONGEST_SPELLING = 40  # Comparing two spellings takes quadratic time.


class Table(NamedTuple):
    """A row of float32 for each key."""

    keys: Array
    places: Array
    rows: Array  # The last one, of noughts, is for all other keys.

    @classmethod
    def of(cls, keys: Array, *columns: Array) -> Self:
        rows = np.zeros((len(keys) + 1, len(columns)), np.float32)
        rows[:-1] = np.column_stack(columns)
        return cls(keys, index_keys(keys), rows)

    def look_up(self, keys: Array) -> Array:
        """(columns, keys)"""
        return self.rows.take(find_keys(self.keys, self.places, keys), axis=0).T


class Side(NamedTuple):
    """One side of a text. The arrays have an entry for each word that occurs, as `ids` numbers them."""

    words: Words  # All parts of a text share its vocabulary, which the unsupervised aligner remembers.
    ids: Ragged
    cuts: dict[str, Array]  # The keys of its form, stem, root and ending.
    spellings: Array  # Strings, without case and accents.
    letters: Array
    punctuation: Array

    @classmethod
    def of(cls, words: Words) -> Self:
        ids, used = _compact(words.ids, len(words.vocabulary))
        words = Words(ids, [words.vocabulary[word] for word in used.tolist()])
        forms = [form_of(word) for word in words.vocabulary]
        plain = [without_accents(form)[:_LONGEST_SPELLING] for form in forms]
        cuts = {"form": forms, "ending": [form[-2:] for form in forms]}
        cuts |= {name: [word[:letters] for word in plain] for name, letters in _BEGINNINGS.items()}
        return cls(
            words,
            ids,
            {name: stable_hashes(pieces) for name, pieces in cuts.items()},
            np.array(plain, object),
            np.array([len(word) for word in plain], np.float32),
            np.array([not any(map(str.isalnum, word)) for word in plain], np.float32),
        )

    def take(self, numbers: Array) -> "Side":
        """These sentences, with arrays no longer than they need."""
        ids, used = _compact(self.ids.take(numbers), len(self.letters))
        cuts = {name: keys[used] for name, keys in self.cuts.items()}
        return Side(
            self.words.take(numbers),
            ids,
            cuts,
            self.spellings[used],
            self.letters[used],
            self.punctuation[used],
        )

    def keys(self, unit: str) -> Array:
        """For each token: one of its cuts, or its phrase with the word "before" or "after" it."""
        if unit in self.cuts:
            return np.asarray(self.cuts[unit][self.ids.values])
        forms = self.keys("form")
        return joined(self.beside(forms, {"before": -1, "after": 1}[unit]), forms)

    def beside(self, values: Array, step: int) -> Array:
        """For each token, the value of the one before (-1) or after (1) it; 0 at the edge of a sentence."""
        moved = np.roll(values, -step)
        edges = self.ids.offsets[:-1] if step < 0 else self.ids.offsets[1:] - 1
        moved[edges[self.ids.lengths > 0]] = 0
        return moved

    def sentence_keys(self) -> Array:
        forms = self.keys("form")
        sums = np.append(0, joined(self.beside(forms, -1), forms).cumsum())
        return np.diff(sums[self.ids.offsets])


Text = tuple[Side, Side]


def lengths_of(text: Text) -> Array:
    return np.column_stack([side.ids.lengths for side in text])


def take(text: Text, numbers: Array) -> Text:
    return text[0].take(numbers), text[1].take(numbers)


def batches(text: Text, cells: int = 250_000) -> list[Array]:
    """The sentences' numbers, in runs of about so many cells."""
    sizes = (lengths_of(text) + 1).prod(axis=1).cumsum()
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(sizes // cells)) + 1)


def _compact(ids: Ragged, size: int) -> tuple[Ragged, Array]:
    """The text with its words numbered without gaps, and their old numbers."""
    seen = np.zeros(size, bool)
    seen[ids.values] = True
    return ids.mapped(seen.cumsum(dtype=np.int32) - 1), np.flatnonzero(seen)
