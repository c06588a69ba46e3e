"""From text to words with classes, lemmas and dependencies, by spaCy."""

import threading
from collections.abc import Callable, Collection, Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING

import regex

from mtcore.base.progress import Progress
from mtcore.syntax.pipelines import NoPipelineError, annotate, load_pipeline, speed_up
from workbench.edits.suggest import english
from workbench.edits.suggest.lexicon import Lexicon
from workbench.edits.suggest.words import Kind, Word, plain_word, plain_words
from workbench.edits.tokens import SPACE

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

MAX_CHARACTERS = 10_000
"""A longer text is not analysed."""

_BLANK = regex.compile(f"[{SPACE}]")
_BY_UNIVERSAL_TAG = {
    "NOUN": Kind.NOUN,
    "PROPN": Kind.NAME,
    "NUM": Kind.NUMBER,
    "VERB": Kind.VERB,
    "AUX": Kind.AUXILIARY,
    "ADJ": Kind.ADJECTIVE,
    "ADV": Kind.ADVERB,
    "ADP": Kind.PREPOSITION,
    "DET": Kind.DETERMINER,
    "CCONJ": Kind.CONNECTIVE,
    "SCONJ": Kind.CONNECTIVE,
    "PRON": Kind.PRONOUN,
    "X": Kind.NOUN,
    "PUNCT": Kind.NOUN,  # Only a word with letters is looked up here.
}
# The English, German and Chinese treebanks have tags and relations of their own.
_BY_TAG = {"PTKVZ": Kind.PARTICLE, "PTKNEG": Kind.ADVERB, "VA": Kind.ADJECTIVE, "M": Kind.OTHER}
_BY_RELATION = dict.fromkeys(("prt", "svp", "compound:prt"), Kind.PARTICLE) | {"cop": Kind.VERB}
_OPEN_CLASSES = {"noun": Kind.NOUN, "verb": Kind.VERB, "adj": Kind.ADJECTIVE, "adv": Kind.ADVERB}


class Analyser:
    """Loads its pipeline on first use, and may be called from any thread."""

    def __init__(self, language: str, progress: Progress, *, fallback: str, name: str | None = None) -> None:
        """`fallback` tells the user what happens with no pipeline."""
        self._language, self._progress, self._fallback, self._name = language, progress, fallback, name
        self._lock = threading.RLock()
        self._loaded = False
        self._pipeline: Language | None = None
        self._string: Callable[[int], str] = str
        self.lexicon = Lexicon()

    def load(self) -> "Language | None":
        with self._lock:
            if not self._loaded:
                try:
                    self._pipeline = load_pipeline(
                        self._language, self._name, exclude=("ner", "senter"), progress=self._progress
                    )
                except NoPipelineError as error:
                    if self._name:
                        raise
                    self._progress.note(f"{self._fallback}: {error}.")
                else:
                    speed_up(self._pipeline)
                    self._string = lru_cache(2**16)(self._pipeline.vocab.strings.as_string)
                    self.lexicon = _lexicon(self._pipeline)
                self._loaded = True
            return self._pipeline

    def analyse(self, texts: Collection[str], tagged: Collection[str]) -> dict[str, list[Word]]:
        """The words of each text. Only those in `tagged` get their grammar, which is what takes time."""
        pipeline = self.load() if texts else None
        if pipeline is None:
            return {text: plain_words(text) for text in texts}
        with self._lock:
            docs = {text: _split(pipeline, text) for text in texts}
            annotate(pipeline, [doc for text, doc in docs.items() if doc and text in tagged])
            found = {
                text: _words(doc, self._string) if doc else plain_words(text) for text, doc in docs.items()
            }
        if self.lexicon.is_english:
            for text in tagged:
                english.refine(found[text] if docs[text] else ())
        return found


def _split(pipeline: "Language", text: str) -> "Doc | None":
    """The text as the tagger should see it: with no odd whitespace, and each character at its offset."""
    if len(text) > MAX_CHARACTERS:
        return None
    # spaCy refuses a lone surrogate.
    doc = pipeline.make_doc(_BLANK.sub(" ", text.encode(errors="replace").decode()))
    return doc if doc and doc[-1].idx + len(doc[-1].text_with_ws) == len(text) else None


def _words(doc: "Doc", name: Callable[[int], str]) -> list[Word]:
    # One array is much quicker to read than each token's attributes.
    rows = doc.to_array(["IS_SPACE", "ORTH", "IDX", "LEMMA", "POS", "TAG", "DEP"]).tolist()
    heads = doc.to_array("HEAD").astype("int64").tolist()
    words: dict[int, Word] = {}
    for number, (is_space, text, start, lemma, universal, tag, relation) in enumerate(rows):
        if not is_space:
            word = words[number] = plain_word(len(words), name(text), start)
            word.relation = name(relation)
            if universal and not word.is_punctuation:
                word.lemma = name(lemma).casefold() or word.key
                word.kind = _kind(name(universal), name(tag), word.relation)
    for number, word in words.items():
        word.head = words.get(number + heads[number]) if heads[number] else None
    _hang_auxiliaries(words.values())
    return list(words.values())


@cache
def _kind(universal: str, tag: str, relation: str) -> Kind:
    if (universal, relation) == ("VERB", "amod") or (tag, relation) == ("ADJD", "pd"):
        return Kind.ADJECTIVE
    if universal == "AUX" and not relation.startswith("aux") and not tag.startswith(("MD", "VM", "助動詞")):
        return Kind.VERB
    return _BY_TAG.get(tag) or _BY_RELATION.get(relation) or _BY_UNIVERSAL_TAG.get(universal, Kind.OTHER)


def _hang_auxiliaries(words: Iterable[Word]) -> None:
    """German trees put an auxiliary above its verb. Put it below, as all others do."""
    for verb in words:
        auxiliary = verb.head
        if verb.relation != "oc" or auxiliary is None:
            continue
        if auxiliary.kind is Kind.AUXILIARY or auxiliary.lemma in ("haben", "sein", "werden"):
            auxiliary.kind = Kind.AUXILIARY
            verb.head, verb.relation = auxiliary.head, auxiliary.relation
            auxiliary.head, auxiliary.relation = verb, "aux"


def _lexicon(pipeline: "Language") -> Lexicon:
    stop_words = pipeline.Defaults.stop_words
    tables = getattr(dict(pipeline.pipeline).get("lemmatizer"), "lookups", None)
    if pipeline.lang != "en" or tables is None or "lemma_index" not in tables:
        return Lexicon(stop_words)
    index, exceptions = tables.get_table("lemma_index"), tables.get_table("lemma_exc")
    # The lemmatiser only asks whether a word is listed, which a set answers much sooner.
    for name in _OPEN_CLASSES:
        index[name] = frozenset(index[name])
    return Lexicon(
        stop_words,
        {kind: index[name] for name, kind in _OPEN_CLASSES.items()},
        {kind: exceptions[name] for name, kind in _OPEN_CLASSES.items()},
    )
