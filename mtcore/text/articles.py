"""English "a" and "an" are one word to the model. The next word chooses between them afterwards."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from mtcore.text.tokens import HYPHEN, Token

_LONGEST_PREFIX = 4  # "unid" tells "an unidentified" from "a union".


def fold_articles(words: Sequence[str]) -> list[str]:
    return ["a" if word == "an" else word for word in words]


def learn_onsets(sentences: Iterable[tuple[str, Sequence[Token]]]) -> dict[str, bool]:
    """For the starts of words that their first letter misleads about, whether they take "an"."""
    votes: Counter[str] = Counter()
    for line, tokens in sentences:
        words = [token.text for token in tokens]
        for place, token in enumerate(tokens):
            if token.text == "a":
                for onset in _onsets(_next_word(words, place)):
                    votes[onset] += 1 if line[token.start : token.end].lower() == "an" else -1
    onsets: dict[str, bool] = {}
    for onset in sorted(votes, key=len):
        if abs(votes[onset]) > 1 and (votes[onset] > 0) != _takes_an(onset, onsets):
            onsets[onset] = votes[onset] > 0
    return onsets


def choose_articles(words: Sequence[str], onsets: Mapping[str, bool]) -> list[str]:
    return [
        "an" if word == "a" and _takes_an(_next_word(words, place), onsets) else word
        for place, word in enumerate(words)
    ]


def _next_word(words: Sequence[str], place: int) -> str:
    following = words[place + 1 : place + 3]
    if following and following[0] in ("“", "‘", "$", "€", "£"):
        return following[-1]
    return following[0] if following and following[0] != HYPHEN else ""


def _onsets(word: str) -> list[str]:
    return [f"{word} "[:length] for length in range(min(_LONGEST_PREFIX, len(word) + 1), 0, -1)]


def _takes_an(word: str, onsets: Mapping[str, bool]) -> bool:
    by_letter = word.lower().startswith(tuple("aeiou8"))
    return next((onsets[onset] for onset in _onsets(word) if onset in onsets), by_letter)
