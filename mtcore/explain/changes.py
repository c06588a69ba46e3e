"""How a target differs from a sentence's translation: which rules are to blame, and which are lacking."""

from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

import numpy as np

from mtcore.decode.hypergraph import word_owners
from mtcore.explain.evidence import was_extracted
from mtcore.explain.steps import rule_of
from mtcore.explain.values import Gap, Lack, Rule
from mtcore.grammar.table import BuiltIn
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.translator import Piece


class Change(NamedTuple):
    """The words `start:end` of a translation become `new`."""

    start: int
    end: int
    new: list[str]


def changes(old: Sequence[str], new: Sequence[str]) -> list[Change]:
    opcodes = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [Change(start, end, list(new[i:j])) for kind, start, end, i, j in opcodes if kind != "equal"]


class Difference:
    def __init__(self, parts: Parts, piece: Piece, wanted: Sequence[str]) -> None:
        """`piece` is the search's own, so that its steps fit its words."""
        self._parts, self._piece = parts, piece
        self._changes = changes(piece.words, wanted)
        self._is_move = sorted(piece.words) == sorted(wanted)
        if self._is_move and self._changes:
            start, end = self._changes[0].start, self._changes[-1].end
            self._changes = [Change(start, end, list(wanted[start:end]))]

    def blamed(self) -> list[Rule]:
        steps = self._piece.steps[[place for change in self._changes for place in self._steps(change)]]
        rules = (rule_of(self._parts, self._piece, step) for step in steps if step["rule"] > BuiltIn.END)
        return list(dict.fromkeys(rules))

    def gaps(self) -> list[Gap]:
        """If rules give all the new words and the target still cannot be derived, they cannot be combined."""
        if not self._is_move:
            for widen in (self._with_source, self._with_whole_rule):
                if found := [gap for change in self._changes for gap in self._gap(*widen(change))]:
                    return found
        return [self._as_gap(Lack.ORDER, *self._with_source(change)) for change in self._changes]

    def _steps(self, change: Change) -> list[int]:
        steps = self._piece.steps
        if self._is_move:
            return [self._step_over(change.start, change.end)]
        if change.start < change.end:
            return list(word_owners(steps)[change.start : change.end])
        if dropped := self._dropped(change):
            return [word_owners(steps, "source")[dropped[0]]]
        return list(word_owners(steps)[max(change.start - 1, 0) : change.end + 1][::-1])

    def _step_over(self, start: int, end: int) -> int:
        """The lowest step whose words include these."""
        spans = self._piece.steps["target"]
        return int(np.flatnonzero((spans[:, 0] <= start) & (end <= spans[:, 1]))[-1])

    def _dropped(self, change: Change) -> list[int]:
        """For words that are to be put in: the source word with no translation that they seem to be."""
        piece, speller = self._piece, self._parts.speller
        tokens, new = piece.source.tokens, " ".join(change.new)
        unlinked = sorted(set(range(len(tokens))) - set(piece.links["source"].tolist()))
        if translated := [word for word in unlinked if speller.find(tokens[word].text, new)]:
            return translated[:1]
        # Otherwise one of its kind, since a comma stands for no noun, nor a noun for "the".
        alike = [it for it in unlinked if (len(tokens[it].text) > 3) == (len(new) > 3) == new[-1].isalnum()]
        near = piece.links["source"][abs(piece.links["target"] - change.start + 0.5) < 2]
        return sorted(alike, key=lambda word: abs(near - word).min(initial=len(tokens)))[: int(len(new) > 3)]

    def _with_source(self, change: Change) -> tuple[range, list[str]]:
        """Some source words, and what they should become. Neighbours join until neither side is empty."""
        words, links = self._piece.words, self._piece.links
        if change.start == change.end and (dropped := self._dropped(change)):
            return range(dropped[0], dropped[0] + 1), change.new
        start, end = change.start, change.end
        while True:
            linked = links["source"][(start <= links["target"]) & (links["target"] < end)]
            new = [*words[start : change.start], *change.new, *words[change.end : end]]
            if len(linked) and new:
                return range(linked.min(), linked.max() + 1), new
            if end - start == len(words):
                return range(len(self._piece.source.tokens)), new
            start, end = (start, end + 1) if end < len(words) - 1 or not start else (start - 1, end)

    def _with_whole_rule(self, change: Change) -> tuple[range, list[str]]:
        step, words = self._piece.steps[self._step_over(change.start, change.end)], self._piece.words
        if step["rule"] <= BuiltIn.END:
            return self._with_source(change)
        start, end = step["target"]
        return range(*step["source"]), [*words[start : change.start], *change.new, *words[change.end : end]]

    def _gap(self, source: range, new: list[str]) -> Iterator[Gap]:
        parts, given = self._parts, self._piece.source
        sides = " ".join(given.tokens[word].text for word in source), " ".join(new)
        unknown = [
            word
            for word in source
            if given.sentence.copy_rules[word] >= BuiltIn.COPY_UNKNOWN and word not in given.fixed
            if given.tokens[word].text not in new and given.tokens[word].text[0].isalpha()
        ]
        if unknown:
            yield self._as_gap(Lack.UNKNOWN_WORD, range(unknown[0], unknown[-1] + 1), new)
        elif any(fix[:3] == ("block", *sides) for fix in parts.fixes):
            yield self._as_gap(Lack.BLOCKED_RULE, source, new)
        elif not (new and parts.speller.find(*sides)):
            is_pruned = new and was_extracted(parts, *sides)
            yield self._as_gap(Lack.PRUNED_RULE if is_pruned else Lack.MISSING_RULE, source, new)

    def _as_gap(self, lack: Lack, source: range, new: list[str]) -> Gap:
        given = self._piece.source
        start, end = given.tokens[source[0]].start, given.tokens[source[-1]].end
        return Gap(lack, given.line[start:end], self._parts.writer.write([(new, False)])[0], (start, end))
