"""Faults of whole passages: what neural systems and LLMs get wrong, and muddles."""

from bisect import bisect_left
from collections.abc import Sequence

import regex

from mtcore.text.tokens import SENTENCE_ENDS
from workbench.edits.diff import Pair
from workbench.edits.suggest.texts import Texts
from workbench.edits.suggest.words import VERBAL, Change, Kind, Word, roots, without_punctuation

_SENTENCE_ENDS = SENTENCE_ENDS | {"…"}
_CLAUSE_WORDS = 4
_UNRELATED_WORDS = 8
_TANGLE_ERRORS = 4
_TANGLE_DENSITY = 0.55
# LLMs talk about their task in English, or else in the target language.
_REFUSAL = regex.compile(
    r"as an ai\b|language model|sprachmodell|作为(一个)?(AI|人工智能)"
    r"|\b(can ?not|can['’]t|unable to|not able to|won['’]t) (help|assist|translate|provide|comply|fulfil)"
    r"|kann .{0,40}nicht (übersetzen|helfen)|ne peux pas (traduire|vous aider)|no puedo (traducir|ayudar)"
    r"|не могу (перевести|помочь)|(无法|不能)(翻译|协助)|翻訳(でき|することはでき)ません",
    regex.IGNORECASE,
)
_COMMENT = regex.compile(
    r"translat|übersetz|tradu[ciztç]|перевод|翻译|译文|翻訳|\bnote ?:|\bhinweis ?:"
    r"|let me know|hope this helps"
    r"|^\W*(sure|certainly|of course)[,!].*:|^\W*(english|german|french|spanish|output|answer) ?:",
    regex.IGNORECASE,
)


def passage_fault(stretch: Change, texts: Texts) -> str | None:
    """The operation of a stretch that comes or goes as a whole."""
    old, new = without_punctuation(stretch.old), without_punctuation(stretch.new)
    if old and not new:
        if _is_repetition(stretch.old, texts.old):
            return "repetition"
        if _is_comment(stretch.old, texts):
            return "commentary"
        if _is_sentence(stretch.old, texts.old):
            return "hallucination"
    if new and not old and _is_sentence(stretch.new, texts.new):
        return "omitted sentence"
    return None


def whole_fault(old: Sequence[Word], new: Sequence[Word], texts: Texts) -> str | None:
    """The operation of a passage that was no attempt at a translation."""
    text = texts.mt[old[0].start : old[-1].end] if old else ""
    if _REFUSAL.search(text) and not _REFUSAL.search(texts.post_edit):
        return "commentary"
    kept = {word.key for word in new}
    words = [word for word in old if word.text[0].isalpha()]
    gone = [word for word in words if word.key not in kept]
    if len(gone) < max(3, 0.6 * len(words)) or not new:
        return None
    lexicon = texts.lexicon
    foreign = sum(
        texts.is_in_other_script(word)
        or bool(texts.in_source(word))
        or (lexicon.is_english and not lexicon.knows(word))
        for word in gone
    )
    native = [sum(word.key in lexicon.stop_words for word in side) for side in (words, new)]
    unlike = (
        native[0] == 0
        and native[1] >= 3
        and len(gone) >= (4 if foreign else 5)
        and (foreign or not lexicon.is_english)
    )
    if foreign >= max(3, 0.6 * len(gone)) or unlike:
        return "language"
    content, lemmas = [word for word in old if word.is_content], {word.lemma for word in new}
    unrelated = (
        len(content) >= _UNRELATED_WORDS and sum(it.lemma in lemmas for it in content) <= len(content) / 8
    )
    return "hallucination" if unrelated and len(old) >= 0.8 * len(texts.old) else None


def merge_tangles(changes: Sequence[Change], staying: Sequence[Pair], texts: Texts) -> list[Change]:
    """Make one change of those that crowd together, if they are a muddle or no translation at all."""
    bounds = [(-1, -1), *staying, (len(texts.old), len(texts.new))]
    clusters = _clusters(changes, staying)
    if _is_rewritten(changes, staying, texts):
        clusters = [(clusters[0][0], max(last for _, last, _ in clusters), list(changes))]
    merged: list[Change] = []
    for first, last, cluster in clusters:
        (old_start, new_start), (old_stop, new_stop) = bounds[first], bounds[last + 1]
        old, new = texts.old[old_start + 1 : old_stop], texts.new[new_start + 1 : new_stop]
        settled = len(cluster) == 1 and cluster[0].operation
        operation = None if settled else whole_fault(old, new, texts)
        if not (operation or settled) and _is_muddle(cluster, len(without_punctuation([*old, *new])), texts):
            operation = "muddle"
        if operation:
            merged.append(Change(list(old), list(new), (old_start + 1, new_start + 1), operation))
        else:
            merged += cluster
    return merged


def _is_rewritten(changes: Sequence[Change], staying: Sequence[Pair], texts: Texts) -> bool:
    """Whether so little stays of a sentence that it anchors nothing."""
    kept = sum(not texts.old[i].is_punctuation for i, _ in staying)
    length = min(len(without_punctuation(side)) for side in (texts.old, texts.new))
    errors = sum(bool(without_punctuation([*it.old, *it.new])) for it in changes)
    sentences = sum(word.text in _SENTENCE_ENDS for word in texts.new[:-2]) + 1
    return sentences == 1 and errors >= 3 and kept <= min(errors / 10, 0.5 if length < 12 else 0.35) * length


def _clusters(changes: Sequence[Change], staying: Sequence[Pair]) -> list[tuple[int, int, list[Change]]]:
    """Changes at most one staying word apart, with the numbers of their first and last gap."""
    old_places, new_places = [i for i, _ in staying], [j for _, j in staying]

    def extent(change: Change) -> tuple[int, int]:
        numbers = [bisect_left(old_places, word.index) for word in change.old]
        numbers += [bisect_left(new_places, word.index) for word in change.new]
        return min(numbers), max(numbers)

    clusters: list[tuple[int, int, list[Change]]] = []
    for change in sorted(changes, key=extent):
        first, last = extent(change)
        if clusters and first <= clusters[-1][1] + _leeway(change, clusters[-1][2][-1]):
            start, stop, members = clusters.pop()
            members.append(change)
            clusters.append((start, max(stop, last), members))
        else:
            clusters.append((first, last, [change]))
    return clusters


def _leeway(*neighbours: Change) -> int:
    return int(all(change.operation in (None, "reordering") for change in neighbours))


def _is_muddle(cluster: Sequence[Change], length: int, texts: Texts) -> bool:
    errors = [change for change in cluster if without_punctuation([*change.old, *change.new])]
    changed = [word for change in errors for word in without_punctuation([*change.old, *change.new])]
    weighty = sum(any(word.is_content for word in (*it.old, *it.new)) for it in errors)
    both_sides = min(sum(len(it.old) for it in errors), sum(len(it.new) for it in errors))
    if len(changed) < _TANGLE_DENSITY * length or both_sides < 3 or len(changed) < 7:
        return False
    replaced = both_sides - sum(len(it.new) for it in errors if it.operation == "reordering")
    if all(word.kind is Kind.UNTAGGED for word in changed):
        return replaced >= 8
    rewritten = len(changed) >= 0.65 * len(without_punctuation([*texts.old, *texts.new]))
    tangled = any(change.operation == "reordering" for change in errors)
    if rewritten or replaced >= 7:
        return weighty >= 3 or (weighty == 2 and len(errors) >= _TANGLE_ERRORS) or replaced >= 10
    return weighty >= 3 and len(errors) >= _TANGLE_ERRORS + 2 * (not tangled)


def _is_repetition(words: Sequence[Word], text: Sequence[Word]) -> bool:
    """Whether they only repeat what stands next to them. One word twice is just an added word."""
    keys = [word.key for word in without_punctuation(words)]
    before = [word.key for word in without_punctuation(text[: words[0].index])]
    after = [word.key for word in without_punctuation(text[words[-1].index + 1 :])]
    if len(keys) < 2:
        return False
    for period in range(1, min(len(keys), 100) + 1):
        if keys[period:] == keys[:-period] and (
            len(keys) >= 3 * period or keys[:period] in (before[-period:], after[:period])
        ):
            return True
    unjoined = keys[1:] if words[0].kind is Kind.CONNECTIVE else keys[:-1]
    return len(unjoined) > 1 and unjoined in (before[-len(unjoined) :], after[: len(unjoined)])


def _is_comment(words: Sequence[Word], texts: Texts) -> bool:
    text = texts.mt[words[0].start : words[-1].end]
    apart = len(words) > 3 or any(word.is_punctuation for word in words)
    return apart and bool(_COMMENT.search(text) or _REFUSAL.search(text))


def _is_sentence(words: Sequence[Word], text: Sequence[Word]) -> bool:
    """A sentence, or a long clause with its own verb."""
    inner = without_punctuation(words)
    first, stop = inner[0].index, inner[-1].index + 1
    before = text[max(0, first - 2) : first]
    opens = first == 0 or (before[-1].is_punctuation and any(it.text in _SENTENCE_ENDS for it in before))
    closes = stop == len(text) or text[stop].text in _SENTENCE_ENDS
    if opens and closes:
        return len(inner) > 1 or len(words) == len(text)
    has_subject = any(word.relation.startswith(("nsubj", "sb")) for word in inner)
    has_verb = any(word.kind in VERBAL for word in inner)
    is_clause = has_subject and has_verb and len(roots(inner)) == 1
    return len(inner) >= (_CLAUSE_WORDS if is_clause else 3 * _CLAUSE_WORDS)
