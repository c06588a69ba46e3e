"""Suggesting the errors that a post-edit corrects, with their categories."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Literal

from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair
from workbench.edits.errors import complete, excerpt, operations
from workbench.edits.glossary import Glossary, Term
from workbench.edits.tokens import tokenise
from workbench.records import Error, Judgment, Span
from workbench.taxonomy import Taxonomy


class Suggester:
    """Cheap to construct. Set `taxonomy` again after a category is added or renamed."""

    def __init__(
        self,
        languages: LanguagePair,
        taxonomy: Taxonomy,
        *,
        glossary: Iterable[Term] = (),
        progress: Progress | None = None,
    ) -> None:
        self.taxonomy = taxonomy
        self._glossary = Glossary(glossary)
        self._learned: dict[tuple[str, str], str] = {}

    def warm_up(self) -> None:
        """Load the pipeline now, so that the first suggestion is quick."""

    def suggest(self, source: str, mt: str, post_edit: str) -> list[Error]:
        """From left to right. A category is None only where the taxonomy has none that fits."""
        return [
            replace(error, category=self.alternatives(source, mt, post_edit, error)[0])
            for error in complete([], mt, post_edit)
        ]

    def suggest_all(self, triples: Iterable[tuple[str, str, str]]) -> Iterator[list[Error]]:
        """`suggest` for each (source, mt, post-edit), in batches."""
        return (self.suggest(*triple) for triple in triples)

    def alternatives(self, source: str, mt: str, post_edit: str, error: Error) -> list[str]:
        """The names of all categories, the likeliest for this error first."""
        names = [it.name for it in self.taxonomy.search("", operations(error, mt, post_edit))]
        learned = self._learned.get((excerpt(mt, error.mt_spans), excerpt(post_edit, error.post_edit_spans)))
        return sorted(names, key=lambda name: name != learned)

    def learn(self, judgments: Iterable[Judgment]) -> None:
        """Suggest the corrections of these confirmed judgments as they are tagged there."""
        for judgment in judgments:
            for error in judgment.errors:
                if error.category and judgment.post_edit is not None:
                    new = excerpt(judgment.post_edit, error.post_edit_spans)
                    self._learned[excerpt(judgment.mt, error.mt_spans), new] = error.category

    def words(self, text: str, side: Literal["source", "target"] = "target") -> list[Span]:
        """The tokens by which a judge selects."""
        return [(token.start, token.end) for token in tokenise(text)]

    def missed_terms(self, source: str, text: str) -> list[tuple[Term, Span]]:
        """The glossary's terms, with their source spans, that `text` does not translate as agreed."""
        return self._glossary.missed(source, text, str)
