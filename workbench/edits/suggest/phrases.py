"""What kind of phrase a run of words is."""

from collections.abc import Sequence

from workbench.edits.suggest import english
from workbench.edits.suggest.words import NOMINAL, VERBAL, Kind, Word, roots, without_punctuation

_ADJUNCT_RELATIONS = {"advcl", "npadvmod", "obl", "obl:mod", "obl:tmod", "nmod:tmod", "nmod:prep"}
_VERB_GROUP = VERBAL | {Kind.PARTICLE, Kind.OTHER}
_NOUN_PHRASE = NOMINAL | {Kind.DETERMINER, Kind.ADJECTIVE, Kind.PRONOUN, Kind.OTHER}


def phrase_class(words: Sequence[Word]) -> str:
    """A word class of the taxonomy's reorderings, or `clause`, `recipient` or `untagged`."""
    words = without_punctuation(words)
    if not words:
        return "punctuation"
    kinds, first, tops = {word.kind for word in words}, words[0], roots(words)
    if Kind.UNTAGGED in kinds:
        return "untagged"
    if kinds <= {Kind.ADVERB}:
        return "adverb"
    if kinds & VERBAL and kinds <= _VERB_GROUP | {Kind.ADVERB}:
        return "verb"
    if Kind.ADJECTIVE in kinds and kinds <= {Kind.ADJECTIVE, Kind.ADVERB}:
        return "adjective"
    if not kinds & (NOMINAL | VERBAL | {Kind.PRONOUN, Kind.ADJECTIVE, Kind.ADVERB}):
        return "other"
    if first.kind is Kind.PREPOSITION and (len(tops) == 1 or not kinds & VERBAL):
        return "recipient" if first.relation == "dative" or _is_given_to(first) else "adjunct"
    if all(word.relation in _ADJUNCT_RELATIONS for word in tops) or _tells_time(words):
        return "adjunct"
    if (len(tops) > 1 and not kinds <= _NOUN_PHRASE) or any(word.kind in VERBAL for word in tops):
        return "clause"
    if tops and tops[-1].kind is Kind.ADVERB:
        return "adjunct"
    return "noun" if len(words) == 1 and first.kind in NOMINAL else "NP"


def _is_given_to(preposition: Word) -> bool:
    verb = preposition.head
    return preposition.key == "to" and verb is not None and verb.lemma in english.VERBS_OF_GIVING


def _tells_time(words: Sequence[Word]) -> bool:
    return words[-1].lemma in english.TIME_WORDS and words[0].key in ("last", "next", "every", "this")
