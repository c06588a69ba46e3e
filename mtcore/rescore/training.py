"""The training loop of the neural models, and their files."""

import math
from pathlib import Path

import numpy as np
import torch
from torch import nn

from mtcore.base.arrays import Array
from mtcore.base.progress import Advance

_LEARNING_RATE = 4e-3
_WEIGHT_DECAY = 0.3
_STEPS_PER_EPOCH = 200  # At least; a small corpus gets small batches.
_MAX_BATCH = 1024


def fit(model: nn.Module, examples: Array, epochs: int, jobs: int, advance: Advance) -> None:
    """Maximise the log probability that the model gives each row of `examples`. `advance` counts to 1."""
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    rows = torch.from_numpy(examples).to(device)
    batch = min(_MAX_BATCH, max(32, len(rows) // _STEPS_PER_EPOCH))
    steps = epochs * math.ceil(len(rows) / batch)
    torch.set_num_threads(
        jobs if batch == _MAX_BATCH else 1
    )  # On small batches they only wait for each other.
    model.to(device).train()
    optimizer = torch.optim.AdamW(model.parameters(), _LEARNING_RATE, weight_decay=_WEIGHT_DECAY, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min(20 * (step + 1), steps - step) / steps
    )
    for _ in range(epochs):
        for numbers in torch.split(torch.randperm(len(rows)), batch):
            optimizer.zero_grad()
            with torch.autocast(device.type, torch.bfloat16, enabled=_has_bfloat16(device)):
                loss = -model(rows[numbers]).mean()
            loss.backward()
            optimizer.step()
            schedule.step()
            advance(1 / steps)
    model.cpu().eval()


def _has_bfloat16(device: torch.device) -> bool:
    """In hardware, where it makes training twice as fast. Emulated, it is far slower."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def save_parameters(model: nn.Module, path: Path) -> None:
    np.savez(path, allow_pickle=False, **{name: value.numpy() for name, value in model.state_dict().items()})


def load_parameters(path: Path) -> dict[str, torch.Tensor]:
    with np.load(path, allow_pickle=False) as arrays:
        return {name: torch.from_numpy(arrays[name]) for name in arrays}
