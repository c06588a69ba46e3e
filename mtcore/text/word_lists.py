"""Bilingual word lists, such as a dictionary or a glossary, as people save them."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from mtcore.base.errors import UserError
from mtcore.text.cells import split_cells
from mtcore.text.languages import LanguagePair, base_language
from mtcore.text.lines import split_lines
from mtcore.text.unpacking import MAX_BYTES, read_bytes

_TITLE_ROWS = 5
_SOURCE_HEADING = re.compile(r"source|src|term|source term")
_TARGET_HEADING = re.compile(r"(target|tgt|translation|target term|synonym|variant|alternative)s? ?\d*")
_CODES = "ar cs da de el en es fi fr he hi hu it ja ko nl pl pt ro ru sv tr uk zh"
_LANGUAGES = {code: code for code in _CODES.split()} | {
    "chinese": "zh",
    "deutsch": "de",
    "englisch": "en",
    "english": "en",
    "french": "fr",
    "german": "de",
    "italian": "it",
    "japanese": "ja",
    "russian": "ru",
    "spanish": "es",
}

_Row = tuple[int, list[str]]


class Entry(NamedTuple):
    source: str
    targets: list[str]
    """The cells under a header's target columns or, with no header, all after the first."""


def read_word_list(path: Path, languages: LanguagePair | None = None) -> list[Entry]:
    """A row whose term or translation is still empty is left out."""
    rows = _rows(path)
    top, columns = list(islice(rows, _TITLE_ROWS)), list[int]()
    for at, (number, cells) in enumerate(top):
        names = [re.sub(r"^(..)[-_]..$", r"\1", cell.casefold()) for cell in cells]
        columns = _by_role(names)
        # Below an entry, `Englisch` and `German` are words like any other.
        if not columns and languages and all(sum(map(bool, above)) < 2 for _, above in top[:at]):
            columns = _by_language(f"{path}, line {number}", names, list(map(base_language, languages)))
        if columns:
            del top[: at + 1]
            break
    entries = []
    for number, cells in chain(top, rows):
        if len(cells) < 2:
            raise UserError(
                f"{path}, line {number}: a row needs a term and its translation, "
                "parted by the same tab, comma or semicolon as in the other rows"
            )
        source, *targets = ["".join(cells[column : column + 1]) for column in columns] or cells
        if source and any(targets):
            entries.append(Entry(source, targets))
    if not entries:
        raise UserError(f"{path}: it has no terms; put a term, a tab and its translation on each line")
    return entries


def read_dictionary(path: Path, languages: LanguagePair | None = None) -> list[tuple[str, str]]:
    """Each source with its first translation. Further columns are often counts or word classes."""
    return [(source, targets[0]) for source, targets in read_word_list(path, languages) if targets[0]]


def _rows(path: Path) -> Iterator[_Row]:
    """Those that are neither empty nor comments."""
    text = split_lines(read_bytes(path, MAX_BYTES), path)
    lines = ["" if line.startswith("#") else line.replace("|||", "\t") for line in text]
    filled = [line for line in lines if line.strip()]
    if not filled:
        return
    counts = {mark: sum(mark in line for line in filled) for mark in "\t;,"}
    separator = max(counts, key=counts.__getitem__)
    rows: Iterator[_Row]
    if 2 * counts[separator] < len(filled) and all(len(line.split()) == 2 for line in filled):
        rows = enumerate(map(str.split, lines), 1)
    else:
        rows = split_cells(
            lines, str(path), separator, filled[-1].count(separator) + 1, lines.index(filled[0])
        )
    for number, cells in rows:
        if any(tidy := list(map(_tidy, cells))):
            yield number, tidy


def _tidy(cell: str) -> str:
    cell = " ".join(cell.split())
    return cell[1:-1] if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell


def _by_role(names: Sequence[str]) -> list[int]:
    """If these are headings, the column of the source and then those of its translations."""
    sources = [column for column, name in enumerate(names) if _SOURCE_HEADING.fullmatch(name)]
    targets = [column for column, name in enumerate(names) if _TARGET_HEADING.fullmatch(name)]
    return [sources[0], *targets] if sources and targets else []


def _by_language(place: str, names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    codes = [name if name in wanted else _LANGUAGES.get(name) for name in names]
    lacking = [code for code in wanted if code not in codes]
    if len({*codes} - {None}) < 2 or len(lacking) == len(wanted):  # They may be words, as `es` and `it` are.
        return []
    if lacking:
        raise UserError(f"{place}: the header has no column for {lacking[0]}; is it for another pair?")
    return [codes.index(wanted[0]), *(column for column, code in enumerate(codes) if code == wanted[1])]
