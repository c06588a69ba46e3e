"""Between raw text and n-best lists in a model's words, and the analyses of those lists."""

from collections import deque
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from mtcore.align.text import Words
from mtcore.base.arrays import Array, Ragged, offsets_of
from mtcore.base.progress import Progress
from mtcore.decode.dependencies import DependencyReader
from mtcore.decode.hypergraph import Derivations
from mtcore.decode.input import Input
from mtcore.decode.links import links_of
from mtcore.pipeline.parts import Parts
from mtcore.rescore.analysis import NBest
from mtcore.rescore.rescorer import Columns
from mtcore.syntax.dependencies import load_parser, parse_all, parse_part
from mtcore.syntax.parsed import ParsedText
from mtcore.text.spans import Span
from mtcore.text.tokens import Token, split_sentences

if TYPE_CHECKING:
    from spacy.language import Language

_MAX_PIECE = 100  # Words. A longer sentence is translated in pieces, which bounds the chart.


class Lists:
    """The search's own hypotheses are analysed from their derivations; others by the aligner and spaCy."""

    def __init__(self, parts: Parts, progress: Progress | None = None) -> None:
        self._parts, self._progress = parts, progress or Progress()

    def sentences(self, line: str) -> list[Input]:
        pieces = split_sentences(line, self._parts.source_preparer(line), _MAX_PIECE)
        return [self._parts.encoder.encode(line, tokens) for tokens in pieces]

    def write(
        self, sentences: Iterable[tuple[Sequence[Token], Sequence[str]]], line: str
    ) -> tuple[str, list[Span]]:
        """The text of a line's translation and each word's span, from each sentence's source and words."""
        cased = []
        for tokens, words in sentences:
            first_letter = next((line[token.start] for token in tokens if token.text[0].isalpha()), "")
            cased.append((words, not first_letter.islower()))
        return self._parts.writer.write(cased)

    def search(self, source: Input, k: int) -> NBest:
        return self.found(source, self._parts.decoder.decode(source.sentence, k))

    def found(self, source: Input, derivations: Derivations) -> NBest:
        """The list that the search found."""
        return self._list(source, derivations.words, derivations.scores, derivations)

    def search_values(self, n_best: NBest) -> Columns:
        assert n_best.derivations
        decoder = self._parts.decoder
        return dict(zip(decoder.feature_names, decoder.feature_values(n_best.derivations).T, strict=True))

    def foreign(
        self, source: Input, hypotheses: Sequence[Sequence[str]], scores: Array
    ) -> tuple[Input, NBest]:
        """The list of another system, and `source` with its new words."""
        words, known = list(chain.from_iterable(hypotheses)), self._parts.target_vocabulary.ids
        new_words = dict.fromkeys([*source.new_words, *(word for word in words if word not in known)])
        source = source._replace(new_words=list(new_words))
        ids = Ragged(self._parts.encoder.reference_ids(words, source), offsets_of(list(map(len, hypotheses))))
        return source, self._list(source, ids, scores, None)

    def _list(self, source: Input, words: Ragged, scores: Array, derivations: Derivations | None) -> NBest:
        return NBest(
            source=source.sentence.words,
            source_words=[token.text for token in source.tokens],
            hypotheses=words,
            scores=scores,
            vocabulary=self._parts.target_vocabulary.words,
            new_words=source.new_words,
            analyser=self,
            derivations=derivations,
            line=source.line,
            tokens=source.tokens,
        )

    def links(self, n_best: NBest) -> Ragged:
        parts, found = self._parts, []
        if n_best.derivations:
            found.append(links_of(n_best.derivations, parts.grammar, parts.treebank.links))
        if (done := sum(part.size for part in found)) < len(n_best):
            source = Words.of([n_best.source_words]).take(np.zeros(len(n_best) - done, np.int64))
            found.append(parts.aligner.links(source, Words.of(n_best.words[done:])))
        return Ragged.join(found)

    def parses(self, n_best: NBest) -> ParsedText:
        read = self._reader(n_best.derivations) if n_best.derivations and self._reader else None
        if read and not n_best.added:
            return read
        texts, tokens = [], deque[list[Token]]()
        hypotheses = list(map(tuple, n_best.words[n_best.originals if read else 0 :]))
        distinct = dict.fromkeys(hypotheses)  # Moses lists a translation once for each derivation.
        for words in distinct:
            text, spans = self._parts.writer.write([(words, True)])
            texts.append(text)
            tokens.append([Token(word, *span) for word, span in zip(words, spans, strict=True)])
        parsed = parse_all(self.target_parser, texts, lambda _: tokens.popleft(), jobs=1)
        parse_of = dict(zip(distinct, parsed, strict=True))
        return ParsedText.of(chain(read or (), map(parse_of.__getitem__, hypotheses)))

    def source_parse(self, n_best: NBest) -> ParsedText:
        return ParsedText.of([parse_part(self.source_parser, n_best.line, n_best.tokens)])

    @cached_property
    def _reader(self) -> DependencyReader | None:
        return DependencyReader(self._parts.grammar, self._parts.parses) if self._parts.parses else None

    @cached_property
    def source_parser(self) -> "Language":
        pipeline = self._parts.config.syntax.source_pipeline
        return self._parts.source_parser or load_parser(
            self._parts.model.languages.source, pipeline, self._progress
        )

    @cached_property
    def target_parser(self) -> "Language":
        pipeline = self._parts.config.syntax.pipeline
        return load_parser(self._parts.model.languages.target, pipeline, self._progress)
