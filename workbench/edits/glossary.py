"""Terms with an agreed translation, and where a translation misses them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from workbench.edits.tokens import Token, tokenise
from workbench.records import Span

_ENDING = 2  # Letters that inflection may add to a word, or change at its end.
_STEM = 4  # A shorter word has to match exactly.


class Term(NamedTuple):
    """A source term, and the translations that are accepted for it."""

    source: str
    targets: tuple[str, ...]


class Glossary:
    """Finds terms whatever their letter case and regular endings."""

    def __init__(self, terms: Iterable[Term]) -> None:
        self._by_start: defaultdict[str, list[tuple[list[str], Term]]] = defaultdict(list)
        for term in terms:
            if words := _words(term.source):
                self._by_start[words[0][:_STEM]].append((words, term))

    def __bool__(self) -> bool:
        return bool(self._by_start)

    def terms_in(self, source: str) -> Iterator[tuple[Term, Span]]:
        """From left to right. A longer term hides those inside it, and an exact one those like it."""
        tokens, position = tokenise(source) if self else (), 0
        while position < len(tokens):
            first = tokens[position].text.casefold()
            found = [it for it in self._by_start.get(first[:_STEM], ()) if _is_at(it[0], tokens, position)]
            length = 1
            if found:
                words, term = max(found, key=lambda it: (len(it[0]), it[0][0] == first))
                length = len(words)
                yield term, (tokens[position].start, tokens[position + length - 1].end)
            position += length

    def missed(self, source: str, text: str, lemmatise: Callable[[str], str]) -> list[tuple[Term, Span]]:
        """The terms of `source` with no accepted translation in `text`, as written or as lemmas."""
        absent = [(term, span) for term, span in self.terms_in(source) if not uses(term, text)]
        lemmas = lemmatise(text) if absent else ""
        return [(term, span) for term, span in absent if not uses(term, lemmas)]


def uses(term: Term, text: str) -> list[Span]:
    """Where `text` has an accepted translation of the term."""
    tokens = tokenise(text)
    return [
        (tokens[start].start, tokens[start + len(words) - 1].end)
        for words in filter(None, map(_words, term.targets))
        for start in range(len(tokens))
        if _is_at(words, tokens, start)
    ]


def _words(text: str) -> list[str]:
    return [token.text.casefold() for token in tokenise(text)]


def _is_at(words: Sequence[str], tokens: Sequence[Token], start: int) -> bool:
    here = tokens[start : start + len(words)]
    return len(here) == len(words) and all(
        _is_form_of(word, token.text.casefold()) for word, token in zip(words, here, strict=True)
    )


def _is_form_of(word: str, form: str) -> bool:
    shared = Prefix.similarity(word, form)
    stem = max(_STEM, len(word) - (word[-1].isalpha() and len(word) > _STEM + 1))
    return word == form or (shared >= stem and len(form) <= len(word) + _ENDING)
