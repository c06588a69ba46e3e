"""A backoff n-gram model that scores text in pieces, joined in any order.

Every n-gram has an id, its place in `ngrams`: 0 is the empty one, and symbol s alone is s + 1.
The model holds each prefix and each suffix of an n-gram. Scores are natural logarithms.

A piece of text is known by its two edges, packed in one int64. The right edge is the n-gram that is the
context of the next word. The left edge is the n-gram of the first words, whose scores a context may still
change; it is open while it is the whole piece, and stored as its complement once the piece is longer.
"""

from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.hashing import MISSING, find_child, index_trie, pack
from mtcore.base.kernels import ZERO, helper, inline, kernel
from mtcore.text.vocabulary import BEGIN, END, UNKNOWN

EMPTY = 0
"""The empty n-gram, and the edges of the empty piece."""

NGRAM = np.dtype(
    [
        ("parent", "i4"),  # Without its last symbol.
        ("symbol", "i4"),
        ("suffix", "i4"),  # Without its first.
        ("probability", "f4"),
        ("backoff", "f4"),
        ("followers", "u2"),  # A bit for each `symbol % 16` that extends it, to spare most failing look-ups.
        ("length", "u1"),
        ("is_longest", "?"),
    ],
    align=True,
)


class LanguageModel(NamedTuple):
    ngrams: Array
    ngram_index: Array
    symbols: Array  # int32 for each word: the word itself, or its class.
    guesses: Array  # float32 for each symbol: its score while its context is unknown.


def assemble(ngrams: Array, symbols: Array, guesses: Array) -> LanguageModel:
    """Completes `ngrams` and `guesses`."""
    followers = np.zeros(len(ngrams), np.uint16)
    np.bitwise_or.at(followers, ngrams["parent"][1:], (1 << (ngrams["symbol"][1:] & 15)).astype(np.uint16))
    ngrams["followers"], ngrams["parent"][EMPTY], guesses[BEGIN] = followers, MISSING, 0
    return LanguageModel(ngrams, index_trie(ngrams), symbols.astype(np.int32), guesses)


@inline
def word_piece(model: LanguageModel, word: int) -> tuple[float, int]:
    """The score and edges of a word alone. Ids past the vocabulary are unknown words."""
    symbol = model.symbols[word if word < len(model.symbols) else UNKNOWN]
    return model.guesses[symbol], pack(~EMPTY if word == BEGIN else symbol + 1, symbol + 1)


@helper
def join(model: LanguageModel, first: int, second: int) -> tuple[float, int]:
    """What putting one piece after another adds to their two scores, and the edges of the whole."""
    if first == EMPTY:
        return ZERO, second
    ngrams = model.ngrams
    left, context = first >> 32, first & 0xFFFFFFFF
    head, right = second >> 32, second & 0xFFFFFFFF
    longest = head if head >= 0 else ~head
    gain = ZERO
    for length in range(1, ngrams[longest].length + 1):
        prefix = longest
        while ngrams[prefix].length > length:
            prefix = ngrams[prefix].parent
        symbol = ngrams[prefix].symbol
        backoff, found = _longest_match(model, context, symbol)
        gain += backoff + ngrams[found].probability
        gain -= model.guesses[symbol] if length == 1 else ngrams[prefix].probability
        if left >= 0:
            left = found if ngrams[found].parent == left and not ngrams[found].is_longest else ~left
        context = ngrams[found].suffix if ngrams[found].is_longest else found
        if context == prefix:  # The first piece is out of reach for the remaining words.
            return gain, pack(left, right)
    if head >= 0:
        return gain, pack(left, context)
    while context != longest:  # The next word follows none of the longer contexts.
        gain += ngrams[context].backoff
        context = ngrams[context].suffix
    return gain, pack(~left if left >= 0 else left, right)


@inline
def _longest_match(model: LanguageModel, context: int, symbol: int) -> tuple[float, int]:
    """The backoff weights paid on the way to the longest n-gram that ends the context and the symbol."""
    backoff = ZERO
    while context != EMPTY:
        ngram = model.ngrams[context]
        if ngram.followers >> (symbol & 15) & 1:
            found = find_child(model.ngrams, model.ngram_index, context, symbol)
            if found != MISSING:
                return backoff, found
        backoff += ngram.backoff
        context = ngram.suffix
    return backoff, symbol + 1


def score_sentences(model: LanguageModel, sentences: Ragged) -> Array:
    """The log probability of each sentence, its end included."""
    return np.add.reduceat(score_words(model, sentences), sentences.offsets[:-1] + np.arange(sentences.size))


@kernel
def score_words(model: LanguageModel, sentences: Ragged) -> Array:
    """The log probability of each word, and after a sentence's words that of its end."""
    scores = np.empty(len(sentences.values) + len(sentences.offsets) - 1)
    for sentence in range(len(sentences.offsets) - 1):
        _, edges = word_piece(model, BEGIN)
        end = sentences.offsets[sentence + 1]
        for place in range(sentences.offsets[sentence], end + 1):
            guess, piece = word_piece(model, sentences.values[place] if place < end else END)
            gain, edges = join(model, edges, piece)
            scores[place + sentence] = guess + gain
    return scores
