"""The recurrent network that predicts each unit from those before it, and from a memory if there is one."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtcore.rescore.neural.layers import HEADS, Attention, Memory, Perceptron, dropped, normalized

State = tuple[Tensor, Tensor]
"""An LSTM's outputs and cells, each (n, width)."""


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

    def gates(self, inputs: Tensor) -> Tensor:
        """(n, width) -> (n, 4 * width): the part of `step` that depends on the input alone."""
        weight, _, bias, other_bias = self.lstm.parameters()
        return functional.linear(inputs, weight, bias + other_bias)

    def step(self, gates: Tensor, state: State | None, parents: Tensor) -> State:
        """One step of `lstm`, from the rows `parents` of the state before."""
        if state:
            weight = self.lstm.get_parameter("weight_hh_l0")
            gates = torch.addmm(gates, state[0].index_select(0, parents), weight.T)
        enter, keep, _, leave = gates.sigmoid().chunk(4, dim=1)
        cells = enter * gates.chunk(4, dim=1)[2].tanh()
        if state:
            cells.addcmul_(keep, state[1].index_select(0, parents))
        return leave * cells.tanh(), cells

    def run_tree(self, gates: Tensor, parents: Tensor, counts: list[int]) -> Tensor:
        """The LSTM's output at each node of some `Prefixes`."""
        state, outputs = None, []
        for level in zip(torch.split(gates, counts), torch.split(parents, counts), strict=True):
            state = self.step(level[0], state, level[1])
            outputs.append(state[0])
        return torch.cat(outputs)
