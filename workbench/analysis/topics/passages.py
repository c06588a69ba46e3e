"""The sources as bags of words, and as the passages that each get one topic."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from mtcore.base.bootstrap import Floats
from mtcore.topics.words import Bags, damped, learn_words, stop_words
from workbench.analysis.ledger import Indices, Ledger

_LONGEST_DOCUMENT = 40  # Segments. A longer one may have several subjects.
_LONGEST_PASSAGE = 12
_NEAR = 3  # Passages.
_REACH = 5  # How many segments apart two may be, for their shared words to bind them.
_IN_ORDER = 1.3  # Neighbours share so many times more than any two segments do, unless they were shuffled.
_FUNCTION_WORDS = 100
_NEGATED = re.compile(r"\b\w+n['’]t\b")  # No list has the first piece of "doesn't".
_EVERYWHERE = 0.6  # A word in this share of the passages tells none apart.


class Division(NamedTuple):
    passage: Indices
    """For each segment."""
    document: Indices
    """For each passage, or -1 for none."""
    in_order: bool

    def units(self, topic: Indices) -> Indices:
        """For each segment, what a test takes as independent: its document, or a stretch that stands in.

        Near passages of one `topic` may well be one document, so no stretch ends between them.
        """
        starts = np.diff(self.document, prepend=-2) != 0
        unnamed = int((self.document < 0).sum())  # They come first.
        for at in range(1, unnamed):
            before, after = topic[max(0, at - _NEAR) : at], topic[at : min(at + _NEAR, unnamed)]
            starts[at] = not self.in_order or set(before).isdisjoint(after)
        return np.asarray(starts.cumsum() - 1)[self.passage]


def subject_words(ledger: Ledger) -> tuple[Bags, list[str]]:
    """For each segment. In a language with no list of function words, the commonest stand in."""
    listed = stop_words(ledger.languages.source)
    bags, words = learn_words(
        (_NEGATED.sub("", it.source) for it in ledger.segments), listed or (), fewest_texts=2
    )
    wanted = np.array([_may_name_a_subject(word) for word in words], bool)
    if listed is None:
        wanted[np.argsort(-bags.sum(axis=0), kind="stable")[: min(_FUNCTION_WORDS, len(words) // 20)]] = False
    return _columns(bags, words, wanted)


def divide(ledger: Ledger, bags: Bags) -> Division:
    """A short document is a passage. Other text is cut where its words change; shuffled, everywhere."""
    names = [it.document for it in ledger.segments]
    named = np.array([it is not None for it in names]) & (len(set(names)) > 1)
    documents = np.where(named, ledger.documents, -1)
    order = np.argsort(documents, kind="stable")
    ties, in_order = _ties(bags[order])
    starts = [0, *(np.flatnonzero(np.diff(documents[order])) + 1).tolist()]
    firsts = np.zeros(len(order), bool)
    for start, end in zip(starts, [*starts[1:], len(order)], strict=True):
        short = named[order[start]] and end - start <= _LONGEST_DOCUMENT
        firsts[[start] if short else list(_cuts(ties, start, end, _LONGEST_PASSAGE if in_order else 1))] = (
            True
        )
    return Division((firsts.cumsum() - 1)[np.argsort(order)], documents[order][firsts], in_order)


def passage_words(bags: Bags, words: list[str], passage: Indices) -> tuple[Bags, list[str]]:
    """The segments' bags added up, without the words of one passage alone or of nearly all."""
    sums = csr_array((np.ones(len(passage), np.int32), (passage, np.arange(len(passage))))) @ bags
    spread = np.bincount(sums.indices, minlength=len(words))
    return _columns(damped(sums), words, (spread > 1) & (spread < _EVERYWHERE * sums.shape[0]))


def _may_name_a_subject(word: str) -> bool:
    return not word.isdigit() and (len(word) > 1 or word == word.upper())


def _columns(bags: Bags, words: list[str], wanted: np.ndarray) -> tuple[Bags, list[str]]:
    kept = np.flatnonzero(wanted)
    return bags[:, kept], [words[at] for at in kept.tolist()]


def _ties(bags: Bags) -> tuple[Floats, bool]:
    """How alike the text is on both sides of each segment's start, and whether the order means anything."""
    size = bags.shape[0]
    rarity = np.log(size / np.bincount(bags.indices, minlength=bags.shape[1]))
    weights, rows = rarity[bags.indices], np.repeat(np.arange(size), np.diff(bags.indptr))
    weights /= np.sqrt(np.bincount(rows, weights**2))[rows].clip(1e-9)
    vectors = csr_array((weights, bags.indices, bags.indptr), shape=bags.shape)
    ties, pairs = np.zeros((2, size))
    for apart in range(1, min(_REACH + 1, size)):
        alike: Floats = (vectors[:-apart] * vectors[apart:]).sum(axis=1)
        for sums, values in ((ties, alike), (pairs, np.ones(len(alike)))):
            sums[1:] += np.convolve(values, np.ones(apart))
    by_chance = (np.square(vectors.sum(axis=0)).sum() - weights @ weights) / (size * (size - 1))
    return ties / pairs.clip(1), bool((vectors[:-1] * vectors[1:]).sum() / (size - 1) > _IN_ORDER * by_chance)


def _cuts(ties: Floats, start: int, end: int, longest: int) -> Iterator[int]:
    """The starts of the pieces, after cutting again and again at the weakest tie that is not near an end."""
    if end - start <= longest:
        yield start
    elif longest == 1:
        yield from range(start, end)
    else:
        margin = max(2, (end - start) // 8)
        cut = start + margin + int(ties[start + margin : end - margin + 1].argmin())
        yield from _cuts(ties, start, cut, longest)
        yield from _cuts(ties, cut, end, longest)
