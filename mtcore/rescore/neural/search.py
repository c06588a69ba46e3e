"""Beam search, with which an encoder-decoder translates alone."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from mtcore.align.text import Words
from mtcore.rescore.neural.sequences import RIGHT_TO_LEFT, SequenceModel
from mtcore.rescore.neural.units import cut_text
from mtcore.text.vocabulary import BEGIN, END, UNKNOWN


class _Member:
    """One network's view of the hypotheses in the beam."""

    def __init__(self, network: SequenceModel, words: Sequence[str]) -> None:
        self._network, self._decoder = network, network.decoders[network.readings[0]]
        self.source = cut_text(network.units, Words.of([words]))
        self._memory = network.encode(self.source)
        self._state: tuple[Tensor, Tensor] | None = None

    def extend(self, parents: Tensor, last: Tensor) -> Tensor:
        """(beam, units): the log probabilities of what follows, once each parent has its last unit."""
        network, decoder = self._network, self._decoder
        inputs = decoder.inputs(network.embed(last.numpy(force=True)[None]), self._memory)[0]
        before = self._state and (self._state[0][:, parents], self._state[1][:, parents])
        states, self._state = decoder.lstm(inputs.transpose(0, 1), before)
        return network.lexicon.log_probabilities(decoder.outputs(states.transpose(0, 1), self._memory)[0][0])


@torch.inference_mode()
def translate(networks: Sequence[SequenceModel], words: Sequence[str], beam: int) -> list[str]:
    """The translation with the best mean log probability for a unit. The networks have the same units."""
    first, members = networks[0], [_Member(network, words) for network in networks]
    longest = 2 * len(members[0].source.values) + 5
    paths, parents = first.tensor(np.array([[BEGIN]])), first.tensor(np.array([0]))
    totals = torch.zeros(1, device=first.device)
    finished: list[tuple[float, Tensor]] = []
    while len(paths):
        length = paths.shape[1]
        scores = torch.stack([member.extend(parents, paths[:, -1]) for member in members]).mean(0)
        scores[:, [UNKNOWN, BEGIN, END] if length == 1 else [UNKNOWN, BEGIN]] = -torch.inf
        if length > longest:
            scores[:, END + 1 :] = -torch.inf
        scores += totals[:, None]
        # A finished hypothesis keeps its place, so the beam narrows until all have ended.
        totals, best = scores.flatten().topk(min(beam - len(finished), int(scores.isfinite().sum())))
        parents, units = best // scores.shape[1], best % scores.shape[1]
        paths, goes_on = torch.cat([paths[parents], units[:, None]], dim=1), units != END
        finished += zip((totals[~goes_on] / length).tolist(), paths[~goes_on, 1:-1], strict=True)
        paths, parents, totals = paths[goes_on], parents[goes_on], totals[goes_on]
    ids = max(finished, key=lambda found: found[0])[1].numpy(force=True)
    return first.units.join(ids[::-1] if first.readings[0] == RIGHT_TO_LEFT else ids)
