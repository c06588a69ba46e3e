"""Reading a target as the words that the decoder would have to give, sentence by sentence."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, pairwise
from typing import NamedTuple

from mtcore.pipeline.parts import Parts
from mtcore.pipeline.translator import Piece
from mtcore.text.casing import capitalize_sentence
from mtcore.text.spans import Span


class Wanted(NamedTuple):
    words: list[str]
    spans: list[Span]  # In the target.


def read_target(parts: Parts, target: str, pieces: Sequence[Piece]) -> list[Wanted]:
    """One for each piece of the translation."""
    tokens, written = parts.target_preparer(target), parts.target_preparer.as_written(target)
    own = [word for piece in pieces for word in piece.words]
    # Where writing gives a word a capital anyway, the text does not tell which form the decoder gave.
    given = capitalize_sentence([word.lower() for word in written], first=True)
    words = [
        word if capital.islower() or not word.istitle() else token.text
        for word, capital, token in zip(written, given, tokens, strict=True)
    ]
    blocks = SequenceMatcher(
        None, [*map(str.lower, own)], [*map(str.lower, words)], autojunk=False
    ).get_opcodes()
    shown = capitalize_sentence(own, first=True)
    places = [0] * len(own) + [len(words)]  # Where each of the translation's words starts in the target.
    for kind, start, end, first, _ in blocks:
        for word in range(start, end):
            places[word] = place = first + (word - start if kind == "equal" else 0)
            if kind == "equal" and written[place] in (own[word], shown[word]):
                words[place] = own[word]
    ends = [places[end] for end in accumulate(len(piece.words) for piece in pieces)]
    spans = [(token.start, token.end) for token in tokens]
    return [Wanted(words[start:end], spans[start:end]) for start, end in pairwise([0, *ends])]
