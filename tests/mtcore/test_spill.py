"""What is counted on disk, in blocks of a few records, equals what is counted in one piece."""

import random
import tracemalloc
from collections import Counter

import numpy as np
import pytest

from mtcore.base import spill
from mtcore.base.arrays import Ragged, offsets_of
from mtcore.base.spill import ArrayFile, RaggedFile, rows_in, runs, totals_by_key
from mtcore.decode.decoder import rank_rules
from mtcore.grammar import counting
from mtcore.lm.estimate import estimate
from mtcore.lm.model import score_words
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.ranking import excerpt_for, save_ranking
from mtcore.pipeline.translator import Translator
from mtcore.text.lines import read_lines


@pytest.mark.parametrize("seed", range(20))
def test_totals_equal_a_counter(seed, tmp_path, monkeypatch):
    rng = random.Random(seed)
    monkeypatch.setattr(spill, "BLOCK", rng.randint(1, 30))
    keys = [rng.getrandbits(64) - 2**63 for _ in range(rng.randint(1, 40))]
    blocks = [
        [(rng.choice(keys), rng.randint(0, 9)) for _ in range(rng.randint(0, 20))]
        for _ in range(rng.randint(0, 6))
    ]
    expected = Counter(key for block in blocks for key, count in block for _ in range(count))
    asked = [np.array(block, np.int64).reshape(-1, 2).T for block in blocks]
    found = [totals.tolist() for totals in totals_by_key(asked, sum(map(len, blocks)), tmp_path)]
    assert found == [[expected[key] for key, _ in block] for block in blocks]
    assert not any(tmp_path.iterdir())


def test_files_that_grow_are_plain_arrays(tmp_path):
    table, file = np.arange(3003).reshape(-1, 3), ArrayFile(tmp_path / "table.npy", np.int16, 3)
    assert file.mapped().shape == (0, 3)
    for part in np.split(table, [0, 9, 10, 999]):
        file.append(part)
    assert np.array_equal(np.load(file.path), table)

    rows, ragged = Ragged.of([[], [1, 2, 3], [], [4], [5, 6], []]), RaggedFile(tmp_path / "rows", np.int32)
    for run in runs(rows.offsets, 2):
        ragged.append(rows_in(rows, run))
    assert all(map(np.array_equal, ragged.mapped(), rows))


def zipf_text(words):
    random = np.random.default_rng(0)
    return Ragged((random.zipf(1.3, words) % 500 + 3).astype(np.int32), offsets_of([10] * (words // 10)))


@pytest.mark.parametrize("order", [2, 5])
def test_a_language_model_does_not_depend_on_the_block(order, monkeypatch):
    text, symbols = zipf_text(3000), np.arange(503)
    whole = estimate(rows_in(text, slice(0, 200)), symbols, order)
    monkeypatch.setattr(spill, "BLOCK", 150)
    pieced = estimate(rows_in(text, slice(0, 200)), symbols, order)
    assert len(pieced.ngrams) == len(whole.ngrams)
    assert np.array_equal(score_words(pieced, text), score_words(whole, text))


def test_n_grams_take_memory_only_for_their_index(monkeypatch):
    monkeypatch.setattr(spill, "BLOCK", 10_000)
    text = zipf_text(200_000)
    estimate(rows_in(text, slice(0, 9)), np.arange(503), 2)  # Loads the compiled code.
    tracemalloc.start()
    try:
        model = estimate(text, np.arange(503), 5)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 20 * len(model.ngrams)  # The index is built from 8 bytes of key, and takes 8 more.


def test_a_model_does_not_depend_on_the_block(small, samples, monkeypatch):
    for kind in ("syntax", "phrase"):
        whole = small(f"whole {kind}", grammar={"kind": kind})
        with monkeypatch.context() as patch:
            patch.setattr(spill, "BLOCK", 700)
            patch.setattr(counting, "_WORDS_PER_SHARD", 200)
            pieced = small(f"pieced {kind}", grammar={"kind": kind})
        for file in whole.path("grammar").iterdir():
            if "trie" not in file.name:  # Its nodes come in another order.
                assert file.read_bytes() == (pieced.path("grammar") / file.name).read_bytes(), file.name
        lines = read_lines(samples / "test.de")[:30]
        first, second = ([it.text for it in Translator(it).translate(lines)] for it in (whole, pieced))
        assert first == second


def test_rules_are_ranked_in_blocks_as_they_are_at_once(demo, samples, tmp_path, monkeypatch):
    parts = Parts(Model.open(demo / "model"))
    weights = parts.read_json("tune", "weights")
    expected = rank_rules(parts.grammar, parts.features, weights)
    monkeypatch.setattr(spill, "BLOCK", 1000)
    save_ranking(tmp_path / "ranked.npy", parts, weights, 2)
    found = np.load(tmp_path / "ranked.npy")
    assert found["estimate"] == pytest.approx(expected["estimate"], abs=1e-3)
    found, expected = (it[np.argsort(it["rule"])] for it in (found, expected))
    assert np.array_equal(found[["rule", "labels"]], expected[["rule", "labels"]])
    assert np.allclose(found["score"], expected["score"], atol=1e-3)


def test_an_excerpt_has_all_the_rules_that_its_sentences_need(demo, samples):
    parts = Parts(Model.open(demo / "model"))
    weights, size = parts.read_json("tune", "weights"), len(parts.grammar.rules.ids)
    for line in read_lines(samples / "dev.de")[:20]:
        sentence = parts.encoder.encode(line, parts.source_preparer(line)).sentence
        ranking = excerpt_for(parts, [sentence.words]).rank(weights)
        assert len(ranking.places) < size / 5
        found = parts.decoder_with(weights, ranking.spread(size)).decode(sentence, 20)
        assert found.scores == pytest.approx(parts.decoder.decode(sentence, 20).scores, abs=1e-3)
