import numpy as np
import pytest
import torch

from mtcore.base.arrays import Ragged
from mtcore.base.progress import unwatched
from mtcore.rescore.feedforward import FeedForward, Shape, frequency_ranks
from mtcore.rescore.training import fit
from mtcore.text.links import LINK

SOURCES = [[3, 4, 5], [5, 4, 3], [4, 4, 3]]
TARGETS = [[6, 7, 8], [8, 7, 6], [7, 7, 6]]


def pairs(sources, targets):
    links = [[(place, place) for place in range(len(words))] for words in targets]
    return Ragged.of(sources), Ragged.of(targets), Ragged.of(links, LINK)


def trained(shape):
    torch.manual_seed(0)
    text = pairs(SOURCES * 20, TARGETS * 20)
    model = FeedForward(shape, *(frequency_ranks(side, 9) for side in text[:2]))
    fit(model, model.examples(*text).values, 20, 1, unwatched)
    return model


def test_a_plain_model_learns_a_tiny_corpus():
    scores = trained(Shape(4, 0)).score(*pairs([*SOURCES, [3, 3, 3]], [*TARGETS, [6, 6, 6]]))
    assert np.exp(scores) == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0], abs=0.06)


def test_the_source_window_tells_translations_apart():
    scores = trained(Shape(4, 3)).score(*pairs([SOURCES[0]] * 3, TARGETS))
    assert np.exp(scores) == pytest.approx([1, 0, 0], abs=0.05)


def test_a_list_scores_as_its_members_do_alone():
    model, targets = trained(Shape(2, 3)), [*TARGETS, [6, 7], [6, 7, 99]]
    alone = [model.score(*pairs([SOURCES[0]], [words]))[0] for words in targets]
    assert model.score(*pairs([SOURCES[0]] * len(targets), targets)) == pytest.approx(alone, abs=1e-4)
