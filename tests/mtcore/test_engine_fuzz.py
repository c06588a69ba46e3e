"""A damaged file is refused with a UserError, or else gives something that works."""

import gzip
from contextlib import suppress
from importlib.resources import files
from itertools import chain, islice, repeat

import numpy as np
import pytest

from mtcore.align import saved, unsupervised
from mtcore.align.files import read_text
from mtcore.align.gold import read_gold, score_file
from mtcore.align.matrix import draw_files
from mtcore.align.text import Words
from mtcore.base.arrays import Ragged
from mtcore.base.errors import UserError
from mtcore.grammar.adoption import in_our_words
from mtcore.grammar.constraints.description import load_constraints
from mtcore.grammar.constraints.words import Text, mark
from mtcore.grammar.moses import read_table
from mtcore.lm.arpa import read_arpa
from mtcore.lm.model import score_sentences
from mtcore.pipeline.config import Config
from mtcore.pipeline.model import Model
from mtcore.syntax.dependencies import ROOT, Parse, Role
from mtcore.syntax.parsed import ParsedText
from mtcore.text.vocabulary import RESERVED, Vocabulary
from tests.fuzzing import mutants

ARPA = rb"""\data\
ngram 1=5
ngram 2=3
ngram 3=1

\1-grams:
-1.5 <unk>
-99 <s> -0.5
-0.7 </s>
-0.6 a -0.25
-0.8 b -0.1

\2-grams:
-0.2 <s> a -0.3
-0.4 a b
-0.3 b </s>

\3-grams:
-0.1 <s> a b

\end\
"""
TABLE = b"""[X][NP] hat [X][VBN] [X] ||| [X][NP] has [X][VBN] [S] ||| 0.5 0.25 ||| 0-0 1-1 2-2 ||| 4 8 2
das Haus [X] ||| the house [NP] ||| 0.5 1e-3 ||| 0-0 1-1 ||| 3 3 3
&quot; ja &quot; ||| &quot; yes &quot; ||| 1 0 ||| 1-1
"""
PAIRS = b"das Haus ist klein ||| the house is small\n\nein Buch ||| a book\n"
LINKS = b"0-0 1-1 2?2 3-3:0.98\n\n0p0 1-1\n"


def use_arpa(path):
    model = read_arpa(path).for_words([*RESERVED, "a", "b", "c"])
    assert np.isfinite(score_sentences(model, Ragged.of([[3, 4], [4, 3, 5, 3], []]))).all()


def use_table(path):
    vocabulary = Vocabulary()
    table = in_our_words(read_table(path), [lambda words: vocabulary.add_all(map(str.split, words))] * 2)
    assert np.isfinite(table.scores).all()
    assert (table.counts > 0).all()
    for side in ("source", "target"):
        assert (table.links.values[side] < getattr(table, side).lengths[table.links.row_numbers]).all()


def use_links(path):
    pairs, good = path.with_name("pairs"), path.with_name("good")
    with suppress(UserError):
        assert 0 <= score_file(good, path, None).aer <= 100
    with suppress(UserError):
        draw_files(pairs, None, good, path, [1, 3], 40)
    assert read_gold(path, read_text(pairs, None)).possible.size == 3


def use_pairs(path):
    source, target = read_text(path, None)
    assert source.ids.size == target.ids.size
    draw_files(path, None, path.with_name("good"), None, [1], 40)


def use_constraints(path):
    roles = [
        Role("DET", "ART", "nk", "Case=Nom"),
        Role("NOUN", "NN", "sb", "Number=Sing"),
        Role("VERB", "VB", "ROOT", ""),
    ]
    text = Text(ParsedText.of([Parse([1, 2, ROOT], roles)]), np.arange(3), ["der", "Zug", "is"])
    for constraint in load_constraints(path).values():
        assert len(mark(constraint, text).terms) == 3


def use_config(path):
    config = Config.load(path)
    assert Config.model_validate(config.model_dump()) == config
    for section in (config.text, config.grammar, config.lm, config.search, config.tune):
        assert all(value < 2**31 for _, value in section if isinstance(value, int | float))


@pytest.mark.parametrize(
    ("use", "content", "count"),
    [
        (use_arpa, ARPA, 300),
        (use_table, TABLE, 300),
        (use_links, LINKS, 100),
        (use_pairs, PAIRS, 100),
        (use_constraints, (files("mtcore.grammar.constraints") / "en.yaml").read_bytes(), 40),
        (use_config, Config().to_yaml().encode(), 40),
    ],
    ids=lambda it: getattr(it, "__name__", ""),
)
def test_a_mutant_is_refused_or_works(tmp_path, use, content, count):
    for name, text in (("pairs", PAIRS), ("good", LINKS), ("file", content)):
        (tmp_path / name).write_bytes(text)
    use(path := tmp_path / "file")
    for mutant in mutants(content, count):
        path.write_bytes(mutant)
        with suppress(UserError):
            use(path)


def test_a_saved_aligner_with_any_file_changed_is_refused_or_links_as_before(tmp_path):
    text = [Words.of(map(str.split, side)) for side in (["das Haus", "das Buch"], ["the house", "the book"])]
    aligner = unsupervised.train(*text)
    saved.save(aligner, folder := tmp_path / "aligner")
    for path in sorted(folder.iterdir()):
        whole = path.read_bytes()
        for mutant in mutants(whole[:2000], 100 if path.name == "aligner.json" else 5):
            path.write_bytes(mutant + whole[2000:])
            with suppress(UserError):
                assert np.array_equal(saved.load(folder).links(*text).values, aligner.links(*text).values)
        path.write_bytes(whole)


def test_a_model_with_a_changed_manifest_is_refused_or_the_same(small):
    model = small()
    path = model.folder / "model.json"
    for mutant in mutants(path.read_bytes().replace(b"\n", b""), 150):
        path.write_bytes(mutant)
        with suppress(UserError):
            opened = Model.open(model.folder)
            assert (opened.stages, Config.of(opened)) == (model.stages, Config.of(model))


@pytest.mark.parametrize(
    ("read", "start", "endless", "message"),
    [
        (read_arpa, [], "Some prose.", r"no \\data\\ at its start"),
        (read_arpa, ["\\data\\"], "ngram 1=1", "give from 1 to 10"),
        (read_arpa, ["\\data\\", "ngram 1=2000000000"], "\\1-grams:", "the limit is 1,000,000,000"),
        (read_arpa, ["\\data\\", "ngram 1=2", "\\1-grams:"], "-1 </s>", "line 6: more 1-grams than"),
        (read_table, [], "a ||| b ||| " + "0.5 " * 101, "line 1: 101 scores, and the limit is 100"),
    ],
)
def test_a_file_past_a_limit_is_refused_before_its_end(tmp_path, read, start, endless, message):
    lines = islice(chain(start, repeat(endless)), 20_000)
    (tmp_path / "file.gz").write_bytes(gzip.compress("\n".join(lines).encode() + b"\n\xff", 1))
    with pytest.raises(UserError, match=message):
        read(tmp_path / "file.gz")
