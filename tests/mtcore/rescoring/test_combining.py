import numpy as np
import pytest
from scipy.optimize import approx_fprime

from mtcore.base.errors import UserError
from mtcore.rescore.combining import LENGTH, SCORE, Combiner, stack
from mtcore.rescore.risk import Tuning, fit, risk, tune


def lists(quality, seed=0, size=150):
    """Lists with two features on far-apart scales, of which `quality` makes the matches."""
    random, tables, statistics = np.random.default_rng(seed), [], []
    for _ in range(size):
        x, y, score = random.normal(size=(3, 20))
        tables.append(
            {SCORE: np.sort(score)[::-1], LENGTH: np.full(20, 20), "x": 1000 * x + 5e4, "y": y / 1000}
        )
        matches = np.round(10 + 8 * np.tanh(quality(x, y) / 2))
        statistics.append(np.column_stack([*np.full((2, 20), 20), *[matches] * 4, *np.full((4, 20), 20)]))
    return tables, [rows.astype(np.float32) for rows in statistics]


def mean_matches(combiner, tables, statistics):
    choices = [combiner(stack(table, combiner.names)).argmax() for table in tables]
    return np.mean([rows[choice, 2] for rows, choice in zip(statistics, choices, strict=True)])


def test_the_gradient_is_right():
    tuning, random = Tuning.of(*lists(np.add, size=5), []), np.random.default_rng(0)
    values = tuning.values._replace(values=random.normal(size=(100, 4)))
    statistics = tuning.statistics + random.random(tuning.statistics.shape)
    point, usual, prices = random.random((3, 4 + 6 * 2))
    slopes = sum(
        approx_fprime(point, lambda it: risk(it, values, statistics, usual, prices)[0], step) / 2
        for step in (0.01, -0.01)
    )
    assert risk(point, values, statistics, usual, prices)[1] == pytest.approx(slopes, abs=0.01)


def test_linear_weights_are_found_at_any_scale_and_preferred_when_they_do():
    tuned = tune(Tuning.of(*lists(np.subtract), []), ["linear", "network"], 0)
    weights = dict(zip(tuned.combiner.names, tuned.combiner.weights, strict=True))
    assert (tuned.kind, tuned.after > tuned.before + 25) == ("linear", True)
    assert weights["x"] * 1e6 / weights["y"] == pytest.approx(-1, abs=0.15)


def test_the_network_is_chosen_for_exclusive_or(tmp_path):
    def quality(x, y):
        return 3 * np.sign(x * y)

    dev, test = Tuning.of(*lists(quality), []), lists(quality, seed=1)
    tuned = tune(dev, ["linear", "network"], 0)
    tuned.combiner.save(tmp_path / "weights.json")
    assert tuned.kind == "network"
    network, linear = Combiner.load(tmp_path / "weights.json"), fit(dev, "linear", 0)
    assert mean_matches(network, *test) > mean_matches(linear, *test) + 0.5


def test_a_seed_gives_one_result_and_another_seed_another():
    dev = Tuning.of(*lists(np.add, size=30), [])
    first, again, other = (fit(dev, "linear", seed).weights.tolist() for seed in (0, 0, 1))
    assert first == again != other


@pytest.mark.parametrize(
    "text", ["", "[]", '{"weights": {"x": 1}}', '{"weights": {"system score": NaN}}', '{"weights": 3}']
)
def test_other_files_are_not_taken_for_weights(tmp_path, text):
    (tmp_path / "weights.json").write_text(text)
    with pytest.raises(UserError, match="not weights"):
        Combiner.load(tmp_path / "weights.json")
