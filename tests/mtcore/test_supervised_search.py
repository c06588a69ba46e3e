"""Each search and each gradient, against enumeration of all alignments of tiny sentences."""

from functools import partial
from itertools import combinations, pairwise, product

import numpy as np
import pytest
from scipy import sparse
from scipy.special import logsumexp, softmax

from mtcore.align.hmm import FAR, JUMPS, REACH
from mtcore.align.supervised import matrix, sequence
from mtcore.align.supervised.graph import LEVELS, SHAPES, STEPS, graph_of, no_parts, parts_of
from mtcore.align.supervised.growing import beam_search, greedy_search, shaped_parts
from mtcore.align.supervised.matching import best_matching, best_relaxed
from mtcore.align.supervised.propagation import propagate
from mtcore.align.supervised.training import Example, Job, averaged_perceptron, large_margin
from mtcore.base.progress import unwatched

SEEDS = range(25)


def random_graph(random, lengths=((3, 4),), links=8):
    lengths = np.array(lengths)
    return graph_of(lengths, np.sort(random.choice(lengths.prod(axis=1).sum(), links, replace=False)))


def random_case(seed, kinds, **sizes):
    """A graph, with scores for its links and the parts named. Each further link of a word scores less."""
    random = np.random.default_rng(seed)
    graph = random_graph(random, **sizes)
    scores = no_parts(graph)
    scores.links[:] = random.normal(0.3, 1.5, len(scores.links))
    for kind in kinds:
        getattr(scores, kind)[:] = random.normal(0, 0.5, getattr(scores, kind).shape)
    scores.fertility[:] = -np.sort(-scores.fertility)
    return graph, scores


def alignments(graph):
    return np.array(list(product([False, True], repeat=len(graph.ends))))


def parts_by_definition(graph, chosen):
    """Of a graph of one sentence."""
    links = [tuple(link) for link in graph.places[chosen].tolist()]
    partners = [
        [link[1 - side] for link in links if link[side] == word]
        for side in range(2)
        for word in range(graph.lengths[0, side])
    ]
    types = [(len(partners[i]) > 1) + 2 * (len(partners[graph.lengths[0, 0] + j]) > 1) for i, j in links]
    backward = [j - next_j for (_, j), (_, next_j) in pairwise(links) if next_j < j]
    shapes = [
        *(types.count(kind) for kind in range(4)),
        sum((a[0] - b[0]) * (a[1] - b[1]) < 0 for a, b in combinations(links, 2)),
        sum(after - before - 1 for words in partners for before, after in pairwise(words)),
        len(backward),
        sum(backward),
    ]
    pairs = [chosen[first] and chosen[second] for first, second in graph.pairs]
    levels = [len(words) > level for words in partners for level in range(LEVELS)]
    return np.array([*chosen, *pairs, *levels, *shapes], float)


def all_parts(graph):
    return np.array([parts_by_definition(graph, chosen) for chosen in alignments(graph)])


def best_score(graph, scores):
    return (all_parts(graph) @ scores.flat).max()


def test_pairs_are_all_links_a_step_apart_in_one_sentence():
    graph = random_graph(np.random.default_rng(0), [(3, 4), (0, 2), (1, 1), (5, 2), (4, 4)], 30)
    expected = {
        (first, second, step)
        for first, second, step in product(range(30), range(30), range(len(STEPS)))
        if graph.sentences[first] == graph.sentences[second]
        and (graph.places[second] - graph.places[first] == STEPS[step]).all()
    }
    assert set(zip(*graph.pairs.T, graph.steps, strict=True)) == expected


def test_shapes_counted_link_by_link_match_their_definitions():
    graph = random_graph(np.random.default_rng(1), [(4, 5)], 10)
    for chosen in alignments(graph):
        assert (shaped_parts(graph, chosen).flat == parts_by_definition(graph, chosen)).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_matching_is_the_best_one_to_one_alignment(seed):
    graph, scores = random_case(seed, [])
    allowed = [chosen for chosen in alignments(graph) if not parts_of(graph, chosen).fertility[:, 1].any()]
    found = best_matching(graph, scores)
    assert not found.fertility[:, 1].any()
    assert found.links @ scores.links == pytest.approx((allowed @ scores.links).max())


@pytest.mark.parametrize("seed", SEEDS)
def test_the_flow_with_fertility_is_whole_and_best(seed):
    graph, scores = random_case(seed, ["fertility"])
    found = parts_by_definition(graph, best_relaxed(graph, scores).links > 0.5)
    assert found @ scores.flat == pytest.approx(best_score(graph, scores))


def test_the_quadratic_relaxation_is_a_bound_that_is_exact_when_whole():
    whole = 0
    for seed in SEEDS:
        graph, scores = random_case(seed, ["fertility", "pairs"])
        found, best = best_relaxed(graph, scores), best_score(graph, scores)
        assert found.flat @ scores.flat >= best - 1e-6
        if np.allclose(found.links, found.links.round()):
            whole += 1
            assert parts_by_definition(graph, found.links > 0.5) @ scores.flat == pytest.approx(best)
    assert whole >= 0.8 * len(SEEDS)


@pytest.mark.parametrize("seed", SEEDS)
def test_greedy_search_takes_the_highest_gain_each_time(seed):
    graph, scores = random_case(seed, ["fertility", "pairs", "shapes"])
    chosen = np.zeros(len(graph.ends), bool)
    while True:
        options = [chosen, *(chosen | np.eye(len(chosen), dtype=bool))]
        best = np.argmax([parts_by_definition(graph, option) @ scores.flat for option in options])
        if not best:
            break
        chosen = options[best]
    assert (greedy_search(graph, scores).links == chosen).all()


def test_a_wide_beam_is_exact_and_the_usual_one_nearly_always():
    exact = 0
    for seed in SEEDS:
        graph, scores = random_case(seed, ["fertility", "pairs", "shapes"])
        best = pytest.approx(best_score(graph, scores))
        assert beam_search(graph, scores, 256, np.inf).flat @ scores.flat == best
        exact += beam_search(graph, scores).flat @ scores.flat == best
    assert exact >= 0.9 * len(SEEDS)


@pytest.mark.parametrize(
    ("kinds", "sizes", "error"),
    [
        (["fertility"], {"lengths": [(1, 9)]}, 1e-9),  # A tree, with more links on a word than levels.
        (["fertility", "pairs"], {}, 0.1),
    ],
)
def test_beliefs_are_exact_on_a_tree_and_close_with_loops(kinds, sizes, error):
    for seed in SEEDS[:10]:
        graph, scores = random_case(seed, kinds, **sizes)
        parts = all_parts(graph)[:, : -len(SHAPES)]
        totals = parts @ scores.flat[: -len(SHAPES)]
        beliefs, log_partition = propagate(graph, scores, 1e-12)
        exact = scores.like(np.append(softmax(totals) @ parts, scores.shapes))
        assert log_partition == pytest.approx(logsumexp(totals), abs=2 * error)
        for kind in ["links", *kinds]:
            assert getattr(beliefs, kind) == pytest.approx(getattr(exact, kind), abs=error)


def test_beliefs_survive_absurd_scores():
    graph, scores = random_case(0, ["fertility", "pairs"], lengths=[(30, 30)], links=900)
    beliefs, log_partition = propagate(graph, scores.like(scores.flat * 1000), 1e-3)
    assert np.isfinite(beliefs.flat).all()
    assert np.isfinite(log_partition)


@pytest.mark.parametrize(("seed", "side"), list(product(SEEDS[:4], range(2))))
def test_the_sequence_crf_sums_over_all_paths(seed, side):
    graph, scores = random_case(seed, ["fertility"])
    jumps = np.random.default_rng(seed).normal(size=JUMPS)
    links, totals = [], []
    for chosen in alignments(graph):
        path = sorted(graph.places[chosen][:, [side, 1 - side]].tolist())
        if len({word for word, _ in path}) == len(path):
            states = [-1, *(state for _, state in path), graph.lengths[0, 1 - side]]
            moves = sum(jumps[step + REACH if abs(step) <= REACH else FAR] for step in np.diff(states))
            links.append(chosen)
            totals.append(chosen @ (scores.links + scores.fertility[graph.ends[:, side], 0]) + moves)
    log_partition, expected, _ = sequence.expectations(graph, scores, jumps, side)
    assert log_partition == pytest.approx(logsumexp(totals), abs=1e-4)
    assert expected.links == pytest.approx(softmax(totals) @ links, abs=1e-4)


def random_example(possible):
    random = np.random.default_rng(0)
    graph = random_graph(random, [(3, 4), (4, 3)], 16)
    features = sparse.csr_array(random.normal(0, 0.4, (len(no_parts(graph).flat), 6)))
    draws = random.random(16)
    return Example(graph, features, draws < 0.3, draws < 0.3 + possible, 6)


def slopes(function, weights, step):
    changes = step * np.eye(len(weights))
    found = np.array([function(weights + change) - function(weights - change) for change in changes])
    assert np.abs(found).max() > 0.01 * step
    return found / (2 * step)


@pytest.mark.parametrize("possible", [0, 0.3])
@pytest.mark.parametrize(
    ("loss", "size", "step", "error"),
    [
        (partial(matrix.surprise, tolerance=1e-12), 6, 1e-5, 1e-6),
        (partial(sequence.surprise, side=0), 6 + JUMPS, 1e-2, 2e-3),  # In single precision.
        (partial(sequence.surprise, side=1), 6 + JUMPS, 1e-2, 2e-3),
    ],
    ids=["matrix", "sequence by source", "sequence by target"],
)
def test_likelihood_gradients_match_finite_differences(loss, size, step, error, possible):
    example, weights = random_example(possible), np.random.default_rng(1).normal(0, 0.5, size)
    expected = slopes(lambda weights: loss(example, weights)[0], weights, step)
    assert loss(example, weights)[1] == pytest.approx(expected, abs=error)


@pytest.mark.parametrize("possible", [0, 0.3])
def test_the_risk_points_up_the_slope_of_the_smoothed_error_rate(possible):
    example, weights = random_example(possible), np.random.default_rng(1).normal(0, 0.5, 6)
    quality = partial(matrix.smoothed_quality, Job([example], unwatched), tolerance=1e-12)
    risk = partial(matrix.risk, example, quality=quality(weights), tolerance=1e-12)
    gradient, expected = risk(weights)[1], -slopes(quality, weights, 1e-5)
    assert gradient == pytest.approx(slopes(lambda weights: risk(weights)[0], weights, 1e-5), abs=5e-3)
    assert gradient / np.linalg.norm(gradient) == pytest.approx(expected / np.linalg.norm(expected), abs=2e-3)


@pytest.mark.parametrize("trainer", [averaged_perceptron, large_margin])
def test_trainers_recover_the_weights_that_made_the_gold(trainer):
    random, examples = np.random.default_rng(0), []
    truth = random.normal(size=5)
    for _ in range(60):
        graph = random_graph(random)
        features = np.zeros((len(no_parts(graph).flat), 5))
        features[:8] = random.normal(size=(8, 5))
        gold = best_matching(graph, no_parts(graph).like(features @ truth)).links > 0
        examples.append(Example(graph, sparse.csr_array(features), gold, gold, gold.sum()))
    weights = trainer(best_matching, Job(examples, unwatched))
    assert weights @ truth > 0.98 * np.linalg.norm(weights) * np.linalg.norm(truth)
