"""Three ways to read a source sentence. Each maps embeddings and lengths to a `Memory`."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtcore.rescore.neural.layers import HEADS, Attention, Memory, Perceptron, dropped, normalized


class LstmEncoder(nn.Module):
    """The last state of a deep LSTM that reads the sentence backwards (Sutskever et al. 2014)."""

    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.LSTM(width, width, batch_first=True) for _ in range(layers))

    def forward(self, embeddings: Tensor, lengths: Tensor) -> Memory:
        states, total = _backwards(embeddings, lengths), torch.zeros_like(embeddings)
        for layer in self.layers:
            found = normalized(layer(states)[0])
            states, total = states + found, total + found
        return _summary(total[torch.arange(len(lengths)), lengths - 1])


class ConvolutionalEncoder(nn.Module):
    """Each layer merges three neighbouring nodes of the one below (Kalchbrenner and Blunsom 2013)."""

    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(layers))

    def forward(self, embeddings: Tensor, lengths: Tensor) -> Memory:
        states, is_real = embeddings, _is_real(embeddings, lengths)[..., None]
        for level, layer in enumerate(self.layers):
            reach = min(2**level, states.shape[1])
            nodes = functional.pad(normalized(states) * is_real, (0, 0, reach, reach))
            neighbours = [nodes[:, : -2 * reach], nodes[:, reach:-reach], nodes[:, 2 * reach :]]
            states = states + dropped(functional.gelu(layer(torch.cat(neighbours, -1))), self.training)
        return _summary((states * is_real).sum(1))


class AttentionEncoder(nn.Module):
    """A state for each unit, from LSTMs in both directions (Bahdanau et al. 2015), then self-attention."""

    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.ahead, self.back = (nn.LSTM(width, width // 2, batch_first=True) for _ in range(2))
        self.attentions = nn.ModuleList(Attention(width, HEADS) for _ in range(layers - 1))
        self.perceptrons = nn.ModuleList(Perceptron(width) for _ in range(layers - 1))

    def forward(self, embeddings: Tensor, lengths: Tensor) -> Memory:
        mask = _is_real(embeddings, lengths).to(embeddings.dtype).log()
        back = _backwards(self.back(_backwards(embeddings, lengths))[0], lengths)
        context = normalized(torch.cat([self.ahead(embeddings)[0], back], -1))
        states = embeddings + dropped(context, self.training) + _positions(embeddings)
        for attention, perceptron in zip(self.attentions, self.perceptrons, strict=True):
            each = normalized(states)
            states = perceptron(states + dropped(attention(each, each, mask)[0], self.training))
        return Memory(normalized(states), embeddings, mask)


def _summary(vectors: Tensor) -> Memory:
    """A memory of one place, where attention has no choice."""
    states = normalized(vectors)[:, None]
    return Memory(states, states, states.new_zeros(len(states), 1))


def _is_real(states: Tensor, lengths: Tensor) -> Tensor:
    return torch.arange(states.shape[1], device=states.device) < lengths[:, None]


def _backwards(states: Tensor, lengths: Tensor) -> Tensor:
    """Each sentence reversed, with its padding still at the end."""
    count, places = states.shape[:2]
    order = (lengths[:, None] - 1 - torch.arange(places, device=states.device)) % places
    order += places * torch.arange(count, device=states.device)[:, None]
    return states.flatten(0, 1).index_select(0, order.flatten()).view(count, places, -1)


def _positions(states: Tensor) -> Tensor:
    places, width = states.shape[1:]
    angles = torch.arange(places)[:, None] * torch.logspace(0, -2.5, width // 2)
    return (torch.cat([angles.sin(), angles.cos()], -1) / 2).to(states)
