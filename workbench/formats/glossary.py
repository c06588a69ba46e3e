"""Glossaries as TSV or CSV: a source term and its translations in each row. `|` also parts translations."""

import re
from collections.abc import Sequence
from pathlib import Path

from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair, base_language
from workbench.edits.glossary import Term
from workbench.formats.files import InputFile
from workbench.formats.grids import Row, delimited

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


def read_glossary(path: Path, languages: LanguagePair) -> list[Term]:
    rows = _rows(InputFile(path))
    headers = ((index + 1, _columns(row, languages)) for index, row in enumerate(rows[:_TITLE_ROWS]))
    start, columns = next((header for header in headers if header[1]), (0, []))
    terms: dict[str, Term] = {}
    for place, cells in rows[start:]:
        source, *targets = ["".join(cells[column : column + 1]) for column in columns] or cells
        accepted = [word.strip() for cell in targets for word in cell.split("|") if word.strip()]
        if not (source and accepted):
            raise UserError(
                f"{place}: a row needs a term and its translation, "
                "parted by the same tab, comma or semicolon as in the other rows"
            )
        known = terms.get(source.casefold(), Term(source, ()))
        terms[source.casefold()] = Term(known.source, tuple(dict.fromkeys([*known.targets, *accepted])))
    if not terms:
        raise UserError(f"{path}: it has no terms; put a term and its translation on each line")
    return list(terms.values())


def _rows(file: InputFile) -> list[Row]:
    """Those that are neither empty nor comments."""
    filled = [line for line in file.lines if line.strip() and not line.startswith("#")]
    if not filled:
        return []
    separator = max("\t;,", key=lambda it: sum(it in line for line in filled))
    rows = delimited(file, separator, filled[-1].count(separator) + 1, file.lines.index(filled[0]))
    tidy = ((place, [" ".join(cell.split()) for cell in cells]) for place, cells in rows)
    return [(place, cells) for place, cells in tidy if any(cells) and not cells[0].startswith("#")]


def _columns(row: Row, languages: LanguagePair) -> list[int]:
    """If this is a header, the column of the source and then those of its translations."""
    place, cells = row
    names = [re.sub(r"^(..)[-_]..$", r"\1", cell.casefold()) for cell in cells]
    sources = [column for column, name in enumerate(names) if _SOURCE_HEADING.fullmatch(name)]
    targets = [column for column, name in enumerate(names) if _TARGET_HEADING.fullmatch(name)]
    if sources and targets:
        return [sources[0], *targets]
    return _by_language(place, names, list(map(base_language, languages)))


def _by_language(place: str, names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    codes = [name if name in wanted else _LANGUAGES.get(name) for name in names]
    if len({*codes} - {None}) < 2:
        return []
    if lacking := [code for code in wanted if code not in codes]:
        if len(lacking) == len(wanted):  # They may be words, as `de` and `it` are.
            return []
        raise UserError(f"{place}: the header has no column for {lacking[0]}; is it another pair's glossary?")
    return [codes.index(wanted[0]), *(column for column, code in enumerate(codes) if code == wanted[1])]
