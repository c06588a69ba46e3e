import random
import unicodedata
from collections import Counter

import numpy as np
import pytest

from mtcore.align import text
from mtcore.align.counts import Pairs, Tally, count_of, tabulate
from mtcore.align.expectation import CANDIDATE
from mtcore.align.gold import read_gold
from mtcore.align.symmetrization import symmetrize
from mtcore.align.text import Words
from mtcore.align.unsupervised import Aligner, as_links, train
from mtcore.base.arrays import Ragged
from mtcore.base.errors import UserError
from mtcore.base.kernels import kernel
from mtcore.text.lines import read_lines
from mtcore.text.links import LINK


def rows(links):
    return [links.row(number).tolist() for number in range(links.size)]


@pytest.fixture(scope="module")
def planted():
    """Two scripts, so that spelling gives nothing away. The last word moves to second place, as a German
    verb does in English."""
    rng = random.Random(0)
    spellings = [
        ["".join(rng.choices(script, k=6)) for _ in range(300)] for script in ("abcdéfgh", "абвгдежз")
    ]
    sentences = [rng.sample(range(300), rng.randint(3, 20)) for _ in range(1500)]
    orders = [[0, len(words) - 1, *range(1, len(words) - 1)] for words in sentences]
    source = Words.of([spellings[0][word] for word in words] for words in sentences)
    target = Words.of(
        [spellings[1][words[i]] for i in order] for words, order in zip(sentences, orders, strict=True)
    )
    return source, target, [sorted((i, j) for j, i in enumerate(order)) for order in orders]


@pytest.fixture(scope="module")
def aligner(planted):
    return train(*planted[:2])


def test_planted_links_are_found_however_far_they_move(planted, aligner):
    source, target, expected = planted
    assert (
        np.mean([a == b for a, b in zip(rows(aligner.links(source, target)), expected, strict=True)]) > 0.98
    )


def test_threads_change_nothing(planted, monkeypatch):
    monkeypatch.setattr(text, "_PART", 10_000)
    one, three = (train(*planted[:2], jobs).posteriors(*planted[:2], jobs) for jobs in (1, 3))
    assert all(map(np.array_equal, one, three))


def test_a_saved_aligner_links_new_text_whatever_its_case_and_encoding(planted, aligner, tmp_path):
    source, target, _ = planted
    aligner.save(tmp_path)
    shouted = [unicodedata.normalize("NFD", word.upper()) for word in source.sentence(7)]
    new = Words.of([[], shouted, ["lone"]]), Words.of([["lone"], target.sentence(7), []])
    assert rows(Aligner.load(tmp_path).links(*new)) == [[], rows(aligner.links(source, target))[7], []]


def test_unknown_words_are_linked_by_their_spelling(aligner):
    links = aligner.links(Words.of([["Ljubljana", "Okonkwo"]]), Words.of([["Okonkwos", "Ljubljana"]]))
    assert rows(links) == [[(0, 1), (1, 0)]]


def test_posteriors_and_lexicons_have_a_cell_for_each_two_words(planted, aligner):
    source, target, expected = planted
    posteriors, lexicons = aligner.posteriors(source, target), aligner.lexicons(source, target)
    links = rows(aligner.links(source, target, 0.3))
    for number in range(20):
        cells = slice(*posteriors.offsets[number : number + 2])
        forward, backward, *chances = (
            values[cells].reshape(len(source.sentence(number)), -1)
            for values in (*posteriors[:2], *lexicons[:2])
        )
        assert forward.sum(axis=0).max() < 1.001 and backward.sum(axis=1).max() < 1.001
        assert [*map(tuple, np.argwhere(forward * backward > 0.3))] == links[number]
        for lexicon in chances:
            assert [*map(tuple, np.argwhere(lexicon > 0.5))] == expected[number] and lexicon.min() > 0


@pytest.mark.parametrize("sentences", [[], [[]], [["a"]], [["a"] * 300]])
def test_a_degenerate_corpus_gets_a_row_for_each_sentence(sentences):
    words = Words.of(sentences)
    aligner = train(words, words)
    assert aligner.links(words, words).size == len(sentences)
    assert np.isfinite(aligner.posteriors(words, words).forward).all()


@kernel
def look_up(table, source, target):
    return count_of(table.buckets, table.starts[source], table.starts[source + 1], target)


def test_counts_are_added_up_and_found_again():
    rng, tally, expected = np.random.default_rng(0), Tally(), Counter()
    for size in (0, 5, 2000, 300):
        # Multiples of 64 all want one bucket.
        pairs = Pairs(
            *rng.integers(1, [[4], [90]], (2, size), np.int32) * np.int32([[1], [64]]), np.ones(size, "f4")
        )
        tally.add(pairs)
        expected.update(zip(pairs.sources.tolist(), pairs.targets.tolist(), strict=True))
    table = tabulate(tally.pairs(), 5)
    for source in range(5):
        for target in range(0, 6400, 32):
            assert look_up(table, source, target) == expected[source, target]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("forward", "0-0 0-1 0-2 5-4 0-7"),
        ("reverse", "0-0 1-1 5-5 7-0"),
        ("intersection", "0-0"),
        ("union", "0-0 0-1 0-2 0-7 1-1 5-4 5-5 7-0"),
        ("grow-diag", "0-0 0-1 0-2 1-1"),
        ("grow-diag-final", "0-0 0-1 0-2 1-1 0-7 5-4 5-5 7-0"),
        ("grow-diag-final-and", "0-0 0-1 0-2 1-1 5-4"),
    ],
)
def test_symmetrizations(name, expected):
    forward, reverse = {(0, 0), (0, 1), (0, 2), (5, 4), (0, 7)}, {(0, 0), (1, 1), (5, 5), (7, 0)}
    row = [
        (*link, 0.3 + 0.6 * (link in forward), 0.3 + 0.6 * (link in reverse), 0)
        for link in sorted({*forward, *reverse, (1, 0)})
    ]
    links = sorted(tuple(map(int, link.split("-"))) for link in expected.split())
    assert rows(as_links(symmetrize(Ragged.of([row, [], row], CANDIDATE), name))) == [links, [], links]


@pytest.mark.parametrize("joined", [1, 21], ids=["sentences", "paragraphs"])
def test_error_rate_on_real_text(data, joined):
    prefix = data / "alignments/xl-wa/es-en"
    sides = [
        Words.of(
            line.split()
            for part in ("dev", "silver-train")
            for line in read_lines(data / f"{prefix}.{part}.{language}")
        )
        for language in ("es", "en")
    ]
    units = [Words(Ragged(ids.values, ids.offsets[::joined].copy()), words) for ids, words in sides]

    def in_running_text(links, text):
        places = (
            side.ids.offsets[links.row_numbers] + links.values[field]
            for side, field in zip(text, LINK.names, strict=True)
        )
        return set(zip(*places, strict=True))

    gold = read_gold(data / f"{prefix}.dev.align").sure
    found = in_running_text(train(*units).links(*units).take(np.arange(gold.size // joined)), units)
    expected = in_running_text(gold, sides)
    assert 1 - 2 * len(found & expected) / (len(found) + len(expected)) < 0.18


def test_texts_of_unequal_length_are_refused():
    with pytest.raises(UserError, match="1 source and 2 target sentences"):
        train(Words.of([["a"]]), Words.of([["b"], ["c"]]))
