"""All that the references say of several systems, on the segments that each of them has translated."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

import numpy as np

from mtcore.base import bootstrap
from mtcore.base.bootstrap import Floats
from mtcore.base.progress import Progress
from workbench.analysis import scores
from workbench.analysis.intervals import Rate
from workbench.analysis.ledger import Indices, Ledger
from workbench.analysis.metrics import Metrics
from workbench.analysis.scores import Series
from workbench.analysis.versions import words
from workbench.analysis.versions.words import Accuracy, Phrase, Texts
from workbench.study import Study

METRICS = ("bleu", "chrf")
# Each bucket starts at its key.
_LENGTHS: dict[float, str] = {**{start: f"{start}-{start + 9}" for start in range(0, 60, 10)}, 60: "60-"}
_SURPLUS = {-np.inf: "over 10 fewer", -10: "6-10 fewer", -5: "3-5 fewer", -2: "1-2 fewer", 0: "as many"}
_SURPLUS |= {1: "1-2 more", 3: "3-5 more", 6: "6-10 more", 11: "over 10 more"}
_SENTENCE_SCORES: dict[float, str] = {start: f"{start}-{start + 10}" for start in range(0, 100, 10)}


class Score(NamedTuple):
    """One system's. The first system has no change."""

    value: Rate
    change: Rate | None = None
    p: float | None = None
    """Two-sided, and over documents where they are known."""
    sacrebleu_p: float | None = None
    """As `sacrebleu --paired-bs` gives it."""


class Band(NamedTuple):
    segments: int
    bleu: dict[str, float]
    chrf: dict[str, float]


class Leads(NamedTuple):
    """The n-grams that the first system gets right more often than another, and the other way round."""

    lost: list[Phrase]
    gained: list[Phrase]


@dataclass(frozen=True)
class References:
    """The innermost keys are the names of systems."""

    segments: int
    metrics: dict[str, dict[str, Score]]
    signatures: dict[str, str]
    length_ratio: dict[str, float | None]
    by_length: dict[str, Band]
    by_length_difference: dict[str, dict[str, int]]
    by_sentence_chrf: dict[str, dict[str, int]]
    by_frequency: dict[str, dict[str, Accuracy]]
    by_word_class: dict[str, dict[str, Accuracy]] | None
    ngrams: dict[str, Leads]
    sentence_chrf: dict[str, dict[int, float]] = field(repr=False)
    """By system, then by place."""


def against_references(
    study: Study, ledger: Ledger, systems: Sequence[str], progress: Progress, *, top: int, word_classes: bool
) -> References | None:
    """None if there is no such segment."""
    metrics = Metrics(study, progress)
    whole = {system: scores.against_references(ledger, system, metrics, METRICS) for system in systems}
    shared = set.intersection(*(set(it["bleu"].places.tolist()) if it else set() for it in whole.values()))
    if not shared:
        return None
    bleu, chrf = ({system: it[name].within(shared) for system, it in whole.items()} for name in METRICS)
    places, (first, *others) = sorted(shared), systems
    texts = Texts(
        [[text for text in ledger.segments[at].references if text is not None] for at in places],
        {system: [it.mt for it in ledger.outputs[system] if it.place in shared] for system in systems},
    )
    split = cache(metrics.split)
    matched = words.matched_ngrams(texts, split)
    lengths = {system: series.statistics[:, :2] for system, series in bleu.items()}
    sentences = {system: series.score(series.statistics) for system, series in chrf.items()}
    return References(
        segments=len(places),
        metrics={"bleu": _tested(ledger, bleu), "chrf": _tested(ledger, chrf)},
        signatures={name: whole[first][name].signature or "" for name in METRICS},
        length_ratio={
            name: float(it[:, 0].sum() / wanted) if (wanted := it[:, 1].sum()) else None
            for name, it in lengths.items()
        },
        by_length=_by_length(_bucketed(ledger.words[places], _LENGTHS), bleu, chrf),
        by_length_difference=_histogram(
            {name: it[:, 0] - it[:, 1] for name, it in lengths.items()}, _SURPLUS
        ),
        by_sentence_chrf=_histogram(sentences, _SENTENCE_SCORES),
        by_frequency=words.by_frequency(texts, split),
        by_word_class=words.by_word_class(texts, study, progress) if word_classes else None,
        ngrams={it: Leads(*words.leads(matched[first], matched[it], top)) for it in others},
        sentence_chrf={name: dict(zip(places, it.tolist(), strict=True)) for name, it in sentences.items()},
    )


def _tested(ledger: Ledger, series: Mapping[str, Series]) -> dict[str, Score]:
    (first, old), *others = series.items()
    found = {first: Score(old.rate(ledger))}
    for system, new in others:
        change, interval, p = scores.difference(ledger, old, new)
        # sacrebleu itself calls two equal systems different.
        theirs = bootstrap.sacrebleu_p(old.statistics, new.statistics, old.score) if change else 1.0
        found[system] = Score(new.rate(ledger), Rate(change, *interval or ()), p, theirs)
    return found


def _by_length(buckets: Indices, bleu: Mapping[str, Series], chrf: Mapping[str, Series]) -> dict[str, Band]:
    def band(inside: np.ndarray) -> Band:
        bleus, chrfs = (
            {system: float(it.score(it.statistics[inside].sum(axis=0))) for system, it in series.items()}
            for series in (bleu, chrf)
        )
        return Band(int(inside.sum()), bleus, chrfs)

    return {name: band(buckets == at) for at, name in enumerate(_LENGTHS.values()) if at in buckets}


def _histogram(values: Mapping[str, Floats], names: Mapping[float, str]) -> dict[str, dict[str, int]]:
    counts = {
        system: np.bincount(_bucketed(it, names), minlength=len(names)) for system, it in values.items()
    }
    return {
        name: {system: int(it[at]) for system, it in counts.items()} for at, name in enumerate(names.values())
    }


def _bucketed(values: np.ndarray, names: Mapping[float, str]) -> Indices:
    return np.digitize(values, list(names)[1:])
