from collections import Counter, defaultdict
from functools import partial
from itertools import product
from random import Random

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from mtcore.base.arrays import Ragged
from mtcore.lm.estimate import estimate
from mtcore.rescore.features import consensus, lexicon, penalties, punctuation
from mtcore.rescore.ranking import Additions, tabulate
from mtcore.text.vocabulary import BEGIN

PAIRS = [
    ("das Haus", "the house"),
    ("das Buch", "the book"),
    ("das Buch das rot ist", "the red book"),
    ("das Haus das ist", "the house is the"),
    ("rot", "red"),
]


def proposed(n_best, proposals):
    return [" ".join(words) for words in n_best.extended(("it", it) for it in proposals).words[len(n_best) :]]


def test_unmatched_and_empty_marks_are_counted(world):
    hypotheses = ["a ( b “ c ” )", "a ( b", ") a (", "a ( ) “ ”", "( “ a ) ”", "a", ""]
    found = punctuation.unmatched_marks(world.n_best("x", hypotheses))
    assert found["unmatched marks"].tolist() == [0, 1, 2, 2, 2, 0, 0]


def test_moving_a_word_across_a_mark_or_dropping_the_mark_lowers_the_overlap(world):
    hypotheses = ["b a , c d", "c d , a b", "a , b c d", "a b c d", ""]
    links = ["0-1 1-0 2-2 3-3 4-4", "0-3 1-4 2-2 3-0 4-1", "0-0 1-2 2-1 3-3 4-4", "0-0 1-1 3-2 4-3", ""]
    found = punctuation.group_overlap(world.n_best("A B , C D", hypotheses, links))
    assert found["group overlap"] == pytest.approx([1, 1, (1 / 2 + 1 / 4 + 2 * 2 / 3) / 4, 1 / 2, 0])


@pytest.mark.parametrize(
    ("source", "hypothesis", "links", "repaired"),
    [
        ("A ( B C ) D", "a c b d", "0-0 2-2 3-1 5-3", ["a ( c b ) d"]),
        ("A ( B C ) D", "a ( b c d", "0-0 1-1 2-2 3-3 5-4", ["a ( b c ) d"]),
        ("A B", "a “ b", "0-0 1-2", ["a b"]),
        ("( “ A ” )", "a", "2-0", ["( “ a ” )"]),
        ("( A )", "( a )", "0-0 1-1 2-2", []),
    ],
)
def test_marks_are_repaired_around_the_linked_words(world, source, hypothesis, links, repaired):
    world.target.add_all(["()“”"])
    n_best = world.n_best(source, [hypothesis], [links])
    assert proposed(n_best, punctuation.repair_marks(world.target.ids, n_best)) == repaired


def test_the_commonest_words_are_counted_apart_and_together(world):
    text = world.target.add_all([[*["the", "the", "the", ",", ",", ",", ",", "of", "of"], *"abcdefghijkl"]])
    words = penalties.commonest_words(text, world.target.words)
    assert list(words) == ["the", "of", *"abcdefgh"]
    n_best = world.n_best("x", ["the l of the ,", "a"])
    apart = penalties.word_penalties(words, n_best)
    assert [apart[f"count of {word}"].tolist() for word in ("the", "of", "a")] == [[2, 0], [1, 0], [0, 1]]
    assert penalties.pooled_word_penalty(words, n_best)["function words"].tolist() == [3, 1]


def slow_model_1(pairs):
    chances = defaultdict(lambda: 1.0)
    for _ in range(5):
        counts, totals = Counter(), Counter()
        for givens, words in pairs:
            for word, given in product(words, [None, *givens]):
                share = chances[given, word] / sum(chances[other, word] for other in [None, *givens])
                counts[given, word] += share
                totals[given] += share
        chances = {(given, word): count / totals[given] for (given, word), count in counts.items()}

    def score(givens, words):
        means = [
            np.mean([chances.get((it, word), lexicon.FLOOR) for it in [None, *givens]]) for word in words
        ]
        return np.log(means).sum()

    return score


def test_model_1_agrees_with_the_textbook_in_both_directions(world):
    table = world.lexicon(world.sample([(*pair, "") for pair in PAIRS]))
    source, hypotheses = "das Haus rot", ["the red house", "the house", "the the zebra", ""]
    n_best, pairs = world.n_best(source, hypotheses), [(f.split(), e.split()) for f, e in PAIRS]
    direct, inverse = slow_model_1(pairs), slow_model_1([pair[::-1] for pair in pairs])
    assert lexicon.direct_model_1(table, n_best)["direct model 1"] == pytest.approx(
        [direct(source.split(), words) for words in n_best.words], rel=1e-3
    )
    assert lexicon.inverse_model_1(table, n_best)["inverse model 1"] == pytest.approx(
        [inverse(words, source.split()) for words in n_best.words], rel=1e-3
    )
    assert table.matrix(np.array([BEGIN]), np.arange(len(world.target)))[..., 0].sum() == pytest.approx(
        1, 1e-4
    )


def test_only_content_words_go_missing_and_a_copy_will_do(world):
    words = [("das", "the")] * 9 + [("Haus", "house"), ("rot", "red"), ("Buch", "book")]
    table = world.lexicon(world.sample([(*pair, "0-0") for pair in words]))
    hypotheses = ["the red house Qx", "red house Qx", "the house Qx", "the red book"]
    found = lexicon.missing_words(table, world.n_best("das rot Haus Qx", hypotheses))
    assert found["missing words"].tolist() == [0, 0, 1, 2]
    assert found["unfounded words"].tolist() == [0, 0, 0, 1]


def test_an_alignment_keeps_each_sequence_and_that_of_two_has_the_fewest_edits():
    random = Random(0)
    for _ in range(100):
        rows = [random.choices(range(6), k=random.randrange(40)) for _ in range(random.choice([2, 2, 9]))]
        aligned = consensus.align_sequences(Ragged.of(rows))
        assert [row[row != consensus.GAP].tolist() for row in aligned] == rows
        assert len(rows) > 2 or (aligned[0] != aligned[1]).sum() == Levenshtein.distance(*rows)


def test_the_consensus_features_count_the_votes_for_each_arc(world):
    found = consensus.lattice_consensus(world.n_best("x", ["a b c", "a x c", "a b", "a y c"]))
    assert np.exp(found["path weight"]) == pytest.approx([6 / 16, 3 / 16, 2 / 16, 3 / 16])
    assert found["majority arcs"].tolist() == [2, 2, 1, 2]
    assert found["consensus arcs"].tolist() == [3, 2, 2, 2]


def test_recombination_finds_what_no_hypothesis_has(world):
    n_best = world.n_best("x", ["x b c d y", "a b z d e", "a w c d e"])
    assert proposed(n_best, consensus.recombine(n_best)) == ["a b c d e", "a b c d y", "x b c d e"]


def test_an_added_hypothesis_takes_its_parents_values_and_has_no_vote(world):
    n_best = world.n_best("x", ["x b c d y", "a b z d e", "a w c d e"])
    model = estimate(world.target.add_all(["abcde"] * 3), np.arange(len(world.target)), 2)
    features = {"new": Additions("new", consensus.recombine, model), "votes": consensus.lattice_consensus}
    longer, table = tabulate(n_best, {"own": np.array([7, 8, 9])}, features)
    assert longer.parents.tolist() == [0, 1, 2, 1, 0, 0]
    assert table["own"].tolist() == [7, 8, 9, 8, 7, 7]
    assert np.sign(table["fluency of new"]).tolist() == table["new"].tolist() == [0, 0, 0, 1, 1, 1]
    assert np.exp(table["path weight"][3]) == pytest.approx((2 / 3) ** 4)


def test_unshared_ngrams_agree_with_plain_counting(world):
    random = Random(0)
    n_best = world.n_best("x", [" ".join(random.choices("abc", k=random.randrange(9))) for _ in range(12)])
    found, say = consensus.ngram_consensus(n_best), 1 / np.arange(5, 17)

    def ngrams(n, words):
        return [tuple(words[start : start + n]) for start in range(len(words) - n + 1)]

    for n in range(1, 5):
        rows = list(map(partial(ngrams, n), n_best.words))
        lacking = [sum(say @ [it not in other for other in rows] for it in row) / say.sum() for row in rows]
        assert found[f"unshared {n}-grams"] == pytest.approx(lacking)
