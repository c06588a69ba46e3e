"""The stage that estimates the n-gram models."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mtcore.base.arrays import Ragged, save_arrays
from mtcore.base.progress import Progress
from mtcore.lm.estimate import estimate
from mtcore.lm.model import LanguageModel, score_sentences
from mtcore.pipeline.corpus import write_json
from mtcore.pipeline.parts import Parts
from mtcore.text.classes import cluster
from mtcore.text.vocabulary import Vocabulary

_MAX_DOMAIN_SHARE = 0.7  # A model of more of the text than this would only repeat the main one.


def estimate_models(
    folder: Path, parts: Parts, monolingual: Sequence[str], dev: Sequence[str], progress: Progress
) -> None:
    """Models of all the target text, of its word classes, and of the corpus most like the dev set."""
    settings, known = parts.config.lm, len(parts.target_vocabulary)
    names: list[str] = []

    def save(name: str, model: LanguageModel) -> None:
        # Words that only the monolingual text has are never asked for.
        save_arrays(folder / str(len(names)), model._replace(symbols=model.symbols[:known]))
        names.append(name)

    with progress.task("Estimating the language models"):
        vocabulary = Vocabulary(parts.target_vocabulary.words)
        extra = vocabulary.add_all(filter(None, map(parts.target_preparer.words, monolingual)))
        text, words = Ragged.join([parts.bitext.target, extra]), np.arange(len(vocabulary))
        save("language model", estimate(text, words, settings.order))
        if settings.classes:
            save(
                "class model",
                estimate(text, cluster(text, len(words), settings.classes), settings.class_order),
            )

        corpora = [
            parts.bitext.target.take(np.flatnonzero(parts.corpora == n)) for n in np.unique(parts.corpora)
        ]
        if settings.domain and (len(corpora) > 1 or extra.size):
            sample = Ragged.of(
                [vocabulary.encode(parts.target_preparer.words(line)).tolist() for line in dev]
            )
            nearest = max(
                corpora, key=lambda corpus: score_sentences(estimate(corpus, words, 2), sample).sum()
            )
            if len(nearest.values) <= _MAX_DOMAIN_SHARE * len(text.values):
                save("domain model", estimate(nearest, words, settings.order))
    write_json(folder / "names.json", names)
