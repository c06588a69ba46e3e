"""Dependency parses of our own tokens.

spaCy parses the raw line, cut its own way, and its arcs are then carried over by character offsets.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from mtcore.base.errors import UserError
from mtcore.base.progress import Advance, Progress, unwatched
from mtcore.base.threads import ordered_map, shards
from mtcore.syntax.pipelines import load_pipeline, one_blas_thread, speed_up
from mtcore.text.tokens import Token

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

ROOT = -1
_UNUSED_COMPONENTS = ("ner", "lemmatizer", "senter")
_SHARD = 256


class Role(NamedTuple):
    """What a word is, and what it is to its head."""

    word_class: str  # Universal: NOUN, VERB, ...
    tag: str
    relation: str
    morphology: str  # Universal: Number=Sing|Person=3


class Parse(NamedTuple):
    heads: list[int]
    roles: list[Role]


def load_parser(language: str, name: str | None, progress: Progress) -> "Language":
    pipeline = load_pipeline(language, name, exclude=_UNUSED_COMPONENTS, progress=progress)
    if "parser" not in pipeline.pipe_names:
        raise UserError(f"the spaCy pipeline {name} has no parser; name one that has in syntax.pipeline")
    speed_up(pipeline)
    return pipeline


def parse_all(
    parser: "Language",
    lines: Sequence[str],
    tokenize: Callable[[str], Sequence[Token]],
    jobs: int,
    advance: Advance = unwatched,
) -> Iterator[Parse]:
    def parse_shard(numbers: range) -> list[Parse]:
        docs = parser.pipe(lines[numbers.start : numbers.stop], batch_size=_SHARD)
        return [_from_spacy(doc, tokenize(lines[number])) for doc, number in zip(docs, numbers, strict=True)]

    with one_blas_thread():
        for parses in ordered_map(parse_shard, shards(len(lines), _SHARD), jobs):
            advance(len(parses))
            yield from parses


def parse_part(parser: "Language", line: str, tokens: Sequence[Token]) -> Parse:
    """The parse of the stretch of a line that these tokens cover."""
    shift = tokens[0].start
    with one_blas_thread():
        doc = parser(line[shift : tokens[-1].end])
    return _from_spacy(doc, [Token(text, start - shift, end - shift) for text, start, end in tokens])


def _from_spacy(doc: "Doc", tokens: Sequence[Token]) -> Parse:
    heads = [ROOT if (head := word.head.i) == word.i else head for word in doc]
    roles = [Role(word.pos_, word.tag_, word.dep_, str(word.morph)) for word in doc]
    return project(Parse(heads, roles), [word.idx + len(word) for word in doc], tokens)


def project(given: Parse, ends: Sequence[int], tokens: Sequence[Token]) -> Parse:
    """A parse of words that end at these places of a line, over our tokens of it.

    Each token takes the part of the highest word in it. A word in pieces is headed by its last.
    Words that are fused, as in "zum", end at the same place.
    """
    heads = given.heads
    owners: dict[int, int] = {}
    highest = []
    first = 0
    for place, token in enumerate(tokens):
        while first < len(heads) - 1 and ends[first] <= token.start:
            first += 1
        last = first
        while last < len(heads) - 1 and (ends[last] < token.end or ends[last + 1] == ends[last]):
            last += 1
        owners.update(dict.fromkeys(range(first, last + 1), place))
        inside = range(first, last + 1)
        highest.append(first if first == last else min(inside, key=lambda word: len(_ancestors(heads, word))))

    parse = Parse([], [])
    for place, number in enumerate(highest):
        role = given.roles[number]
        is_piece = owners[number] != place
        above = (owners[other] for other in _ancestors(heads, number) if owners.get(other, place) != place)
        parse.heads.append(owners[number] if is_piece else next(above, ROOT))
        parse.roles.append(role._replace(relation="compound") if is_piece else role)
    return parse


def _ancestors(heads: Sequence[int], word: int) -> list[int]:
    found = []
    while heads[word] != ROOT:
        word = heads[word]
        found.append(word)
    return found
