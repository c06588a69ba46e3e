"""Text as a network reads it: whole words, or subwords where a word may take several steps."""

import io
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from mtcore.align.text import Words
from mtcore.base.arrays import Array, Ragged
from mtcore.text.vocabulary import BEGIN, END, RESERVED, UNKNOWN, Vocabulary

UNIT = np.dtype([("id", "i4"), ("word", "i4")])
"""`word` is the place, in its sentence, of the word that the unit is or is part of."""

_MAX_WORDS = 40_000
_MAX_SUBWORDS = 16_000
_TOKENS_FOR_A_SUBWORD = 40  # A small text gets fewer subwords, so that each is seen often.
_MAX_LETTERS = 40  # The rest of a longer word says nothing new, and would cost a step for each letter.


class Pairs(NamedTuple):
    """Sentences and their translations. A part that a network does not read may be None."""

    source: Words
    target: Words
    links: Ragged | None = None  # LINK records
    heads: Ragged | None = None  # For each target word, the place of its head, or ROOT.

    def take(self, numbers: Array) -> "Pairs":
        links, heads = (rows and rows.take(numbers) for rows in (self.links, self.heads))
        return Pairs(self.source.take(numbers), self.target.take(numbers), links, heads)

    def inverted(self) -> "Pairs":
        links = self.links
        if links:
            swapped = links.values.copy()
            swapped["source"], swapped["target"] = links.values["target"], links.values["source"]
            links = Ragged(swapped, links.offsets)
        return Pairs(self.target, self.source, links)


class Batch(NamedTuple):
    """`Pairs` whose sentences are UNIT records."""

    source: Ragged
    target: Ragged
    links: Ragged | None
    heads: Ragged | None

    def take(self, numbers: Array) -> "Batch":
        links, heads = (rows and rows.take(numbers) for rows in (self.links, self.heads))
        return Batch(self.source.take(numbers), self.target.take(numbers), links, heads)


class Units(Protocol):
    @classmethod
    def learn(cls, texts: Sequence[Words]) -> Self: ...

    @classmethod
    def load(cls, folder: Path) -> Self: ...

    def save(self, folder: Path) -> None: ...

    def __len__(self) -> int: ...

    def cut(self, words: list[str]) -> Ragged:
        """A row of one or more ids for each word."""

    def join(self, ids: Array) -> list[str]:
        """The words that these ids spell."""

    def whole_words(self, ids: list[int]) -> dict[str, int]:
        """Those of these units that can be a word alone, by that word."""


class WholeWords(Units):
    """Words seen once stand for the unknown word, and so teach what it is like."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary

    @classmethod
    def learn(cls, texts: Sequence[Words]) -> Self:
        common = _count(texts).most_common(_MAX_WORDS)
        return cls(Vocabulary([*RESERVED, *(word for word, count in common if count > 1)]))

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(Vocabulary.load(folder / "words.json"))

    def save(self, folder: Path) -> None:
        self.vocabulary.save(folder / "words.json")

    def __len__(self) -> int:
        return len(self.vocabulary)

    def cut(self, words: list[str]) -> Ragged:
        return Ragged(self.vocabulary.encode(words), np.arange(len(words) + 1))

    def join(self, ids: Array) -> list[str]:
        return self.vocabulary.decode(ids)

    def whole_words(self, ids: list[int]) -> dict[str, int]:
        return {self.vocabulary.words[number]: number for number in ids}


class Subwords(Units):
    """Byte-pair encoding. One table serves both languages, so that a name is copied piece by piece."""

    def __init__(self, model: bytes) -> None:
        self._pieces = SentencePieceProcessor(model_proto=model)
        self._cut_word = lru_cache(1 << 16)(lambda word: self._pieces.encode(word) or [UNKNOWN])

    @classmethod
    def learn(cls, texts: Sequence[Words]) -> Self:
        counts, model = _count(texts), io.BytesIO()
        letters = len(set("".join(counts)))
        SentencePieceTrainer.train(
            sentence_iterator=(f"{word[:_MAX_LETTERS]}\t{count}" for word, count in counts.items()),
            input_format="tsv",
            model_writer=model,
            model_type="bpe",
            vocab_size=max(letters + 256, min(_MAX_SUBWORDS, counts.total() // _TOKENS_FOR_A_SUBWORD)),
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            split_by_unicode_script=False,
            unk_id=UNKNOWN,
            bos_id=BEGIN,
            eos_id=END,
            num_threads=1,
            minloglevel=2,
        )
        return cls(model.getvalue())

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls((folder / "subwords.model").read_bytes())

    def save(self, folder: Path) -> None:
        (folder / "subwords.model").write_bytes(self._pieces.serialized_model_proto())

    def __len__(self) -> int:
        return len(self._pieces)

    def cut(self, words: list[str]) -> Ragged:
        return Ragged.of([self._cut_word(word[:_MAX_LETTERS]) for word in words])

    def join(self, ids: Array) -> list[str]:
        text: str = self._pieces.decode(ids.tolist())
        return text.split()

    def whole_words(self, ids: list[int]) -> dict[str, int]:
        pieces = zip(self._pieces.id_to_piece(ids), ids, strict=True)
        return {piece[1:]: number for piece, number in pieces if piece[0] == "▁" and piece[1:]}


def in_units(units: Units, pairs: Pairs) -> Batch:
    return Batch(cut_text(units, pairs.source), cut_text(units, pairs.target), pairs.links, pairs.heads)


def cut_text(units: Units, text: Words) -> Ragged:
    """UNIT records, a row for each sentence."""
    cut = units.cut(text.vocabulary).take(text.ids.values)
    records = np.empty(len(cut.values), UNIT)
    records["id"], records["word"] = cut.values, np.repeat(places_of(text.ids), cut.lengths)
    return Ragged(records, cut.offsets[text.ids.offsets])


def places_of(rows: Ragged) -> Array:
    """For each value, its place in its row."""
    return np.asarray(np.arange(len(rows.values)) - rows.offsets[rows.row_numbers])


def _count(texts: Sequence[Words]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for text in texts:
        counts.update(dict(zip(text.vocabulary, text.frequencies().tolist(), strict=True)))
    return +counts
