"""N-gram models as ARPA text, the format of KenLM and SRILM."""

import math
import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.errors import UserError
from mtcore.base.rows import distinct_rows
from mtcore.lm.model import NGRAM, LanguageModel, assemble
from mtcore.text.escapes import escape, foreign_spellings, split_at_spaces
from mtcore.text.lines import iter_lines
from mtcore.text.vocabulary import BEGIN, END, RESERVED, UNKNOWN

MAX_ORDER = 10
MAX_NGRAMS = 1_000_000_000  # The index has twice as many slots, and numbers them in 31 bits.
_MAX_PREAMBLE = 10_000  # Lines.
_NATS = math.log(10)
_NEVER = -99.0  # By custom, the log probability of <s>.
_COUNT = re.compile(r"ngram\s+(\d{1,2})\s*=\s*(\d{1,12})", re.IGNORECASE)
_OTHER_FORMATS = ("mmap lm", "blmt", "iARPA")  # How KenLM's and IRSTLM's own files start.


class _Level(NamedTuple):
    """The n-grams of one length."""

    words: Array  # (n-grams, length)
    scores: Array  # (n-grams, 2): the probability and the backoff weight


class Arpa(NamedTuple):
    model: LanguageModel  # Its symbols are its own words.
    ids: dict[str, int]

    def for_words(self, words: Sequence[str]) -> LanguageModel:
        """The model for a vocabulary of ours."""
        found = (
            next((self.ids[it] for it in foreign_spellings(word) if it in self.ids), UNKNOWN)
            for word in words
        )
        return self.model._replace(symbols=np.fromiter(found, np.int32))


def arpa_lines(model: LanguageModel, words: Sequence[str]) -> Iterator[str]:
    """`words` name the model's symbols."""
    ngrams, names = model.ngrams, [*RESERVED, *map(escape, words[len(RESERVED) :])]
    starts = np.searchsorted(ngrams["length"], np.arange(ngrams["length"][-1] + 2))
    yield "\\data\\"
    yield from (f"ngram {length}={size}" for length, size in enumerate(np.diff(starts[1:]), 1))
    shorter = [""]
    for length in range(1, len(starts) - 1):
        yield f"\n\\{length}-grams:"
        level, is_last = ngrams[starts[length] : starts[length + 1]], length == len(starts) - 2
        parents = (level["parent"] - starts[length - 1]).tolist()
        texts = [
            shorter[it] + names[symbol] for it, symbol in zip(parents, level["symbol"].tolist(), strict=True)
        ]
        probabilities = level["probability"] / _NATS
        probabilities[level["symbol"] == BEGIN] = _NEVER
        for text, probability, backoff in zip(
            texts, probabilities.tolist(), (level["backoff"] / _NATS).tolist(), strict=True
        ):
            yield f"{probability:.7g}\t{text}" if is_last else f"{probability:.7g}\t{text}\t{backoff:.7g}"
        shorter = [f"{text} " for text in texts]
    yield "\n\\end\\"


def read_arpa(path: Path) -> Arpa:
    lines = ((number, line.strip(" \t")) for number, line in enumerate(iter_lines(path), 1) if line.strip())
    sizes, title = _read_header(path, lines)
    ids = {word: number for number, word in enumerate(RESERVED)}
    levels = []
    for length, size in enumerate(sizes, 1):
        if title.lower() != f"\\{length}-grams:":
            raise UserError(f"{path}: \\{length}-grams: is missing; the file is damaged or cut short")
        level, title = _read_level(path, lines, length, size, ids)
        if len(level.words) != size:
            raise UserError(
                f"{path}: {len(level.words):,} {length}-grams where {size:,} are declared; "
                "the file is damaged or cut short"
            )
        levels.append(level)
    if title.lower() != "\\end\\":
        raise UserError(
            f"{path}: \\end\\ does not follow the {len(sizes)}-grams; the file is damaged or cut short"
        )
    if END not in levels[0].words:
        raise UserError(f"{path}: it has no </s>; estimate the model with sentence ends")
    return Arpa(_model_of(levels, len(ids)), ids)


def _read_header(path: Path, lines: Iterator[tuple[int, str]]) -> tuple[list[int], str]:
    """How many n-grams there are of each length, and the title that follows."""
    preamble = (line for _, line in islice(lines, _MAX_PREAMBLE))
    start = next((it for it in preamble if it.lower() == "\\data\\" or it.startswith(_OTHER_FORMATS)), "")
    if start.lower() != "\\data\\":
        raise UserError(
            f"{path}: no \\data\\ at its start; give a language model in ARPA text, not binary or iARPA"
        )
    sizes, title = [], ""
    for _, title in islice(lines, MAX_ORDER + 1):
        if not (count := _COUNT.fullmatch(title)):
            break
        sizes.append(int(count[2]))
    if not 1 <= len(sizes) <= MAX_ORDER:
        lengths = f"over {MAX_ORDER}" if sizes else "no"
        raise UserError(f"{path}: it declares n-grams of {lengths} lengths; give from 1 to {MAX_ORDER}")
    if sum(sizes) > MAX_NGRAMS:
        raise UserError(f"{path}: {sum(sizes):,} n-grams, and the limit is {MAX_NGRAMS:,}; prune the model")
    return sizes, title


def _read_level(
    path: Path, lines: Iterator[tuple[int, str]], length: int, size: int, ids: dict[str, int]
) -> tuple[_Level, str]:
    """The level, and the title that ends it."""
    words, scores, title = array("i"), array("f"), ""
    for number, line in lines:
        if line[0] == "\\":
            title = line
            break
        if len(scores) == 2 * size:
            raise UserError(
                f"{path}, line {number}: more {length}-grams than the {size:,} declared; correct that"
            )
        fields = split_at_spaces(line.replace("<UNK>", RESERVED[UNKNOWN]))
        try:
            probability, (backoff,) = float(fields[0]), map(float, fields[length + 1 :] or "0")
            if len(fields) <= length or not (probability <= 0 and backoff <= -_NEVER):
                raise ValueError
            if length == 1:
                ids.setdefault(fields[1], len(ids))
            words.extend(map(ids.__getitem__, fields[1 : length + 1]))
        except ValueError:
            raise UserError(
                f"{path}, line {number}: not a log probability, {length} words and perhaps a backoff weight"
            ) from None
        except KeyError as word:
            raise UserError(f"{path}, line {number}: {word} is not among the 1-grams; add it there") from None
        scores.extend((probability, backoff))
    table = np.maximum(np.asarray(scores).reshape(-1, 2), _NEVER) * np.float32(_NATS)
    return _Level(np.asarray(words).reshape(-1, length), table), title


def _model_of(levels: list[_Level], size: int) -> LanguageModel:
    """A pruned model may lack an n-gram's prefix or suffix. Each is added, with the score that it had."""
    unigrams = np.zeros((size, 2), np.float32)
    unigrams[:, 0] = levels[0].scores[levels[0].scores[:, 0] > _NEVER * _NATS + 1, 0].min(initial=0)
    unigrams[levels[0].words[:, 0]] = levels[0].scores
    levels[0] = _Level(np.arange(size)[:, None], unigrams)

    tables: list[Array] = []
    wanted = np.empty((0, len(levels)), np.int32)  # The prefixes, then the suffixes, of the level above.
    for length in range(len(levels), 0, -1):
        words, scores = levels.pop()
        rows = np.concatenate([words, wanted])
        numbers, firsts = distinct_rows(rows)
        if tables:
            tables[0]["parent"], tables[0]["suffix"] = numbers[len(words) :].reshape(2, -1)
        table = np.zeros(len(firsts), NGRAM)
        table["symbol"], table["length"], table["probability"] = rows[firsts, -1], length, np.nan
        table["probability"][numbers[: len(words)]], table["backoff"][numbers[: len(words)]] = scores.T
        tables.insert(0, table)
        wanted = np.concatenate([rows[firsts, :-1], rows[firsts, 1:]])
    if len(tables) > 1:
        tables[-1]["is_longest"] = True
    else:
        tables[0]["backoff"] = 0

    start = 1
    for below, table in pairwise(tables):
        added = np.flatnonzero(np.isnan(table["probability"]))
        table["probability"][added] = (
            below["backoff"][table["parent"][added]] + below["probability"][table["suffix"][added]]
        )
        table["parent"] += start
        table["suffix"] += start
        start += len(below)
    return assemble(np.concatenate([np.zeros(1, NGRAM), *tables]), np.arange(size), unigrams[:, 0].copy())
