import itertools
import math
import random

import numpy as np
import pytest

from mtcore.base.arrays import Ragged
from mtcore.base.progress import unwatched
from mtcore.grammar.build import build_grammar
from mtcore.grammar.counting import count_rules
from mtcore.grammar.extract import Hashes, Limits, extract
from mtcore.grammar.scoring import Pruning
from mtcore.grammar.table import SLOT, BuiltIn
from mtcore.grammar.treebank import Treebank
from mtcore.syntax.brackets import read_brackets
from mtcore.syntax.trees import flatten
from mtcore.text.links import LINK, parse_links
from mtcore.text.vocabulary import Vocabulary, stable_hashes

GHKM = Limits(source_symbols=7, target_words=9, scope=3, loose_words=0, phrases=False)
SLIDE_13 = (
    "Ich werde Ihnen die entsprechenden Anmerkungen aushändigen",
    "(S (PRP I) (VP (MD shall) (VP (VB be) (VP (VBG passing) (RP on) (PP (TO to) (PRP you)) "
    "(NP (DT some) (NNS comments))))))",
    "0-0 1-1 1-2 2-5 2-6 3-7 5-8 6-3 6-4",
)


class Learned:
    def __init__(self, pairs):
        sources, brackets, links = zip(*pairs, strict=True)
        trees, targets = zip(*map(read_brackets, brackets), strict=True)
        self.source, self.target = Vocabulary(), Vocabulary()
        nodes, self.labels = flatten(trees)
        self.treebank = Treebank(
            self.source.add_all(map(str.split, sources)),
            self.target.add_all(targets),
            Ragged.of([parse_links(line) for line in links], LINK),
            nodes,
            np.zeros(len(pairs), np.int64),
        )
        self.hashes = Hashes(stable_hashes(self.source.words), stable_hashes(self.target.words))

    def rules(self, scratch, limits=GHKM):
        """Each rule of the table, spelled out, with its id, count and features."""
        keep_all = Pruning(1000, 1000, 1000)
        counted = count_rules(self.treebank, ["only"], self.hashes, limits, keep_all, scratch, 1, unwatched)
        grammar = build_grammar(counted, self.treebank, self.labels, self.target.words, scratch, scratch)
        table, spelled = grammar.rules, {}
        for node in table.trie:
            for rule in range(node["first_rule"], node["end_rule"]):
                labels = [grammar.labels[label] for label in table.labels[rule]]
                target = [
                    self.target.words[s] if s >= 0 else f"{labels[-s]}{-s}" for s in table.targets.row(rule)
                ]
                text = f"{labels[0]} → {self._source_side(table.trie, node)} | {' '.join(target)}"
                features = zip(grammar.rule_features, table.features[rule].tolist(), strict=True)
                spelled[text] = {"id": table.ids[rule], "count": table.counts[rule], **dict(features)}
        assert len(spelled) == len(table.ids) - len(BuiltIn)
        return spelled

    def _source_side(self, trie, node):
        symbols = []
        while node["parent"] >= 0:
            symbols.insert(0, node["symbol"])
            node = trie[node["parent"]]
        slots = itertools.count(1)
        return " ".join(
            f"X{next(slots)}" if symbol == SLOT else self.source.words[symbol] for symbol in symbols
        )


def test_the_rule_on_slide_13_is_extracted(tmp_path):
    rules = Learned([SLIDE_13]).rules(tmp_path)
    assert "VP → X1 X2 aushändigen | passing on PP1 NP2" in rules
    assert "VP → Ihnen X1 aushändigen | passing on to you NP1" in rules  # composed
    assert not any(rule.endswith("| passing on") for rule in rules)  # not a constituent


def test_phrases_that_are_not_constituents_are_labelled_x(tmp_path):
    rules = Learned([SLIDE_13]).rules(tmp_path, GHKM._replace(phrases=True, loose_words=1))
    assert {"X → aushändigen | passing on", "NNS → entsprechenden Anmerkungen | comments"} <= rules.keys()


def test_probabilities_and_lexical_weights(tmp_path):
    pairs = [("Haus", "(N house)", "0-0")] * 3 + [("Haus", "(N home)", "0-0"), ("Heim", "(N home)", "0-0")]
    rules = Learned([*pairs, ("Haus ja", "(N (D the) (N house))", "0-1")]).rules(tmp_path)
    # So few counts take the fixed discounts 0.5, 1 and 1.5.
    expected = {"count": 4, "direct": math.log(2.5 / 5), "inverse": math.log(2.5 / 4), "lexical inverse": 0}
    expected |= {"lexical direct": math.log(4 / 5), "words": 1, "slots": 0}
    assert {name: rules["N → Haus | house"][name] for name in expected} == pytest.approx(expected, abs=2e-3)
    assert rules["N → Haus | home"]["inverse"] == pytest.approx(math.log(0.5 / 2), abs=2e-3)


def test_a_rule_keeps_its_id_when_the_corpus_changes(tmp_path_factory):
    alone = Learned([SLIDE_13]).rules(tmp_path_factory.mktemp("a"))
    among = Learned([("Haus", "(N house)", "0-0"), SLIDE_13]).rules(tmp_path_factory.mktemp("b"))
    assert all(among[rule]["id"] == values["id"] for rule, values in alone.items())
    assert len({values["id"] for values in among.values()}) == len(among)


def random_tree(rng, words):
    if len(words) == 1:
        return f"(T {words[0]})"
    cut = rng.randrange(1, len(words))
    return f"(P {random_tree(rng, words[:cut])} {random_tree(rng, words[cut:])})"


def by_definition(nodes, links, limits):
    frontier = []
    for target in nodes:
        linked = [s for s, t in links if t in range(*target)]
        if linked and all(t in range(*target) for s, t in links if min(linked) <= s <= max(linked)):
            frontier.append(((min(linked), max(linked) + 1), target))
    for top, slots in itertools.product(frontier, range(4)):
        below = [n for n in frontier if top[1][0] <= n[1][0] and n[1][1] <= top[1][1] and n[0] != top[0]]
        for cut in itertools.combinations(sorted(below), slots):
            edges = [top[0][0], *(edge for source, _ in cut for edge in source), top[0][1]]
            gaps = [end - start for start, end in zip(edges[::2], edges[1::2], strict=True)]
            words = len(range(*top[1])) - sum(len(range(*target)) for _, target in cut)
            fits = sum(gaps) + slots <= limits.source_symbols and words <= limits.target_words
            if min(gaps) >= 0 and fits and gaps.count(0) <= limits.scope:
                yield (top, *cut)


@pytest.mark.parametrize("seed", range(40))
def test_extraction_equals_the_definition(seed):
    rng = random.Random(seed)
    size, limits = (
        rng.randint(2, 9),
        Limits(rng.randint(2, 6), rng.randint(1, 5), rng.randint(1, 3), 9, False),
    )
    links = {(min(size - 1, t + rng.choice([0, 0, 0, 1, 2])), t) for t in range(size) if rng.random() < 0.8}
    learned = Learned([("w " * size, random_tree(rng, "v" * size), " ".join(f"{s}-{t}" for s, t in links))])
    found = [
        tuple((tuple(s), tuple(t)) for s, t in zip(rule["source"], rule["target"], strict=True) if s[1])
        for rule in extract(learned.treebank, range(1), learned.hashes, limits)
    ]
    linked = {s for s, _ in links}
    tight = [rule for rule in found if {rule[0][0][0], rule[0][0][1] - 1} <= linked]
    nodes = learned.treebank.trees.values[["start", "end"]].tolist()
    assert sorted(tight) == sorted(by_definition(nodes, links, limits))
