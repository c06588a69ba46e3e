"""What training and scoring need of a network."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from mtcore.base.arrays import Array
from mtcore.rescore.neural.hardware import fastest_type
from mtcore.rescore.neural.lexicon import Lexicon
from mtcore.rescore.neural.units import Batch, Units

FLOOR = -3.0


class Reading(NamedTuple):
    """One pass over the target sentences of a batch, with a row for each prediction."""

    states: Tensor  # (n, width)
    wanted: Tensor  # (n,) unit ids
    sentences: Tensor  # (n,)
    guidance: Tensor | float = 0.0  # A further loss, from the word links.


class Network(nn.Module, ABC):
    readings: tuple[str, ...] = ("",)  # A name for each pass.
    precision = torch.float32

    def __init__(self, units: Units, width: int) -> None:
        super().__init__()
        self.units = units
        self.lexicon = Lexicon(len(units), width)

    @abstractmethod
    def read(self, batch: Batch) -> list[Reading]:
        """Go through each pair by itself."""

    @abstractmethod
    def score(self, batch: Batch, reach: int | None = None) -> Tensor:
        """The same as `score_plainly`, but what several pairs share is worked out once.

        With `reach`, a difference from the first translation may be taken to end so many units after it.
        """

    def score_plainly(self, batch: Batch) -> Tensor:
        """(pairs, 2 * readings): what `summed` gives for each pass over the target sentences."""
        return torch.cat(
            [
                summed(self.lexicon.scores(states, wanted), sentences, batch.target.size)
                for states, wanted, sentences, _ in self.read(batch)
            ],
            dim=1,
        )

    def loss(self, batch: Batch) -> Tensor:
        states, wanted, _, guidance = zip(*self.read(batch), strict=True)
        loss = self.lexicon.loss(torch.cat(states), torch.cat(wanted), draws=len(wanted[0]))
        return loss + sum(guidance) / len(guidance)

    @property
    def fastest_type(self) -> torch.dtype:
        return fastest_type(self.device, self.lexicon.vectors.shape[1])

    def mixed_precision(self) -> torch.autocast:
        """For training."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.fastest_type == torch.bfloat16)

    def at_precision(self, precision: torch.dtype | None) -> Self:
        """For scoring. The lexicon stays as it is, since a score is a small difference of large sums."""
        self.precision = precision or self.fastest_type
        for layer in self.children():
            if layer is not self.lexicon:
                layer.to(self.precision)
        return self

    @property
    def device(self) -> torch.device:
        return self.lexicon.bias.device

    def tensor(self, ids: Array) -> Tensor:
        return torch.as_tensor(ids, dtype=torch.int64, device=self.device)


def summed(scores: Tensor, sentences: Tensor, size: int) -> Tensor:
    """(size, 2): each sentence's log probability, and the same with a floor under each unit's.

    A rare word's score is low and noisy. The second value says how many units are plainly right.
    """
    both = torch.stack([scores, scores.clamp(min=FLOOR)], dim=1)
    return scores.new_zeros(size, 2).index_add_(0, sentences, both)
