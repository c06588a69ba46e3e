"""The first and the last layer of every network, which share one vector for each unit."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from mtcore.base.arrays import Array

_SAMPLED = 500  # Rivals drawn for each batch, beyond the units that it holds.
_NORMALIZING = 0.1


class Lexicon(nn.Module):
    """Trained so that its scores are log probabilities with no softmax (Devlin et al. 2014).

    Scoring a translation then takes one dot product for each unit, whatever the size of the vocabulary.
    """

    shares: Tensor

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(size, width) * width**-0.5)
        self.bias = nn.Parameter(torch.zeros(size))
        self.register_buffer("shares", torch.full((size,), 1 / size))  # Of the training text's target side.

    def start_from(self, counts: Array) -> None:
        """Begin as the unigram model of these counts."""
        self.shares.copy_(torch.from_numpy((counts + 0.1) / (counts + 0.1).sum()))
        self.bias.data.copy_(self.shares.log())

    def forward(self, ids: Tensor) -> Tensor:
        """(...) -> (..., width), with elements of about unit size."""
        return self._look_up(ids) * float(self.vectors.shape[1] ** 0.5)

    def mean(self) -> Tensor:
        """The embedding of the average unit of the training text."""
        return self.shares @ self.vectors.detach() * float(self.vectors.shape[1] ** 0.5)

    def seen(self) -> Tensor:
        """The ids of the units that the target side has. BEGIN, which it never has, has the least share."""
        return (self.shares > self.shares.min()).nonzero()[:, 0]

    def scores(self, states: Tensor, ids: Tensor) -> Tensor:
        """(n, width), (n,) -> (n,), each close to a log probability."""
        return (states.float() * self._look_up(ids)).sum(-1) + self.bias[ids]

    def log_probabilities(self, states: Tensor) -> Tensor:
        """(n, width) -> (n, size), exactly."""
        return functional.linear(states.float(), self.vectors, self.bias).float().log_softmax(-1)

    def loss(self, states: Tensor, ids: Tensor, draws: int) -> Tensor:
        """The mean softmax loss over the batch's own units and a sample of the others (Jean et al. 2015).

        `draws` is the number of independent units among `ids`.
        """
        rate = min(1.0, _SAMPLED / len(self.bias))
        is_rival = torch.rand_like(self.shares) < rate
        is_rival[ids] = True
        rivals, wanted = is_rival.nonzero()[:, 0], (is_rival.cumsum(0) - 1)[ids]
        chances = 1 - (1 - rate) * torch.exp(-draws * self.shares[rivals])  # Of being among the rivals.
        vectors, bias = self._look_up(rivals), self.bias[rivals] - chances.log()
        rest = _SumOfOthers.apply(states, vectors, bias, wanted)  # type: ignore[no-untyped-call]
        own, others = self.scores(states, ids), torch.log(rest + 1e-20)
        surprise = functional.softplus(others - own + chances[wanted].log())
        return (surprise + _NORMALIZING * torch.logaddexp(own, others).square()).mean()

    def _look_up(self, ids: Tensor) -> Tensor:
        return functional.embedding(ids, self.vectors, sparse=True)


class _SumOfOthers(torch.autograd.Function):
    """For each state, the sum of exp(score) over all vectors but the wanted one.

    The matrix of scores is the largest in training. Here it is made once, and never copied.
    """

    @staticmethod
    def forward(context: Any, states: Tensor, vectors: Tensor, bias: Tensor, wanted: Tensor) -> Tensor:
        terms = functional.linear(states, vectors, bias).clamp_(max=40).exp_()
        terms[torch.arange(len(wanted)), wanted] = 0
        context.save_for_backward(states, vectors.to(terms.dtype), terms)
        return terms.sum(1).float()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        states, vectors, terms = context.saved_tensors
        column = gradient[:, None]
        by_vector = (torch.cat([states * column, column], 1).to(terms.dtype).T @ terms).T.float()
        return (terms @ vectors) * column, by_vector[:, :-1], by_vector[:, -1], None
