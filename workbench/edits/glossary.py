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

_TITLE_ROWS = 5
_ENDING = 2  # Letters that inflection may add to a word, or change at its end.
_STEM = 4  # A shorter word has to match exactly.
_SOURCE_HEADING = re.compile(r"source|src|term|source term")
_TARGET_HEADING = re.compile(r"(target|tgt|translation|target term|synonym|variant|alternative)s? ?\d*")
_LANGUAGE_NAMES = (
    "ar cs da de el en es fi fr he hi hu it ja ko nl pl pt ro ru sv tr uk zh "
    "english german french spanish italian russian chinese japanese deutsch englisch"
)
_LANGUAGES = set(_LANGUAGE_NAMES.split())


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
    rows = list(_rows(lines, separator, path))
    # A title may stand above the header.
    headers = ((index + 1, _columns(cells)) for index, (_, cells) in enumerate(rows[:_TITLE_ROWS]))
    start, columns = next((header for header in headers if header[1]), (0, []))
    terms: dict[str, Term] = {}
    for number, cells in rows[start:]:
        source, *targets = ["".join(cells[column : column + 1]) for column in columns] or cells
        accepted = [word.strip() for cell in targets for word in cell.split("|") if word.strip()]
        if not (source and accepted):
            raise UserError(
                f"{path}, line {number}: a row needs a term and its translation, "
                "parted by the same tab, comma or semicolon as in the other rows"
            )
        known = terms.get(source.casefold(), Term(source, ()))
        terms[source.casefold()] = Term(known.source, tuple(dict.fromkeys([*known.targets, *accepted])))
    if not terms:
        raise UserError(f"{path}: it has no terms; put a term and its translation on each line")
    return list(terms.values())


def _rows(lines: Sequence[str], separator: str, path: Path) -> Iterator[tuple[int, list[str]]]:
    """The rows that are neither empty nor comments, with their line numbers."""
    for number, line in enumerate(lines, 1):
        try:
            row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
        except csv.Error as error:
            raise UserError(f"{path}, line {number}: {error}; put one term a line") from None
        cells = [" ".join(cell.split()) for cell in row]
        if any(cells) and not cells[0].startswith("#"):
            yield number, cells


def _columns(cells: Sequence[str]) -> list[int]:
    """If this is a header, the column of the source and then those of its translations."""
    names = [re.sub(r"^(..)[-_]..$", r"\1", cell.casefold()) for cell in cells]
    sources = [column for column, name in enumerate(names) if _SOURCE_HEADING.fullmatch(name)]
    targets = [column for column, name in enumerate(names) if _TARGET_HEADING.fullmatch(name)]
    if sources and targets:
        return [sources[0], *targets]
    languages = [column for column, name in enumerate(names) if name in _LANGUAGES]
    return languages if len({names[column] for column in languages}) == 2 else []
