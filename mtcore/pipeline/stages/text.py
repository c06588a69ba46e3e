"""The stage that turns the corpora into word ids."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of, save_arrays
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.base.spill import runs
from mtcore.grammar.adoption import as_text, in_our_words
from mtcore.pipeline.materials import Corpus
from mtcore.pipeline.preparing import prepare_text
from mtcore.pipeline.stages.job import Job, write_json
from mtcore.text.links import Bitext
from mtcore.text.preparation import Preparer
from mtcore.text.vocabulary import Vocabulary
from mtcore.text.writing import Writer

_MAX_RATIO = 9  # Of two sides' lengths; beyond it they are no translations of each other.


def prepare(folder: Path, job: Job) -> None:
    """Write each side's preparer, vocabulary and kept lines, the word ids, and the target's writer."""
    corpora, languages, progress = job.materials.corpora, job.parts.model.languages, job.progress
    settings = job.parts.config.text
    if job.needs_parser:
        _ = job.parser  # If there is none, say so before any work is done.
    lines = {side: [line for corpus in corpora for line in getattr(corpus, side)] for side in Bitext._fields}
    vocabularies = {side: Vocabulary() for side in lines}
    with progress.task("Preparing the text", 2) as advance:
        target, target_ids = prepare_text(
            languages.target, lines["target"], vocabularies["target"], job.jobs, advance
        )
        source, source_ids = prepare_text(
            languages.source,
            lines["source"],
            vocabularies["source"],
            job.jobs,
            advance,
            split_compounds=settings.split_compounds,
            foreign=target.learned["counts"],
        )
    preparers, ids = {"source": source, "target": target}, {"source": source_ids, "target": target_ids}
    kept = usable(Bitext(**ids), settings.max_words, progress)
    np.save(folder / "kept.npy", kept)
    bitext = Bitext(
        *(
            Ragged.join(rows.take(kept[it]) for it in runs(offsets_of(rows.lengths[kept])))
            for rows in ids.values()
        )
    )
    if foreign_table := job.materials.table:
        table = in_our_words(
            foreign_table, [partial(_respell, preparers[it], vocabularies[it]) for it in ids]
        )
        save_arrays(folder / "table", table)
        bitext = Bitext(
            *(Ragged.join([ours, as_text(it)]) for ours, it in zip(bitext, table[:2], strict=True))
        )

    for side, preparer in preparers.items():
        preparer.save(folder / f"{side}.preparer.json")
        vocabularies[side].save(folder / f"{side}.vocabulary.json")
        write_json(folder / f"{side}.lines.json", [lines[side][number] for number in kept])
    save_arrays(folder / "bitext", bitext)
    np.save(
        folder / "corpora.npy",
        np.repeat(np.arange(len(corpora)), [len(corpus.source) for corpus in corpora])[kept],
    )
    write_json(folder / "corpora.json", list(_distinct_names(corpora)))
    running = sum(len(corpus.target) for corpus in corpora if not corpus.is_dictionary)
    write_json(folder / "sentences.json", int(np.searchsorted(kept, running)))
    Writer.learn(lines["target"][:running], target).save(folder / "writer.json")


def _respell(preparer: Preparer, vocabulary: Vocabulary, words: Sequence[str]) -> Ragged:
    """Another tool's words as we would cut and case them."""
    return vocabulary.add_all([word] if word in vocabulary.ids else preparer.words(word) for word in words)


def usable(bitext: Bitext, max_words: int, progress: Progress) -> Array:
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
