"""Muon (Jordan et al. 2024) for the matrices inside a network, and Adam for the rest.

Where only a few passes over the text can be afforded, Muon learns far more from them than Adam does.
"""

from typing import Any

import torch
from torch import Tensor

from mtcore.rescore.neural.network import Network

_MUON_RATE, _MUON_DECAY, _MOMENTUM = 0.015, 0.03, 0.9
_ADAM_RATE, _ADAM_DECAY = 4e-3, 0.05
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Optimizer:
    def __init__(self, network: Network) -> None:
        vectors = network.lexicon.vectors
        vectors.grad = torch.zeros_like(vectors)  # Sparse gradients are added to this.
        self._precision = network.fastest_type
        self._matrices = [each for each in network.parameters() if each.ndim == 2 and each is not vectors]
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]
        self._others = [each for each in network.parameters() if each.ndim == 1]
        groups: list[dict[str, Any]] = [{"params": [vectors]}, {"params": self._others, "weight_decay": 0.0}]
        self._adam = torch.optim.AdamW(groups, betas=(0.9, 0.99), weight_decay=_ADAM_DECAY, fused=True)

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Follow the gradients at this share of the full learning rate, and clear them."""
        for group in self._adam.param_groups:
            group["lr"] = rate * _ADAM_RATE
        self._adam.step()
        self._adam.zero_grad(set_to_none=False)
        for matrix, momentum in zip(self._matrices, self._momenta, strict=True):
            assert matrix.grad is not None
            momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
            direction = _orthogonalized(matrix.grad.lerp_(momentum, _MOMENTUM), self._precision)
            stretch = max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5
            matrix.mul_(1 - rate * _MUON_RATE * _MUON_DECAY).sub_(
                direction, alpha=rate * _MUON_RATE * stretch
            )
            matrix.grad = None

    def state(self) -> dict[str, Tensor]:
        state = {f"momentum.{number}": momentum for number, momentum in enumerate(self._momenta)}
        for number, moments in self._adam.state_dict()["state"].items():
            state |= {f"{name}.{number}": moment for name, moment in moments.items()}
        return state

    def restore(self, state: dict[str, Tensor]) -> None:
        adam = self._adam.state_dict()
        for key, tensor in state.items():
            name, number = key.split(".")
            if name == "momentum":
                self._momenta[int(number)].copy_(tensor)
            else:
                adam["state"].setdefault(int(number), {})[name] = tensor
        self._adam.load_state_dict(adam)


def _orthogonalized(matrix: Tensor, precision: torch.dtype) -> Tensor:
    """With all singular values near 1. PyTorch's Muon does this in bfloat16 even where that is emulated."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalized(matrix.T, precision).T
    linear, cubic, quintic = _NEWTON_SCHULZ
    wide: Tensor = (matrix / (matrix.norm() + 1e-12)).to(precision).contiguous()
    for _ in range(4):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic), wide, beta=linear)
    return wide
