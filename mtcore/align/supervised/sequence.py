"""A sequence CRF in each direction (Blunsom and Cohn 2006), on the HMM's forward-backward.

In the direction of one side, each of its words takes one link or none. A path scores its links, the first
fertility level of each word that has one, and its jumps. The weights are those of the features and of the
jumps, for one direction and then the other, and last the mean posterior above which a link is kept.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mtcore.align.hmm import JUMPS, Trellis, forward_backward, new_trellis
from mtcore.align.supervised.graph import Graph, Parts, no_parts
from mtcore.align.supervised.linear import Features
from mtcore.align.supervised.training import Example, Job, descend
from mtcore.base.arrays import Array
from mtcore.base.kernels import kernel

_NEVER = 1e-12  # The weight of a step that is ruled out, against 1 for the word's best.
_WIDEST_JUMP_SCORE = 6.0  # Single precision holds no wider a range.


def fit(job: Job) -> Array:
    both = fit_directions(job)
    return np.append(both, _best_threshold(job.examples, both))


def fit_directions(job: Job) -> Array:
    learn = partial(
        descend, job=job.share(0.5), start=np.zeros(job.size + JUMPS), penalty=1, epochs=30, rate=0.3
    )
    return np.concatenate([learn(partial(surprise, side=side)) for side in range(2)])


def choose(features: Features, weights: Array) -> Array:
    return np.asarray(beliefs(features, weights[:-1]) > weights[-1])


def beliefs(described: Features | Example, both: Array) -> Array:
    """Each link's posterior, as the mean of the two directions."""
    score = (
        partial(described.scores, skipped="pairs") if isinstance(described, Features) else described.scores
    )
    first, second = (
        expectations(described.graph, score(weights[:-JUMPS]), weights[-JUMPS:], side)[1].links
        for side, weights in enumerate(np.split(both, 2))
    )
    return np.asarray((first + second) / 2)


def surprise(example: Example, weights: Array, side: int) -> tuple[float, Array]:
    """Minus the log-probability of the paths on which each word takes one of its gold links."""
    graph, scores, jumps = example.graph, example.scores(weights[:-JUMPS]), weights[-JUMPS:]
    log_all, free, free_jumps = expectations(graph, scores, jumps, side)
    # A word with a sure link takes a sure one. Any other takes a possible one, or none.
    words = graph.ends[:, side]
    bound = np.bincount(words, example.sure, len(scores.fertility)) > 0
    allowed = np.where(bound[words], example.sure, example.possible)
    links = np.where(allowed, scores.links, -np.inf)
    log_gold, gold, gold_jumps = expectations(graph, scores._replace(links=links), jumps, side, bound)
    return log_all - log_gold, np.append(example.features(free.flat - gold.flat), free_jumps - gold_jumps)


def expectations(
    graph: Graph, scores: Parts, jumps: Array, side: int, bound: Array | None = None
) -> tuple[float, Parts, Array]:
    """The log partition function, and the expected parts and jumps. `bound` words must take a link."""
    words = graph.ends[:, side]
    linked = scores.links + scores.fertility[words, 0]
    unlinked = np.zeros(len(scores.fertility)) if bound is None else np.where(bound, -np.inf, 0)
    best = unlinked.copy()
    np.maximum.at(best, words, linked)
    chances, empty = np.exp(linked - best[words]), np.exp(unlinked - best).astype(np.float32)
    jump_weights = np.exp(jumps.clip(-_WIDEST_JUMP_SCORE, _WIDEST_JUMP_SCORE)).astype(np.float32)
    trellis = new_trellis(int(graph.lengths.max(initial=0)))
    log_total, jump_counts = _infer(graph, graph.places, side, chances, empty + _NEVER, jump_weights, trellis)
    parts = no_parts(graph)._replace(links=chances)
    parts.fertility[:, 0] = np.bincount(words, chances, len(best))
    return log_total + best.sum(), parts, jump_counts


def _best_threshold(examples: Sequence[Example], both: Array) -> float:
    """The belief above which to keep links, for the least AER."""
    belief = np.concatenate([beliefs(example, both) for example in examples])
    worth = np.concatenate([example.worth for example in examples])
    sure = sum(example.sure_links for example in examples)
    thresholds = np.linspace(0.1, 0.9, 17)
    quality = [worth[belief > low].sum() / ((belief > low).sum() + sure) for low in thresholds]
    return float(thresholds[np.argmax(quality)])


@kernel
def _infer(
    graph: Graph, places: Array, side: int, links: Array, empty: Array, jumps: Array, trellis: Trellis
) -> tuple[float, Array]:
    """Turns the links' weights into their posteriors, in place."""
    log_total, jump_counts = 0.0, np.zeros(JUMPS, np.float32)
    for sentence in range(len(graph.lengths)):
        words, states = graph.lengths[sentence, side], graph.lengths[sentence, 1 - side]
        if words and states:
            mine = range(graph.link_offsets[sentence], graph.link_offsets[sentence + 1])
            emissions = np.full((words, states), _NEVER, np.float32)
            for link in mine:
                emissions[places[link, side], places[link, 1 - side]] += links[link]
            first = graph.word_offsets[sentence] + side * states
            log_total += forward_backward(
                emissions, empty[first : first + words], jumps, jump_counts, trellis
            )
            for link in mine:
                links[link] = emissions[places[link, side], places[link, 1 - side]]
    return log_total, jump_counts
