"""The files that a model is trained on. All are read first, so that a fault in one costs no work."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, TypedDict, cast

from mtcore.align.gold import read_gold
from mtcore.align.run import Lesson, read_lesson
from mtcore.align.text import Words
from mtcore.base.arrays import Ragged
from mtcore.base.errors import UserError
from mtcore.grammar.constraints.description import Constraint, constraints_for, load_constraints
from mtcore.grammar.moses import ForeignTable, read_table
from mtcore.lm.arpa import Arpa, read_arpa
from mtcore.pipeline.config import Config
from mtcore.syntax.treebanks import Analysis, read_trees
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines, read_parallel
from mtcore.text.word_lists import read_dictionary

_COMPRESSIONS = ("", ".gz", ".bz2", ".xz", ".zst")


class Extras(TypedDict, total=False):
    """The files that training can do without."""

    monolingual: Sequence[Path]
    dictionary: Path | None
    gold: tuple[Path, Path, Path] | None  # Tokenised source and target sentences, and their links.
    links: Sequence[Path]  # One for each corpus.
    trees: Sequence[Path]  # One for each corpus.
    arpa: Sequence[Path]
    rules: Path | None


class Corpus(NamedTuple):
    name: str
    source: list[str]
    target: list[str]
    is_dictionary: bool = False


@dataclass
class Materials:
    corpora: list[Corpus]  # The dictionary comes last.
    dev: Corpus
    monolingual: list[str] = field(default_factory=list)
    lesson: Lesson | None = None
    constraints: dict[str, Constraint] = field(default_factory=dict)
    links: Ragged | None = None  # For each line of the corpora, between the words that spaces part.
    trees: list[Analysis] = field(default_factory=list)  # For each line of the corpora.
    language_models: list[Arpa] = field(default_factory=list)
    table: ForeignTable | None = None
    digests: dict[str, list[str]] = field(default_factory=dict)

    def keys(self, *extras: str) -> list[list[str]]:
        """What stands for these files in a stage's key."""
        return [[name, *self.digests[name]] for name in extras if name in self.digests]


def read_materials(
    languages: LanguagePair, corpora: Sequence[Path], dev: Path, extras: Extras, config: Config
) -> Materials:
    _check_choices(len(corpora), extras, config)
    texts = [read_corpus(prefix, languages) for prefix in corpora]
    found = Materials(texts.copy(), read_corpus(dev, languages))
    found.monolingual = [line for path in extras.get("monolingual", ()) for line in read_lines(path)]
    if dictionary := extras.get("dictionary"):
        source, target = map(list, zip(*read_dictionary(dictionary, languages), strict=True))
        found.corpora.append(Corpus("dictionary", source, target, is_dictionary=True))
    if gold := extras.get("gold"):
        found.lesson = read_lesson(*gold, config.align.method, None)
    found.constraints = read_constraints(config, languages)
    if links := extras.get("links"):
        found.links = Ragged.join(map(_read_links, links, texts))
    for path, text in zip(extras.get("trees", ()), texts, strict=False):
        found.trees += read_trees(path, text.target)
    if len({type(tree.structure) for tree in found.trees if tree.structure}) > 1:
        raise UserError("some --trees are in brackets and some in CoNLL-U; give all in one format")
    found.language_models = [read_arpa(path) for path in extras.get("arpa", ())]
    if rules := extras.get("rules"):
        found.table = read_table(rules)
    for name, given in extras.items():
        if given:
            paths = [given] if isinstance(given, Path) else cast(Sequence[Path], given)
            found.digests[name] = [_digest(path) for path in paths]
    return found


def read_constraints(config: Config, languages: LanguagePair) -> dict[str, Constraint]:
    if isinstance(config.syntax.constraints, str):
        return load_constraints(Path(config.syntax.constraints))
    return constraints_for(languages.target) if config.syntax.constraints else {}


def _check_choices(corpora: int, extras: Extras, config: Config) -> None:
    if config.align.method and not extras.get("gold"):
        raise UserError(
            f"align.method is {config.align.method}, which learns from gold links; "
            "add --gold SOURCE TARGET LINKS"
        )
    for name, files in (("links", extras.get("links")), ("trees", extras.get("trees"))):
        if files and len(files) != corpora:
            raise UserError(
                f"{len(files)} --{name} for {corpora} --corpus; give one for each, in the same order"
            )
    for name in ("trees", "dictionary"):
        if extras.get("rules") and extras.get(name):
            raise UserError(
                f"--rules takes the place of all learned rules, so --{name} has no use; leave one out"
            )
    if extras.get("trees") and config.grammar.kind == "phrase":
        raise UserError(
            "a phrase-based model has no use for --trees; leave them out, or set grammar.kind: syntax"
        )


def _read_links(path: Path, text: Corpus) -> Ragged:
    source, target = (Words.of(map(str.split, lines)) for lines in (text.source, text.target))
    return read_gold(path, (source, target)).possible


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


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
