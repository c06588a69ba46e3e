"""The networks and their training loop, on a corpus of three sentences."""

import itertools
from functools import cache

import numpy as np
import pytest
import torch

from mtcore.align.text import Words
from mtcore.base.arrays import Ragged
from mtcore.base.errors import UserError
from mtcore.base.progress import unwatched
from mtcore.rescore.analysis import NBest
from mtcore.rescore.neural import curriculum, lexicon, optimizer, search, storage, training
from mtcore.rescore.neural.embeddings import Embeddings
from mtcore.rescore.neural.ensemble import Ensemble
from mtcore.rescore.neural.ngrams import EMPTY
from mtcore.rescore.neural.prefixes import NO_ECHO, PADDING, Prefixes, echoes_of_first
from mtcore.rescore.neural.recurrence import run_lstm
from mtcore.rescore.neural.settings import Neural
from mtcore.rescore.neural.units import Pairs, Subwords, WholeWords, in_units
from mtcore.text.links import LINK

SOURCES = ["hund beißt mann", "mann beißt hund", "die katze schläft"]
TARGETS = ["dog bites man", "man bites dog", "the cat is asleep"]
ODD_ONES = ["dog bites", "dog bites man", "", "dog bites man man man man", "the Xylophon \u2581 is asleep"]

MONOLINGUAL = {
    "feedforward": {},
    "dependency": {},
    "recurrent": {},
    "backwards": {"kind": "recurrent", "order": "right-to-left"},
}
BILINGUAL = {
    "joint": {"kind": "feedforward", "source_window": 3},
    "lstm": {"layers": 2, "order": "left-to-right"},
    "convolutional": {"layers": 2, "order": "left-to-right"},
    "attention": {"layers": 2},
    "reversed": {"kind": "lstm", "layers": 1, "order": "right-to-left"},
    "inverse": {"kind": "attention", "layers": 1, "inverse": True, "order": "left-to-right"},
}
MODELS = MONOLINGUAL | BILINGUAL


def shape_of(name, **options):
    return Neural(models={name: {"width": 32, "epochs": 70} | MODELS[name] | options}).models[name]


def pairs(sources, targets):
    """Words are linked in order, and each depends on the one before."""
    sources, targets = ([line.split() for line in lines] for lines in (sources, targets))
    links = [[(n, n) for n in range(min(map(len, pair)))] for pair in zip(sources, targets, strict=True)]
    heads = [range(-1, len(words) - 1) for words in targets]
    return Pairs(Words.of(sources), Words.of(targets), Ragged.of(links, LINK), Ragged.of(heads))


def n_best(source, targets):
    _, target, links, heads = pairs([source] * len(targets), targets)
    words = source.split()
    made = NBest(np.zeros(len(words)), words, target.ids, np.zeros(len(targets)), target.vocabulary, [], None)
    vars(made).update(links=links, heads=heads)
    return made


def train(shape, folder, advance=unwatched, text=None):
    text = text or pairs(SOURCES * 10, TARGETS * 10)
    lesson = training.Lesson(text, text, np.zeros(text.target.ids.size, int))
    folder.mkdir(exist_ok=True)
    return training.train(shape, lesson, folder, folder / "checkpoint" / "state.npz", 1, advance)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    @cache
    def folder(name, seed):
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(optimizer, "_ADAM_RATE", 0.04)  # So that a few steps are enough.
            train(shape_of(name, seed=seed), made := tmp_path_factory.mktemp(name))
        return made

    def load(name, seeds=(0,), precision=torch.float32):
        return Ensemble(name, shape_of(name), [folder(name, seed) for seed in seeds], precision)

    return load


def chances(model, listed):
    """(hypotheses, readings), under the exact softmax."""
    network, columns = model.members[0], []
    for states, wanted, sentences, _ in network.read(model.batch(listed)):
        scores = network.lexicon.log_probabilities(states)[torch.arange(len(wanted)), wanted]
        columns.append(np.bincount(sentences, scores))
    return np.exp(columns).T


@pytest.mark.parametrize("name", MONOLINGUAL)
def test_a_language_model_overfits(trained, name):
    model, listed = trained(name), n_best("", [*TARGETS, "dog bites dog"])
    assert chances(model, listed)[:, 0] == pytest.approx([1 / 3, 1 / 3, 1 / 3, 0], abs=0.1)
    values = model.values(listed)[:, 0]
    assert values[3] < values[:3].min() - 2


@pytest.mark.parametrize("name", BILINGUAL)
def test_a_translation_model_overfits(trained, name):
    model = trained(name)
    for number, source in enumerate(SOURCES):
        listed = n_best(source, TARGETS)
        assert (chances(model, listed)[number] > 0.8).all()
        assert (model.values(listed).argmax(0) == number).all()


@pytest.mark.parametrize("source", [SOURCES[0], ""])
@pytest.mark.parametrize("name", MODELS)
def test_a_list_scores_as_its_members_do_alone_and_in_a_padded_batch(trained, name, source):
    model, targets = trained(name), TARGETS + ODD_ONES
    listed = n_best(source, targets)
    shared = model.values(listed)
    assert shared.shape == (len(targets), len(model.names))
    assert shared == pytest.approx(
        np.vstack([model.values(n_best(source, [one])) for one in targets]), abs=1e-3
    )
    assert shared == pytest.approx(model.members[0].score_plainly(model.batch(listed)).numpy(), abs=1e-3)


@pytest.mark.parametrize("name", ["lstm", "convolutional", "attention"])
def test_padding_of_the_source_changes_no_score(trained, name):
    network, sources = trained(name).members[0], ["hund", SOURCES[2], " ".join(SOURCES * 3)]
    batch = in_units(network.units, pairs(sources, TARGETS))
    alone = torch.cat([network.score(batch.take(np.array([number]))) for number in range(3)])
    assert network.score(batch).numpy() == pytest.approx(alone.numpy(), abs=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_half_precision_changes_scores_little(trained, name):
    listed = n_best(SOURCES[0], TARGETS)
    exact = trained(name).values(listed)
    assert trained(name, precision=torch.bfloat16).values(listed) == pytest.approx(exact, rel=0.03, abs=0.1)


@pytest.mark.parametrize("name", ["lstm", "convolutional", "attention", "reversed"])
def test_an_encoder_decoder_translates_alone(trained, name):
    found = [search.translate(trained(name).members, source.split(), beam=3) for source in SOURCES]
    assert found == [target.split() for target in TARGETS]


def test_an_ensemble_averages_its_members(trained):
    listed, both = n_best(SOURCES[0], TARGETS), trained("reversed", (0, 1))
    first, second = (trained("reversed", (seed,)).values(listed) for seed in (0, 1))
    assert first != pytest.approx(second, abs=0.01)
    assert both.values(listed) == pytest.approx((first + second) / 2, abs=1e-4)
    assert search.translate(both.members, SOURCES[1].split(), beam=2) == TARGETS[1].split()


def test_a_word_is_predicted_from_its_parent_grandparent_and_left_siblings(trained):
    words = ["she", "drinks", "a", "big", "hot", "black", "coffee", "yes"]
    text = Words.of([words, words[:1]])
    units = WholeWords.learn([text, text])
    network = storage.build(shape_of("dependency"), units, 32)
    batch = in_units(units, Pairs(text, text, heads=Ragged.of([[1, -1, 6, 6, 6, 6, 1, -1], [-1]])))
    rows = [
        " ".join(units.join(row[[n]])[0] if row[n] != EMPTY else "-" for n in range(5))
        for row in network.ngrams(batch).values
    ]
    assert rows == [
        "drinks - - - she",
        "- - - - drinks",
        "coffee drinks - - a",
        "coffee drinks a - big",
        "coffee drinks big a hot",
        "coffee drinks hot big black",
        "drinks - she - coffee",
        "- - drinks - yes",
        "- - - - she",
    ]


def test_an_empty_slot_is_the_mean_embedding(trained):
    network = trained("dependency").members[0]
    ids = network.tensor(network.units.cut([*" ".join(TARGETS).split()]).values)
    with_ends = torch.cat([ids, torch.full((3,), 2)])
    mean = network.lexicon(with_ends).mean(0).numpy()
    assert network.embed(torch.tensor([[EMPTY]]))[0, 0].numpy() == pytest.approx(mean, abs=0.03)


def test_each_distinct_prefix_is_one_node():
    random = np.random.default_rng(0)
    rows = [[9, *random.integers(3, size=random.integers(6))] for _ in range(40)]
    tree = Prefixes.of(np.array([row + [PADDING] * (6 - len(row)) for row in rows]))
    assert len(tree.units) == len({tuple(row[: end + 1]) for row in rows for end in range(len(row))})
    starts = np.cumsum([0, *tree.counts])
    for row, path in zip(rows, tree.paths, strict=True):
        path = path[: len(row)]
        assert tree.units[path].tolist() == row
        assert (tree.parents[path[1:]] + starts[: len(row) - 1]).tolist() == path[:-1].tolist()


@pytest.mark.parametrize("scale", [1, 300])
def test_the_steps_down_a_tree_are_those_of_pytorchs_lstm(scale):
    torch.manual_seed(0)
    lstm, inputs = torch.nn.LSTM(16, 16, bias=False).requires_grad_(False), scale * torch.randn(3, 16)
    rows = np.random.default_rng(0).integers(3, size=(30, 5))
    tree = Prefixes.of(rows)
    gates = (inputs @ lstm.weight_ih_l0.T).numpy()
    found = run_lstm(lstm.weight_hh_l0.T.contiguous().numpy(), gates, tree.units, tree.parents, tree.counts)
    assert found[tree.paths.T] == pytest.approx(lstm(inputs[rows.T])[0].numpy(), abs=2e-5)


def test_a_unit_echoes_the_first_sentence_once_the_two_have_agreed_for_long_enough():
    texts = ["abcdefg", "abXdefg", "acdefg", "YZabcdefg", "abcdefX", "abccdefg", "g"]
    padded = np.array([[*map(ord, text), *[PADDING] * (9 - len(text))] for text in texts])
    found = ["".join("." if it == NO_ECHO else str(it) for it in row) for row in echoes_of_first(padded, 2)]
    assert [row.rstrip(".") for row in found] == ["", ".....56", "...456", "....23456", "", ".....456", ""]


def test_a_rough_score_leaves_out_only_what_a_change_does_far_from_it(trained):
    def change(tail, roughly):
        listed = n_best("", [f"dog bites {tail}", f"man bites {tail}"])
        return np.diff(trained("recurrent").values(listed, roughly=roughly)[:, 0])

    long, longer = "the cat is asleep", "the cat is asleep dog bites man"
    assert change("man", True) == pytest.approx(change("man", False), abs=1e-4)
    assert change(long, True) == pytest.approx(change(longer, True), abs=1e-4)
    assert change(long, False) != pytest.approx(change(longer, False), abs=1e-2)


def test_the_loss_has_the_gradient_of_a_self_normalised_softmax():
    torch.manual_seed(0)
    layer, states, ids = lexicon.Lexicon(20, 8), torch.randn(30, 8, requires_grad=True), torch.arange(30) % 20
    logits, wrt = states @ layer.vectors.T + layer.bias, [states, layer.vectors, layer.bias]
    plain = torch.nn.functional.cross_entropy(logits, ids) + 0.1 * logits.logsumexp(1).square().mean()
    found = torch.autograd.grad(layer.loss(states, ids, 30), wrt)
    for ours, theirs in zip(found, torch.autograd.grad(plain, wrt), strict=True):
        assert ours.to_dense().numpy() == pytest.approx(theirs.numpy(), abs=1e-5)


def test_subwords_spell_a_word_that_was_never_seen():
    units = Subwords.learn([Words.of(line.split() for line in TARGETS * 10)])
    cut = units.cut(["dog", "bitesman"])
    assert cut.lengths[0] == 1 < cut.lengths[1]
    assert units.join(cut.values) == ["dog", "bitesman"]


def test_an_interrupted_training_ends_as_one_that_was_not(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_SECONDS_TO_A_CHECKPOINT", 0)
    shape, calls, resumed = shape_of("attention", epochs=6), itertools.count(1), []

    def interrupt(_):
        if next(calls) == 4:
            raise KeyboardInterrupt

    train(shape, tmp_path / "whole")
    with pytest.raises(KeyboardInterrupt):
        train(shape, tmp_path / "broken", interrupt)
    train(shape, tmp_path / "broken", resumed.append)
    assert len(resumed) == 3
    assert sum(resumed) == pytest.approx(1)
    whole, broken = (storage.load_tensors(tmp_path / name / "parameters.npz") for name in ("whole", "broken"))
    assert all(torch.equal(whole[name], broken[name]) for name in whole)


def test_training_keeps_to_its_time(tmp_path):
    record = train(shape_of("feedforward", epochs=2000, minutes=1e-4), tmp_path)
    assert record.steps < record.planned_steps
    assert not record.stopped_early
    assert np.isfinite(record.perplexity)


def test_training_stops_when_it_only_learns_by_heart_and_keeps_its_best(tmp_path, monkeypatch):
    monkeypatch.setattr(training, "_STEPS_TO_A_CHECK", 1)
    monkeypatch.setattr(training, "_CHECKS", 200)
    noise = [" ".join(map(str, row)) for row in np.random.default_rng(0).integers(40, size=(80, 3))]
    shape, text = shape_of("feedforward", epochs=400), pairs(noise, noise)
    record = train(shape, tmp_path, text=text)
    assert record.stopped_early
    assert record.steps < record.planned_steps / 2
    network = storage.load(shape, tmp_path)
    held_out = training.divide(training.Lesson(text, text, np.zeros(80, int)), None)[1]
    assert training.perplexity(network, in_units(network.units, held_out)) == pytest.approx(record.perplexity)


def test_later_epochs_keep_to_the_text_most_like_the_sample(monkeypatch):
    monkeypatch.setattr(curriculum, "_FEWEST_UNITS", 0)
    text, sample = pairs(SOURCES * 100, TARGETS * 100), pairs(SOURCES[2:] * 20, TARGETS[2:] * 20)
    ranked = np.argsort(-curriculum.likeness(text, sample, np.zeros(300, int)), kind="stable")
    batches = curriculum.plan(in_units(WholeWords.learn([text.target]), text.take(ranked)), epochs=2, seed=0)
    seen = np.bincount(ranked[np.concatenate(batches)] % 3)
    assert seen[:2].tolist() == [100, 100]
    assert seen[2] > 180


def test_neighbours_and_analogies():
    vectors = np.array([[1, 0, 1, 0], [1, 0, 0, 1], [0, 2, 1, 0], [0, 2, 0, 1], [0, 2, 1.1, 0]])
    space = Embeddings(["year", "years", "Day", "days", "date"], vectors)
    assert [word for word, _ in space.neighbours("day", 2)] == ["date", "days"]
    assert space.analogy("year", "years", "Day", 1)[0][0] == "days"
    with pytest.raises(UserError, match="'week' has no embedding"):
        space.neighbours("week", 2)


@pytest.mark.parametrize("typed", ["LSTM", ["lstm"], {"Lstm": None}, {"lstm": {"Kind": "LSTM"}}])
def test_a_model_may_be_named_as_users_type_it(typed):
    assert Neural(models=typed) == Neural(models={"lstm": {"kind": "lstm"}})


def test_a_name_must_do_for_a_folder():
    with pytest.raises(ValueError, match="no name for a model"):
        Neural(models={"../x": {"kind": "lstm"}})
