"""Parallel corpora: finding and reading their files, and the stage that turns them into word ids."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import save_arrays
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.pipeline.config import Text
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_parallel
from mtcore.text.links import Bitext
from mtcore.text.preparation import Preparer
from mtcore.text.vocabulary import Vocabulary
from mtcore.text.writing import Writer

_COMPRESSIONS = ("", ".gz", ".bz2", ".xz", ".zst")
_MAX_RATIO = 9  # Of two sides' lengths; beyond it they are no translations of each other.


class Corpus(NamedTuple):
    name: str
    source: list[str]
    target: list[str]


def read_corpus(prefix: Path, languages: LanguagePair) -> Corpus:
    paths = [_find(prefix, language) for language in languages]
    corpus = Corpus(prefix.name, *read_parallel(paths))
    if not any(source.strip() and target.strip() for source, target in zip(*corpus[1:], strict=True)):
        raise UserError(f"{paths[0]} and {paths[1]} hold no sentence pair; check the prefix")
    return corpus


def _find(prefix: Path, language: str) -> Path:
    found = [path for ending in _COMPRESSIONS if (path := Path(f"{prefix}.{language}{ending}")).exists()]
    if not found:
        raise UserError(f"{prefix}.{language}: no such file; give a corpus by its path without the language")
    if len(found) > 1:
        raise UserError(f"both {found[0]} and {found[1]} exist; move away the one that is not meant")
    return found[0]


def prepare(
    folder: Path, corpora: Sequence[Corpus], languages: LanguagePair, settings: Text, progress: Progress
) -> None:
    """Write each side's preparer, vocabulary and kept lines, the word ids, and the target's writer."""
    lines = {side: [line for corpus in corpora for line in getattr(corpus, side)] for side in Bitext._fields}
    with progress.task("Preparing the text", 4) as advance:
        target = Preparer.learn(languages.target, lines["target"])
        advance(1)
        foreign = target.learned["counts"]
        source = Preparer.learn(
            languages.source, lines["source"], split_compounds=settings.split_compounds, foreign=foreign
        )
        advance(1)
        preparers = {"source": source, "target": target}
        vocabularies = {side: Vocabulary() for side in preparers}
        ids = {}
        for side, preparer in preparers.items():
            ids[side] = vocabularies[side].add_all(map(preparer.words, lines[side]))
            advance(1)
    kept = _usable(Bitext(**ids), settings.max_words, progress)

    for side, preparer in preparers.items():
        preparer.save(folder / f"{side}.preparer.json")
        vocabularies[side].save(folder / f"{side}.vocabulary.json")
        write_json(folder / f"{side}.lines.json", [lines[side][number] for number in kept])
    save_arrays(folder / "bitext", Bitext(ids["source"].take(kept), ids["target"].take(kept)))
    np.save(
        folder / "corpora.npy",
        np.repeat(np.arange(len(corpora)), [len(corpus.source) for corpus in corpora])[kept],
    )
    write_json(folder / "corpora.json", list(_distinct_names(corpora)))
    Writer.learn(lines["target"], target).save(folder / "writer.json")


def _usable(bitext: Bitext, max_words: int, progress: Progress) -> np.ndarray:
    shorter, longer = np.sort([side.lengths for side in bitext], axis=0)
    empty = shorter == 0
    overlong = ~empty & (longer > max_words)
    uneven = ~empty & ~overlong & (longer > _MAX_RATIO * shorter)
    kept = np.flatnonzero(~(empty | overlong | uneven))
    dropped = f"{empty.sum():,} empty, {overlong.sum():,} over {max_words} words, "
    dropped += f"{uneven.sum():,} of very unequal length"
    if not len(kept):
        raise UserError(f"no sentence pair is left to train on: {dropped}")
    progress.note(f"Kept {len(kept):,} of {len(shorter):,} sentence pairs; dropped {dropped}.")
    return kept


def _distinct_names(corpora: Sequence[Corpus]) -> Iterator[str]:
    names = [corpus.name for corpus in corpora]
    return (f"{name} {number}" if names.count(name) > 1 else name for number, name in enumerate(names, 1))


def write_json(path: Path, data: object) -> None:
    path.write_text(json.dumps(data, ensure_ascii=False), encoding="utf-8")
