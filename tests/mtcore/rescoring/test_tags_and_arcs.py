import numpy as np
import pytest

from mtcore.base.arrays import Ragged
from mtcore.rescore.features import conditional, dependencies, shallow
from mtcore.text.links import LINK, parse_links

SOURCE = "Hund/NOUN/2 Katze/NOUN/2 sieht/VERB"
GOOD = "dog/NOUN/1 sees/VERB cat/NOUN/1", "0-0 1-2 2-1"


@pytest.fixture
def told(world, tmp_path):
    """Trains a story on a language that moves the verb forward, and scores these hypotheses."""

    def score(story, *hypotheses):
        more = ("Hund/NOUN/1 bellt/VERB", "dog/NOUN/1 barks/VERB", "0-0 1-1")
        story.train(tmp_path, world.sample([(SOURCE, *GOOD), more] * 10))
        return story.load(tmp_path)(world.n_best(SOURCE, *zip(*hypotheses, strict=True)))

    return score


def test_conditional_chances_sum_to_one_and_follow_the_counts():
    random = np.random.default_rng(0)
    contexts = random.integers(20, size=(5000, 2))
    outcomes = np.where(random.random(5000) < 0.8, contexts[:, 0] % 5, random.integers(5, size=5000))
    model = conditional.estimate(np.column_stack([outcomes, contexts]).astype(np.int32))
    for context in ([3, 4], [3, 99], [99, 99]):
        events = np.array([[outcome, *context] for outcome in range(6)], np.int32)  # The last was never seen.
        chances = np.exp(conditional.log_probabilities(model, events))
        assert chances.sum() == pytest.approx(1)
        assert chances[5] < 0.05
        assert (chances[3] > 0.35) == (context[0] == 3)


def test_tags_and_chunks_are_counted_and_compared_with_the_source(world):
    hypotheses = [
        "the/DET/2 old/ADJ/2 dog/NOUN/4 has/AUX/4 given/VERB him/PRON/4 a/DET/7 cat/NOUN/4",
        "dogged/ADJ/1 sees/VERB at/ADP/1 cat/NOUN/2",
    ]
    found = shallow.tag_counts(world.n_best(SOURCE, hypotheses, ["0-1 0-2 1-7 2-4", "0-0 1-3 2-2"]))
    expected = {
        "nouns": [3, 1],
        "verbs": [2, 1],
        "modifiers": [3, 1],
        "noun chunks": [3, 1],
        "verb chunks": [1, 1],
        "preposition chunks": [0, 1],
        "noun chunk gap": [1, 1],
        "verb chunk gap": [0, 0],
        "nouns made other": [0, 1],
        "verbs made other": [0, 1],
    }
    assert {name: found[name].tolist() for name in expected} == expected


def test_tag_fertility_expects_as_many_nouns_as_the_source_has(told):
    found = told(shallow.TAG_FERTILITY, GOOD, ("dog/NOUN sees/VERB", ""), ("a/VERB b/VERB c/NOUN", ""))
    assert found["bag of tags"][0] == pytest.approx(found["bag of tags"][1], abs=0.05)
    assert found["bag of tags"][1] > found["bag of tags"][2] + 2
    assert found["tag fertility"][0] > found["tag fertility"][1] + 2


def test_projected_tags_judge_the_order_of_the_source_words_alone(told):
    untagged, unmoved, swapped = ("a b c", GOOD[1]), (GOOD[0], "0-0 1-1 2-2"), (GOOD[0], "0-2 1-0 2-1")
    found = told(shallow.PROJECTED_TAGS, GOOD, untagged, unmoved, swapped)
    tags, jumps = found["projected tags"], found["projected jumps"]
    assert tags[0] == tags[1] == tags[3] > tags[2] + 2
    assert jumps[0] == jumps[1] > jumps[3] + 2


def test_aligned_tags_expect_a_noun_for_a_noun(told):
    for values in told(shallow.ALIGNED_TAGS, GOOD, (GOOD[0], "0-0 1-1 2-2")).values():
        assert values[0] > values[1] + 2


def test_templates_are_the_shortest_phrase_pairs():
    def cut(source, target, links):
        sides = Ragged.of([source]), Ragged.of([target]), Ragged.of([parse_links(links)], LINK)
        return shallow.templates(*sides).tolist()

    parts = cut([1], [5, 6], "0-1") + cut([3], [7], "0-0") + cut([2], [8, 9], "0-0 0-1")
    assert cut([1, 2, 3], [5, 6, 7, 8, 9], "0-1 2-2 1-3 1-4") == parts
    assert len({tuple(row) for row in parts}) == 3


def test_the_tag_sequence_ignores_the_words(told):
    found = told(
        shallow.TAG_SEQUENCE, GOOD, ("a/NOUN b/VERB c/NOUN", ""), ("dog/NOUN cat/NOUN sees/VERB", "")
    )
    first, second, third = found["tag sequence"]
    assert first == second > third + 2


def test_the_parser_prefers_known_structures_and_heads(told):
    hypotheses = [
        GOOD[0],
        "dog/NOUN/2 cat/NOUN/2 sees/VERB",
        "dog/NOUN sees/VERB cat/NOUN",
        "dog/NOUN/1 sees/VERB",  # It stops too soon.
        "dog/NOUN/1 barks/VERB",
        "dog/NOUN/1 barks/VERB cat/NOUN/1",
    ]
    found = told(dependencies.PARSER, *((words, "") for words in hypotheses))
    alone = dependencies.parser_probability(found)["parser"]
    assert min(alone[[0, 4]]) > max(alone[[1, 2, 3, 5]]) + 1
    assert np.exp(alone).sum() < 1
    over = dependencies.parser_over_unigrams(found)["parser over unigrams"]
    assert alone[0] - over[0] == pytest.approx(np.log(20 * 10 * 10 / 50**3), abs=0.15)


def test_arcs_are_sorted_by_what_they_are_in_the_source(world):
    source, links = "a/X/1 b/X/2 c d/X/2 e/X/3", ["0-0 1-1", "1-0 0-1", "0-0 2-1", "1-0 3-1", "0-0 4-1"]
    links += ["2-0 2-1", "2-1"]
    found = dependencies.arc_counts(world.n_best(source, ["x/X/1 y"] * len(links), links))
    kinds = ["kept", "reversed", "stretched", "flattened", "broken", "merged", "unlinked"]
    assert np.array([found[f"{kind} arcs"] for kind in kinds]).tolist() == np.eye(7).tolist()


def test_arcs_that_correspond_as_in_training_are_likelier(told):
    for values in told(dependencies.ARC_CORRESPONDENCE, GOOD, (GOOD[0], "0-0 1-1 2-2")).values():
        assert values[0] > values[1] + 1
