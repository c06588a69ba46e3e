"""Models of whole sentences: the recurrent language model, and the encoder-decoders."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mtcore.base.arrays import Array, Ragged
from mtcore.rescore.neural import settings
from mtcore.rescore.neural.decoder import Decoder
from mtcore.rescore.neural.encoders import AttentionEncoder, ConvolutionalEncoder, LstmEncoder
from mtcore.rescore.neural.hardware import rounded_up
from mtcore.rescore.neural.layers import Memory, dropped
from mtcore.rescore.neural.network import Network, Reading, summed
from mtcore.rescore.neural.prefixes import NO_ECHO, PADDING, Prefixes, echoes_of_first
from mtcore.rescore.neural.units import UNIT, Batch, Units, places_of
from mtcore.text.vocabulary import BEGIN, END

LEFT_TO_RIGHT, RIGHT_TO_LEFT = "left-to-right", "right-to-left"
_ENCODERS = {"lstm": LstmEncoder, "convolutional": ConvolutionalEncoder, "attention": AttentionEncoder}
_GUIDANCE = 0.2
_REMEMBERED = 16  # Sources, since steering scores two lists for each.


class Padded(NamedTuple):
    """Sentences with their END, each array (sentences, longest + 1) and filled up with PADDING."""

    ids: Array
    words: Array  # The place of each unit's word, plus 1; END has 0.

    @classmethod
    def of(cls, text: Ragged, order: str = LEFT_TO_RIGHT) -> "Padded":
        rows, places = text.row_numbers, places_of(text)
        if order == RIGHT_TO_LEFT:
            places = text.lengths[rows] - 1 - places
        ids, words = np.full((2, text.size, text.lengths.max() + 1), PADDING)
        ids[rows, places], words[rows, places] = text.values["id"], text.values["word"] + 1
        ids[np.arange(text.size), text.lengths], words[np.arange(text.size), text.lengths] = END, 0
        return cls(ids, words)

    @property
    def before(self) -> Array:
        """For each of `ids`, the one before it."""
        shifted = np.hstack([np.full((len(self.ids), 1), BEGIN), self.ids[:, :-1]])
        return np.where(self.ids == PADDING, PADDING, shifted)


class SequenceModel(Network):
    """A decoder for each order of reading the target. They share the encoder, if there is one."""

    def __init__(self, units: Units, width: int, shape: settings.Recurrent | settings.EncoderDecoder) -> None:
        super().__init__(units, width)
        self.readings = (LEFT_TO_RIGHT, RIGHT_TO_LEFT) if shape.order == "both" else (shape.order,)
        self.encoder: nn.Module | None = None
        if isinstance(shape, settings.EncoderDecoder):
            self.encoder = _ENCODERS[shape.kind](width, shape.layers)
        self.decoders = {order: Decoder(width, shape.reads_source) for order in self.readings}
        for order, decoder in self.decoders.items():
            self.add_module(order, decoder)
        self._memory_of = lru_cache(_REMEMBERED)(self._encode_alone)

    def encode(self, source: Ragged) -> Memory | None:
        if self.encoder is None:
            return None
        memory: Memory = self.encoder(self.embed(Padded.of(source).ids), self.tensor(source.lengths + 1))
        return memory

    def embed(self, ids: Array) -> Tensor:
        return dropped(self.lexicon(self.tensor(np.maximum(ids, 0))).to(self.precision), self.training)

    def read(self, batch: Batch) -> list[Reading]:
        memory, readings = self.encode(batch.source), []
        for order, decoder in self.decoders.items():
            target = Padded.of(batch.target, order)
            inputs, origins = decoder.inputs(self.embed(target.before), memory)
            states, weights = decoder.outputs(decoder.lstm(inputs)[0], memory)
            guidance: Tensor | float = 0.0
            if self.training and batch.links and isinstance(self.encoder, AttentionEncoder):
                assert origins is not None and weights is not None
                linked = torch.from_numpy(_linked(Padded.of(batch.source), target, batch.links)).to(weights)
                guidance = _GUIDANCE * (_missed(weights, linked) + _missed(origins[:, 1:], linked[:, :-1]))
            real = np.flatnonzero(target.ids != PADDING)
            states = states.flatten(0, 1).index_select(0, self.tensor(real))
            wanted, sentences = target.ids.ravel()[real], real // target.ids.shape[1]
            readings.append(Reading(states, self.tensor(wanted), self.tensor(sentences), guidance))
        return readings

    def score(self, batch: Batch, reach: int | None = None) -> Tensor:
        """Translations of one source share its memory and their prefixes."""
        first = batch.source.take(np.zeros(batch.source.size, np.int64))
        if self.encoder and not np.array_equal(first.values, batch.source.values):
            return self.score_plainly(batch)
        memory = self._memory_of(batch.source.row(0).tobytes())
        targets = {order: Padded.of(batch.target, order) for order in self.readings}
        return torch.cat(
            [self._score_tree(self.decoders[it], targets[it], memory, reach) for it in targets], 1
        )

    def _encode_alone(self, source: bytes) -> Memory | None:
        units = np.frombuffer(source, UNIT)
        return self.encode(Ragged(units, np.array([0, len(units)])))

    def _score_tree(
        self, decoder: Decoder, target: Padded, memory: Memory | None, reach: int | None
    ) -> Tensor:
        is_real, size = target.ids != PADDING, len(self.units)
        echoes = echoes_of_first(target.ids, reach or target.ids.shape[1])
        tree = Prefixes.of(np.where(echoes == NO_ECHO, target.before, PADDING))
        distinct, numbers = np.unique(tree.units, return_inverse=True)
        inputs, _ = decoder.inputs(rounded_up(self.embed(distinct[None])[0])[None], memory)
        states = decoder.outputs(rounded_up(decoder.run_tree(inputs[0], numbers, tree))[None], memory)[0][0]
        steps = tree.paths * size + target.ids
        steps, numbers = np.unique(
            np.where(echoes == NO_ECHO, steps, steps[0, echoes])[is_real], return_inverse=True
        )
        scores = self.lexicon.scores(
            states.index_select(0, self.tensor(steps // size)), self.tensor(steps % size)
        )
        return summed(scores[self.tensor(numbers)], self.tensor(is_real.nonzero()[0]), len(is_real))


def _linked(source: Padded, target: Padded, links: Ragged) -> Array:
    """(sentences, target steps, source places): whether the two units' words are linked. The ENDs are."""
    words = np.zeros((links.size, target.words.max() + 2, source.words.max() + 2), np.bool_)
    words[links.row_numbers, links.values["target"] + 1, links.values["source"] + 1] = True
    words[:, 0, 0] = True
    return words[np.arange(links.size)[:, None, None], target.words[:, :, None], source.words[:, None, :]]


def _missed(weights: Tensor, linked: Tensor) -> Tensor:
    """The cost of attention that falls beside the links (Chen et al. 2016). It teaches in far fewer steps."""
    has_links = linked.amax(-1)
    return -(((weights * linked).sum(-1) + 1e-4).log() * has_links).sum() / has_links.sum().clamp(min=1)
