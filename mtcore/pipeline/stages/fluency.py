"""The stage that estimates the n-gram models."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array, Ragged, offsets_of, save_arrays
from mtcore.base.spill import RaggedFile, runs
from mtcore.lm.estimate import estimate
from mtcore.lm.model import LanguageModel, score_sentences
from mtcore.pipeline.stages.job import Job, write_json
from mtcore.text.classes import cluster
from mtcore.text.vocabulary import UNKNOWN, Vocabulary

USER_MODEL = "user model"
_MAX_DOMAIN_SHARE = 0.7  # A model of more of the text than this would only repeat the main one.


class Sources(NamedTuple):
    """What the models are estimated from. It is kept, so that adapting can add to it."""

    sentences: Array  # Rows of the bitext.
    in_domain: Array  # Those that get a model of their own; perhaps none.
    monolingual: Ragged


def estimate_models(folder: Path, job: Job) -> None:
    """Models of all the target text, of its word classes, and of the corpus most like the dev set."""
    parts, given = job.parts, {}
    with job.progress.task("Estimating the language models"):
        vocabulary = Vocabulary(parts.target_vocabulary.words)
        extra = vocabulary.add_all(filter(None, map(parts.target_preparer.words, job.materials.monolingual)))
        for number, arpa in enumerate(job.materials.language_models, 1):
            given[f"{USER_MODEL} {number}"] = model = arpa.for_words(parts.target_vocabulary.words)
            share = np.mean(model.symbols[parts.running_text.target.values] != UNKNOWN)
            job.progress.note(f"ARPA model {number} knows {share:.0%} of the words in the training text.")
        save_models(
            folder, job, Sources(parts.sentences, _domain(job, vocabulary, extra), extra), vocabulary, given
        )


def save_models(
    folder: Path, job: Job, sources: Sources, vocabulary: Vocabulary, given: Mapping[str, LanguageModel]
) -> None:
    """`vocabulary` is the target's, and then the words that only the monolingual text has."""
    settings, target, known = job.parts.config.lm, job.parts.bitext.target, len(job.parts.target_vocabulary)
    names: list[str] = []

    def save(name: str, model: LanguageModel) -> None:
        # Words that only the monolingual text has are never asked for.
        save_arrays(folder / str(len(names)), model._replace(symbols=model.symbols[:known]))
        names.append(name)

    words = np.arange(len(vocabulary))
    with job.scratch() as scratch:
        text = _gathered(target, sources.sentences, scratch / "text", sources.monolingual)
        save("language model", estimate(text, words, settings.order, scratch))
        if settings.classes:
            classes = cluster(text, len(words), settings.classes)
            save("class model", estimate(text, classes, settings.class_order, scratch))
        if len(sources.in_domain):
            domain = _gathered(target, sources.in_domain, scratch / "domain")
            save("domain model", estimate(domain, words, settings.order, scratch))
    for name, model in given.items():
        save(name, model)
    save_arrays(folder / "sources", sources)
    write_json(folder / "names.json", names)
    write_json(folder / "more words.json", vocabulary.words[known:])


def _gathered(rows: Ragged, numbers: Array, stem: Path, *more: Ragged) -> Ragged:
    """These rows and then some more, on disk."""
    file = RaggedFile(stem, np.int32)
    for run in runs(offsets_of(rows.lengths[numbers])):
        file.append(rows.take(numbers[run]))
    for other in more:
        file.append(other)
    return file.mapped()


def _domain(job: Job, vocabulary: Vocabulary, monolingual: Ragged) -> Array:
    parts, words = job.parts, np.arange(len(vocabulary))
    target, origins = parts.bitext.target, parts.corpora[parts.sentences]
    corpora = [np.flatnonzero(origins == number) for number in np.unique(origins)]
    if parts.config.lm.domain and (len(corpora) > 1 or monolingual.size):
        dev = map(parts.target_preparer.words, job.materials.dev.target)
        sample = Ragged.of([vocabulary.encode(sentence).tolist() for sentence in dev])

        def likeness(rows: Array) -> float:
            with job.scratch() as scratch:
                model = estimate(_gathered(target, rows, scratch / "text"), words, 2, scratch)
            return float(score_sentences(model, sample).sum())

        nearest = max(corpora, key=likeness)
        size = target.lengths[parts.sentences].sum() + len(monolingual.values)
        if target.lengths[nearest].sum() <= _MAX_DOMAIN_SHARE * size:
            return nearest
    return np.zeros(0, np.int64)
