"""Where in the training text a rule occurs."""

from collections.abc import Iterable, Iterator

import numpy as np

from mtcore.base.arrays import Array, Ragged
from mtcore.explain.values import Example
from mtcore.grammar.extract import Hashes, extract
from mtcore.pipeline.parts import Parts

_MAX_SENTENCES = 300


def examples(parts: Parts, number: int) -> list[Example]:
    """First the pair that gave the rule its links."""
    rules, treebank = parts.grammar.rules, parts.treebank
    best = rules.places[number : number + 1]
    sides, corpora, found = parts.speller.sides(best)[0], parts.read_json("text", "corpora"), []
    for sentence in dict.fromkeys([int(best["sentence"][0]), *rules.examples[number].tolist()]):
        if sentence < len(parts.corpora):  # Other rows are a user's rules, which come from no sentence.
            place = next(_places(parts, [sentence], sides), None)
            spans = [
                None if place is None else tuple(place[side][0].tolist()) for side in ("source", "target")
            ]
            found.append(
                Example(
                    corpora[parts.corpora[sentence]],
                    parts.source_vocabulary.decode(treebank.source.row(sentence)),
                    parts.target_vocabulary.decode(treebank.target.row(sentence)),
                    treebank.links.row(sentence).tolist(),
                    *spans,
                )
            )
    return found


def was_extracted(parts: Parts, source: str, target: str) -> bool:
    """Whether extraction finds this pair of phrases in the training text."""
    text = parts.bitext
    if parts.has_user_table:
        return False
    sentences = np.intersect1d(
        _holding(text.source, parts.speller.symbols(source, "source")),
        _holding(text.target, parts.speller.symbols(target, "target")),
    )
    shortest = sentences[np.argsort(text.source.lengths[sentences], kind="stable")[:_MAX_SENTENCES]]
    return any(True for _ in _places(parts, shortest.tolist(), (source, target)))


def _holding(text: Ragged, phrase: Array) -> Array:
    places = np.flatnonzero(text.values[: len(text.values) - len(phrase) + 1] == phrase[0])
    for shift, word in enumerate(phrase[1:], 1):
        places = places[text.values[places + shift] == word]
    return np.searchsorted(text.offsets, places, side="right") - 1


def _places(parts: Parts, sentences: Iterable[int], sides: tuple[str, str]) -> Iterator[np.record]:
    hashes = Hashes(np.arange(len(parts.source_vocabulary)), np.arange(len(parts.target_vocabulary)))
    for sentence in sentences:
        found = extract(parts.treebank, range(sentence, sentence + 1), hashes, parts.extraction_limits)
        yield from found[parts.speller.are(found, *sides)]
