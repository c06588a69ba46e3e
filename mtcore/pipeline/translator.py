"""Raw lines in, translations out."""

import copy
import heapq
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from mtcore.base.arrays import Array
from mtcore.base.progress import Progress
from mtcore.base.threads import all_cores, ordered_map
from mtcore.decode.hypergraph import Derivations
from mtcore.decode.input import Input
from mtcore.pipeline.fixes import Fix
from mtcore.pipeline.lists import Lists
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.rescoring import WEIGHTS, can_rescore, load_features
from mtcore.pipeline.steering import GUIDE, Steering
from mtcore.rescore.combining import SCORE, Combiner, stack
from mtcore.rescore.ranking import tabulate
from mtcore.text.spans import Span


class Piece(NamedTuple):
    """The translation of one sentence of a line."""

    source: Input
    words: list[str]
    steps: Array  # The derivation: STEP records.
    links: Array  # LINK records
    features: Array
    score: float
    search_rank: int  # From 0, by the search's score, among those that are rescored.
    search_score: float
    added_by: str | None  # If rescoring made these words; `steps` and the search's values are their parent's.


class Translation(NamedTuple):
    text: str
    links: list[tuple[Span, Span]]  # Code-point spans in the line, and in `text`.
    features: dict[str, float]
    score: float
    pieces: Sequence[Piece]


class Translator:
    def __init__(
        self,
        model: Model,
        *,
        rescore: bool = True,
        jobs: int | None = None,
        progress: Progress | None = None,
        fixes: Iterable[Fix] = (),
    ) -> None:
        self.parts = parts = Parts(model, fixes)
        self._progress = progress = progress or Progress()
        self.lists, self._jobs = Lists(parts, progress), jobs or all_cores()
        for fix in parts.fixes:
            if fix.action == "block" and not parts.speller.find(fix.source, fix.target):
                progress.note(f"The model has no rule `{fix.source} ||| {fix.target}` to block.")
        if rescore and parts.config.rescore.enabled and not can_rescore(parts.config):
            progress.note("Translating without the neural rescorer; the `neural` extra (PyTorch) adds it.")
        self.rescores = rescore = rescore and can_rescore(parts.config)
        search = parts.read_json("tune", "weights")
        self._features = load_features(parts) if rescore else {}
        steering = Steering.of(parts, self._features)
        self._steering = steering and steering._replace(guide=Combiner.load(model.path("rescore") / GUIDE))
        self._combiner = (
            Combiner.load(model.path("rescore") / WEIGHTS)
            if rescore
            else Combiner.linear({SCORE: 1} | dict.fromkeys(parts.decoder.feature_names, 0))
        )
        trust, *changes = self._combiner.weights.tolist()
        self.weights: dict[str, float] = {
            name: trust * search.get(name, 0) + change
            for name, change in zip(self._combiner.names[1:], changes, strict=True)
        }
        """Of the features, in their order. A score is their weighted sum, plus any hidden layer's part."""

    @property
    def has_hidden_layer(self) -> bool:
        return bool(len(self._combiner.outer))

    def with_fixes(self, fixes: Iterable[Fix]) -> Self:
        """The same loaded model, with these fixes in place of its own."""
        other = copy.copy(self)
        other.parts = self.parts.with_fixes(fixes)
        other.lists = Lists(other.parts, self._progress)
        other._steering = self._steering and self._steering._replace(parts=other.parts)
        return other

    def translate(self, lines: Iterable[str]) -> Iterator[Translation]:
        """One translation for each line, in order, each as soon as it is ready."""
        return (best for (best,) in self.n_best(lines, 1))

    def n_best(self, lines: Iterable[str], n: int) -> Iterator[list[Translation]]:
        """Up to `n` distinct translations of each line, best first."""
        return ordered_map(partial(self._line, n), lines, self._jobs)

    def _line(self, n: int, line: str) -> list[Translation]:
        return self.combine(line, [self.rank(source, n, keep=n) for source in self.lists.sentences(line)], n)

    def combine(self, line: str, lists: Iterable[Sequence[Piece]], n: int) -> list[Translation]:
        """The best translations of a line, from those of each of its sentences."""
        choices: list[tuple[float, tuple[Piece, ...]]] = [(0.0, ())]
        for pieces in lists:
            longer = (
                (score + piece.score, (*chosen, piece))
                for (score, chosen), piece in product(choices, pieces[:n])
            )
            choices = heapq.nlargest(n, longer, key=lambda choice: choice[0])
        # Two derivations may differ in no more than the capital that the first word is given anyway.
        distinct: dict[str, Translation] = {}
        for _, chosen in choices:
            translation = self.write(line, chosen)
            distinct.setdefault(translation.text, translation)
        return list(distinct.values())

    def rank(
        self, source: Input, n: int = 1, *, keep: int | None = None, besides: Derivations | None = None
    ) -> list[Piece]:
        """Translations of a sentence, best first: `n`, or as many as are rescored, and one `besides`."""
        found = self._candidates(source, n)
        n_best = self.lists.found(source, found.including(besides) if besides else found)
        n_best, table = tabulate(n_best, self.lists.search_values(n_best), self._features)
        assert n_best.derivations
        values, parents = stack(table, self._combiner.names), n_best.parents
        scores, ranks = self._combiner(values), np.argsort(-n_best.scores, kind="stable").argsort()
        return [
            Piece(
                source,
                n_best.spell(n_best.hypotheses.row(row)),
                n_best.derivations.steps.row(parents[row]),
                n_best.links.row(row),
                values[row, 1:],
                float(scores[row]),
                int(ranks[parents[row]]),
                float(n_best.scores[row]),
                n_best.added[row - n_best.originals][0] if row >= n_best.originals else None,
            )
            for row in np.argsort(-scores, kind="stable")[:keep]
        ]

    def _candidates(self, source: Input, n: int) -> Derivations:
        if self._steering:
            return self._steering.finalists(self._steering.survey(source), n)
        k = self.parts.config.rescore.k_best if self.rescores else 1
        return self.parts.decoder.decode(source.sentence, max(n, k))

    def write(self, line: str, pieces: Sequence[Piece]) -> Translation:
        linked, written, score = [], 0, float(sum(piece.score for piece in pieces))
        for piece in pieces:
            tokens = piece.source.tokens
            linked += [(tokens[source][1:], written + target) for source, target in piece.links.tolist()]
            written += len(piece.words)
        text, spans = self.lists.write(((piece.source.tokens, piece.words) for piece in pieces), line)
        features = sum((piece.features for piece in pieces), np.zeros(len(self.weights)))
        links = sorted((source, spans[target]) for source, target in linked)
        return Translation(
            text, links, dict(zip(self.weights, features.tolist(), strict=True)), score, pieces
        )
