"""Features that look at whole translations, once the search is over."""

import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from mtcore.base.arrays import Array, Ragged
from mtcore.base.progress import Advance
from mtcore.rescore.analysis import NBest

_PARAMETERS = "feedforward.npz"


def has_torch() -> bool:
    return importlib.util.find_spec("torch") is not None


class Rescorer(Protocol):
    """What every model and feature is to the rest of the engine."""

    @property
    def names(self) -> Sequence[str]: ...

    def values(self, n_best: NBest) -> Array:
        """(hypotheses, names). Several threads may ask at once."""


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

    def values(self, n_best: NBest) -> Array:
        return self._model.score(n_best.sources, n_best.hypotheses, n_best.links)[:, None]
