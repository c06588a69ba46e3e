"""Training and using the supervised aligners."""

from pathlib import Path

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from mtcore.align import unsupervised
from mtcore.align.gold import Gold, read_gold, score
from mtcore.align.supervised import METHODS, Annotated, SupervisedAligner, counts, train
from mtcore.align.supervised.features import likelihood_ratio
from mtcore.align.supervised.model import teach
from mtcore.align.supervised.units import Side
from mtcore.align.text import Words
from mtcore.base.arrays import Ragged
from mtcore.base.errors import UserError
from mtcore.base.keys import joined
from mtcore.base.progress import Progress, unwatched
from mtcore.text.lines import read_lines
from mtcore.text.links import LINK

TRAINING, TEST = np.arange(40), np.arange(40, 140)


def part(annotated, numbers):
    return Annotated(*(field.take(numbers) for field in annotated))


def error_rate(aligner, annotated):
    return score(aligner.links(annotated.source, annotated.target), annotated.links).aer


def rows(links):
    return [links.row(number).tolist() for number in range(links.size)]


def annotate(pairs):
    sources, targets, links = zip(*pairs, strict=True)
    return Annotated(Words.of(sources), Words.of(targets), Gold(*[Ragged.of(links, LINK)] * 2))


@pytest.fixture(scope="module")
def toy():
    """A language pair whose gold has a convention that no corpus shows: a particle goes with the next word,
    and the last words, though they translate each other, are not linked."""
    random, pairs = np.random.default_rng(0), []
    for _ in range(500):
        words, target, links = random.choice(40, random.integers(3, 8), replace=False), [], []
        for place, word in enumerate(words):
            for token in ["ka"] * (random.random() < 0.3) + [f"{word}yyy"]:
                links.append((place, len(target)))
                target.append(token)
        pairs.append(([*(f"{word:x}é" for word in words), "."], [*target, "!"], links))
    return annotate(pairs)


@pytest.fixture(scope="module")
def plain(toy):
    return unsupervised.train(toy.source, toy.target)


@pytest.fixture(scope="module")
def trained(toy, plain):
    return train(None, plain, toy[:2], part(toy, TRAINING))


AWKWARD = (
    Words.of([[], ["1é"], [], ["never", "seen"], ["2é"] * 20, []]),
    Words.of([[], [], ["1yyy"], ["\u0301", "x" * 5000], ["2yyy"] * 30, []]),
)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_learns_the_gold_convention_and_takes_any_pair(toy, plain, trained, method):
    sample = counts.sample_of(*toy[:2])
    aligner = teach(method, trained.evidence, sample, part(toy, TRAINING), 1, Progress())
    one_to_one = not METHODS[method].kinds  # Such a method must miss the particles.
    assert error_rate(plain, part(toy, TEST)) > 15
    assert error_rate(aligner, part(toy, TEST)) < (14 if one_to_one else 2)
    assert rows(aligner.links(*AWKWARD))[:3] == [[], [], []]
    for size in (0, 1):
        assert rows(aligner.links(Words.of([[]] * size), Words.of([[]] * size))) == [[]] * size


def test_links_depend_on_nothing_but_the_pair(toy, plain, trained):
    expected = rows(trained.links(*toy[:2]))
    numbers = np.random.default_rng(0).integers(500, size=8000)  # Several batches.
    shouted = (Words(side.ids.take(numbers), [word.upper() for word in side.vocabulary]) for side in toy[:2])
    assert rows(trained.links(*shouted, jobs=3)) == [expected[number] for number in numbers]
    again = train(None, plain, toy[:2], part(toy, TRAINING), jobs=3)
    assert (again.weights.values == trained.weights.values).all()


def test_a_saved_aligner_gives_the_same_links(toy, trained, tmp_path):
    trained.save(tmp_path)
    assert rows(SupervisedAligner.load(tmp_path).links(*toy[:2])) == rows(trained.links(*toy[:2]))


def test_gold_in_blocks_does_not_derail_belief_propagation(toy, trained):
    """Each two neighbouring words are linked as a block, which makes for strong loops."""
    sources, targets = ([side.sentence(number) for number in range(140)] for side in toy[:2])
    blocks = [
        sorted({(i ^ flip, j) for i, j in links for flip in (0, 1) if i ^ flip < len(source) - 1})
        for source, links in zip(sources, rows(toy.links.sure), strict=False)
    ]
    gold = annotate(zip(sources, targets, blocks, strict=True))
    aligner = teach("matrix", trained.evidence, None, part(gold, TRAINING), 1, Progress())
    assert error_rate(aligner, part(gold, TEST)) < 25


def test_a_dictionary_links_words_that_the_corpus_cannot():
    random, pairs, entries = np.random.default_rng(0), [], []
    for _ in range(140):
        source, target = (
            ["".join(random.choice(list(letters), 7)) for _ in range(4)] for letters in ("abcdef", "uvwxyz")
        )
        order = random.permutation(4)
        entries += [(word.upper(), target[place]) for word, place in zip(source, order, strict=True)]
        pairs.append((source, target, list(enumerate(order))))
    gold = annotate(pairs)
    aligner = unsupervised.train(*gold[:2])
    without, informed, swapped = (
        error_rate(train(None, aligner, gold[:2], part(gold, TRAINING), dictionary=given), part(gold, TEST))
        for given in (None, entries, [entry[::-1] for entry in entries])
    )
    assert without > 50
    assert informed == swapped < 1


def test_counts_match_plain_counting():
    source, target = [["a", "b", "A"], ["b"], ["a", "c"], ["b"]], [["x", "y"], ["y", "y"], ["x"], ["y", "y"]]
    sample = counts.sample_of(Words.of(source), Words.of(target))  # Without the repeated pair.
    links = counts.Tallies(np.array([0, 2, 3, 4]), np.array([0, 0, 2, 4]), np.float32([1, 0.5, 1, 0.25]))
    forms = counts.count(sample, counts.survey(sample, 1), lambda _: links, 1, unwatched).views["form"]
    a, b, c, x, y = Side.of(Words.of([list("abcxy")])).keys("form")
    assert forms.source.look_up(np.array([a, b, x])).T.tolist() == [[2, 3, 1.75], [2, 2, 1], [0, 0, 0]]
    pairs = joined(np.array([a, b, c]), np.array([x, y, x]))
    assert forms.pairs.look_up(pairs).T.tolist() == [[2, 1.75], [2, 1], [0, 0]]


def test_the_likelihood_ratio_is_half_the_g_statistic():
    g = chi2_contingency([[8, 2], [12, 978]], correction=False, lambda_="log-likelihood").statistic
    found = likelihood_ratio(np.array([8, 1]), np.array([10, 500]), np.array([20, 500]), 1000)
    assert found == pytest.approx([g / 2, 0])


def test_mistakes_are_named(toy, plain):
    with pytest.raises(UserError, match="choose from combined"):
        train("best", plain, toy[:2], toy)
    with pytest.raises(UserError, match="no sure links"):
        train(None, plain, toy[:2], annotate([(["1é"], ["1yyy"], [])]))


def test_a_hundred_gold_pairs_cut_the_error_rate_by_a_fifth(data):
    stem = data / "alignments/xl-wa/es-en"
    files = [f"{stem}.{name}" for name in ("dev", "test", "silver-train")]
    corpus = [
        Words.of(line.split() for file in files for line in read_lines(Path(f"{file}.{language}")))
        for language in ("es", "en")
    ]
    training, test = (
        Annotated(*(side.take(numbers) for side in corpus), read_gold(Path(f"{file}.align")))
        for file, numbers in zip(files, (np.arange(105), np.arange(105, 350)), strict=False)
    )
    aligner = unsupervised.train(*corpus)
    assert error_rate(train(None, aligner, corpus, training), test) < 0.8 * error_rate(aligner, test)
