import random
from itertools import zip_longest

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.metrics.lib_ter import translation_edit_rate

from mtcore.text.lines import read_lines
from workbench.analysis.metrics import Metrics
from workbench.analysis.ter import count_edits

PIECES = [*"ab AB 1.,-'猫\n\t\xa0", "&amp;", "&quot;", "<skipped>", "'s", " the ", " cat "]
texts = st.lists(st.sampled_from(PIECES), max_size=14).map("".join)
pairs = st.lists(st.tuples(texts, st.lists(texts, min_size=1, max_size=3).map(tuple)), min_size=1, max_size=6)


def assert_equal_to_sacrebleu(metric, definition, pairs):
    outputs, references = zip(*pairs, strict=True)
    expected = definition._extract_corpus_statistics(outputs, list(zip_longest(*references)))
    found = metric.compute(pairs)
    assert found.tolist() == expected
    scores = [definition._compute_score_from_stats(row).score for row in expected]
    assert metric.score(found) == pytest.approx(scores)
    assert metric.score(found.sum(axis=0)) == pytest.approx(definition._aggregate_and_compute(expected).score)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_statistics_and_scores_are_sacrebleus(make_study, language):
    metrics, split = Metrics(make_study(lang=f"de-{language}")), language == "zh"
    definitions = {
        "bleu": BLEU(trg_lang=language),
        "chrf": CHRF(),
        "ter": TER(normalized=split, asian_support=split),
        "hter": TER(case_sensitive=True, normalized=split, asian_support=split),
    }

    @settings(max_examples=80)
    @given(pairs)
    def check(pairs):
        for name, definition in definitions.items():
            assert_equal_to_sacrebleu(metrics[name], definition, pairs)

    check()


def test_edits_are_sacrebleus_inside_and_outside_its_band():
    rng = random.Random(1)
    for size in [4, 8, 15] * 50 + [70] * 6:
        output, reference = (rng.choices(range(size), k=rng.randrange(size)) for _ in range(2))
        assert count_edits(output, reference) == translation_edit_rate(output, reference)[0]
    words = list(range(60))
    for size in (11, 12, 30):  # No shift can help these.
        for output in (words[size:], [-1] * size + words, [-1] * size + words[size:]):
            assert count_edits(output, words) == translation_edit_rate(output, words)[0]
    for output, reference in [(words[30:] + words[:30], words), (words[:20], words), (words, words[45:])]:
        assert count_edits(output, reference) == translation_edit_rate(output, reference)[0]


def test_ter_of_a_very_long_segment_does_without_sacrebleu(monkeypatch):
    monkeypatch.delattr("workbench.analysis.ter.translation_edit_rate")
    words = list(range(2000))
    assert count_edits(words[100:], words) == 100


def test_real_systems_with_two_references(study, data):
    folder = data / "systems" / "wmt22.de-en"
    output, *references = (read_lines(folder / f"{name}.en") for name in ("hyp.LT22", "ref.A", "ref.B"))
    pairs = list(zip(output, zip(*references, strict=True), strict=True))
    metrics = Metrics(study)
    assert_equal_to_sacrebleu(metrics["bleu"], BLEU(), pairs[::3])
    assert_equal_to_sacrebleu(metrics["chrf"], CHRF(), pairs[::3])
    assert_equal_to_sacrebleu(metrics["ter"], TER(), pairs[::20])


def test_stored_statistics_follow_their_texts(study):
    metrics = Metrics(study)
    pairs = [(f"a b {number % 7}", ("a b 3",)) for number in range(600)]
    for name in ("bleu", "hter"):
        for chosen in (pairs, pairs, [*pairs[:300], ("c", ("d",)), *pairs[300:]]):
            assert np.array_equal(metrics.statistics(name, chosen), metrics[name].compute(chosen))
