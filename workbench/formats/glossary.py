"""Glossaries: word lists in which each further cell is an accepted translation. `|` parts them too."""

from pathlib import Path

from mtcore.text.languages import LanguagePair
from mtcore.text.word_lists import read_word_list
from workbench.edits.glossary import Term


def read_glossary(path: Path, languages: LanguagePair) -> list[Term]:
    terms: dict[str, Term] = {}
    for source, cells in read_word_list(path, languages):
        accepted = [word.strip() for cell in cells for word in cell.split("|") if word.strip()]
        known = terms.get(source.casefold(), Term(source, ()))
        terms[source.casefold()] = Term(known.source, tuple(dict.fromkeys([*known.targets, *accepted])))
    return list(terms.values())
