"""Whether a word belongs to the target language, and how two words are related."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rapidfuzz.distance import Prefix

from workbench.edits.suggest.words import NOMINAL, VERBAL, Kind, Word
from workbench.edits.tokens import is_unspaced

_ENDINGS = {
    Kind.NOUN: ("s", "es"),
    Kind.VERB: ("s", "es", "ed", "ing", "en"),
    Kind.ADJECTIVE: ("er", "est"),
    Kind.ADVERB: ("er", "est"),
}
_SUPPLETIVE = [{"good", "well"}, {"die", "dead", "death"}, {"live", "life", "alive"}, {"hot", "heat"}]


@dataclass(frozen=True)
class Lexicon:
    """What a pipeline knows beside its tagger. Only English has lists of words."""

    stop_words: Collection[str] = ()
    lemmas: Mapping[Kind, Collection[str]] = field(default_factory=dict)
    irregular: Mapping[Kind, Mapping[str, Sequence[str]]] = field(default_factory=dict)

    @property
    def is_english(self) -> bool:
        return bool(self.lemmas)

    def kinds(self, word: Word) -> set[Kind]:
        """The open classes that the word can have, whatever its context."""
        return {
            kind for kind, known in self.lemmas.items() if any(it in known for it in self._bases(word, kind))
        }

    def knows(self, word: Word) -> bool:
        return word.key in self.stop_words or bool(self.kinds(word))

    def are_forms_of_one_word(self, old: Word, new: Word) -> bool:
        """`new` is trusted: the tagger has seen it in a correct sentence, and `old` may be no word at all."""
        kind = open_class(new.kind)
        if self.is_english:
            bases = set(self._bases(new, kind)).intersection(self.lemmas.get(kind, ())) | {new.lemma}
            return old.lemma == new.lemma or not bases.isdisjoint(self._bases(old, kind))
        if old.lemma == new.lemma:
            return True
        stem, longer = Prefix.similarity(old.key, new.key), max(len(old.key), len(new.key))
        return stem >= max(3, longer - 3, longer / 2) and not is_unspaced(new.key)

    def _bases(self, word: Word, kind: Kind) -> Iterator[str]:
        yield word.key
        yield from self.irregular.get(kind, {}).get(word.key, ())
        for ending in _ENDINGS.get(kind, ()):
            stem = word.key.removesuffix(ending)
            if stem != word.key and len(stem) > 1:
                yield stem
                if ending != "s":
                    yield stem + "e"
                    yield stem[:-1] + "y" if stem[-1] == "i" else stem[:-1] if stem[-1] == stem[-2] else stem


def open_class(kind: Kind) -> Kind:
    return Kind.NOUN if kind in NOMINAL else Kind.VERB if kind in VERBAL else kind


def share_stem(old: Word, new: Word) -> bool:
    """As `decide` and `decision` do."""
    stem, shorter = Prefix.similarity(old.key, new.key), min(len(old.lemma), len(new.lemma))
    if old.lemma == new.lemma or stem >= max(3, 0.6 * shorter - 0.7):
        return True
    return any(old.lemma in family and new.lemma in family for family in _SUPPLETIVE)
