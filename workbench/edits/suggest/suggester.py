"""The stages of a suggestion in their order, with a glossary and the judge's habits laid over them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import islice
from typing import Literal

from mtcore.base.progress import Progress
from mtcore.text.languages import LanguagePair
from workbench.edits.diff import common, keys
from workbench.edits.errors import complete, disentangle, join, operations
from workbench.edits.glossary import Glossary, Term, uses
from workbench.edits.spans import any_overlap, solid
from workbench.edits.suggest.analyser import MAX_CHARACTERS, Analyser
from workbench.edits.suggest.categories import Chooser
from workbench.edits.suggest.classify import classify
from workbench.edits.suggest.compounds import widened
from workbench.edits.suggest.conversion import as_change, as_error
from workbench.edits.suggest.grouping import group
from workbench.edits.suggest.memory import Memory
from workbench.edits.suggest.texts import Texts
from workbench.edits.suggest.tiling import align
from workbench.edits.suggest.words import Change, Finding
from workbench.edits.tokens import is_unspaced, tokenise
from workbench.records import Error, Judgment, Span
from workbench.taxonomy import Taxonomy

Triple = tuple[str, str, str]
"""A source, its translation and the post-edit."""

_MARKED_WHOLE = {Finding("wrong", "noun"), Finding("wrong", "name"), Finding("casing")}
_BATCH = 64
_CLAUSE_TOKENS = 7
_MAX_REGROUPED = 4  # Suggestions in a row that are joined because the judge has joined them before.


class Suggester:
    """Cheap to construct. Set `taxonomy` again after a category is added or renamed."""

    def __init__(
        self,
        languages: LanguagePair,
        taxonomy: Taxonomy,
        *,
        glossary: Iterable[Term] = (),
        progress: Progress | None = None,
        pipeline: str | None = None,
    ) -> None:
        """`pipeline` is the name or folder of a spaCy pipeline to use for the target language."""
        self.languages = languages
        progress = progress or Progress()
        self._target = Analyser(
            languages.target, progress, name=pipeline, fallback="Suggestions give the operation alone"
        )
        self._source = Analyser(languages.source, progress, fallback="The source is selected by character")
        self._chooser = Chooser(taxonomy)
        self._glossary = Glossary(glossary)
        self._memory = Memory()
        self._texts = lru_cache(maxsize=64)(lambda *triple: self._analyse([triple], whole=True)[0])

    @property
    def taxonomy(self) -> Taxonomy:
        return self._chooser.taxonomy

    @taxonomy.setter
    def taxonomy(self, taxonomy: Taxonomy) -> None:
        self._chooser = Chooser(taxonomy)

    def warm_up(self) -> None:
        """Load the pipeline now, so that the first suggestion is quick."""
        self._texts("", "a", "b")

    def suggest(self, source: str, mt: str, post_edit: str) -> list[Error]:
        """From left to right. A category is None only where the taxonomy has none that fits."""
        return next(self.suggest_all([(source, mt, post_edit)]))

    def suggest_all(self, triples: Iterable[Triple]) -> Iterator[list[Error]]:
        """`suggest` for each triple, in batches."""
        triples = iter(triples)
        while batch := list(islice(triples, _BATCH)):
            edited = list(dict.fromkeys(it for it in batch if it[1].split() != it[2].split()))
            found = dict(zip(edited, map(self._errors, self._analyse(edited)), strict=True))
            yield from (list(found.get(triple, ())) for triple in batch)

    def alternatives(self, source: str, mt: str, post_edit: str, error: Error) -> list[str]:
        """The names of all categories, the likeliest for this error first."""
        texts = self._texts(source, mt, post_edit)
        findings = list(classify(as_change(error, texts), texts))
        if any_overlap((span for span, _ in self._mended_terms(texts)), error.post_edit_spans):
            findings.insert(0, Finding("terminology"))
        learned = self._learned(texts, error)
        return sorted(self._chooser.ranked(findings), key=lambda name: name != learned)

    def learn(self, judgments: Iterable[Judgment]) -> None:
        """Suggest corrections as these confirmed judgments tag them. The latest prevails."""
        self._memory.add(judgments, self.taxonomy)

    def words(self, text: str, side: Literal["source", "target"] = "target") -> list[Span]:
        """The tokens by which a judge selects. Only Chinese and Japanese wait for a pipeline."""
        if not is_unspaced(text):
            return [(token.start, token.end) for token in tokenise(text)]
        analyser = self._source if side == "source" else self._target
        return [(word.start, word.end) for word in analyser.analyse([text], ())[text]]

    def missed_terms(self, source: str, text: str) -> list[tuple[Term, Span]]:
        """The glossary's terms, with their source spans, that `text` does not translate as agreed."""
        return self._glossary.missed(source, text, self._lemmatise)

    def _lemmatise(self, text: str) -> str:
        return " ".join(word.lemma for word in self._target.analyse([text], [text])[text])

    def _analyse(self, triples: Sequence[Triple], *, whole: bool = False) -> list[Texts]:
        """Unless it is wanted `whole`, a text that only loses or gains punctuation needs no tags."""
        texts = [text for triple in triples for text in triple[1:]]
        tagged = set(texts) if whole else set()
        for _, mt, post_edit in () if whole else triples:
            old, new = ([key for key in keys(tokenise(it)) if key[0].isalnum()] for it in (mt, post_edit))
            shared = len(common(old, new))
            tagged.update(text for text, side in ((mt, old), (post_edit, new)) if len(side) > shared)
            if {mt, post_edit} & tagged and is_unspaced(mt):  # A character more makes another word.
                tagged |= {mt, post_edit}
        words = self._target.analyse(dict.fromkeys(texts), tagged)
        return [Texts(*it, words[it[1]], words[it[2]], self._target.lexicon) for it in triples]

    def _errors(self, texts: Texts) -> list[Error]:
        mt, post_edit = texts.mt, texts.post_edit
        if max(len(mt), len(post_edit)) > MAX_CHARACTERS:
            return [
                replace(error, category=self._chooser.best(Finding(operations(error, mt, post_edit)[0])))
                for error in complete([], mt, post_edit)
            ]
        changes = group(texts, align(texts.old, texts.new))
        taken = {word for change in changes for word in (*change.old, *change.new)}
        errors = []
        for change in changes:
            finding = next(classify(change, texts))
            marked = widened(change, texts, taken) if finding in _MARKED_WHOLE else change
            errors.append(self._tagged(as_error(marked, texts), change, texts, finding))
        # The word diff has the last word on what is an edit.
        errors = disentangle(errors, mt, post_edit)
        known = set(map(id, errors))
        errors = [
            error if id(error) in known else self._tagged(error, as_change(error, texts), texts)
            for error in complete(errors, mt, post_edit)
        ]
        return self._as_judged_before(self._with_terminology(errors, texts), texts)

    def _tagged(self, error: Error, change: Change, texts: Texts, finding: Finding | None = None) -> Error:
        finding = finding or next(classify(change, texts))
        passed = filter(texts.is_untranslated, change.old) if finding.operation == "unknown" else ()
        source_spans = tuple(filter(None, map(texts.in_source, passed)))
        return replace(error, category=self._chooser.best(finding), source_spans=source_spans)

    def _mended_terms(self, texts: Texts) -> Iterator[tuple[Span, Span]]:
        """Where the post-edit has a term that the translation missed, and where the source has it."""
        for term, source_span in self.missed_terms(texts.source, texts.mt) if self._glossary else ():
            yield from ((span, source_span) for span in uses(term, texts.post_edit))

    def _with_terminology(self, errors: list[Error], texts: Texts) -> list[Error]:
        category = self._chooser.best(Finding("terminology"))
        for span, source_span in self._mended_terms(texts) if category else ():
            parts = [error for error in errors if any_overlap([span], error.post_edit_spans)]
            # A term that is left out with its whole clause is the lesser fault.
            replaced = any(solid(part.mt_spans) for part in parts)
            if replaced and all(
                len(tokenise(texts.post_edit[slice(*it)])) < _CLAUSE_TOKENS
                for part in parts
                for it in part.post_edit_spans
            ):
                whole = replace(reduce(join, parts), category=category, source_spans=(source_span,))
                errors = [whole if error is parts[0] else error for error in errors if error not in parts[1:]]
        return errors

    def _as_judged_before(self, errors: list[Error], texts: Texts) -> list[Error]:
        if not self._memory:
            return errors
        result, start = [], 0
        while start < len(errors):
            for stop in range(min(len(errors), start + _MAX_REGROUPED), start, -1):
                whole = reduce(join, errors[start:stop])
                learned = self._learned(texts, whole, regrouped=stop > start + 1)
                if learned:
                    break
            result.append(replace(whole, category=learned or whole.category))
            start = stop
        return result

    def _learned(self, texts: Texts, error: Error, *, regrouped: bool = False) -> str | None:
        """The judge's category for this correction, if it is not just what the rules said of it then."""
        precedent = self._memory.recall(texts.mt, texts.post_edit, error)
        category = precedent and self.taxonomy.by_id.get(precedent.category_id)
        if not (precedent and category):
            return None
        then = self._texts("", precedent.mt, precedent.post_edit)
        suggested = self._chooser.best(next(classify(as_change(precedent.error, then), then)))
        return category.name if regrouped or category.name != suggested else None
