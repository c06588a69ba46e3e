"""The closed classes of English, where a tagger errs or draws its lines elsewhere than the taxonomy."""

from collections.abc import Sequence

from workbench.edits.suggest.words import NOMINAL, VERBAL, Kind, Word


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


PARTICLES = _set("up down off out away back apart aside forward together along ahead forth")
"""Seldom anything else after a verb."""
LOOSE_PARTICLES = _set("on in over through around round about after into across by upon")
"""Prepositions, unless they come and go with their verb or have no object."""
DEGREE_WORDS = _set("more most")
POSSESSIVES = _set("'s '")
FALSE_DERIVATIVES = _set("hardly lately nearly shortly")
TENSE_WORDS = _set("will would shall 'll 'd")
VERBS_OF_GIVING = _set("give send show offer hand lend sell tell explain present write pass pay")
NUMBER_PAIRS = [
    _set(pair)
    for pair in ("this these", "that those", "much many", "is are", "was were", "has have", "does do")
]
TIME_WORDS = _set(
    "monday tuesday wednesday thursday friday saturday sunday day week weekend month year morning afternoon "
    "evening night time hour minute spring summer autumn winter"
)
_PREPOSITIONS = (
    "because of|instead of|in front of|in spite of|according to|due to|next to|out of|prior to|ahead of"
    "|close to|thanks to|on top of|apart from|up to|on behalf of|in case of|by means of|as of"
)
_CONNECTIVES = (
    "so that|even though|even if|as if|as though|as soon as|as long as|as well as|in order to|in case"
    "|rather than|now that|provided that"
)
COMPOUND_LINKS = {
    **dict.fromkeys(_PREPOSITIONS.split("|"), Kind.PREPOSITION),
    **dict.fromkeys(_CONNECTIVES.split("|"), Kind.CONNECTIVE),
}
_BEFORE_NOUN_OR_CLAUSE = _set("since until till after before for upon")
_QUANTIFIERS = _set("much many few fewer less several some any no each every all both another")
_KINDS = {
    **dict.fromkeys(_set("the a"), Kind.DETERMINER),
    **dict.fromkeys(_set("yesterday today tomorrow tonight not n't never"), Kind.ADVERB),
    **dict.fromkeys(_set("and or but nor because although unless whether if whereas"), Kind.CONNECTIVE),
    **dict.fromkeys(_set("of from with at into during despite among"), Kind.PREPOSITION),
    **dict.fromkeys(_set("who whom whose which what"), Kind.PRONOUN),
}
_LEMMAS = {"would": "will", "could": "can", "'ll": "will", "wo": "will", "ca": "can", "n't": "not"}


def refine(words: Sequence[Word]) -> None:
    """Mend the classes of tagged words in place."""
    for word, following in zip(words, [*words[1:], None], strict=False):
        word.lemma = _LEMMAS.get(word.key, word.lemma)
        before_noun = following is not None and (
            following.kind in NOMINAL or following.kind is Kind.ADJECTIVE
        )
        if word.key in _KINDS and word.kind is not Kind.NAME:
            word.kind = _KINDS[word.key]
        elif word.key in _QUANTIFIERS and before_noun and word.relation != "advmod":
            word.kind = Kind.DETERMINER
        elif word.key in _BEFORE_NOUN_OR_CLAUSE and word.kind is Kind.CONNECTIVE:
            has_clause = any(it.kind in VERBAL for it in words[word.index :])
            word.kind = Kind.CONNECTIVE if has_clause and word.relation != "prep" else Kind.PREPOSITION
        elif word.key in PARTICLES and word.head and word.index < word.head.index:
            word.kind = Kind.ADVERB if word.kind is Kind.PARTICLE else word.kind
        elif word.key in PARTICLES and word.head and word.head.kind is Kind.VERB:
            bare = word.relation == "prep" and not any(it.head is word for it in words[word.index :][:6])
            if word.relation == "advmod" or bare:
                word.kind = Kind.PARTICLE if word.key not in ("together", "ahead") else word.kind
        elif (word.relation == "compound" and word.kind is Kind.VERB) or (
            word.kind is Kind.NAME and word.text.islower()
        ):
            word.kind = Kind.NOUN
