"""The stage that estimates the n-gram models."""

from pathlib import Path

import numpy as np

from mtcore.base.arrays import Ragged, save_arrays
from mtcore.lm.estimate import estimate
from mtcore.lm.model import LanguageModel, score_sentences
from mtcore.pipeline.stages.job import Job, write_json
from mtcore.text.classes import cluster
from mtcore.text.vocabulary import UNKNOWN, Vocabulary

_MAX_DOMAIN_SHARE = 0.7  # A model of more of the text than this would only repeat the main one.


def estimate_models(folder: Path, job: Job) -> None:
    """Models of all the target text, of its word classes, and of the corpus most like the dev set."""
    parts = job.parts
    settings, known = parts.config.lm, len(parts.target_vocabulary)
    names: list[str] = []

    def save(name: str, model: LanguageModel) -> None:
        # Words that only the monolingual text has are never asked for.
        save_arrays(folder / str(len(names)), model._replace(symbols=model.symbols[:known]))
        names.append(name)

    with job.progress.task("Estimating the language models"):
        vocabulary = Vocabulary(parts.target_vocabulary.words)
        extra = vocabulary.add_all(filter(None, map(parts.target_preparer.words, job.materials.monolingual)))
        text, words = (
            Ragged.join([parts.bitext.target.take(parts.sentences), extra]),
            np.arange(len(vocabulary)),
        )
        save("language model", estimate(text, words, settings.order))
        if settings.classes:
            save(
                "class model",
                estimate(text, cluster(text, len(words), settings.classes), settings.class_order),
            )

        origins = parts.corpora[parts.sentences]
        corpora = [parts.bitext.target.take(np.flatnonzero(origins == n)) for n in np.unique(origins)]
        if settings.domain and (len(corpora) > 1 or extra.size):
            dev = map(parts.target_preparer.words, job.materials.dev.target)
            sample = Ragged.of([vocabulary.encode(words).tolist() for words in dev])
            nearest = max(
                corpora, key=lambda corpus: score_sentences(estimate(corpus, words, 2), sample).sum()
            )
            if len(nearest.values) <= _MAX_DOMAIN_SHARE * len(text.values):
                save("domain model", estimate(nearest, words, settings.order))
    for number, arpa in enumerate(job.materials.language_models, 1):
        save(f"user model {number}", model := arpa.for_words(parts.target_vocabulary.words))
        share = np.mean(model.symbols[parts.bitext.target.take(parts.sentences).values] != UNKNOWN)
        job.progress.note(f"ARPA model {number} knows {share:.0%} of the words in the training text.")
    write_json(folder / "names.json", names)
    write_json(folder / "more words.json", vocabulary.words[known:])
