"""Learning the topics of the sources with LDA, and laying the passages out on a plane."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

from mtcore.topics.model import TopicModel
from mtcore.topics.settings import Settings
from mtcore.topics.training import lda_training
from mtcore.topics.words import Bags
from workbench.analysis.ledger import Indices, Ledger
from workbench.analysis.topics.passages import divide, passage_words, subject_words
from workbench.analysis.topics.stored import Subjects

WORDS_KEPT = 10
MOST_TOKENS = 100_000
"""To learn from. The other texts are only read."""

_FEWEST_PASSAGES, _FEWEST_TOKENS = 12, 400
_FEWEST_TOPICS, _MOST_TOPICS = 3, 20
_MOST_MAPPED = 500
_RUNS = 3
_MOST_SWEEPS, _MOST_DRAWS = 200, 5_000_000  # Of one run, so a large sample gets some 50 sweeps.
_NOISE, _STEADY = 0.2, 0.4  # Of the agreement between runs.


class _Trial(NamedTuple):
    """The likeliest of several runs, and how well the closest other one agrees with it."""

    model: TopicModel
    agreement: float


def learn_subjects(ledger: Ledger, topics: int | None) -> Subjects:
    bags, words = subject_words(ledger)
    division = divide(ledger, bags)
    bags, words = passage_words(bags, words, division.passage)
    sizes = bags.sum(axis=1)
    worded = np.random.default_rng(0).permutation(np.flatnonzero(sizes))
    if len(worded) < _FEWEST_PASSAGES or sizes.sum() < _FEWEST_TOKENS:
        return Subjects(
            f"its sources have {sizes.sum():,} recurring subject words in {len(worded):,} texts, "
            f"and topics need {_FEWEST_TOKENS} in {_FEWEST_PASSAGES}"
        )
    sample = bags[worded[sizes[worded].cumsum() - sizes[worded] < MOST_TOKENS]]
    trial = _steadiest(sample, [min(topics, len(worded))] if topics else _numbers_to_try(len(worded)))
    if trial.agreement < _NOISE and not topics:
        return Subjects(
            "its texts are so few or so short that each run groups them anew, so topics would be chance"
        )
    mixtures = trial.model.judge(bags).topics
    main = np.where(sizes > 0, mixtures.argmax(axis=1), mixtures.shape[1])
    segments = np.bincount(main[division.passage])
    ranked = [it for it in np.argsort(-segments, kind="stable").tolist() if segments[it]]
    named = [*([words[at] for at in own] for own in trial.model.top_words(WORDS_KEPT)), []]
    return Subjects(
        words=[named[it] for it in ranked],
        passage=division.passage.tolist(),
        unit=division.units(main).tolist(),
        topic=list(map(ranked.index, main.tolist())),
        mixtures={at: mixtures[at].round(4).tolist() for at in sorted(worded[:_MOST_MAPPED].tolist())},
    )


def agreement(ours: Indices, theirs: Indices) -> float:
    """The adjusted Rand index of two groupings: 1 if they are the same, and about 0 by chance."""
    both, first, second, pairs = (
        float(counts @ (counts - 1))
        for counts in map(np.bincount, (ours * (theirs.max() + 1) + theirs, ours, theirs, 0 * ours))
    )
    by_chance = first * second / pairs
    return (both - by_chance) / max((first + second) / 2 - by_chance, 1e-9)


def flatten(mixtures: Mapping[int, Sequence[float]]) -> dict[int, tuple[float, float]]:
    """By t-SNE, on the Hellinger distances between the mixtures."""
    from sklearn.manifold import TSNE

    roots = np.sqrt(np.array(list(mixtures.values())))
    roots += np.random.default_rng(0).normal(0, 0.02, roots.shape)  # Or equal mixtures would hide each other.
    with threadpool_limits(1):  # On a busy machine, threads that wait for each other take minutes.
        points = TSNE(perplexity=min(30, len(roots) / 4), max_iter=500, random_state=0).fit_transform(roots)
    points = (points - points.min(axis=0)) / np.ptp(points, axis=0)
    return {at: (round(x, 4), round(y, 4)) for at, (x, y) in zip(mixtures, points.tolist(), strict=True)}


def _numbers_to_try(passages: int) -> list[int]:
    most = min(_MOST_TOPICS, round(passages**0.5))
    return sorted({max(_FEWEST_TOPICS, round(most * share)) for share in (1, 0.6, 0.35)}, reverse=True)


def _steadiest(bags: Bags, numbers: Sequence[int]) -> _Trial:
    """The first number of topics on which runs agree well, or else the one on which they agree best."""
    trials = []
    for number in numbers:
        trials.append(_try(bags, number))
        if trials[-1].agreement >= _STEADY:
            break
    return max(trials, key=lambda it: it.agreement)


def _try(bags: Bags, topics: int) -> _Trial:
    """Alpha stays even: if it were learned, one topic of common words would be the main one of most texts."""
    runs, sweeps = [], int(np.clip(_MOST_DRAWS // bags.sum(), 1, _MOST_SWEEPS))
    for seed in range(_RUNS):
        training = lda_training(bags, topics, Settings(fit_alpha=False, sweeps=sweeps, seed=seed))
        model = training.run()
        runs.append((-training.chain.log_likelihood(), seed, model, model.judge(bags).topics.argmax(axis=1)))
    (*_, best, main), *others = sorted(runs)
    return _Trial(best, max(agreement(main, it[-1]) for it in others))
