"""A model's rescoring features."""

from collections.abc import Sequence

import numpy as np

from mtcore.base.arrays import Array
from mtcore.decode.decoder import Decoder
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.stages.neural import load_networks
from mtcore.rescore.analysis import NBest
from mtcore.rescore.rescorer import Rescorer


def load_rescorers(parts: Parts) -> list[Rescorer]:
    return list(load_networks(parts).values())


def feature_names(decoder: Decoder, rescorers: Sequence[Rescorer]) -> list[str]:
    """The search's, then the rescorers'."""
    return [*decoder.feature_names, *(name for rescorer in rescorers for name in rescorer.names)]


def feature_values(decoder: Decoder, rescorers: Sequence[Rescorer], n_best: NBest) -> Array:
    """(hypotheses, feature_names)"""
    assert n_best.derivations
    return np.hstack([decoder.feature_values(n_best.derivations), *(it.values(n_best) for it in rescorers)])
