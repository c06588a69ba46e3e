"""Rules learned from a few parsed sentences must carry agreement and frames to new combinations."""

import numpy as np
import pytest

from mtcore.base.arrays import Ragged
from mtcore.base.errors import UserError
from mtcore.decode.hypergraph import NONE, STEP
from mtcore.decode.unification import failures_by_step
from mtcore.grammar.constraints.description import constraints_for, load_constraints
from mtcore.grammar.constraints.equations import learn_equations
from mtcore.grammar.constraints.words import Text, mark
from mtcore.grammar.treebank import PLACE
from mtcore.syntax.dependencies import Parse, Role
from mtcore.syntax.parsed import ParsedText
from mtcore.text.vocabulary import Vocabulary

CLASSES = {
    "NN": "NOUN",
    "VB": "VERB",
    "VM": "AUX",
    "VA": "AUX",
    "VV": "VERB",
    "AR": "DET",
    "AD": "ADJ",
    "AP": "ADP",
}
ENGLISH = [
    "dogs/NNS/1/nsubj sleep/VBP/-1/ROOT",
    "water/NN/1/nsubj flows/VBZ/-1/ROOT",
    "he/PRP/1/nsubj likes/VBZ/-1/ROOT milk/NN/1/dobj",
    "oil/NN/3/nsubj and/CC/0/cc gas/NN/0/conj burn/VBP/-1/ROOT",
    "it/PRP/2/nsubj has/VBZ/2/aux gone/VBN/-1/ROOT",
]
GERMAN = [
    "der/ART/2/nk alte/ADJA/2/nk Mann/NN/-1/ROOT/Case=Nom|Gender=Masc|Number=Sing",
    "ein/ART/2/nk altes/ADJA/2/nk Haus/NN/-1/ROOT/Case=Nom|Gender=Neut|Number=Sing",
    "mit/APPR/-1/ROOT dem/ART/2/nk Zug/NN/0/nk/Case=Dat|Gender=Masc|Number=Sing",
    "er/PPER/1/sb kann/VMFIN/-1/ROOT gehen/VVINF/1/oc/VerbForm=Inf",
    "er/PPER/1/sb hat/VAFIN/-1/ROOT gelacht/VVPP/1/oc/VerbForm=Part",
]


def failures(language, sentences, derivation):
    """A derivation is (sentence, start, end, *slots), and a slot is (start, end, derivation)."""
    rows = [[[*word.split("/"), ""] for word in line.split()] for line in sentences * 10]
    parses = ParsedText.of(
        Parse(
            [int(it[2]) for it in row], [Role(CLASSES.get(it[1][:2], "X"), it[1], it[3], it[4]) for it in row]
        )
        for row in rows
    )
    vocabulary = Vocabulary()
    text = Text(parses, vocabulary.add_all([it[0] for it in row] for row in rows).values, vocabulary.words)
    places, steps = np.zeros(9, PLACE), np.zeros(9, STEP)
    steps["rule"], steps["children"] = range(9), NONE
    pending = [derivation]
    for number, (sentence, start, end, *slots) in enumerate(pending):
        places[number]["sentence"], places[number]["target"][0] = sentence, (start, end)
        for slot, (first, last, filler) in enumerate(slots):
            places[number]["target"][1 + slot], steps[number]["children"][slot] = (first, last), len(pending)
            pending.append(filler)
    constraints = constraints_for(language)
    equations = learn_equations(
        places, np.ones(9), parses.words, [mark(it, text) for it in constraints.values()]
    )
    counts = failures_by_step(Ragged(steps, np.array([0, 9])), equations).sum(axis=0)
    return [name for name, count in zip(constraints, counts, strict=True) for _ in range(int(count))]


def clause(subject, predicate):
    return 0, 0, 2, (0, 1, subject), (1, 2, predicate)


DOGS, WATER, SLEEP, FLOWS, LIKES = (0, 0, 1), (1, 0, 1), (0, 1, 2), (1, 1, 2), (2, 1, 2)


@pytest.mark.parametrize(
    ("derivation", "expected"),
    [
        (clause(DOGS, SLEEP), []),
        (clause(WATER, FLOWS), []),
        (clause(DOGS, FLOWS), ["subject-verb agreement"]),
        ((1, 0, 2, (0, 1, DOGS)), ["subject-verb agreement"]),  # The verb is the rule's own word.
        (clause(DOGS, (4, 1, 3)), ["subject-verb agreement"]),  # dogs has gone
        (clause((3, 0, 3, (0, 1, WATER)), SLEEP), []),  # water and gas sleep
        (clause(WATER, LIKES), ["subcategorisation"]),
        (clause(WATER, (2, 1, 3, (1, 2, LIKES))), []),
        (clause(WATER, (2, 1, 3, (1, 2, FLOWS))), ["subcategorisation"]),  # water flows milk
        (clause(WATER, (2, 1, 3, (1, 2, (2, 1, 3)))), ["subcategorisation"]),  # water likes milk milk
    ],
)
def test_english(derivation, expected):
    assert failures("en_GB", ENGLISH, derivation) == expected


@pytest.mark.parametrize(
    ("derivation", "expected"),
    [
        ((0, 0, 3, (2, 3, (2, 2, 3))), []),  # der alte Zug
        ((0, 0, 3, (2, 3, (1, 2, 3))), ["noun-phrase agreement"]),  # der alte Haus
        ((1, 0, 3, (1, 2, (0, 1, 2))), ["noun-phrase agreement"]),  # ein alte Haus
        ((2, 0, 3, (1, 3, (0, 0, 3))), ["noun-phrase agreement"]),  # mit der alte Mann
        ((2, 0, 3, (2, 3, (1, 2, 3))), []),  # mit dem Haus
        ((3, 0, 3, (1, 2, (3, 1, 2))), []),  # er kann gehen
        ((4, 0, 3, (1, 2, (3, 1, 2))), ["verb complex"]),  # er kann gelacht
        ((3, 0, 3, (1, 2, (4, 1, 2))), ["verb complex"]),  # er hat gehen
    ],
)
def test_german(derivation, expected):
    assert failures("de", GERMAN, derivation) == expected


def test_most_languages_have_none():
    assert constraints_for("fi") == {}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "a: {attributes: {N: [s]}, words: [{when: {}, is: [{N: p}]}], arcs: []}",
            "p is not among the values of N",
        ),
        (
            "a: {attributes: {N: [s]}, words: [{when: {}, learn: G}], arcs: []}",
            "G is not among the attributes",
        ),
        ("a: {heads: {clas: VERB}, arguments: {}}", "clas: no such setting"),
        (f"a: {{attributes: {{N: {list(range(64))}}}, words: [], arcs: []}}", "63 combinations"),
        ("a: [", "not YAML"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    (path := tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        load_constraints(path)
