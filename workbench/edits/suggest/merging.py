"""Joining changes that are parts of one error."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from workbench.edits.suggest import english
from workbench.edits.suggest.lexicon import share_stem
from workbench.edits.suggest.texts import Texts
from workbench.edits.suggest.words import NOMINAL, VERBAL, Change, Kind, Word, main_word, without_punctuation

_REACH = 5  # Words between a word that goes and one that comes for it.
_PAIRED_MARKS = set("\"“”„«»'‘’()[]「」（）【】『』《》")


def merge(changes: list[Change], texts: Texts) -> list[Change]:
    return _Merger(texts, changes).merged()


@dataclass
class _Merger:
    """Each rule names the change that a given one is part of, if there is one."""

    texts: Texts
    changes: list[Change]

    @cached_property
    def _owner(self) -> dict[Word, Change]:
        return {word: change for change in self.changes for word in (*change.old, *change.new)}

    def merged(self) -> list[Change]:
        rules: list[Callable[[Change], Change | None]] = [
            self._untranslated_phrase,
            self._part_of_verb,
            *[self._part_of_phrase] * 3,  # A phrase grows from its head outwards, as in `in the old park`.
            self._part_of_construction,
            *[self._follows_from_move] * 2,
            self._clings,
            self._agrees_with_subject,
            self._follows_from_number,
            self._replaced_elsewhere,
            self._other_half_of_mark,
        ]
        absorbed: set[Change] = set()
        for rule in rules if len(self.changes) > 1 else ():
            for change in self.changes:
                whole = None if change in absorbed or change.operation else rule(change)
                if whole is not None and whole is not change:
                    whole.absorb(change)
                    absorbed.add(change)
                    self._owner.update(dict.fromkeys((*change.old, *change.new), whole))
        return [change for change in self.changes if change not in absorbed]

    def _changed(self, word: Word | None) -> Change | None:
        """The change of a word that does more than move."""
        change = self._owner.get(word) if word else None
        return None if change is None or change.operation else change

    def _beside(self, change: Change) -> Iterator[Change]:
        """The changes that touch this one, on a side where it has words."""
        for words, text in ((change.old, self.texts.old), (change.new, self.texts.new)):
            for index in (words[0].index - 1, words[-1].index + 1) if words else ():
                if 0 <= index < len(text) and (other := self._changed(text[index])):
                    yield other

    def _is_inflection(self, change: Change) -> bool:
        both = change.old and change.new
        return bool(both) and self.texts.lexicon.are_forms_of_one_word(
            main_word(change.old), main_word(change.new)
        )

    def _untranslated_phrase(self, change: Change) -> Change | None:
        """One source word may take several to translate, and several one."""
        words = without_punctuation(change.old or change.new)
        if not words or (change.old and not all(map(self.texts.is_untranslated, words))):
            return None
        if not change.old and not any(word.is_content for word in words):
            return None
        neighbours = (other for other in self._beside(change) if other.new)
        return next((it for it in neighbours if any(map(self.texts.is_untranslated, it.old))), None)

    def _part_of_verb(self, change: Change) -> Change | None:
        """Auxiliaries, `to` and particles belong to their verb, however far from it they stand."""
        for words, text in ((change.new, self.texts.new), (change.old, self.texts.old)):
            if len(words) != 1 and not all(word.kind is Kind.AUXILIARY for word in words):
                return None
            if not words:
                continue
            word = words[0]
            before = text[word.index - 1] if word.index else None
            candidates = []
            if word.kind in (Kind.AUXILIARY, Kind.PARTICLE) or word.relation in ("aux", "pm", "aux:asp"):
                candidates.append(word.head)
            stranded = word.key in english.LOOSE_PARTICLES and not any(it.head is word for it in text)
            if word.kind is Kind.PARTICLE or word.key in english.PARTICLES or stranded:
                candidates += [it for it in text[: word.index][::-1][:_REACH] if it.kind is Kind.VERB][:1]
            for verb in candidates:
                if verb and verb.kind in VERBAL and (whole := self._changed(verb)):
                    return whole
            # A verb brings its own preposition: `look for` and `seek`.
            governed = word.kind in (Kind.PREPOSITION, Kind.OTHER) or word.key in english.LOOSE_PARTICLES
            whole = self._changed(before) if governed and before and before.kind in VERBAL else None
            if whole and not self._is_inflection(whole):
                return whole
        return None

    def _part_of_phrase(self, change: Change) -> Change | None:
        """Words that only come, or only go, belong to a neighbour that they form a phrase with."""
        if change.old and change.new:
            return None
        words = change.old or change.new
        for other in self._beside(change):
            theirs = other.old if change.old else other.new
            if not any(word.is_content for word in theirs):
                # `this` for `the law`.
                belongs = bool(other.old and other.new) and words[0].is_content and _depends(theirs, words)
            elif not (other.old and other.new):
                alike = words[0].kind is theirs[0].kind and words[0].head is theirs[0].head is not None
                belongs = alike or _depends(words, theirs) or _sets_off(words, theirs)
            elif self._is_inflection(other):
                belongs = words[0].key in english.DEGREE_WORDS | english.POSSESSIVES
            else:
                weighty = any(word.is_content or word.kind is Kind.UNTAGGED for word in words)
                belongs = (
                    weighty
                    or words[0].key == "'s"
                    or (
                        _depends(words, theirs)
                        and (_changes_class(other) or words[0].kind is Kind.DETERMINER)
                    )
                )
            if belongs:
                return other
        return None

    def _part_of_construction(self, change: Change) -> Change | None:
        """Function words that fill one slot together: `it is`, `to be`, `the two` for `our`."""
        words = change.old or change.new
        if (change.old and change.new) or any(word.is_content or word.is_punctuation for word in words):
            return None
        for other in self._beside(change):
            theirs = other.old if change.old else other.new
            kinds = {word.kind for word in (*words, *theirs)}
            of_clause = kinds & VERBAL and kinds <= VERBAL | {Kind.PRONOUN, Kind.OTHER, Kind.CONNECTIVE}
            replacement = other.new if change.old else other.old
            specifies = any(word.kind is Kind.DETERMINER or word.relation == "poss" for word in replacement)
            siblings = words[0].head is not None and words[0].head in (theirs[0].head, *theirs)
            if siblings and (of_clause or (specifies and words[0].kind is Kind.DETERMINER)):
                return other
        return None

    def _follows_from_move(self, change: Change) -> Change | None:
        """What a moved phrase leaves behind or takes up: its comma, or the `of` in `price of oil`."""
        words, text = (change.old, self.texts.old) if change.old else (change.new, self.texts.new)
        if (change.old and change.new) or any(word.is_content for word in words):
            return None
        for neighbour in text[max(0, words[0].index - 1) : words[-1].index + 2]:
            move = self._owner.get(neighbour)
            if move is None or move.operation != "reordering":
                continue
            phrase = move.old if change.old else move.new
            fronted = words[0].text == "," and phrase[0].index == 0 and neighbour.index < words[0].index
            if fronted or (main_word(phrase).kind in NOMINAL and _depends(words, phrase)):
                return move
        return None

    def _clings(self, change: Change) -> Change | None:
        """A bracket or an abbreviation's full stop that comes or goes with its word: `(7)`, `No.`"""
        words, text = (change.old, self.texts.old) if change.old else (change.new, self.texts.new)
        mark = words[0]
        if (
            len(change.old) + len(change.new) > 1
            or mark.text not in "()[]."
            or (mark is text[-1] and mark.text == ".")
        ):
            return None
        index = mark.index + (1 if mark.text in "([" else -1)
        word = text[index] if 0 <= index < len(text) else mark
        short = mark.text != "." or len(word.text) <= 3
        return self._changed(word) if short and (word.end == mark.start or mark.end == word.start) else None

    def _agrees_with_subject(self, change: Change) -> Change | None:
        """`he is` for `they are`."""
        if not (len(change.old) == len(change.new) == 1 and change.new[0].kind in VERBAL):
            return None
        verb = change.new[0]
        subject = self.texts.new[verb.index - 1]
        whole = self._changed(subject) if subject.relation.startswith(("nsubj", "sb", "expl")) else None
        forms = {change.old[0].key, verb.key}
        return whole if whole and whole.old and forms in english.NUMBER_PAIRS else None

    def _follows_from_number(self, change: Change) -> Change | None:
        """An article or adjective that only agrees with its noun's new number or gender."""
        words = change.new or change.old
        noun = words[0].head
        whole = self._changed(noun) if noun and noun.kind in NOMINAL and len(words) == 1 else None
        if whole is None or not (whole.old and whole.new):
            return None
        if words[0].kind not in (Kind.DETERMINER, Kind.ADJECTIVE):
            return None
        agrees = (
            self._is_inflection(change)
            or {it.key for it in (*change.old, *change.new)} in english.NUMBER_PAIRS
        )
        indefinite = [it.key for it in (*change.old, *change.new)] == ["a"] and self._is_inflection(whole)
        return whole if agrees or indefinite else None

    def _replaced_elsewhere(self, change: Change) -> Change | None:
        """A word that goes, and nearby another of its class or stem that comes."""
        if change.new or not (gone := main_word(change.old)).is_content or gone.kind is Kind.UNTAGGED:
            return None
        place = change.place[1]
        for word in sorted(
            self.texts.new[max(0, place - _REACH - 1) : place + _REACH + 1],
            key=lambda it: abs(it.index - place),
        ):
            other = self._changed(word)
            if other and not other.old and (come := main_word(other.new)).is_content:
                noun = gone.head if gone.head and gone.head.kind in NOMINAL else None
                modifies_same = noun and come.head and noun.key == come.head.key
                alike = gone.kind is come.kind or share_stem(gone, come) or self.texts.is_untranslated(gone)
                if alike or modifies_same:
                    return other
        return None

    def _other_half_of_mark(self, change: Change) -> Change | None:
        """Quotation marks and brackets come in pairs."""

        def shape(it: Change) -> tuple[int, int] | None:
            marks = all(word.text in _PAIRED_MARKS for word in (*it.old, *it.new))
            return (len(it.old), len(it.new)) if marks else None

        if shape(change) is None:
            return None
        earlier = (it for it in reversed(self.changes[: self.changes.index(change)]) if shape(it))
        opening = next(earlier, None)
        alone = opening is not None and self._owner[(opening.old or opening.new)[0]] is opening
        return opening if opening and alone and shape(opening) == shape(change) else None


def _depends(words: Sequence[Word], phrase: Sequence[Word]) -> bool:
    # English and German trees put a preposition above its noun.
    governs = words[-1].kind is Kind.PREPOSITION and any(word.head is words[-1] for word in phrase)
    return governs or any(word.head in phrase and not word.is_punctuation for word in words)


def _sets_off(link: Sequence[Word], phrase: Sequence[Word]) -> bool:
    """Whether a connective or mark is only there for the phrase beside it."""
    if link[0].text == "-":
        return True
    if link[0].is_punctuation:
        return link[0].text in "(),、，（）" and (link[0].index < phrase[0].index or len(phrase) > 1)
    return link[0].kind is Kind.CONNECTIVE


def _changes_class(change: Change) -> bool:
    """As from `often` to `in many cases`."""
    kinds = main_word(change.old).kind, main_word(change.new).kind
    return (kinds[0] in NOMINAL) != (kinds[1] in NOMINAL)
