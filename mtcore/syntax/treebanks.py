"""A user's own trees for the lines of a corpus: in brackets, or in CoNLL-U."""

import html
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Literal, NamedTuple
from unicodedata import normalize

from mtcore.base.errors import UserError
from mtcore.syntax.brackets import read_brackets, split_trees
from mtcore.syntax.dependencies import ROOT, Parse, Role
from mtcore.syntax.trees import Tree
from mtcore.text.lines import read_lines
from mtcore.text.spans import Span

_NORMAL_FORMS: tuple[Literal["NFC", "NFD"], ...] = ("NFC", "NFD")
_OPENING, _CLOSING = ('"', "“", "„", "«", "»"), ('"', "”", "“", "»", "«")
_SPELLINGS = {
    **dict(zip(("-LRB-", "-RRB-", "-LSB-", "-RSB-", "-LCB-", "-RCB-"), map(tuple, "()[]{}"), strict=True)),
    "``": _OPENING,
    "''": _CLOSING,
    '"': _OPENING + _CLOSING,
    "`": ("'", "‘"),
    "--": ("–", "—", "-"),
    "...": ("…",),
    "@-@": ("-",),
}
"""What a parser's word may stand for in the text."""


class Analysis(NamedTuple):
    """Of one line."""

    spans: list[Span]  # Each word's place in the line.
    structure: Parse | Tree | None


class _Sentence(NamedTuple):
    line: int  # In the file of trees.
    words: list[str]  # An empty one shares the letters of the word before it.
    structure: Parse | Tree | None


def read_trees(path: Path, lines: Sequence[str]) -> list[Analysis]:
    """One for each line. The file has a tree for each that is not empty."""
    text = read_lines(path)
    first = next((line for line in map(str.strip, text) if line and line[0] != "#"), "")
    sentences = list(_bracketed(path, text) if first.startswith("(") else _conllu(path, text))
    wanted = sum(bool(line.strip()) for line in lines)
    if len(sentences) != wanted:
        raise UserError(f"{path} has {len(sentences):,} trees for {wanted:,} sentences; give one for each")
    found = iter(sentences)
    return [
        _located(path, next(found), line, number) if line.strip() else Analysis([], None)
        for number, line in enumerate(lines, 1)
    ]


def _bracketed(path: Path, text: Sequence[str]) -> Iterator[_Sentence]:
    for number, brackets in split_trees(text):
        try:
            tree, words = read_brackets(brackets)
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}") from None
        yield _Sentence(number, words, tree)


def _conllu(path: Path, text: Sequence[str]) -> Iterator[_Sentence]:
    rows = ((number, line.strip()) for number, line in enumerate(text, 1) if not line.startswith("#"))
    for is_sentence, group in groupby(rows, lambda row: bool(row[1])):
        if is_sentence:
            yield _dependencies(path, list(group))


def _dependencies(path: Path, rows: Sequence[tuple[int, str]]) -> _Sentence:
    words, parse = list[str](), Parse([], [])
    tokens: list[tuple[int, int, str]] = []  # Of several words: their start and end, and the form.
    for number, row in rows:
        fields = row.split("\t")
        if (
            len(fields) < 8
            or not all(fields[:8])
            or not (name := re.fullmatch(r"(\d{1,5})(?:([-.])(\d{1,5}))?", fields[0]))
        ):
            raise UserError(
                f"{path}, line {number}: neither a tree in brackets nor 10 CoNLL-U fields with tabs"
            )
        if name[2] == "-":
            start, end = int(name[1]) - 1, int(name[3])
            if start != len(words) or not start + 1 < end <= len(rows) or (tokens and start < tokens[-1][1]):
                raise UserError(f"{path}, line {number}: {name[0]} is no range of the next words; mend it")
            tokens.append((start, end, fields[1]))
        elif not name[2]:
            _, form, _, word_class, tag, morphology, head, relation = fields[:8]
            if int(name[1]) != len(parse.heads) + 1 or not re.fullmatch(r"[0-9]{1,5}", head):
                raise UserError(
                    f"{path}, line {number}: words count from 1, each with the number of its head; "
                    "put an empty line after each sentence"
                )
            words.append(form)
            parse.heads.append(int(head) - 1)
            tag, relation = word_class if tag == "_" else tag, "ROOT" if int(head) == 0 else relation
            parse.roles.append(Role(word_class, tag, relation, morphology.strip("_")))
    for start, end, form in tokens:
        if "".join(words[start:end]) != form:  # Fused, as "zu dem" is in "zum"; "is n't" keeps its letters.
            words[start:end] = [form, *[""] * (end - start - 1)]
    if len(words) != len(parse.heads) or not _is_tree(parse.heads):
        raise UserError(f"{path}, line {rows[0][0]}: the heads of this sentence make no tree; parse it again")
    return _Sentence(rows[0][0], words, parse)


def _is_tree(heads: Sequence[int]) -> bool:
    below: dict[int, list[int]] = {}
    for word, head in enumerate(heads):
        below.setdefault(head, []).append(word)
    reached = [ROOT]
    for word in reached:
        reached += below.get(word, ())
    return len(reached) == len(heads) + 1 > 1


def _located(path: Path, sentence: _Sentence, line: str, number: int) -> Analysis:
    spans: list[Span] = []
    end, plain = 0, line.replace("’", "'")
    for word in sentence.words:
        if not word:
            spans.append(spans[-1])
            continue
        while plain[end : end + 1].isspace():
            end += 1
        forms = (
            word.replace("’", "'"),
            *_SPELLINGS.get(word, ()),
            *(normalize(it, word) for it in _NORMAL_FORMS),
            html.unescape(word).replace("\\", ""),
        )
        form = next((it for it in forms if it and plain[end : end + len(it)].lower() == it.lower()), None)
        if form is None:
            raise UserError(
                f"{path}, line {sentence.line}: the tree has {word[:30]!r} where line {number} of the corpus "
                f"has {line[end : end + 20]!r}; give the trees of the target side, in its order"
            )
        spans.append((end, end + len(form)))
        end += len(form)
    if sentence.words and any(map(str.isalnum, line[end:])):
        raise UserError(
            f"{path}, line {sentence.line}: the tree ends before line {number} of the corpus does; "
            "give one tree for each whole line"
        )
    return Analysis(spans, sentence.structure)
