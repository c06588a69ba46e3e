import numpy as np
import pytest
from sacrebleu.metrics import BLEU

from mtcore.base.arrays import Ragged
from mtcore.tune.bleu import bleu_statistics, corpus_bleu
from mtcore.tune.mira import Candidates, Pool, optimize


def test_bleu_equals_sacrebleu():
    rng = np.random.default_rng(0)
    outputs, references = ([rng.integers(4, size=rng.integers(low, 14)) for _ in range(80)] for low in (0, 3))
    pairs = zip(outputs, references, strict=True)
    ours = np.concatenate([bleu_statistics(Ragged.of([o]), r.astype(np.int32)) for o, r in pairs]).sum(axis=0)
    spelled = [[" ".join(map(str, words)) for words in side] for side in (outputs, references)]
    theirs = BLEU(tokenize="none").corpus_score(spelled[0], spelled[1:])
    assert ours.tolist() == [theirs.sys_len, theirs.ref_len, *theirs.counts, *theirs.totals]
    assert corpus_bleu(ours.astype(float)) == pytest.approx(theirs.score)


def test_mira_finds_the_features_that_predict_quality():
    rng = np.random.default_rng(0)
    lists = []
    for _ in range(200):
        reference = np.arange(20, dtype=np.int32)
        wrong = rng.random((30, 20)) < rng.random((30, 1)) * 0.6
        noise = rng.normal(size=30)
        # The first feature tells the number of errors only together with the second.
        features = np.column_stack([wrong.sum(axis=1) + 4 * noise, noise, rng.normal(size=30)]).astype(
            np.float32
        )
        lists.append(
            Candidates(features, bleu_statistics(Ragged.of(np.where(wrong, 99, reference)), reference))
        )
    pool = Pool.of(lists)
    weights = optimize(pool, np.array([0.1, 0, 0.1]), seed=0)
    assert weights / -weights[0] == pytest.approx([-1, 4, 0], abs=0.8)
    assert pool.bleu(weights) > pool.bleu(np.array([-1.0, 0, 0])) + 5


def test_merging_lists_drops_repeats_only():
    first = Candidates(np.array([[1, 2], [3, 4]], np.float32), np.zeros((2, 10), np.float32))
    second = Candidates(np.array([[3, 4], [4, 3]], np.float32), np.zeros((2, 10), np.float32))
    assert first.merged(second).features.tolist() == [[1, 2], [3, 4], [4, 3]]
