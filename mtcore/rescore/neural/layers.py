"""Small parts of the encoders and the decoder."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

HEADS = 4
_DROPOUT = 0.1


class Memory(NamedTuple):
    """What an encoder makes of a batch of sentences."""

    states: Tensor  # (sentences, places, width)
    embeddings: Tensor  # The same shape: the units themselves.
    mask: Tensor  # (sentences, places): 0, or minus infinity for padding.


def normalized(states: Tensor) -> Tensor:
    return functional.layer_norm(states, states.shape[-1:])


def dropped(states: Tensor, training: bool) -> Tensor:
    """Dropout of (sentences, places, width), with one mask for a sentence (Gal and Ghahramani 2016)."""
    if not training:
        return states
    return states * functional.dropout(torch.ones_like(states[:, :1]), _DROPOUT)


class Perceptron(nn.Module):
    """Adds to each state what one hidden layer makes of it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(width, 2 * width), nn.Linear(2 * width, width, bias=False)

    def forward(self, states: Tensor) -> Tensor:
        return states + dropped(self.output(self.hidden(normalized(states)).relu_()), self.training)


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self._heads = heads
        size = heads * width // HEADS
        self.queries, self.keys = nn.Linear(width, size), nn.Linear(width, size, bias=False)
        self.values = nn.Linear(width, width, bias=False)

    def forward(self, states: Tensor, memory: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """What each state finds in its sentence's memory, and the first head's weights.

        (n, steps, width), (n, places, width), (n, places) -> (n, steps, width), (n, steps, places)
        """
        queries, keys, values = (
            each.unflatten(-1, (self._heads, -1)).transpose(1, 2)  # (n, heads, steps or places, size)
            for each in (self.queries(states), self.keys(memory), self.values(memory))
        )
        dtype = values.dtype
        if not self.training:  # In bfloat16, each new shape would cost more to prepare than to multiply.
            queries, keys, values = queries.float(), keys.float(), values.float()
        # Places come before steps: a softmax over a short last axis is several times as slow.
        logits = (keys * keys.shape[-1] ** -0.5) @ queries.mT + mask[:, None, :, None]
        weights = logits.softmax(-2).mT
        found = (weights.to(values.dtype) @ values).transpose(1, 2)
        return found.flatten(2).to(dtype), weights[:, 0]
