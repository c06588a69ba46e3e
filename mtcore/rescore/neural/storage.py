"""Networks from their settings, and in files."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from mtcore.rescore.neural import settings
from mtcore.rescore.neural.network import Network
from mtcore.rescore.neural.ngrams import DependencyModel, FeedForward
from mtcore.rescore.neural.sequences import SequenceModel
from mtcore.rescore.neural.units import Subwords, Units, WholeWords


def units_kind(shape: settings.Network) -> type[Units]:
    """A model with a fixed number of slots needs a whole word in each."""
    return WholeWords if isinstance(shape, settings.FeedForward | settings.Dependency) else Subwords


def build(shape: settings.Network, units: Units, width: int) -> Network:
    if isinstance(shape, settings.FeedForward):
        return FeedForward(units, width, shape)
    if isinstance(shape, settings.Dependency):
        return DependencyModel(units, width)
    return SequenceModel(units, width, shape)


def save(network: Network, facts: Mapping[str, object], folder: Path) -> None:
    """`facts` are about its training, and include its `width`."""
    network.units.save(folder)
    save_tensors(network.state_dict(), folder / "parameters.npz")
    (folder / "training.json").write_text(json.dumps(facts, indent=1), encoding="utf-8")


def load(shape: settings.Network, folder: Path) -> Network:
    width = json.loads((folder / "training.json").read_bytes())["width"]
    network = build(shape, units_kind(shape).load(folder), width)
    network.load_state_dict(load_tensors(folder / "parameters.npz"))
    return network.eval().requires_grad_(False)


def save_tensors(tensors: Mapping[str, Tensor], path: Path) -> None:
    np.savez(path, allow_pickle=False, **{name: tensor.numpy(force=True) for name, tensor in tensors.items()})


def load_tensors(path: Path) -> dict[str, Tensor]:
    with np.load(path, allow_pickle=False) as arrays:
        return {name: torch.from_numpy(arrays[name]) for name in arrays}
