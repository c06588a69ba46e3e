"""Features that look at whole translations, once the search is over."""

import importlib.util
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.base.progress import Advance
from mtcore.decode.decoder import Decoder
from mtcore.decode.hypergraph import Derivations, Sentence
from mtcore.decode.links import links_of
from mtcore.grammar.table import Grammar
from mtcore.grammar.treebank import Treebank

_PARAMETERS = "feedforward.npz"


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


@dataclass(frozen=True)
class KBest:
    """The best translations of a sentence, with the analyses that features share."""

    sentence: Sentence
    derivations: Derivations
    grammar: Grammar
    treebank: Treebank

    @cached_property
    def links(self) -> Ragged:
        return links_of(self.derivations, self.grammar, self.treebank.links)

    @cached_property
    def sources(self) -> Ragged:
        """The source words, once for each translation."""
        words, size = self.sentence.words, self.derivations.words.size
        return Ragged(np.tile(words, size), np.arange(size + 1) * len(words))


class Rescorer(Protocol):
    @property
    def names(self) -> Sequence[str]: ...

    def values(self, k_best: KBest) -> Array:
        """(translations, names)"""


def feature_names(decoder: Decoder, rescorers: Sequence[Rescorer]) -> list[str]:
    """The search's, then the rescorers'."""
    return [*decoder.feature_names, *(name for rescorer in rescorers for name in rescorer.names)]


def feature_values(decoder: Decoder, rescorers: Sequence[Rescorer], k_best: KBest) -> Array:
    """(translations, feature_names)"""
    return np.hstack([decoder.feature_values(k_best.derivations), *(it.values(k_best) for it in rescorers)])


class NeuralLanguageModel(Rescorer):
    """PyTorch is imported only when one is trained or loaded."""

    def __init__(self, folder: Path, history: int, source_window: int) -> None:
        import torch

        from mtcore.rescore.feedforward import FeedForward, Shape
        from mtcore.rescore.training import load_parameters

        torch.set_num_threads(1)  # Sentences are shared among the cores already.
        parameters = load_parameters(folder / _PARAMETERS)
        ranks = (parameters[f"{side}_ranks"].numpy() for side in ("source", "target"))
        self._model = FeedForward(Shape(history, source_window), *ranks).eval()
        self._model.load_state_dict(parameters)

    @staticmethod
    def train(
        folder: Path, text: Sequence[Ragged], shape: tuple[int, int], epochs: int, jobs: int, advance: Advance
    ) -> None:
        """`text` is the source, the target and the links."""
        import torch

        from mtcore.rescore.feedforward import FeedForward, Shape, frequency_ranks
        from mtcore.rescore.training import fit, save_parameters

        torch.manual_seed(0)
        ranks = (frequency_ranks(side, side.values.max() + 1) for side in text[:2])
        model = FeedForward(Shape(*shape), *ranks)
        fit(
            model,
            model.examples(*text).values,
            epochs,
            jobs,
            advance,
        )
        save_parameters(model, folder / _PARAMETERS)

    @property
    def names(self) -> Sequence[str]:
        return ["neural language model"]

    def values(self, k_best: KBest) -> Array:
        return self._model.score(k_best.sources, k_best.derivations.words, k_best.links)[:, None]
