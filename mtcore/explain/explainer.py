"""Explaining a model's translation of a line."""

import copy
import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Self

import numpy as np

from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.explain.diagnosis import diagnose, largest_first, parts_of
from mtcore.explain.evidence import examples
from mtcore.explain.steps import learned_rule, tree_of
from mtcore.explain.values import Alternative, Example, Explanation, Rule
from mtcore.grammar.table import BuiltIn
from mtcore.pipeline.fixes import Fix
from mtcore.pipeline.model import Model
from mtcore.pipeline.translator import Piece, Translator

MAX_LETTERS = 20_000
"""In a source or a target."""


class Explainer:
    def __init__(
        self,
        model: Model,
        *,
        rescore: bool = True,
        fixes: Iterable[Fix] = (),
        progress: Progress | None = None,
    ) -> None:
        self._translator = Translator(model, rescore=rescore, jobs=1, progress=progress, fixes=fixes)

    def with_fixes(self, fixes: Iterable[Fix]) -> Self:
        """The same model with these fixes in place of its own."""
        other = copy.copy(self)
        other._translator = self._translator.with_fixes(fixes)
        return other

    def explain(self, source: str, target: str | None = None, runners_up: int = 5) -> Explanation:
        if max(len(source), len(target or "")) > MAX_LETTERS:
            raise UserError(f"a text to explain may have {MAX_LETTERS:,} characters; give one segment")
        translator = self._translator
        size = 1 if translator.rescores else 1 + runners_up  # A longer list might be rescored otherwise.
        lists = [translator.rank(it, size) for it in translator.lists.sentences(source)]
        best = [ranked[0] for ranked in lists]
        searched = [_found_by_search(ranked, ranked[0].search_rank) for ranked in lists]
        output = translator.write(source, best)
        _, spans = translator.lists.write(((piece.source.tokens, piece.words) for piece in best), source)
        starts = accumulate((len(piece.words) for piece in best), initial=0)
        before = translator.write(source, [_found_by_search(ranked, 0) for ranked in lists]).text
        return Explanation(
            source,
            output.text,
            output.score,
            largest_first(part for piece in best for part in parts_of(translator, piece)),
            [
                tree_of(translator.parts, own, spans[start : start + len(piece.words)], translator.weights)
                for piece, own, start in zip(best, searched, starts, strict=False)
            ],
            output.links,
            [Alternative(it.text, it.score) for it in translator.combine(source, lists, 1 + runners_up)[1:]],
            before if before != output.text else None,
            None if target is None else diagnose(translator, source, output, searched, target),
        )

    def rule(self, name: str) -> Rule:
        """By its id."""
        return learned_rule(self._translator.parts, self._number(name))

    def examples(self, rule: Rule) -> list[Example]:
        """A few of the training pairs that it came from."""
        return examples(self._translator.parts, self._number(rule.id)) if rule.id else []

    def _number(self, name: str) -> int:
        ids = self._translator.parts.grammar.rules.ids.view(np.uint64)
        if re.fullmatch("[0-9a-fA-F]{16}", name):
            for number in np.flatnonzero(ids == np.uint64(int(name, 16))).tolist():
                if number >= len(BuiltIn):
                    return int(number)
        raise UserError(f"the model has no rule {name}; take an id from what `mtcore explain --source` shows")


def _found_by_search(ranked: Sequence[Piece], rank: int) -> Piece:
    return next(piece for piece in ranked if piece.search_rank == rank and not piece.added_by)
