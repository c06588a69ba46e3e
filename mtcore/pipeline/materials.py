"""The files that a model is trained on. All are read first, so that a fault in one costs no work."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mtcore.align.run import Lesson, read_lesson
from mtcore.base.errors import UserError
from mtcore.grammar.constraints.description import Constraint, constraints_for, load_constraints
from mtcore.pipeline.config import Config
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines, read_parallel

GoldFiles = tuple[Path, Path, Path]
"""Tokenised source and target sentences, and their links."""

_COMPRESSIONS = ("", ".gz", ".bz2", ".xz", ".zst")


class Corpus(NamedTuple):
    name: str
    source: list[str]
    target: list[str]
    is_dictionary: bool = False


class Materials(NamedTuple):
    corpora: list[Corpus]  # The dictionary comes last.
    dev: Corpus
    monolingual: list[str]
    lesson: Lesson | None
    gold_lines: list[list[str]]
    constraints: dict[str, Constraint]


def read_materials(
    languages: LanguagePair,
    corpora: Sequence[Path],
    dev: Path,
    monolingual: Sequence[Path],
    dictionary: Path | None,
    gold: GoldFiles | None,
    config: Config,
) -> Materials:
    method, wanted = config.align.method, config.syntax.constraints
    if method and not gold:
        raise UserError(
            f"align.method is {method}, which learns from gold links; add --gold SOURCE TARGET LINKS"
        )
    texts = [read_corpus(prefix, languages) for prefix in corpora]
    if dictionary:
        from mtcore.align.supervised import read_dictionary

        source, target = map(list, zip(*read_dictionary(dictionary), strict=True))
        texts.append(Corpus("dictionary", source, target, is_dictionary=True))
    return Materials(
        texts,
        read_corpus(dev, languages),
        [line for path in monolingual for line in read_lines(path)],
        read_lesson(*gold, method, None) if gold else None,
        [read_lines(path) for path in gold or ()],
        load_constraints(Path(wanted))
        if isinstance(wanted, str)
        else constraints_for(languages.target)
        if wanted
        else {},
    )


def read_corpus(prefix: Path, languages: LanguagePair) -> Corpus:
    paths = [_find(prefix, language) for language in languages]
    source, target = read_parallel(paths)
    if not any(first.strip() and second.strip() for first, second in zip(source, target, strict=True)):
        raise UserError(f"{paths[0]} and {paths[1]} hold no sentence pair; check the prefix")
    return Corpus(prefix.name, source, target)


def _find(prefix: Path, language: str) -> Path:
    found = [path for ending in _COMPRESSIONS if (path := Path(f"{prefix}.{language}{ending}")).exists()]
    if not found:
        raise UserError(f"{prefix}.{language}: no such file; give a corpus by its path without the language")
    if len(found) > 1:
        raise UserError(f"both {found[0]} and {found[1]} exist; move away the one that is not meant")
    return found[0]
