import numpy as np
import pytest
from sacrebleu.metrics import TER
from sacrebleu.significance import PairedTest
from scipy import stats

from mtcore.base import bootstrap


def mean(sums):
    return sums[..., 0] / sums[..., 1]


def rows(values):
    return np.column_stack([values, np.ones(len(values))])


def test_student_quantiles():
    for freedom in [*range(1, 40), 1000]:
        assert bootstrap.student_quantile(freedom) == pytest.approx(stats.t.ppf(0.975, freedom), abs=0.01)


@pytest.mark.parametrize("documents", [6, 40])
def test_intervals_cover_and_false_alarms_are_rare_when_documents_differ(documents):
    rng, clusters = np.random.default_rng(0), np.repeat(np.arange(documents), 10)
    covered = alarms = 0
    for _ in range(600):
        old, new = (rows(rng.normal(size=documents)[clusters] + rng.normal(size=len(clusters))) for _ in "ab")
        low, high = bootstrap.interval(old, mean, clusters)
        covered += low < 0 < high
        alarms += bootstrap.paired_test(old, new, mean, clusters).p < 0.05
    assert 0.92 < covered / 600 < 0.98 and 0.02 < alarms / 600 < 0.08


def test_pooling_many_segments_keeps_the_width():
    low, high = bootstrap.interval(rows(np.sort(np.random.default_rng(0).normal(size=40_000))), mean)
    assert high - low == pytest.approx(2 * 1.96 / 200, rel=0.1)


def test_one_unit_or_no_difference_is_no_evidence():
    assert bootstrap.paired_test(rows([1]), rows([5]), mean) == (4, None, 1)
    assert bootstrap.paired_test(rows([1, 2]), rows([1, 2]), mean).p == 1


def test_sacrebleus_p_value():
    wrong = np.random.default_rng(3).integers(8, size=(2, 50))
    systems = [(str(at), ["x " * it + "a " * (7 - it) for it in row]) for at, row in enumerate(wrong)]
    _, results = PairedTest(systems, {"TER": TER()}, [["a " * 7] * 50], test_type="bs")()
    found = bootstrap.sacrebleu_p(rows(wrong[0]), rows(wrong[1]), mean)
    assert found == pytest.approx(results["TER"][1].p_value, abs=0.01)
