"""One or more trained networks of the same shape, as a feature for rescoring."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from mtcore.align.text import Words
from mtcore.base.arrays import Array, Ragged
from mtcore.base.threads import shards
from mtcore.rescore.analysis import NBest
from mtcore.rescore.neural import settings, storage
from mtcore.rescore.neural.hardware import best_device
from mtcore.rescore.neural.units import Batch, Pairs, in_units
from mtcore.rescore.rescorer import Rescorer

_AT_ONCE = 250  # Hypotheses; this bounds the memory that a long list takes.
_REACH = 3  # Units. What a change does further on is under a tenth of its effect.


class Ensemble(Rescorer):
    """A translation's values are the means of the members'."""

    def __init__(
        self,
        name: str,
        shape: settings.Network,
        folders: Sequence[Path],
        precision: torch.dtype | None = None,
    ) -> None:
        torch.set_num_threads(1)  # Sentences are shared among the cores already.
        self._name, self.shape, device = name, shape, best_device()
        self.members = [storage.load(shape, folder).to(device).at_precision(precision) for folder in folders]

    @property
    def names(self) -> Sequence[str]:
        readings = self.members[0].readings
        names = [f"{self._name} {reading}" for reading in readings] if len(readings) > 1 else [self._name]
        return [each for name in names for each in (name, f"{name}, floored")]

    @torch.inference_mode()
    def values(self, n_best: NBest, *, roughly: bool = False) -> Array:
        batch, reach = self.batch(n_best), _REACH if roughly else None
        parts = [batch.take(np.array(shard)) for shard in shards(len(n_best), _AT_ONCE)]
        scores = [torch.cat([member.score(part, reach) for part in parts]) for member in self.members]
        return torch.stack(scores).mean(0).numpy(force=True)

    def batch(self, n_best: NBest) -> Batch:
        shape, words = self.shape, len(n_best.source_words)
        source = Words(Ragged.of([range(words)]), list(n_best.source_words))
        pairs = Pairs(
            source.take(np.zeros(len(n_best), np.int64)),
            Words(Ragged(n_best.type_numbers, n_best.hypotheses.offsets), n_best.spell(n_best.types)),
            n_best.links if isinstance(shape, settings.FeedForward) and shape.source_window else None,
            n_best.heads if isinstance(shape, settings.Dependency) else None,
        )
        is_inverse = isinstance(shape, settings.EncoderDecoder) and shape.inverse
        return in_units(self.members[0].units, pairs.inverted() if is_inverse else pairs)
