"""The operation and word class of one change.

Each rule looks for one kind of error. The first finding is the suggestion, and the later ones are
its nearest alternatives. The post-edit's tags are trusted over the translation's.
"""

import unicodedata
from collections.abc import Callable, Iterator, Sequence

from rapidfuzz.distance import OSA

from workbench.edits.suggest import english
from workbench.edits.suggest.lexicon import Lexicon, open_class, share_stem
from workbench.edits.suggest.pairing import compound_link
from workbench.edits.suggest.phrases import phrase_class
from workbench.edits.suggest.texts import Texts
from workbench.edits.suggest.words import VERBAL, Change, Finding, Kind, Word, main_word, without_punctuation

Findings = Iterator[Finding]

_OPEN = (Kind.NOUN, Kind.VERB, Kind.ADJECTIVE, Kind.ADVERB)
_CLASSES: dict[Kind, str | None] = {
    **dict.fromkeys((Kind.NAME, Kind.NUMBER), "noun"),
    **dict.fromkeys((Kind.PRONOUN, Kind.AUXILIARY, Kind.PARTICLE), "other"),
    Kind.UNTAGGED: None,
}
_PARTICLE_LIKE = english.PARTICLES | english.LOOSE_PARTICLES - {"in", "about"}
_PHRASE_CLASSES = {"recipient": "NP", "clause": "adjunct", "untagged": None}


def classify(change: Change, texts: Texts) -> Findings:
    for rule in _RULES:
        yield from rule(change, texts)


def word_class(words: Sequence[Word]) -> str | None:
    kind = compound_link(words) or main_word(words).kind
    return _CLASSES.get(kind, kind.value)


def _passage(change: Change, texts: Texts) -> Findings:
    if change.operation == "omitted sentence":
        yield Finding("missing", "sentence")
    elif change.operation == "marked":
        yield from _marked(change, texts)
    elif change.operation and change.operation != "reordering":
        yield Finding(change.operation)


def _marked(change: Change, texts: Texts) -> Findings:
    """With no correction to go by, all that is known is the class of the marked words."""
    found = word_class(change.old)
    if any(map(texts.is_untranslated, change.old)):
        yield Finding("unknown", found)
    if len(change.old) > 4:
        yield Finding("muddle")
    yield from (Finding(operation, found) for operation in ("wrong", "inflection", "added", "reordering"))


def _reordering(change: Change, texts: Texts) -> Findings:
    if change.operation != "reordering":
        return
    moved = {word.key for word in change.old} & {word.key for word in change.new}
    words = change.new if main_word(change.new).kind is not Kind.UNTAGGED else change.old
    words = [word for word in words if word.key in moved]
    # Of two phrases that trade places, the first tells the class.
    run = [word for offset, word in enumerate(words) if word.index == words[0].index + offset]
    found = phrase_class(run)
    if found == "noun" and len(run) < len(words):
        found = "NP"
    yield Finding("reordering", _PHRASE_CLASSES.get(found, found))


def _writing(change: Change, texts: Texts) -> Findings:
    """The same word, written another way."""
    if change.operation or not (without_punctuation(change.old) and without_punctuation(change.new)):
        return
    old, new = ("".join(word.text for word in side) for side in (change.old, change.new))
    if old.casefold() == new.casefold() and len(change.old) == len(change.new):
        yield Finding("casing")
    elif {old.casefold(), new.casefold()} == {"a", "an"}:
        yield Finding("wrong", "determiner")
    elif any(map(str.isdigit, old)) and any(map(str.isdigit, new)):
        yield Finding("wrong", "number")
    elif old.replace("’", "'") == new.replace("’", "'") and old != new:
        yield Finding("wrong", "punctuation")
    elif _letters(old) == _letters(new) and (len(change.old) != len(change.new) or texts.lexicon.is_english):
        yield Finding("spelling")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFD", text.casefold())))


def _unknown(change: Change, texts: Texts) -> Findings:
    passed = [word for word in change.old if texts.is_untranslated(word)]
    if not passed or (not change.new and (passed[0].kind is Kind.NAME or texts.lexicon.knows(passed[0]))):
        return
    if change.new and not texts.is_in_other_script(passed[0]):
        head = main_word(change.new)
        # A word that the languages share is inflected, or is a name.
        if head.key.startswith(passed[0].key) and head.lemma == passed[0].key:
            return
        if head.kind is Kind.NAME and texts.in_source(head):
            return
        if head.kind is Kind.NAME and texts.lexicon.knows(passed[0]):
            return
    found = word_class(change.new or change.old)
    yield Finding("unknown", found if found is None or found in _OPEN else "other")


def _phrasal_verb(change: Change, texts: Texts) -> Findings:
    old, new = without_punctuation(change.old), without_punctuation(change.new)
    verbs = [word for word in (*old, *new) if word.kind is Kind.VERB]
    particles = [word for word in (*old, *new) if word.kind is Kind.PARTICLE]
    if not verbs:
        # In a faulty sentence, a stray preposition is easily taken for a particle.
        alone = len(old) <= 1 and len(new) <= 1 and not any(word.is_content for word in new)
        found = alone and any(word in new or word.key not in english.LOOSE_PARTICLES for word in particles)
    elif not (old and new and Kind.VERB in (main_word(old).kind, main_word(new).kind)):
        found = False
    elif _beside_verb(old) == _beside_verb(new):
        has_particle = any(word.kind is Kind.PARTICLE and word.head in new for word in texts.new)
        found = has_particle and not texts.lexicon.are_forms_of_one_word(main_word(old), main_word(new))
    else:
        found = bool(particles) or any(word.key in _PARTICLE_LIKE for word in (*old, *new))
    if found:
        yield Finding("wrong", "phrasal verb")


def _beside_verb(words: Sequence[Word]) -> list[str]:
    return [word.key for word in words if word.kind not in VERBAL]


def _inflection(change: Change, texts: Texts) -> Findings:
    lexicon = texts.lexicon
    if not (change.old and change.new):
        words = change.old or change.new
        if words and all(word.key in english.TENSE_WORDS and word.kind is Kind.AUXILIARY for word in words):
            yield Finding("inflection", "verb")
        if len(words) == 1 and words[0].key in english.POSSESSIVES and words[0].relation == "case":
            yield Finding("inflection", "noun")
        head = words[0].head if len(words) == 1 and words[0].key in english.DEGREE_WORDS else None
        if head and head.kind in (Kind.ADJECTIVE, Kind.ADVERB):
            yield Finding("inflection", head.kind.value)
        return
    old, new = main_word(change.old), main_word(change.new)
    kind = open_class(new.kind)
    if (
        kind is Kind.UNTAGGED
        and len(change.old) == len(change.new) == 1
        and lexicon.are_forms_of_one_word(old, new)
    ):
        yield Finding("inflection")
    is_other_name = new.kind is Kind.NAME and new.key not in (old.lemma, old.key.removesuffix("s"))
    if kind not in _OPEN or new.kind is Kind.NUMBER or (is_other_name and old.lemma != new.lemma):
        return
    other_class = _is_of_other_class(old, new, lexicon)
    if lexicon.are_forms_of_one_word(old, new) and not other_class:
        yield Finding("inflection", kind.value)
    elif share_stem(old, new) and (other_class or _differs_in_class(old, new)):
        yield Finding("inflection", "wrong POS")


def _differs_in_class(old: Word, new: Word) -> bool:
    return open_class(old.kind) in _OPEN and open_class(old.kind) is not open_class(new.kind)


def _is_of_other_class(old: Word, new: Word, lexicon: Lexicon) -> bool:
    """A word list settles it, since the tagger bends a wrong word to fit its place."""
    kind = open_class(new.kind)
    if not lexicon.is_english:
        return _differs_in_class(old, new) and not lexicon.are_forms_of_one_word(old, new)
    possible = lexicon.kinds(old)
    if kind in possible and possible - lexicon.kinds(new) and new.key not in english.FALSE_DERIVATIVES:
        # `quick` can be an adverb and `safe` a noun, but not where `quickly` and `safety` replace them.
        return new.key.startswith(old.key) and not lexicon.are_forms_of_one_word(old, new)
    if not possible or kind in possible or (old.text.istitle() and new.text.istitle() and old.index > 0):
        return False
    if share_stem(old, new):
        return not (kind is Kind.VERB and lexicon.are_forms_of_one_word(old, new))
    # A participle serves as an adjective, and a gerund as a noun.
    if old.key.endswith(("ing", "ed")) or (new.relation == "acl" and Kind.ADJECTIVE in possible):
        return False
    return _differs_in_class(old, new) or possible.isdisjoint(lexicon.kinds(new))


def _name_or_number(change: Change, texts: Texts) -> Findings:
    if not (change.old and change.new):
        return
    old, new, lexicon = main_word(change.old), main_word(change.new), texts.lexicon
    is_name = new.kind is Kind.NAME and not old.text[0].islower() and old.kind in (Kind.NAME, Kind.NOUN)
    is_no_word = lexicon.is_english and new.is_content and not lexicon.knows(old)
    if old.kind is new.kind is Kind.NUMBER:
        yield Finding("wrong", "number")
    elif is_name and (texts.in_source(new) or not lexicon.knows(new)):
        yield Finding("wrong", "name")
    elif is_no_word and len(new.key) > 4 and OSA.distance(old.key, new.key) == 1:
        yield Finding("spelling")


def _plain(change: Change, texts: Texts) -> Findings:
    if not change.old:
        yield Finding("missing", word_class(change.new) if change.new else None)
    elif not change.new:
        yield Finding("added", word_class(change.old))
    else:
        old, new = main_word(change.old), main_word(change.new)
        single = len(change.old) == len(change.new) == 1
        if (
            single
            and new.is_punctuation
            and (old.key in new.key or new.key in old.key)
            and old.key != new.key
        ):
            yield Finding("missing" if old.key in new.key else "added", "punctuation")  # spaCy joins `..`.
        if single and old.is_content and new.is_content and _is_of_other_class(old, new, texts.lexicon):
            yield Finding("wrong", "wrong POS")
        # `for` → `to` before a verb.
        if (old.kind, new.kind) in ((Kind.PREPOSITION, Kind.OTHER), (Kind.PREPOSITION, Kind.PARTICLE)):
            yield Finding("wrong", "preposition")
        yield Finding("wrong", word_class(change.new))
        yield Finding("wrong", word_class(change.old))


_RULES: tuple[Callable[[Change, Texts], Findings], ...] = (
    _passage,
    _reordering,
    _writing,
    _unknown,
    _phrasal_verb,
    _inflection,
    _name_or_number,
    _plain,
)
