"""The recurrent network that predicts each unit from those before it, and from a memory if there is one."""

from functools import cached_property

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtcore.base.arrays import Array
from mtcore.rescore.neural.layers import HEADS, Attention, Memory, Perceptron, dropped, normalized
from mtcore.rescore.neural.prefixes import Prefixes
from mtcore.rescore.neural.recurrence import run_lstm


class Decoder(nn.Module):
    """Only the LSTM goes step by step. What comes before and after it is done for all steps at once."""

    def __init__(self, width: int, has_memory: bool) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.perceptron = Perceptron(width)
        self.gain = nn.Parameter(torch.ones(width))
        if has_memory:
            self.origin, self.attention = Attention(width, 1), Attention(width, HEADS)

    def inputs(self, embeddings: Tensor, memory: Memory | None) -> tuple[Tensor, Tensor | None]:
        """Each unit with the source state that it comes from, so that the LSTM knows what is translated."""
        if memory is None:
            return embeddings, None
        found, weights = self.origin(embeddings, memory.states, memory.mask)
        return embeddings + dropped(found, self.training), weights

    def outputs(self, states: Tensor, memory: Memory | None) -> tuple[Tensor, Tensor | None]:
        """From the LSTM's states, those that predict the next units, and where they look for them."""
        states, weights = dropped(normalized(states), self.training), None
        if memory is not None:
            found, weights = self.attention(states, memory.states, memory.mask)
            # The source unit itself is the shortest way to its translation (Nguyen and Chiang 2018).
            states = (
                states + dropped(found, self.training) + (weights @ memory.embeddings.float()).to(found.dtype)
            )
        return normalized(self.perceptron(states)) * self.gain, weights

    def run_tree(self, inputs: Tensor, numbers: Array, tree: Prefixes) -> Tensor:
        """What `lstm` gives at each node, once it is trained. `numbers` are the nodes' rows of `inputs`."""
        weights, _, bias, other_bias = self.lstm.parameters()
        gates = functional.linear(inputs, weights, bias + other_bias).float().numpy(force=True)
        return torch.from_numpy(run_lstm(self._recurrent, gates, numbers, tree.parents, tree.counts)).to(
            inputs
        )

    @cached_property
    def _recurrent(self) -> Array:
        return self.lstm.get_parameter("weight_hh_l0").T.float().contiguous().numpy(force=True)
