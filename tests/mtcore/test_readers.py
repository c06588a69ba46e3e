"""The readers of mtcore.text and mtcore.syntax, on files as people save them and on damaged ones."""

import gzip

import pytest

from mtcore.base.errors import UserError
from mtcore.pipeline.config import Config
from mtcore.syntax.brackets import binary_tree, read_brackets
from mtcore.syntax.constituents import build_tree
from mtcore.syntax.dependencies import Parse, project
from mtcore.syntax.treebanks import read_trees
from mtcore.syntax.trees import flatten
from mtcore.text.escapes import joined, unescape
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from mtcore.text.nbest import read_nbest
from mtcore.text.tokens import Tokenizer
from mtcore.text.word_lists import read_dictionary, read_word_list
from tests.fuzzing import mutants

LANGUAGES = LanguagePair("de", "en")
LINES = ["Er geht zum Zoo-Tor.", "(Ja)"]
BRACKETS = """(ROOT (S (NP-SBJ (PPER Er)) (VP (V geht) (-NONE- *)
  (PP (APPRART zum) (NN Zoo-Tor))) (. .)))
( (X (-LRB- -LRB-) (PTKANT Ja) (-RRB- -RRB-)))
"""
CONLLU = """# text = Er geht zum Zoo-Tor.
1 Er er PRON PPER Case=Nom 2 nsubj _ _
2 geht gehen VERB VVFIN _ 0 root _ _
3-4 zum _ _ _ _ _ _ _ _
3 zu zu ADP APPR _ 5 case _ _
4 dem der DET ART _ 5 det _ _
5 Zoo-Tor Tor NOUN NN _ 2 obl _ _
5.1 geht _ _ _ _ _ _ _ _
6 . . PUNCT $. _ 2 punct _ _

1 ( ( PUNCT _ _ 2 punct _ _
2 Ja ja PART _ _ 0 root _ _
3 ) ) PUNCT _ _ 2 punct _ _
""".replace(" ", "\t")
TOKENIZE = Tokenizer("de")


def trees(path):
    """As far as training takes them."""
    for line, (spans, structure) in zip(LINES, read_trees(path, LINES), strict=True):
        tokens = TOKENIZE(line)
        if isinstance(structure, Parse):
            structure = build_tree(project(structure, [end for _, end in spans], tokens), fine_tags=False)
        elif structure:
            structure = binary_tree(structure, [start for start, _ in spans], [it.start for it in tokens])
        flatten([structure])


FILES = {
    "lines": (read_lines, "\ufeffEins\r\n\nZwei\n"),
    "lines.gz": (read_lines, gzip.compress(b"Eins\nZwei\n" * 9, mtime=0)),
    "lines.zst": (read_lines, bytes.fromhex("28b52ffd2005290000") + b"Eins\n"),
    "nbest": (read_nbest, "0 ||| a |0-1| b ||| LM0= -1 -2 w: 3 p=4 ||| -1.5 ||| 0-0\n1|||c|||1 2|||0\n"),
    "brackets": (trees, BRACKETS),
    "conllu": (trees, CONLLU),
    "words": (lambda it: read_word_list(it, LANGUAGES), 'Ours\nen;de\n"house; home";Haus\n# x\ndoor;Tür\n'),
    "config": (Config.load, "align: &a\n  # As it is\nlm: {order: 3}\ntune: *a\n"),
}


@pytest.mark.parametrize("name", FILES)
def test_a_damaged_file_is_read_or_refused_by_name(name, tmp_path):
    path, (read, content) = tmp_path / name, FILES[name]
    path.write_bytes(content := content if isinstance(content, bytes) else content.encode())
    read(path)
    refusals = []
    for mutant in mutants(content, 150):
        path.write_bytes(mutant)
        try:
            read(path)
        except UserError as error:
            refusals.append(str(error))
    assert refusals and all(it.startswith(str(path)) for it in refusals)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("brackets", "(S " * 10**5 + "x" + ")" * 10**5, "nest over 1,000 deep"),
        ("conllu", CONLLU.replace("3-4", "3-99999"), "line 4: 3-99999 is no range"),
        ("config", "lm: {order: 3}\nlm: {order: 4}", "line 2: .*'lm' is given twice"),
        ("config", "lm: {order: 2027-13-01}", "not YAML"),
        ("config", "lm: &a {<<: *a}", "with its aliases"),
        ("words", "Platte\tdisk\nhard disk\n", "line 2: a row needs a term and its translation"),
        ("words", "de,fr\nHaus,maison\n", "line 1: the header has no column for en"),
    ],
    ids=lambda it: it[:20],
)
def test_the_cause_is_named(name, content, cause, tmp_path):
    (path := tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=cause):
        FILES[name][0](path)


@pytest.mark.parametrize(
    "text",
    [
        '\ufeff"Haus"\t"house"\t0.9\r\n\r\nEnglisch ||| German\nleer\t\n',
        "Haus house\nEnglisch  German\n",
        "Our words;;\nNote;Target;Source\nold;house;Haus\n;;\n;German;Englisch\n",
        '# ours\nEN-us, DE\n"house", Haus\nGerman, Englisch',
    ],
)
def test_a_word_list_reads_the_same_however_it_was_saved(text, tmp_path):
    (path := tmp_path / "words").write_bytes(text.encode())
    assert read_dictionary(path, LANGUAGES) == [("Haus", "house"), ("Englisch", "German")]


def test_only_the_escapes_of_moses_are_undone():
    assert unescape("?a=1&copy=2&amp;lt;") == "?a=1&copy=2&lt;"
    assert joined("&bra; we@@ ll @-@ known &apos;s &#124;") == "[ well-known 's |"


def test_an_nbest_list_loses_its_trace(tmp_path):
    (path := tmp_path / "nbest").write_text("0 ||| it |0-0| &apos;s |1-2,wa=0-0| ||| lm= 1 ||| 2\n")
    assert read_nbest(path)[0][0].plain == "it's"


def test_the_tag_of_a_bracket_is_no_function_tag():
    tree, _ = read_brackets("(PRN-1 (-LRB- -LRB-) (NP=2 x))")
    assert [it.label for it in tree.post_order()] == ["-LRB-", "NP", "PRN"]
