"""N-best lists in a model's words, and their analyses."""

from functools import cached_property

from mtcore.base.arrays import Ragged
from mtcore.decode.dependencies import DependencyReader
from mtcore.decode.hypergraph import Derivations
from mtcore.decode.input import Input
from mtcore.decode.links import links_of
from mtcore.pipeline.parts import Parts
from mtcore.rescore.analysis import NBest
from mtcore.syntax.parsed import ParsedText


class Lists:
    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    def found(self, source: Input, derivations: Derivations) -> NBest:
        """The list that the search found."""
        return NBest(
            source.sentence.words,
            [token.text for token in source.tokens],
            derivations.words,
            derivations.scores,
            self._parts.target_vocabulary.words,
            source.new_words,
            self,
            derivations,
        )

    def links(self, n_best: NBest) -> Ragged:
        assert n_best.derivations
        return links_of(n_best.derivations, self._parts.grammar, self._parts.treebank.links)

    def parses(self, n_best: NBest) -> ParsedText:
        assert n_best.derivations
        return self._reader(n_best.derivations)

    def source_parse(self, n_best: NBest) -> ParsedText:
        raise NotImplementedError

    @cached_property
    def _reader(self) -> DependencyReader:
        assert self._parts.parses
        return DependencyReader(self._parts.grammar, self._parts.parses)
