"""Terms with an agreed translation, and where a translation misses them."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from os.path import commonprefix
from pathlib import Path
from typing import NamedTuple

from mtcore.base.errors import UserError
from mtcore.text.lines import read_lines
from workbench.edits.tokens import Token, tokenise
from workbench.records import Span

_ENDING = 2  # Letters that inflection may add to a word, or change at its end.
_STEM = 4  # A shorter word has to match exactly.
_HEADINGS = {"source", "src", "term", "source term", "target", "tgt", "translation", "target term"}
_LANGUAGE_NAMES = (
    "ar cs da de el en es fi fr he hi hu it ja ko nl pl pt ro ru sv tr uk zh "
    "english german french spanish italian russian chinese japanese deutsch englisch"
)
_LANGUAGES = set(_LANGUAGE_NAMES.split())
_ANNOTATIONS = {"note", "notes", "comment", "comments", "definition", "description", "domain", "pos"}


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
    shared = len(commonprefix([word, form]))  # noqa: RUF071
    stem = max(_STEM, len(word) - (word[-1].isalpha() and len(word) > _STEM + 1))
    return word == form or (shared >= stem and len(form) <= len(word) + _ENDING)


def read_glossary(path: Path) -> list[Term]:
    """Read rows of a source term and its translations, as TSV or CSV. `|` also parts translations."""
    lines = read_lines(path)
    filled = [line for line in lines if line.strip() and not line.startswith("#")]
    separator = max("\t;,", key=lambda it: sum(it in line for line in filled))
    targets: dict[str, Term] = {}
    ignored: set[int] = set()
    for number, line in enumerate(lines, 1):
        try:
            cells = [" ".join(cell.split()) for cell in _cells(line, separator)]
        except csv.Error as error:
            raise UserError(f"{path}, line {number}: {error}; put one term a line") from None
        if not any(cells) or cells[0].startswith("#"):
            continue
        if not targets and _is_header(cells):
            ignored = {column for column, cell in enumerate(cells) if cell.casefold() in _ANNOTATIONS}
            continue
        if not any(cells[1:]) and not targets and _has_header(filled, separator) and line == filled[0]:
            continue  # A title.
        kept = [cell for column, cell in enumerate(cells) if column and column not in ignored]
        accepted = [word.strip() for cell in kept for word in cell.split("|") if word.strip()]
        if not (cells[0] and accepted):
            raise UserError(
                f"{path}, line {number}: a row needs a term and its translation, "
                "parted by the same tab, comma or semicolon as in the other rows"
            )
        known = targets.get(cells[0].casefold(), Term(cells[0], ()))
        targets[cells[0].casefold()] = Term(known.source, tuple(dict.fromkeys([*known.targets, *accepted])))
    if not targets:
        raise UserError(f"{path}: it has no terms; put a term and its translation on each line")
    return list(targets.values())


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _has_header(lines: Sequence[str], separator: str) -> bool:
    return any(_is_header([cell.strip(' "') for cell in line.split(separator)]) for line in lines[:3])


def _is_header(cells: Sequence[str]) -> bool:
    names = [re.sub(r"^(..)[-_]..$", r"\1", cell.casefold()) for cell in cells[:2]]
    return len(names) == 2 and (
        set(names) <= _HEADINGS or (set(names) <= _LANGUAGES and names[0] != names[1])
    )
