"""The topics that are peculiar to the sources with one kind of error, by DiscLDA.

DiscLDA has seen the labels, and finds such topics even in noise. So it learns from half of the documents,
and its topics are counted and tested on the other half alone.
"""

from typing import NamedTuple

import numpy as np

from mtcore.topics.settings import Settings
from mtcore.topics.training import Training
from mtcore.topics.words import damped
from workbench.analysis.ledger import Indices, Ledger
from workbench.analysis.topics.burden import Burden
from workbench.analysis.topics.excess import FEWEST_UNITS
from workbench.analysis.topics.learning import MOST_TOKENS, WORDS_KEPT
from workbench.analysis.topics.passages import subject_words
from workbench.analysis.topics.stored import Subjects

FEWEST_OF_A_CLASS = 10

_OWN_TOPICS, _SHARED_TOPICS = 3, 2  # With many shared ones, a subject would be shared and say nothing.
_LEAST_EVIDENCE = 0.3
_SETTINGS = Settings(alpha=1, beta=0.05, fit_alpha=False)


class Peculiarities(NamedTuple):
    words: list[list[str]]
    topic: Indices
    """By place: one of these topics, or their number for any other and for the half that was learned from."""
    unseen: Burden


def learn_peculiarities(ledger: Ledger, subjects: Subjects, burden: Burden) -> Peculiarities | None:
    """None if too few segments have the error, or lack it."""
    size, random = len(ledger.segments), np.random.default_rng(0)
    units = np.array(subjects.unit)[burden.places]
    if len(np.unique(units)) < FEWEST_UNITS:  # Nothing will be tested, so the halves may share documents.
        units = np.array(subjects.passage)[burden.places]
    seen = np.isin(units, random.permutation(np.unique(units))[1::2])
    lesson, (bags, words) = burden.where(seen), subject_words(ledger)
    places = random.permutation(np.unique(lesson.places))
    places = places[bags[places].sum(axis=1).cumsum() <= MOST_TOKENS]
    shares = np.bincount(lesson.places, lesson.errors > 0, size)[places] / np.bincount(lesson.places)[places]
    having = shares > shares.sum() / max(1, len(shares))  # Of several outputs, more than usual have it.
    known = np.flatnonzero(np.bincount(bags[places].indices) > 1)
    if min(having.sum(), (~having).sum(), len(known)) < FEWEST_OF_A_CLASS:
        return None
    bags, classes = damped(bags[:, known]), np.where(having, 0, 1)
    model = Training(bags[places], classes, _OWN_TOPICS, _SHARED_TOPICS, _SETTINGS).run()
    unseen, topic = burden.where(~seen), np.full(size, _OWN_TOPICS)
    places = np.intersect1d(unseen.places, np.flatnonzero(bags.sum(axis=1)))
    evidence, mixtures = model.read(bags[places])
    alike = evidence[:, 0] - evidence[:, 1] > _LEAST_EVIDENCE  # By its words alone, and not by its label.
    topic[places[alike]] = mixtures[alike, 0, :_OWN_TOPICS].argmax(axis=1)
    named = [[words[known[at]] for at in own] for own in model.top_words(WORDS_KEPT)[:_OWN_TOPICS]]
    scale = unseen.errors.sum() / max(unseen.expected.sum(), 1e-9)
    return Peculiarities(named, topic, unseen._replace(expected=scale * unseen.expected))
