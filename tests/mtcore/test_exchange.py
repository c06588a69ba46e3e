"""ARPA models, Moses tables, links and trees, in and out."""

import math
import random

import numpy as np
import pytest

from mtcore.base.arrays import Ragged
from mtcore.base.errors import UserError
from mtcore.grammar.moses import read_table
from mtcore.grammar.table import BuiltIn
from mtcore.lm.arpa import arpa_lines, read_arpa
from mtcore.lm.estimate import estimate
from mtcore.lm.model import score_sentences
from mtcore.pipeline import export, training
from mtcore.pipeline.config import Config
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.translator import Translator
from mtcore.syntax.brackets import binary_tree
from mtcore.syntax.dependencies import ROOT, project
from mtcore.syntax.treebanks import read_trees
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines, write_lines
from mtcore.text.tokens import Tokenizer
from mtcore.text.vocabulary import RESERVED

WORDS = [*RESERVED, "a", "b", "|", "“"]


def written(path, lines):
    write_lines(path, lines)
    return path


def backed_off(table, ngram):
    """The definition of the format."""
    if ngram in table:
        return table[ngram][0]
    return table.get(ngram[:-1], (0, 0))[1] + backed_off(table, ngram[1:])


def random_text(rng, size):
    return [rng.choices(range(3, len(WORDS)), k=rng.randint(1, 7)) for _ in range(size)]


@pytest.mark.parametrize("order", [2, 3, 5])
def test_an_exported_model_scores_the_same(tmp_path, order):
    rng = random.Random(order)
    model = estimate(Ragged.of(random_text(rng, 40)), np.arange(len(WORDS)), order)
    back = read_arpa(written(tmp_path / "lm.gz", arpa_lines(model, WORDS))).for_words(WORDS)
    text = Ragged.of([*random_text(rng, 30), [0, 3]])
    assert score_sentences(back, text) == pytest.approx(score_sentences(model, text), abs=1e-4)


@pytest.mark.parametrize("seed", range(12))
def test_a_model_pruned_at_random_scores_as_the_format_defines(tmp_path, seed):
    rng, order = random.Random(seed), 1 + seed % 4
    names = [*RESERVED, "a", "b", "&#124;", "&quot;"]
    padded = [["<s>", *(names[word] for word in words), "</s>"] for words in random_text(rng, 30)]
    ngrams = {
        tuple(row[at : at + n]) for row in padded for n in range(2, order + 1) for at in range(len(row))
    }
    ngrams = [(name,) for name in names] + [it for it in sorted(ngrams) if len(it) > 1 and rng.random() < 0.4]
    table = {it: (-rng.uniform(0, 3), -rng.random() * (len(it) < order)) for it in ngrams}
    levels = [[it for it in table if len(it) == n] for n in range(1, order + 1)]
    lines = ["A title", "\\data\\", *(f"ngram {n}={len(it)}" for n, it in enumerate(levels, 1))]
    for n, level in enumerate(levels, 1):
        lines += [
            "",
            f"\\{n}-grams:",
            *(f"{table[it][0]} {' '.join(it)} {table[it][1] or ''}" for it in level),
        ]
    model = read_arpa(written(tmp_path / "lm", [*lines, "\\end\\"])).for_words(WORDS)
    text = random_text(rng, 30)
    rows = [("<s>", *(names[word] for word in words), "</s>") for words in text]
    expected = [sum(backed_off(table, row[:end][-order:]) for end in range(2, len(row) + 1)) for row in rows]
    assert score_sentences(model, Ragged.of(text)) / math.log(10) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_arpa, "mmap lm version 5\n\0", "ARPA text, not binary"),
        (read_arpa, "iARPA\n\\data\\\nngram 1=1\n\\1-grams:\n-1 </s>\n\\end\\", "not binary or iARPA"),
        (read_arpa, "\\data\\\nngram 1=2\n\\1-grams:\n-1 </s>", "cut short"),
        (read_arpa, "\\data\\\nngram 1=1\n\\1-grams:\n0.5 </s>", "line 4: not a log probability"),
        (
            read_arpa,
            "\\data\\\nngram 1=1\nngram 2=1\n\\1-grams:\n-1 </s>\n\\2-grams:\n-1 a </s>",
            "'a' is not among",
        ),
        (read_table, "a\tb\t0.5", "line 1: not a rule"),
        (read_table, "a ||| b ||| -0.5", "not their logarithms"),
        (read_table, "a ||| b ||| 0.5\nc ||| d ||| 0.5 1", "line 2: 2 scores"),
        (read_table, "a ||| b ||| 0.5 ||| 0-1", "outside the rule"),
        (read_table, "a [X][X] [X] ||| b [X][X] [X] ||| 0.5 ||| 0-0", "each slot needs one link"),
        (read_table, "a [X] [X] ||| b [NP] [S] ||| 0.5 ||| 0-0 1-1", "a source and a target label"),
        (read_table, "", "holds no rule"),
    ],
)
def test_faulty_files_are_refused(tmp_path, read, text, message):
    with pytest.raises(UserError, match=message):
        read(written(tmp_path / "file", [text]))


def test_the_unknown_word_may_be_in_capitals(tmp_path):
    text = r"\data\,ngram 1=2,ngram 2=1,\1-grams:,-1 </s>,-2 <UNK>,\2-grams:,-0.5 <UNK> </s>,\end\ "
    model = read_arpa(written(tmp_path / "lm", text.split(","))).for_words(WORDS)
    assert score_sentences(model, Ragged.of([[3]])) / math.log(10) == pytest.approx([-2.5])


def test_an_apostrophe_is_exported_as_moses_writes_it():
    model = estimate(Ragged.of([[3]]), np.arange(4), 2)
    assert any(line.endswith("\t&apos;s </s>") for line in arpa_lines(model, [*RESERVED, "'s"]))


def test_a_tables_words_are_cut_as_moses_cuts_them(tmp_path):
    rule = "5\xa0km [X][NP] weit|ADJD [X] |||\t[X][NP] | &#124; [S] ||| 1 ||| 1-0"
    table, words, *_ = read_table(written(tmp_path / "table", [rule]))
    assert (words, table.source.values.tolist()) == (["5\xa0km", "weit", "|", "|"], [0, -1, 1])


def conllu(*rows):
    return [
        "\t".join(
            [*row.split()[:2], "_", "VERB" if "root" in row else "NOUN", "_", "_", *row.split()[2:], "_", "_"]
        )
        for row in rows
    ]


def test_bracketed_trees_are_found_in_raw_text_and_made_binary(tmp_path):
    tree = """( (S (NP-SBJ (DT The) (JJ well-known) (NN man)) (VP (VBD said) (NP (-NONE- *T*))
        (`` ``) (UH no) ('' '')) (. .)) )"""
    lines = ["The well-known man said “no”.", "", "Unparsed"]
    first, empty, failed = read_trees(written(tmp_path / "trees", [tree, "", "(())"]), lines)
    assert empty.structure is failed.structure is None
    starts = [token.start for token in Tokenizer("en")(lines[0])]
    nodes = binary_tree(first.structure, [start for start, _ in first.spans], starts).post_order()
    assert [node[:4] for node in nodes if node.end - node.start > 1] == [
        ("JJ", 1, 4, 3),
        ("NP'", 1, 5, 4),
        ("NP", 0, 5, 4),
        ("VP'", 5, 7, 5),
        ("VP'", 5, 8, 5),
        ("VP", 5, 9, 5),
        ("S'", 5, 10, 5),
        ("S", 0, 10, 5),
    ]


def test_conllu_words_are_carried_to_our_tokens(tmp_path):
    rows = conllu(
        "1 Geh 0 root", "2-3 zum _ _", "2 zu 4 case", "3 dem 4 det", "3.1 _ _ _", "4 S-Bahnhof 1 obl"
    )
    (given,) = read_trees(written(tmp_path / "trees", ["# text", *rows]), [line := "Geh zum S-Bahnhof"])
    parse = project(given.structure, [end for _, end in given.spans], Tokenizer("de")(line))
    assert parse.heads == [ROOT, 4, 4, 4, 0]
    assert [role.relation for role in parse.roles] == ["ROOT", "case", "compound", "compound", "obl"]


@pytest.mark.parametrize(
    ("line", "rows", "heads", "relations"),
    [
        ("I'm in", "1-2 I'm _ _, 1 I 3 nsubj, 2 'm 3 cop, 3 in 0 root", [2, 2, ROOT], "nsubj cop ROOT"),
        ("I dunno", "1 I 3 nsubj, 2-3 dunno _ _, 2 don't 3 aux, 3 know 0 root", [1, ROOT], "nsubj ROOT"),
    ],
)
def test_each_word_of_a_multiword_token_counts(tmp_path, line, rows, heads, relations):
    (given,) = read_trees(written(tmp_path / "trees", conllu(*rows.split(", "))), [line])
    parse = project(given.structure, [end for _, end in given.spans], Tokenizer("en")(line))
    assert (parse.heads, [role.relation for role in parse.roles]) == (heads, relations.split())


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["(S (A a) (B c))"], "has 'c' where line 1"),
        (["(S (A a))"], "ends before line 1"),
        (["(S (A a) (B b)"], "never closed"),
        (["(S (A a) b)"], "has no tag"),
        (["(A a)", "(B b)"], "2 trees for 1 sentences"),
        (conllu("1 a 2 x", "2 b 1 x"), "make no tree"),
        (conllu("1-2 ab _ _", "1 a 0 root", "2-3 bc _ _", "2 b 1 x", "3 c 1 x"), "2-3 is no range"),
        (["1\t\t_\tX\t_\t_\t0\troot"], "10 CoNLL-U fields"),
        (["a b"], "neither a tree in brackets"),
    ],
)
def test_faulty_trees_are_refused(tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        read_trees(written(tmp_path / "trees", rows), ["a b"])


@pytest.fixture
def train(tmp_path):
    write_lines(tmp_path / "text.de", ["er hat Brot gegessen", "", "sie hat Milch getrunken"])
    write_lines(tmp_path / "text.en", ["he has eaten bread", "", "she has drunk milk"])
    config = Config.model_validate({"tune": {"rounds": 0}, "rescore": {"enabled": False}})

    def run(**files):
        text = tmp_path / "text"
        return Parts(
            training.train(tmp_path / "model", LanguagePair("de", "en"), [text], text, config, **files)
        )

    return run


def translate(parts, line):
    return next(Translator(parts.model).translate([line]))


@pytest.mark.parametrize("kind", ["brackets", "conllu"])
def test_rules_come_from_a_users_links_and_trees_and_return_from_a_table(train, tmp_path, kind):
    trees = []
    for who, verb, what in (("he", "eaten", "bread"), ("she", "drunk", "milk")):
        rows = [*conllu(f"1 {who} 3 nsubj", "2 has 3 aux", f"3 {verb} 0 root", f"4 {what} 3 obj"), ""]
        trees += rows if kind == "conllu" else [f"(S (WHO {who}) (VP (V has) (V {verb}) (WHAT {what})))"]
    links = written(tmp_path / "links", ["0-0 1-1 2-3 3-2", "", "0-0 1-1 2-3 3-2"])
    own = train(links=[links], trees=[written(tmp_path / "trees", trees)])
    assert ("WHO" in own.grammar.labels, "constraints" in own.model.stages) == (
        kind != "conllu",
        kind == "conllu",
    )
    table = written(tmp_path / "table", export.rule_table(own))
    if kind == "brackets":
        rule = "[X][WHAT] gegessen [X] ||| eaten [X][WHAT] [VP] ||| "
        assert not any(line.startswith(rule) for line in read_lines(table))  # No constituent.
        rule = "hat [X][WHAT] gegessen [X] ||| has eaten [X][WHAT] [VP] ||| "
        assert [it.split(" ||| ")[3:] for it in read_lines(table) if it.startswith(rule)] == [
            ["0-0 1-2 2-1", "1 1 1"]
        ]

    again = train(rules=table, arpa=[written(tmp_path / "lm", export.language_model(own))])
    first, second = (parts.grammar.rules for parts in (own, again))
    columns = len(export.column_weights(own))
    assert sorted(second.ids) == sorted(first.ids)
    assert second.features[np.argsort(second.ids), :columns][
        second.ids[np.argsort(second.ids)] >= len(BuiltIn)
    ] == (
        pytest.approx(
            first.features[np.argsort(first.ids), :columns][np.sort(first.ids) >= len(BuiltIn)], abs=1e-2
        )
    )
    ours, theirs = (translate(parts, "er hat Milch getrunken") for parts in (own, again))
    assert (ours.text, ours.links) == (theirs.text, theirs.links)
    assert ours.text == "he has drunk milk"
    assert theirs.features["user model 1"] == pytest.approx(theirs.features["language model"], abs=1e-3)


def test_a_phrase_table_in_moses_spelling_translates_raw_text(train, tmp_path):
    rules = [
        "&quot; ||| &quot; ||| 1",
        "brot ||| loaf ||| 0.9 ||| 0-0",
        "E-Mail ||| R &amp; D ||| 0.5 ||| 0-0 0-2",
    ]
    parts = train(rules=written(tmp_path / "table.gz", [*rules, "<s> ||| <s> ||| 1"]))
    assert parts.config.grammar.kind == "phrase"
    assert [translate(parts, line).pieces[0].words for line in ("„Brot“", "E-Mail")] == [
        ["“", "loaf", "”"],
        ["R", "&", "D"],
    ]


def test_export_writes_files_and_spares_a_study(command, demo, tmp_path):
    done = command(
        "mtcore", "export", demo / "model", "--rules", tmp_path / "t.gz", "--arpa", tmp_path / "lm"
    )
    assert read_table(tmp_path / "t.gz").table.scores.shape[1] == len(done.stdout.splitlines())
    assert "train" in read_arpa(tmp_path / "lm").ids
    (tmp_path / "study").write_bytes(study := (demo / "demo.db").read_bytes())
    assert "is a study" in command("mtcore", "export", demo / "model", "--arpa", tmp_path / "study").stderr
    assert (tmp_path / "study").read_bytes() == study
