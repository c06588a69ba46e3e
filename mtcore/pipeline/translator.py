"""Raw lines in, translations out."""

import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.progress import Progress
from mtcore.base.threads import all_cores, ordered_map
from mtcore.decode.input import Input
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.rescoring import feature_names, feature_values, load_rescorers
from mtcore.rescore.rescorer import has_torch
from mtcore.text.tokens import split_sentences

Span = tuple[int, int]
_MAX_PIECE = 100  # Words. A longer sentence is translated in pieces, which bounds the chart.


class Piece(NamedTuple):
    """The translation of one sentence of a line."""

    source: Input
    words: list[str]
    steps: Array  # The derivation: STEP records.
    links: Array  # LINK records
    features: Array
    score: float


class Translation(NamedTuple):
    text: str
    links: list[tuple[Span, Span]]  # Code-point spans in the line, and in `text`.
    features: dict[str, float]
    score: float
    pieces: Sequence[Piece]


class Translator:
    def __init__(
        self, model: Model, *, rescore: bool = True, jobs: int | None = None, progress: Progress | None = None
    ) -> None:
        self._parts = parts = Parts(model)
        self._lists = Lists(parts)
        self._jobs = jobs or all_cores()
        rescore = rescore and parts.config.rescore.enabled
        if rescore and not has_torch():
            (progress or Progress()).note(
                "Translating without the neural rescorer; the `neural` extra (PyTorch) adds it."
            )
            rescore = False
        self._rescorers = load_rescorers(parts) if rescore else []
        self._names = feature_names(parts.decoder, self._rescorers)
        weights = parts.read_json("rescore" if rescore else "tune", "weights")
        self._weights = np.array([weights[name] for name in self._names])

    def translate(self, lines: Iterable[str]) -> Iterator[Translation]:
        """One translation for each line, in order, each as soon as it is ready."""
        return (best for (best,) in self.n_best(lines, 1))

    def n_best(self, lines: Iterable[str], n: int) -> Iterator[list[Translation]]:
        """Up to `n` distinct translations of each line, best first."""
        return ordered_map(partial(self._line, n), lines, self._jobs)

    def _line(self, n: int, line: str) -> list[Translation]:
        choices: list[tuple[float, tuple[Piece, ...]]] = [(0.0, ())]
        for tokens in split_sentences(line, self._parts.source_preparer(line), _MAX_PIECE):
            pieces = self._sentence(self._parts.encoder.encode(line, tokens), n)
            longer = (
                (score + piece.score, (*chosen, piece)) for (score, chosen), piece in product(choices, pieces)
            )
            choices = heapq.nlargest(n, longer, key=lambda choice: choice[0])
        # Two derivations may differ in no more than the capital that the first word is given anyway.
        distinct: dict[str, Translation] = {}
        for score, chosen in choices:
            translation = self._write(line, score, chosen)
            distinct.setdefault(translation.text, translation)
        return list(distinct.values())

    def _sentence(self, source: Input, n: int) -> list[Piece]:
        parts = self._parts
        derivations = parts.decoder.decode(
            source.sentence, max(n, parts.config.rescore.k_best if self._rescorers else 1)
        )
        k_best = self._lists.found(source, derivations)
        features = feature_values(parts.decoder, self._rescorers, k_best)
        scores = features @ self._weights
        return [
            Piece(
                source,
                parts.encoder.words(derivations.words.row(row), source),
                derivations.steps.row(row),
                k_best.links.row(row),
                features[row],
                float(scores[row]),
            )
            for row in np.argsort(-scores, kind="stable")[:n]
        ]

    def _write(self, line: str, score: float, pieces: Sequence[Piece]) -> Translation:
        sentences, linked, written = [], [], 0
        for piece in pieces:
            tokens = piece.source.tokens
            linked += [(tokens[source][1:], written + target) for source, target in piece.links.tolist()]
            written += len(piece.words)
            first_letter = next((line[token.start] for token in tokens if token.text[0].isalpha()), "")
            sentences.append((piece.words, not first_letter.islower()))
        text, spans = self._parts.writer.write(sentences)
        features = sum((piece.features for piece in pieces), np.zeros(len(self._names)))
        links = sorted((source, spans[target]) for source, target in linked)
        return Translation(text, links, dict(zip(self._names, features.tolist(), strict=True)), score, pieces)
