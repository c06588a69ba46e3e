from functools import cache
from itertools import permutations
from math import prod

import numpy as np
import pytest

from mtcore.rescore.features import tree_to_string as strings
from mtcore.rescore.features import tree_to_tree as trees
from mtcore.rescore.features.trees import LABELS, LEAF, binarize, word_chances
from mtcore.rescore.syntax import CLASSES

SOURCE = "der/DET/1 Hund/NOUN/3 Katze/NOUN/3 sieht/VERB"
GOOD = "the/DET/1 dog/NOUN/2 sees/VERB cat/NOUN/2"
HYPOTHESES = [GOOD, "the/DET/1 dog/NOUN/3 cat/NOUN/3 sees/VERB", "dog/NOUN sees/VERB the/DET/3 the/DET"]
WORDS = [
    ("der/DET", "the/DET"),
    ("Hund/NOUN", "dog/NOUN"),
    ("Katze/NOUN", "cat/NOUN"),
    ("sieht/VERB", "sees/VERB"),
]


@pytest.fixture
def sample(world):
    return world.sample([(SOURCE, GOOD, "0-0 1-1 2-3 3-2")] * 5 + [(*pair, "0-0") for pair in WORDS] * 5)


def random_chances(*shape):
    return np.random.default_rng(0).uniform(0.1, 1, shape)


def test_a_head_takes_its_dependents_from_the_inside_out(world):
    n_best = world.n_best("x", ["a/X/2 b/X/2 c d/X/2 e/X/5 f/X/2 g", ""])
    found = binarize(n_best.hypotheses.values, n_best.syntax)
    spelled = list(n_best.words[0])
    for node in found.row(0)[7:]:
        spelled.append(f"({spelled[node['left']]}{spelled[node['right']]})")
    assert (spelled[-1], found.lengths.tolist()) == ("((a(b((cd)(ef))))g)", [13, 0])


def slow_tree_to_string(channel, tree, words):
    """Spells out every string that the tree can become."""
    length, yields = words.shape[1] - 1, []
    for number, node in enumerate(tree):
        if node["left"] == LEAF:
            bare = [((), words[1 + number, 0]), *(((j,), words[1 + number, 1 + j]) for j in range(length))]
        else:
            pairs = [(x, y, p * q) for x, p in yields[node["left"]] for y, q in yields[node["right"]]]
            kept, swapped = channel.orders[node["label"]]
            bare = [(x + y, p * kept) for x, y, p in pairs] + [(y + x, p * swapped) for x, y, p in pairs]
        none, left, right = channel.insertions[node["label"]]
        totals = {}
        for text, chance in bare:
            longer = [((j, *text), left * words[0, 1 + j]) for j in range(length)]
            longer += [((*text, j), right * words[0, 1 + j]) for j in range(length)]
            for result, step in [(text, none), *longer]:
                if list(result) == sorted(set(result)):
                    totals[result] = totals.get(result, 0) + chance * step
        yields.append(list(totals.items()))
    return dict(yields[-1])[tuple(range(length))]


def slow_tree_to_tree(operations, target, source, words):
    def children(tree, node):
        return [] if tree[node]["left"] == LEAF else [tree[node]["left"], tree[node]["right"]]

    def leaves(tree, node):
        return [leaf for child in children(tree, node) for leaf in leaves(tree, child)] or [node]

    def triples(tree, node):
        both = children(tree, node)
        return [
            [*both[:n], *children(tree, it), *both[n + 1 :]]
            for n, it in enumerate(both)
            if children(tree, it)
        ]

    def gained(b):
        cloned = np.mean([chance(a, b) for a in range(len(target))])
        return (1 - trees.CLONING) * prod(words[0, 1 + j] for j in leaves(source, b)) + trees.CLONING * cloned

    @cache
    def chance(a, b):
        ours, theirs, table = children(target, a), children(source, b), operations[target[a]["label"]]
        making, total = (
            table[:, source[b]["kind"]],
            0 if ours or theirs else table[0, 0] * words[1 + a, 1 + b],
        )
        for side, child in enumerate(ours):
            lost = prod(words[1 + i, 0] for i in leaves(target, child))
            total += table[trees.LOSE + side, 0] * lost * chance(ours[1 - side], b)
        for side, child in enumerate(theirs):
            total += making[trees.GAIN + side] * gained(child) * chance(a, theirs[1 - side])
        groups = [(trees.MATCH, ours, theirs)] if ours and theirs else []
        groups += [(trees.REGROUP, x, y) for x in triples(target, a) for y in triples(source, b)]
        for first, x, y in groups:
            total += sum(making[first + n] * prod(map(chance, x, it)) for n, it in enumerate(permutations(y)))
        return total

    return chance(len(target) - 1, len(source) - 1)


def test_both_models_agree_with_slow_references(world, sample):
    lexicon, n_best = world.lexicon(sample), world.n_best(SOURCE, HYPOTHESES)
    channel = strings.Channel(random_chances(LABELS, 2), random_chances(LABELS, 3))
    operations = random_chances(LABELS, trees.OPERATIONS, len(CLASSES))
    targets, source = (
        binarize(n_best.hypotheses.values, n_best.syntax),
        binarize(n_best.sources.values, n_best.source_syntax).row(0),
    )
    to_string = strings.tree_to_string(lexicon, channel, n_best)["tree-to-string"]
    to_tree = trees.tree_to_tree(lexicon, operations, n_best)["tree-to-tree"]
    for row in range(len(n_best)):
        words, scale = word_chances(lexicon, n_best.source, n_best.hypotheses.row(row))
        tree = targets.row(row)
        assert to_string[row] == pytest.approx(np.log(slow_tree_to_string(channel, tree, words)) + scale)
        assert to_tree[row] == pytest.approx(
            np.log(slow_tree_to_tree(operations, tree, source, words)) + scale
        )


def slope(likelihood, table):
    """An expected count is the slope of the log likelihood in the logarithm of its chance."""
    direction = np.random.default_rng(1).normal(size=table.shape)
    up, down = (np.log(likelihood(table * np.exp(step * direction))) for step in (1e-5, -1e-5))
    return direction, pytest.approx((up - down) / 2e-5, rel=1e-4)


def test_expected_counts_are_the_slopes_of_the_likelihood(world):
    n_best, words = world.n_best(SOURCE, [GOOD]), random_chances(5, 5)
    target, source = (
        binarize(n_best.hypotheses.values, n_best.syntax),
        binarize(n_best.source, n_best.source_syntax).values,
    )

    channel = strings.Channel(random_chances(LABELS, 2), random_chances(LABELS, 3))
    counts = strings.Channel(*map(np.zeros_like, channel))
    strings.add_expected(channel, strings.Forest.of(target, words[1:], words[:1, 1:], share=False), counts)
    for name, table in channel._asdict().items():
        direction, expected = slope(
            lambda it, name=name: slow_tree_to_string(channel._replace(**{name: it}), target.values, words),
            table,
        )
        assert (getattr(counts, name) * direction).sum() == expected

    operations = random_chances(LABELS, trees.OPERATIONS, len(CLASSES))
    counts, inside = np.zeros_like(operations), trees.inside_chances(operations, target.values, source, words)
    trees.add_expected(operations, target.values, source, inside, counts)
    direction, expected = slope(lambda it: slow_tree_to_tree(it, target.values, source, words), operations)
    assert (counts * direction).sum() == expected


@pytest.mark.parametrize(
    ("train", "score"),
    [(strings.train_channel, strings.tree_to_string), (trees.train_operations, trees.tree_to_tree)],
)
def test_both_models_learn_where_the_verb_goes(world, sample, train, score):
    lexicon = world.lexicon(sample)
    learned = train(lexicon, sample)
    (moved,), (unmoved,) = (
        score(lexicon, learned, world.n_best(source, [GOOD, HYPOTHESES[2], ""])).values()
        for source in (SOURCE, "der/DET/1 Hund/NOUN/2 sieht/VERB Katze/NOUN/2")
    )
    assert moved[0] > unmoved[0] + 0.5
    assert moved[0] > moved[1] == moved[2]
