from types import SimpleNamespace

import numpy as np
import pytest

from mtcore.base.arrays import Ragged
from mtcore.rescore.analysis import NBest
from mtcore.rescore.features.lexicon import train_lexicon
from mtcore.rescore.syntax import Sample, Syntax
from mtcore.syntax.dependencies import ROOT, Parse, Role
from mtcore.syntax.parsed import ParsedText
from mtcore.text.links import LINK, Bitext, parse_links
from mtcore.text.vocabulary import Vocabulary


class World:
    """Makes lists and samples of sentences such as `the/DET/1 dog/NOUN`: words, classes and heads."""

    def __init__(self):
        self.source, self.target = Vocabulary(), Vocabulary()

    def n_best(self, source, hypotheses, links=None):
        (ids, source_parse), (words, parses) = _read(self.source, [source]), _read(self.target, hypotheses)
        analyser = SimpleNamespace(
            links=lambda _: _links(links), parses=lambda _: parses, source_parse=lambda _: source_parse
        )
        spelled, scores = self.source.decode(ids.values), -np.arange(float(len(hypotheses)))
        return NBest(ids.values, spelled, words, scores, self.target.words, [], analyser)

    def sample(self, triples):
        sources, targets, links = zip(*triples, strict=True)
        (source, source_parses), (target, parses) = _read(self.source, sources), _read(self.target, targets)
        return Sample(source, target, _links(links), Syntax.of(source_parses), Syntax.of(parses))

    def lexicon(self, sample):
        sizes = len(self.source) + 20, len(self.target) + 20  # Room for the words of later lists.
        return train_lexicon(Bitext(sample.sources, sample.hypotheses), sample.links, sizes)


def _read(vocabulary, sentences):
    fields = [[_fields(*word.split("/")) for word in sentence.split()] for sentence in sentences]
    parses = (Parse([head for _, _, head in row], [role for _, role, _ in row]) for row in fields)
    return vocabulary.add_all([word for word, _, _ in row] for row in fields), ParsedText.of(parses)


def _fields(word, kind="X", head=ROOT):
    return word, Role(kind, kind, kind.lower(), ""), int(head)


def _links(lines):
    return Ragged.of([parse_links(line) for line in lines], LINK)


@pytest.fixture
def world():
    return World()
