import itertools
import pickle
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from mtcore.base.arrays import Ragged
from mtcore.base.errors import UserError
from mtcore.topics import transformation
from mtcore.topics.estimators import LDA, DiscLDA
from mtcore.topics.reading import Reading
from mtcore.topics.sampler import Chain
from mtcore.topics.words import damped, learn_words, split_words, stop_words

TINY, TINY_WORDS = Ragged.of([[0, 1], [1]]), 3
BLENDED = np.array([[[0.7, 0.3, 0.0], [0.1, 0.2, 0.7]], [[0.0, 0.5, 0.5], [0.8, 0.0, 0.2]]])


def exact_joint(routes, classes, alpha, beta):
    """The chance of the words with each choice of slots and topics, token by token as in Polya's urn."""
    ways = [
        [tuple(it) for it in np.argwhere(routes[classes[document]]).tolist()] for document in TINY.row_numbers
    ]
    joint = {}
    for choice in itertools.product(*ways):
        chance, seen = 1.0, Counter()
        for document, word, (slot, topic) in zip(TINY.row_numbers, TINY.values, choice, strict=True):
            chance *= (seen["slot", document, slot] + alpha[slot]) / (seen["in", document] + sum(alpha))
            chance *= routes[classes[document], slot, topic]
            chance *= (seen["word", topic, word] + beta) / (seen["of", topic] + TINY_WORDS * beta)
            seen.update([("slot", document, slot), ("in", document), ("word", topic, word), ("of", topic)])
        joint[choice] = chance
    return joint


@pytest.mark.parametrize(
    ("routes", "classes"),
    [
        (np.eye(3)[None], [0, 0]),
        (transformation.fixed(2, 1, 2)[0], [0, 1]),
        (BLENDED, [0, 1]),
        (np.eye(40)[None, [3, 19, 36]], [0, 0]),
    ],
    ids=["lda", "fixed", "learned", "many lanes"],
)
def test_the_sampler_matches_the_exact_posterior(routes, classes):
    chain = Chain(
        TINY, TINY_WORDS, np.array(classes), routes, alpha=1, beta=0.3, random=np.random.default_rng(0)
    )
    chain.alpha = np.array([0.3, 0.9, 0.5])[: routes.shape[1]]
    joint, visits, sweeps = exact_joint(routes, classes, chain.alpha, chain.beta), Counter(), 30_000
    for _ in range(sweeps):
        chain.sweep()
        visits[state := tuple(zip(chain.state.slots.tolist(), chain.state.topics.tolist(), strict=True))] += 1
    assert chain.log_likelihood() == pytest.approx(np.log(joint[state]))
    assert set(visits) <= set(joint)
    expected = sweeps * np.array(list(joint.values())) / sum(joint.values())
    chi_squared = (np.square([visits[it] for it in joint] - expected) / expected).sum()
    assert chi_squared < 2 * len(joint)


def planted(topics, mixtures, length=60):
    random = np.random.default_rng(1)
    return np.array([random.multinomial(length, mixture @ topics) for mixture in mixtures])


def test_lda_finds_planted_topics_their_mixtures_and_their_prior():
    random = np.random.default_rng(0)
    topics, alpha = random.dirichlet(np.full(200, 0.05), 6), np.linspace(0.08, 0.16, 6)
    mixtures = random.dirichlet(alpha, 400)
    model = LDA(6, alpha=0.5, n_sweeps=150).fit(counts := planted(topics, mixtures))
    distances = np.abs(topics[:, None] - model.components_).sum(axis=2) / 2
    rows, found = linear_sum_assignment(distances)
    assert distances[rows, found].max() < 0.1
    assert np.abs(model.transform(counts)[:, found] - mixtures).mean() < 0.03
    assert model.model_.alpha[found] == pytest.approx(alpha, rel=0.3)


@pytest.fixture(scope="module")
def labelled():
    """Three classes with ten words each, in texts that are mostly about one of two shared subjects."""
    random, names = np.random.default_rng(0), ["ant", "bee", "cat", "x", "y"]
    labels = random.choice(names[:3], 240)
    texts = [
        " ".join(f"{it}{random.integers(10)}" for it in [label] * 4 + [random.choice(names[3:])] * 20)
        for label in labels
    ]
    return texts, labels


@pytest.mark.parametrize("kind", ["fixed", "learned"])
def test_disclda_parts_a_class_s_words_from_the_shared_ones(labelled, kind):
    texts, labels = labelled
    model = DiscLDA(1, 2, transformation=kind, alpha=1).fit(texts[:180], labels[:180])
    assert model.topic_classes_ == ["ant", "bee", "cat", None, None]
    subjects = [{word[:-1] for word in words} for words in model.topic_words(8)]
    assert subjects[:3] == [{"ant"}, {"bee"}, {"cat"}] and subjects[3:] in ([{"x"}, {"y"}], [{"y"}, {"x"}])
    assert model.score(texts[180:], labels[180:]) == 1
    for rows in (model.transform(texts), model.predict_proba(texts), model.transformation_):
        assert rows.sum(axis=-1) == pytest.approx(1, abs=1e-4)
    assert (model.transformation_ > 0).all() == (kind == "learned")


def test_the_gradient_is_that_of_the_classes_likelihood_and_steps_raise_it():
    random = np.random.default_rng(0)
    bags, classes = csr_array(random.poisson(0.7, (30, 12)).astype(np.int32)), np.arange(30) % 2
    learner = transformation.Learner(BLENDED)
    model = replace(DiscLDA(1, 1).fit(bags, classes).model_, transformation=learner.transformation)
    reader = model.reader(bags)
    held = [it.mixtures for it in reader.read(model.transformation)]

    def likelihood(routes):
        chances = [
            (mixtures @ own @ model.chances)[bags.nonzero()]
            for mixtures, own in zip(held, routes, strict=True)
        ]
        evidence = np.stack([reader.evidence(Reading(None, it)) for it in chances], axis=1)
        return np.log(model.class_chances(evidence)[np.arange(30), classes]).sum()

    direction, start = random.normal(size=BLENDED.shape) * 1e-5, model.transformation
    slope = transformation.gradient(model, bags, classes)
    rise = (likelihood(start + direction) - likelihood(start - direction)) / 2
    assert rise == pytest.approx((slope * direction).sum(), rel=1e-2)
    learner.step(slope)
    assert likelihood(learner.transformation) > likelihood(start)


def test_the_training_representation_does_not_give_random_labels_away():
    random = np.random.default_rng(0)
    counts, labels = random.poisson(0.01, (200, 3000)), random.integers(2, size=200)
    model = DiscLDA()
    unseen = model.fit_transform(counts, labels)
    assert model.score(counts, labels) > 0.95
    assert np.mean(unseen[:, :10].argmax(axis=1) // 5 == labels) < 0.62


def test_a_text_s_result_does_not_depend_on_its_company(labelled):
    model = DiscLDA().fit(*labelled)
    texts = [labelled[0][0], "", "unknown words"]
    together = model.transform(texts)
    assert together == pytest.approx(np.concatenate([model.transform([it]) for it in texts]), abs=1e-6)
    assert model.predict_proba([""])[0] == pytest.approx(np.unique(labelled[1], return_counts=True)[1] / 240)
    assert model.transform([]).shape == (0, 25)


def test_the_estimators_work_in_scikit_learn(labelled):
    texts, labels = labelled
    model = clone(DiscLDA().set_params(n_class_topics=1, n_sweeps=10))
    assert (
        cross_val_score(make_pipeline(CountVectorizer(), model, LinearSVC()), texts, labels, cv=2).min() > 0.9
    )
    fitted = LDA(3, n_sweeps=10).fit(texts)
    assert (pickle.loads(pickle.dumps(fitted)).transform(texts) == clone(fitted).fit_transform(texts)).all()
    assert (clone(fitted).set_params(random_state=1).fit(texts).components_ != fitted.components_).any()


@pytest.mark.parametrize(
    ("model", "documents", "message"),
    [
        (LDA(), [[0.5, 1.0]], "whole counts"),
        (LDA(), "one text", "list of texts"),
        (LDA(), ["...", ""], "no words"),
        (LDA(0), ["a b"], "from 1 to"),
        (LDA(alpha=0), ["a b"], "above 0"),
        (LDA(stop_words="english"), ["a b"], "the words themselves"),
        (DiscLDA(transformation="other"), ["a b"], "'fixed' or 'learned'"),
    ],
)
def test_a_mistake_is_named(model, documents, message):
    with pytest.raises((ValueError, UserError), match=message):
        model.fit(documents, [0])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Die STRAßE, Ca\u0301diz; Ｗ2", "die straße cádiz w2"),
        ("中央银行的利率, GDP", "gdp 中央 央银 银行 利率"),
        ("コンピューターで猫を見る", "コンピューター 猫 見"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
        ("ฟุตบอล", "ฟุตบอ ตบอล"),
    ],
)
def test_words_of_any_script(text, words):
    assert split_words(text) == words.split()


def test_bags_leave_out_listed_and_rare_words_and_damp_repeats():
    bags, words = learn_words(["the cat " * 9 + "dog", "The dog's cat", "emu"], stop_words("en"), 2)
    assert words == ["cat", "dog"]
    assert damped(bags).toarray().tolist() == [[4, 1], [1, 1], [0, 0]]
    assert stop_words("zz") is None
