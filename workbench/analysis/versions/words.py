"""Which words and phrases of the references each system gets right, after Neubig et al. 2019."""

import heapq
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, reduce
from importlib.metadata import version
from itertools import chain
from operator import or_
from typing import NamedTuple

import msgspec

from mtcore.base.progress import Progress
from workbench.study import Study
from workbench.study.statistics import digest

Split = Callable[[str], list[str]]
Labelled = Iterable[tuple[str, str]]
"""Words, each with its bucket."""

_FREQUENCIES = {0: "0", 1: "1", 2: "2", 3: "3", 4: "4", 5: "5-9", 10: "10-99", 100: "100-999", 1000: "1000-"}
_LONGEST_NGRAM = 4
_BATCH = 256


class Texts(NamedTuple):
    """For each segment, its references and each system's output."""

    references: Sequence[Sequence[str]]
    outputs: Mapping[str, Sequence[str]]


class Accuracy(NamedTuple):
    """Of one system in one bucket. Shares run from 0 to 100."""

    reference_words: int
    output_words: int
    precision: float | None
    recall: float | None
    f1: float


class Phrase(NamedTuple):
    """How often each of two systems has an n-gram where a reference has it."""

    text: str
    old: int
    new: int


def by_frequency(texts: Texts, split: Split) -> dict[str, dict[str, Accuracy]]:
    """By how often a word is in the references; of several sets, in the one that has it most."""
    sets = range(max(map(len, texts.references)))
    counts = reduce(
        or_,
        (
            Counter(chain.from_iterable(split(it[at]) for it in texts.references if at < len(it)))
            for at in sets
        ),
    )
    limits, names = list(_FREQUENCIES), list(_FREQUENCIES.values())
    bucket = cache(lambda word: names[bisect_right(limits, counts[word]) - 1])
    found = accuracy(texts, lambda text: zip(split(text), map(bucket, split(text)), strict=True))
    return {name: found[name] for name in names if name in found}


def by_word_class(texts: Texts, study: Study, progress: Progress) -> dict[str, dict[str, Accuracy]]:
    """The commonest class first. Empty for a language with no pipeline."""
    tagged = _tagged({*chain(*texts.references), *chain(*texts.outputs.values())}, study, progress)
    found = accuracy(texts, tagged.__getitem__) if tagged else {}
    return dict(sorted(found.items(), key=lambda it: -next(iter(it[1].values())).reference_words))


def accuracy(texts: Texts, label: Callable[[str], Labelled]) -> dict[str, dict[str, Accuracy]]:
    """By bucket, then by system.

    Each output is held against the reference that it shares most words with. A word is right as often as
    the reference has it, and then counts in the bucket that it has there.
    """
    counts = {name: (Counter[str](), Counter[str](), Counter[str]()) for name in texts.outputs}
    for at, references in enumerate(texts.references):
        choices = [_numbered(label(text)) for text in references]
        for name, (right, wrong, wanted) in counts.items():
            words = _numbered(label(texts.outputs[name][at]))
            shared, reference = max(
                ((words.keys() & it.keys(), it) for it in choices), key=lambda it: len(it[0])
            )
            right.update(map(reference.__getitem__, shared))
            wrong.update(map(words.__getitem__, words.keys() - shared))
            wanted.update(reference.values())

    def measure(right: int, wrong: int, wanted: int) -> Accuracy:
        given = right + wrong
        precision, recall = (100 * right / whole if whole else None for whole in (given, wanted))
        return Accuracy(wanted, given, precision, recall, 200 * right / (given + wanted or 1))

    buckets = sorted({bucket for own in counts.values() for counter in own for bucket in counter})
    return {
        it: {name: measure(*(counter[it] for counter in own)) for name, own in counts.items()}
        for it in buckets
    }


def matched_ngrams(texts: Texts, split: Split) -> dict[str, Counter[tuple[str, ...]]]:
    """By system. An n-gram counts as often as any one reference of its segment has it."""

    def ngrams(text: str) -> list[tuple[str, ...]]:
        shifted = [split(text)[start:] for start in range(_LONGEST_NGRAM)]
        return list(
            chain.from_iterable(zip(*shifted[: size + 1], strict=False) for size in range(_LONGEST_NGRAM))
        )

    matched = {name: Counter[tuple[str, ...]]() for name in texts.outputs}
    for at, references in enumerate(texts.references):
        allowed = [Counter(ngrams(text)) for text in references]
        known = set().union(*allowed)
        for name, found in matched.items():
            own = Counter(filter(known.__contains__, ngrams(texts.outputs[name][at])))
            found.update(own.keys())
            for ngram in [it for it, times in own.items() if times > 1]:
                found[ngram] += min(own[ngram], max(it[ngram] for it in allowed)) - 1
    return matched


def leads(
    old: Counter[tuple[str, ...]], new: Counter[tuple[str, ...]], size: int
) -> tuple[list[Phrase], list[Phrase]]:
    """The n-grams of which the old system has the largest share, smoothed by one each; then the new one's."""

    def largest(ours: Counter[tuple[str, ...]], theirs: Counter[tuple[str, ...]]) -> list[Phrase]:
        ahead = (
            ((other + 1) / (own + 1), -own, it)
            for it, own in ours.items()
            if own > (other := theirs.get(it, 0)) + 1
        )
        return [Phrase(" ".join(it), old[it], new[it]) for *_, it in heapq.nsmallest(size, ahead)]

    return largest(old, new), largest(new, old)


def _numbered(words: Labelled) -> dict[str, str]:
    """A repeated word is numbered, so that the keys of two texts meet as often as their counts allow."""
    numbered: dict[str, str] = {}
    seen: dict[str, int] = {}
    for word, bucket in words:
        times = seen[word] = seen.get(word, -1) + 1
        numbered[f"{word} {times}" if times else word] = bucket
    return numbered


def _tagged(texts: set[str], study: Study, progress: Progress) -> dict[str, list[tuple[str, str]]]:
    """Tagging is slow, so the study stores it."""
    label, keys = f"word classes|{version('mt-workbench')}", {text: digest(text) for text in texts}
    known = study.statistics.load(label, keys.values())
    if missing := [text for text, key in keys.items() if key not in known]:
        from workbench.edits.suggest.analyser import Analyser

        analyser = Analyser(study.settings.languages.target, progress, fallback="There are no word classes")
        if analyser.load() is None:
            return {}
        fresh = {}
        with progress.task("Tagging word classes", len(missing)) as advance:
            for batch in (missing[start : start + _BATCH] for start in range(0, len(missing), _BATCH)):
                for text, words in analyser.analyse(batch, set(batch)).items():
                    fresh[keys[text]] = msgspec.json.encode([(it.text, it.kind) for it in words])
                advance(len(batch))
        study.statistics.store(label, fresh)
        known |= fresh
    decode = msgspec.json.Decoder(list[tuple[str, str]]).decode
    return {text: decode(known[key]) for text, key in keys.items()}
