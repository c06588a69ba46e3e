import random

import pytest

from mtcore.base.progress import Progress
from mtcore.syntax.constituents import build_tree
from mtcore.syntax.dependencies import ROOT, Parse, Role, load_parser, parse_all
from mtcore.text.tokens import Tokenizer


def brackets(tree, words):
    return (
        f"({tree.label} {' '.join(brackets(child, words) for child in tree.children) or words[tree.start]})"
    )


@pytest.fixture(scope="module")
def parser():
    return load_parser("en", None, Progress())


def test_a_parsed_sentence_becomes_a_labelled_binary_tree(parser):
    line = "She will drink a cup of coffee."
    (parse,) = parse_all(parser, [line], Tokenizer("en"), jobs=1)
    assert brackets(build_tree(parse, fine_tags=True), [token.text for token in Tokenizer("en")(line)]) == (
        "(S. (S (NP (PRP She)) (VP (MD will) (VP-inf (VB drink) "
        "(NP (NP (DT a) (NN cup)) (PP (IN of) (NP (NN coffee))))))) (. .))"
    )


def test_parses_carry_over_to_tokens_that_spacy_cuts_otherwise(parser):
    lines = ["I cannot  pay 5km/h+tax, gonna see 中文字 at 10am.", "A. B! C?", "\u200bx"]
    for line, parse in zip(lines, parse_all(parser, lines, Tokenizer("en"), jobs=2), strict=True):
        tree = build_tree(parse, fine_tags=True)
        assert (tree.start, tree.end) == (0, len(Tokenizer("en")(line)))


def test_any_dependencies_give_a_binary_tree_over_the_words_in_order():
    rng = random.Random(0)
    roles = [Role(word_class, "T", "dep", "") for word_class in ("NOUN", "VERB", "ADP", "PUNCT")]
    for _ in range(300):
        order = rng.sample(range(size := rng.randint(1, 12)), size)
        heads = {word: rng.choice([ROOT, *order[:place] * 5]) for place, word in enumerate(order)}
        tree = build_tree(
            Parse([heads[word] for word in range(size)], rng.choices(roles, k=size)), fine_tags=False
        )
        nodes = list(tree.post_order())
        assert [node.start for node in nodes if not node.children] == list(range(size))
        for node in nodes:
            assert len(node.children) <= 2
            assert node.end - node.start == (sum(child.end - child.start for child in node.children) or 1)
            assert node.start <= node.head < node.end
