"""With pruning off, the decoder must agree with a search that tries everything."""

import itertools
import random
from collections import defaultdict
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import pytest

from mtcore.base.arrays import Ragged, offsets_of
from mtcore.base.hashing import index_trie
from mtcore.decode.alternatives import Alternatives
from mtcore.decode.chart import Pruning
from mtcore.decode.decoder import Decoder
from mtcore.decode.features import LabelFeatures, NgramFeature, RuleFeatures
from mtcore.decode.forced.derivation import derive
from mtcore.decode.hypergraph import Sentence
from mtcore.decode.kbest import k_best
from mtcore.decode.reordering import ReorderingFeatures
from mtcore.decode.spans import MarkFeatures, SourceTreeFeatures
from mtcore.decode.unification import ConstraintFeatures
from mtcore.grammar.build import built_in_targets
from mtcore.grammar.constraints.equations import EQUATION, FREE, RESULT, Equations
from mtcore.grammar.table import BuiltIn, Grammar, Rules
from mtcore.grammar.trie import build_trie
from mtcore.lm.estimate import estimate
from mtcore.lm.model import score_sentences
from mtcore.text.vocabulary import BEGIN, END, Vocabulary

SOURCE_WORDS, TARGET_WORDS, TARGET_SIZE = [3, 4, 5], [3, 4, 5, 6], 7
WEIGHTS = defaultdict(lambda: 1.0, lm=0.7, distortion=-0.3, **{"it fails": -1.5, "source crossing": -2})
NO_PRUNING = Pruning(pop_limit=4000, beam=1e6, max_span=9, rule_limit=99, distortion_limit=9)


class Rule(NamedTuple):
    source: tuple
    target: list
    labels: list
    score: float


class World:
    """A random grammar, language model and sentence."""

    def __init__(self, seed, labels):
        self.rng = rng = random.Random(seed)
        self.glue, self.more_features = labels, []
        self.rules = [Rule((), [], [self.glue] * 4, rng.uniform(-3, 0)) for _ in BuiltIn]
        self.rules[BuiltIn.COPY_UNKNOWN] = Rule((), [], [0] * 4, -9.0)
        self.rules += sorted(self._random_rule(labels) for _ in range(16))
        self.prices = np.array([[rng.uniform(-2, 0) for _ in range(labels + 1)] for _ in range(labels + 1)])
        text = [rng.choices(TARGET_WORDS, k=rng.randint(1, 6)) for _ in range(30)]
        self.model = estimate(Ragged.of(text), np.arange(TARGET_SIZE), rng.choice([2, 3, 5]))
        self.words = rng.choices([*SOURCE_WORDS * 3, 0], k=rng.randint(1, 5))
        self.copies = [TARGET_SIZE + place for place in range(len(self.words))]
        self.heads = [rng.randint(-1, place - 1) for place in range(len(self.words))]

    def _random_rule(self, labels):
        rng = self.rng
        source = (-1,)
        while source == (-1,):
            source = tuple(rng.choices([*SOURCE_WORDS, -1, -1], k=rng.choice([1, 1, 2, 2, 3])))
        target = [~slot for slot in range(source.count(-1))]
        target += rng.choices(TARGET_WORDS, k=rng.randint(not target, 2))
        return Rule(
            source, rng.sample(target, len(target)), rng.choices(range(labels), k=4), rng.uniform(-4, 0)
        )

    def decode(self, k, pruning=NO_PRUNING):
        learned = self.rules[len(BuiltIn) :]
        sides = [
            (side, len(list(rules))) for side, rules in itertools.groupby(rule.source for rule in learned)
        ]
        trie = build_trie(
            Ragged.of([side for side, _ in sides]), offsets_of([n for _, n in sides]) + len(BuiltIn)
        )
        unused = np.zeros(len(self.rules))
        rules = Rules(
            trie,
            index_trie(trie),
            Ragged.join([built_in_targets(), Ragged.of([rule.target for rule in learned])]),
            np.array([rule.labels for rule in self.rules], np.uint8),
            np.array([[rule.score] for rule in self.rules], np.float32),
            *[unused] * 4,
            self.prices[None].astype(np.float32),
        )
        grammar = Grammar(rules, ["label"] * (self.glue + 1), ["rule"], ["label"])
        features = [RuleFeatures(grammar), LabelFeatures(grammar), NgramFeature("lm", self.model, grammar)]
        features += self.more_features
        weights = {name: WEIGHTS[name] for feature in features for name in feature.names}
        decoder = Decoder(grammar, features, weights, pruning)
        copies = Ragged.of([[word] for word in self.copies])
        copy_rules = np.full(len(self.words), BuiltIn.COPY_UNKNOWN)
        self.decoder, self.sentence = (
            decoder,
            Sentence(np.array(self.words), copy_rules, copies, np.array(self.heads)),
        )
        found = decoder.decode(self.sentence, k)
        by_step = np.add.reduceat(decoder.step_values(found), found.steps.offsets[:-1])
        assert by_step == pytest.approx(decoder.feature_values(found), abs=1e-3)
        assert decoder.feature_values(found) @ list(weights.values()) == pytest.approx(found.scores, abs=1e-3)
        return found

    def exhaustive(self):
        """(score, words, rules) of the best derivation of each translation, best first."""
        prefixes = {0: {(): (self.rules[BuiltIn.BEGIN].score, (BuiltIn.BEGIN,))}}
        for end in range(1, len(self.words) + 1):
            prefixes[end] = {}
            for middle in range(end):
                pairs = itertools.product(prefixes[middle].items(), self._span(middle, end).items())
                for (before, (score, rules)), ((label, words, _), (added, more)) in pairs:
                    score += added + self.rules[BuiltIn.GLUE].score
                    score += self.prices[self.glue, self.glue] + self.prices[label, self.glue]
                    keep_best(prefixes[end], before + words, (score, (BuiltIn.GLUE, *rules, *more)))
        whole = prefixes[len(self.words)]
        ending = self.rules[BuiltIn.END].score + self.prices[self.glue, self.glue]
        fluency = WEIGHTS["lm"] * score_sentences(self.model, Ragged.of(list(whole)))
        scored = zip(whole.items(), fluency, strict=True)
        return sorted(
            ((s + ending + lm, words, (BuiltIn.END, *r)) for (words, (s, r)), lm in scored), reverse=True
        )

    @cache  # noqa: B019
    def _span(self, start, end):
        found = {}
        if end == start + 1:
            found[0, (self.copies[start],), None] = (-9.0, (BuiltIn.COPY_UNKNOWN,))
        for number, rule in list(enumerate(self.rules))[len(BuiltIn) :]:
            for spans in self._fits(rule.source, start, end):
                for fillers in itertools.product(*(self._span(*span).items() for span in spans)):
                    score, words, rules = rule.score, (), (number,)
                    for symbol in rule.target:
                        if symbol >= 0:
                            words += (symbol,)
                            continue
                        (label, inner, _), (inner_score, inner_rules) = fillers[~symbol]
                        score += inner_score + self.prices[label, rule.labels[-symbol]]
                        words, rules = words + inner, rules + inner_rules
                    structures, added = self.apply(number, start, end, [key[2] for key, _ in fillers])
                    keep_best(found, (rule.labels[0], words, structures), (score + added, rules))
        return found

    def apply(self, number, start, end, structures):
        """What a rule makes of its slots' feature structures, and what it gains by them and by its span."""
        return None, 0

    def _fits(self, source, start, end):
        if not source or start == end:
            yield from [[]] if not source and start == end else []
        elif source[0] < 0:
            for middle in range(start + 1, end + 1):
                yield from ([(start, middle), *rest] for rest in self._fits(source[1:], middle, end))
        elif source[0] == self.words[start]:
            yield from self._fits(source[1:], start + 1, end)


def keep_best(table, key, value):
    table[key] = max(value, table.get(key, value))


@pytest.mark.parametrize("seed", range(40))
def test_the_best_derivation_is_that_of_exhaustive_search(seed):
    world = World(seed, labels=3)
    everything, found = world.exhaustive(), world.decode(1)
    assert found.scores[0] == pytest.approx(everything[0][0], abs=1e-3)
    tied = [(words, sorted(rules)) for score, words, rules in everything if score > everything[0][0] - 1e-3]
    assert (tuple(found.words.row(0)), sorted(found.steps.row(0)["rule"])) in tied


@pytest.mark.parametrize("seed", range(60, 85))
def test_k_best_lists_are_the_best_distinct_translations(seed):
    world = World(seed, labels=1)
    everything, found = world.exhaustive(), world.decode(40)
    assert found.scores == pytest.approx([score for score, _, _ in everything[:40]], abs=1e-3)
    assert len(set(translations(found))) == len(found.scores)
    exact = {words: score for score, words, _ in everything}
    assert found.scores == pytest.approx([exact[words] for words in translations(found)], abs=1e-3)


def bigrams(words):
    return list(itertools.pairwise([BEGIN, *words, END]))


def known_world(seed):
    """Unknown words all have one n-gram state, which hides their bigrams from the hypergraph."""
    world = World(seed, labels=1)
    world.copies = world.rng.choices(TARGET_WORDS, k=len(world.words))
    return world


def alternatives_of(world):
    world.decode(1)
    graph = world.decoder.search(world.sentence)
    return Alternatives(graph, world.decoder.grammar.rules.targets, world.sentence)


def translations(found):
    return [tuple(found.words.row(row).tolist()) for row in range(found.words.size)]


@pytest.mark.parametrize("seed", range(60, 85))
def test_variants_are_the_best_translation_with_each_bigram(seed):
    world = known_world(seed)
    everything, found = world.exhaustive(), alternatives_of(world).variants(200)
    exact = {words: score for score, words, _ in everything}
    assert found.scores == pytest.approx([exact[words] for words in translations(found)], abs=1e-3)
    assert world.decoder.scored(found).scores == pytest.approx(found.scores, abs=1e-3)
    assert len(set(translations(found))) == len(found.scores)

    def best_with_each(listed):
        return {bigram: exact[words] for words in reversed(listed) for bigram in bigrams(words)}

    assert best_with_each(translations(found)) == pytest.approx(best_with_each(list(exact)), abs=1e-3)
    assert translations(alternatives_of(world).variants(3)) == translations(found)[:3]


@pytest.mark.parametrize("seed", range(60, 70))
def test_variants_show_every_word(seed):
    world = World(seed, labels=3)
    words = {word for _, translation, _ in world.exhaustive() for word in translation}
    assert set(alternatives_of(world).variants(200).words.values) == words


@pytest.mark.parametrize("seed", range(60, 85))
def test_steering_finds_what_a_model_of_bigrams_prefers(seed, monkeypatch):
    monkeypatch.setattr("mtcore.decode.alternatives._RIDGE", 1e-7)
    world = known_world(seed)
    worth = defaultdict(lambda: world.rng.gauss(0, 3))
    exact = {words: score for score, words, _ in world.exhaustive()}
    corrections = {words: sum(worth[bigram] for bigram in bigrams(words)) for words in exact}
    steered = {words: 0.5 * exact[words] + corrections[words] for words in exact}
    samples = world.rng.sample(list(exact), min(len(exact), 300))
    known = np.array([corrections[words] for words in samples])
    found = translations(alternatives_of(world).steered(Ragged.of(samples), known, 0.5, 3))
    assert [steered[words] for words in found] == pytest.approx(sorted(steered.values())[:-4:-1], abs=1e-3)


def test_wide_glue_keeps_the_best_and_offers_more():
    gained = 0
    for seed in range(20):
        world = World(seed, labels=3)
        best = world.decode(1, Pruning(pop_limit=3, beam=3, max_span=2, rule_limit=9, distortion_limit=2))
        targets, sentence = world.decoder.grammar.rules.targets, world.sentence
        usual, wide = (
            k_best(world.decoder.search(sentence, wide=it), targets, sentence, 99) for it in (False, True)
        )
        assert wide.scores[0] >= best.scores[0] - 1e-3
        assert world.decoder.scored(wide).scores == pytest.approx(wide.scores, abs=1e-3)
        gained += len(wide.scores) - len(usual.scores)
    assert gained > 20


@pytest.mark.parametrize("seed", range(10))
def test_the_harshest_pruning_still_covers_the_sentence(seed):
    world = World(seed, labels=3)
    found = world.decode(5, Pruning(pop_limit=1, beam=1e-3, max_span=2, rule_limit=1, distortion_limit=2))
    assert found.steps.row(0)[0]["source"].tolist() == [0, len(world.words)]
    assert found.scores[0] <= world.exhaustive()[0][0] + 1e-3


class ConstrainedWorld(World):
    """Here each rule also has a random equation, and each span a score."""

    def __init__(self, seed):
        super().__init__(seed, labels=1)
        rng = self.rng
        self.equations = np.zeros((len(self.rules), 1), EQUATION)
        self.equations["allowed"], self.equations["groups"] = FREE, RESULT + 1
        for number in range(len(BuiltIn), len(self.rules)):
            equation = self.equations[number, 0]
            equation["allowed"] = rng.choices([FREE, 1, 2, 3, 6], k=4)
            equation["groups"] = rng.choices([0, 1, RESULT, RESULT], k=3)
            equation["taken"] = rng.random() < 0.2
        table = Equations(self.equations, np.arange(len(self.rules), dtype=np.int32))
        self.more_features = [ConstraintFeatures(["it"], table), SourceTreeFeatures()]
        sentence = Sentence(None, None, None, np.array(self.heads))
        self.spans = SourceTreeFeatures().of_spans(sentence) @ [
            WEIGHTS[it] for it in self.more_features[1].names
        ]

    def apply(self, number, start, end, structures):
        allowed, groups, taken = self.equations[number, 0].tolist()
        sets = [{bit for bit in range(3) if mask >> bit & 1} if mask != FREE else None for mask in allowed]
        for group, slot in zip(groups, structures, strict=False):
            if slot is not None:
                sets[group] = set(slot) if sets[group] is None else sets[group] & set(slot)
        result = tuple(sorted(bit - taken for bit in sets[RESULT] if bit >= taken)) if sets[RESULT] else None
        return result, WEIGHTS["it fails"] * sets.count(set()) + self.spans[start, end]


@pytest.mark.parametrize("seed", range(100, 160))
def test_constraints_and_source_syntax_are_searched_exactly(seed):
    world = ConstrainedWorld(seed)
    expected = [score for score, _, _ in world.exhaustive()[:20]]
    assert world.decode(20).scores == pytest.approx(expected, abs=1e-3)


def test_spans_are_told_apart_by_the_source_tree_and_by_marks():
    words = ["the", "old", "man", "(", "80", ")", "sleeps", ",", "alone"]
    vocabulary = Vocabulary()
    sentence = Sentence(
        vocabulary.add_all([words]).values, None, None, np.array([2, 2, 6, 4, 2, 4, -1, 6, 6])
    )

    def found(feature, start, end):
        return [
            name
            for name, value in zip(feature.names, feature.of_spans(sentence)[start, end], strict=True)
            if value
        ]

    shapes = [found(SourceTreeFeatures(), *span) for span in ((0, 6), (1, 3), (0, 2), (5, 7), (2, 3))]
    assert shapes == [
        ["source constituent"],
        ["source head phrase"],
        ["source siblings"],
        ["source crossing"],
        [],
    ]
    marks = [found(MarkFeatures(vocabulary), *span) for span in ((2, 7), (2, 5), (6, 9), (6, 8))]
    assert marks == [[], ["half of a pair of marks"], ["comma inside"], ["comma at an edge"]]


class PhraseWorld(World):
    def __init__(self, seed):
        super().__init__(seed, labels=1)
        self.rules = [rule for rule in self.rules if -1 not in rule.source]
        self.orientations = -np.random.default_rng(seed).random((6, 2, 3), np.float32)
        self.more_features = [ReorderingFeatures(self.orientations)]

    def exhaustive(self, limit):
        """The best score of each translation."""
        best = {}
        glue = self.rules[BuiltIn.GLUE].score + self.prices[1, 1] + self.prices[0, 1]
        pending = [(frozenset(range(len(self.words))), (0, 0), (), self.rules[BuiltIn.BEGIN].score)]
        while pending:
            left, last, words, score = pending.pop()
            if not left:
                keep_best(best, words, score + self.rules[BuiltIn.END].score + self.prices[1, 1])
            for start, end in itertools.combinations(range(len(self.words) + 1), 2):
                near = (
                    left
                    and abs(start - last[1]) <= limit
                    and (start == min(left) or end - min(left) <= limit)
                )
                if near and left >= set(range(start, end)):
                    kind = 0 if start == last[1] else 1 if end == last[0] else 2
                    jump = self.orientations[self.words[start], 0, kind] - 0.3 * abs(start - last[1])
                    jump += self.orientations[self.words[last[1] - 1], 1, kind] if last[1] else 0
                    for (_, phrase, _), (added, _) in self._span(start, end).items():
                        pending.append(
                            (
                                left - set(range(start, end)),
                                (start, end),
                                words + phrase,
                                score + added + glue + jump,
                            )
                        )
        fluency = WEIGHTS["lm"] * score_sentences(self.model, Ragged.of(list(best)))
        return sorted(np.array(list(best.values())) + fluency, reverse=True)


@pytest.mark.parametrize("seed", range(30))
def test_the_phrase_based_search_agrees_with_trying_every_order(seed):
    world, limit = PhraseWorld(seed), seed % 5
    found = world.decode(20, NO_PRUNING._replace(distortion_limit=limit))
    assert found.scores == pytest.approx(world.exhaustive(limit)[:20], abs=1e-3)
    narrow = world.decode(1, NO_PRUNING._replace(pop_limit=1, distortion_limit=limit))
    assert narrow.steps.row(0)[0]["source"].tolist() == [0, len(world.words)]


@pytest.mark.parametrize("seed", range(200, 260))
def test_forced_decoding_finds_each_translation_at_its_best_score_and_no_other(seed):
    world = [partial(World, labels=3), ConstrainedWorld, PhraseWorld][seed % 3](seed)
    listed = world.decode(3000, NO_PRUNING._replace(distortion_limit=3))
    if isinstance(world, PhraseWorld):
        exact = {tuple(listed.words.row(row)): score for row, score in enumerate(listed.scores)}
    else:
        exact = {words: score for score, words, _ in world.exhaustive()}
    for words in world.rng.sample(list(exact), min(len(exact), 5)):
        found = derive(world.decoder, world.sentence, np.array(words))
        assert (tuple(found.words.row(0)), found.scores[0]) == (words, pytest.approx(exact[words], abs=1e-3))
        other = world.rng.sample(words, len(words))[: world.rng.choice([-1, 99])]
        if len(exact) < 3000:
            assert (derive(world.decoder, world.sentence, np.array(other, int)) is None) == (
                tuple(other) not in exact
            )
