"""The report's part on topics, as a value. Its field names are the keys of the JSON format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from workbench.analysis import mqm
from workbench.analysis.ledger import Indices, Ledger
from workbench.analysis.scores import Series
from workbench.analysis.tally import Tally
from workbench.analysis.topics.burden import Burden, Label, Standing, find_label
from workbench.analysis.topics.stored import Atlas, Subjects

FEWEST_OUTPUTS = 50
_WORDS_IN_A_NAME = 4
_FEWEST_ERRORS = 5


class Topic(NamedTuple):
    words: list[str]
    segments: list[int]


class Peculiar(NamedTuple):
    """The topics of DiscLDA that also have more such errors than expected in texts that it did not see."""

    label: str
    too_small: str | None
    topics: dict[str, Topic]
    """With the unseen segments alone."""
    ranking: list[Standing]


class Spot(NamedTuple):
    """A passage on the map."""

    x: float
    y: float
    topic: str
    places: Indices
    rate: float | None


@dataclass(frozen=True)
class TopicReport:
    too_small: str | None = None
    """Why the study has no topics."""
    topics: dict[str, Topic] = field(default_factory=dict)
    measure: Literal["errors_per_100_words", "chrf"] | None = None
    units: Literal["documents", "stretches", "segments"] | None = None
    """What the tests take as independent."""
    ranking: list[Standing] = field(default_factory=list)
    """Over all of `systems`."""
    systems: dict[str, list[Standing]] = field(default_factory=dict)
    peculiar: Peculiar | None = None
    label: Label | None = field(default=None, repr=False, compare=False)
    spots: list[Spot] = field(default_factory=list, repr=False, compare=False)


def label_named(name: str, ledger: Ledger, tallies: Mapping[str, Tally]) -> Label:
    return find_label(
        name, ledger, {*mqm.SEVERITIES, *(it for own in tallies.values() for it in own.severities)}
    )


def survey(
    atlas: Atlas,
    ledger: Ledger,
    tallies: Mapping[str, Tally],
    chrf: Mapping[str, Series],
    label: Label | None,
    *,
    mapped: bool,
    each: bool,
) -> TopicReport:
    """By the errors of the systems that have enough judgments or, if none has, by chrF.

    Without `each`, the systems are only ranked together.
    """
    subjects = atlas.subjects
    if subjects.lack:
        return TopicReport(subjects.lack)
    topic, unit = np.array(subjects.topic)[subjects.passage], np.array(subjects.unit)
    topics = _topics(subjects.words, topic, ledger)
    judged = {name: it for name, it in tallies.items() if len(it.judged) >= FEWEST_OUTPUTS}
    burdens = {name: Burden.of_errors(it) for name, it in judged.items()} or {
        name: Burden.of_chrf(ledger, it) for name, it in chrf.items() if len(it.places) >= FEWEST_OUTPUTS
    }
    # Each kind of table gets an equal share of the risk of a false alarm.
    kinds = 1 + (len(burdens) > 1) + (label is not None)

    def rank(burden: Burden, tables: int) -> list[Standing]:
        return burden.standings(list(topics), topic, unit, kinds * tables, chrf=not judged)

    whole = Burden.pooled(burdens.values()) if burdens else None
    return TopicReport(
        topics=topics,
        measure="errors_per_100_words" if judged else "chrf" if burdens else None,
        units=_units(ledger, unit),
        ranking=rank(whole, 1) if whole else [],
        systems={name: rank(burden, len(burdens)) if each else [] for name, burden in burdens.items()},
        peculiar=label and _peculiar(ledger, subjects, list(judged.values()), label, kinds),
        label=label,
        spots=_spots(atlas, list(topics), whole, chrf=not judged) if mapped else [],
    )


def _topics(words: Sequence[list[str]], topic: Indices, ledger: Ledger, series: str = "") -> dict[str, Topic]:
    numbers = np.array([it.number for it in ledger.segments])
    return {
        f"{series}{at + 1}: {', '.join(own[:_WORDS_IN_A_NAME]) or '(no subject words)'}": Topic(
            own, numbers[topic == at].tolist()
        )
        for at, own in enumerate(words)
    }


def _units(ledger: Ledger, unit: Indices) -> Literal["documents", "stretches", "segments"]:
    if len({it.document for it in ledger.segments}) > 1:
        return "documents"
    return "segments" if unit.max() + 1 == len(unit) else "stretches"


def _peculiar(
    ledger: Ledger, subjects: Subjects, tallies: Sequence[Tally], label: Label, tests: int
) -> Peculiar:
    from workbench.analysis.topics.peculiar import learn_peculiarities

    burdens = [Burden.of_errors(it, label.of(it)) for it in tallies]
    if not burdens or not (found := learn_peculiarities(ledger, subjects, Burden.pooled(burdens))):
        return Peculiar(label.name, "too few judged segments have such an error, or too few lack one", {}, [])
    topics = _topics(found.words, found.topic, ledger, "P")
    ranking = found.unseen.standings(list(topics), found.topic, np.array(subjects.unit), tests)
    held = [it for it in ranking if it.rate.value > it.expected and (it.errors or 0) >= _FEWEST_ERRORS]
    return Peculiar(label.name, None, {it.topic: topics[it.topic] for it in held}, held)


def _spots(atlas: Atlas, names: Sequence[str], burden: Burden | None, *, chrf: bool) -> list[Spot]:
    passage, size = np.array(atlas.subjects.passage), len(atlas.subjects.topic)
    errors = words = np.zeros(size)
    if burden:
        errors, words = (
            np.bincount(passage[burden.places], it, size).astype(float)
            for it in (burden.errors, burden.words)
        )
    rates = 100 * errors / words.clip(1)
    return [
        Spot(
            x,
            y,
            names[atlas.subjects.topic[at]],
            np.flatnonzero(passage == at),
            float(100 - rates[at] if chrf else rates[at]) if words[at] else None,
        )
        for at, (x, y) in atlas.positions().items()
    ]
