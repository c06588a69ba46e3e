import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Indel

from mtcore.text.lines import read_lines
from workbench.analysis.carry.fates import Sequel, is_fully_edited, may_persist
from workbench.analysis.carry.proposal import carry, carry_in
from workbench.analysis.carry.trace import _nearest_mixture
from workbench.edits.diff import keys
from workbench.edits.errors import complete, excerpt
from workbench.edits.tokens import tokenise
from workbench.judging.worksheet import Item, Worksheet
from workbench.records import Error, Judgment, Output, Segment, Status

MT = "We hope on good news from Mister Berg today."
POST_EDIT = "We hope for good news from Berg later today."


def judged(mt=MT, post_edit=POST_EDIT, judge="a", **fields):
    errors = complete([], mt, post_edit)
    tagged = (Error(f"kind {at}", it.mt_spans, it.post_edit_spans) for at, it in enumerate(errors))
    return Judgment(1, mt, judge, post_edit=post_edit, errors=tuple(tagged), **fields)


def fates(judgment, output):
    sequel = Sequel(judgment.mt, judgment.post_edit, judgment.errors, output)
    return "".join(it.fate[0] for it in sequel.followed)


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (MT, "ppp"),
        (POST_EDIT, "fff"),
        (f"Well, w{MT[1:]} For sure.", "ppp"),
        ("We hope for good news from Mister Berg today.", "fpp"),
        ("We hope on great news from Berg later today.", "pff"),
        ("We hope at good news from Herr Berg early today.", "ccc"),
        ("We hope on for good news from Mister Berg today.", "cpp"),
        ("From Mister Berg today we hope on good news.", "ppp"),
        ("The cat sat on the mat.", "ccc"),
        ("", "ccc"),
    ],
)
def test_each_error_is_followed(output, expected):
    assert fates(judged(), output) == expected


@pytest.mark.parametrize(
    ("mt", "post_edit", "output", "expected"),
    [
        ("She has the fence painted.", "She has painted the fence.", "He has painted the fence.", "f"),
        ("She has the fence painted.", "She has painted the fence.", "He has the fence painted.", "p"),
        ("She has the fence painted.", "She has painted the fence.", "She has the fence.", "c"),
        ("We met in paris.", "We met in Paris.", "They met in Paris.", "f"),
        ("We met in paris.", "We met in Paris.", "They met in paris.", "p"),
        ("We met in paris.", "We met in Paris.", "They met in PARIS.", "c"),
        ("我们希望好新闻。", "我们希望好消息。", "他们希望好新闻。", "p"),
        ("我们希望好新闻。", "我们希望好消息。", "他们希望好消息。", "f"),
    ],
)
def test_moves_case_and_other_scripts(mt, post_edit, output, expected):
    assert fates(judged(mt, post_edit), output) == expected


def test_a_mark_with_no_correction_is_never_fixed():
    marks = (Error("x", ((8, 10),)), Error("y", ((38, 38),)), Error("z", source_spans=((0, 3),)))
    judgment = Judgment(1, MT, "a", errors=marks)
    assert fates(judgment, f"{MT} Yes.") == "ppc"
    assert fates(judgment, POST_EDIT) == "ccc"
    assert carry([judgment], f"{MT} Yes.", "a").judgment.post_edit is None


def test_a_post_edit_is_vouched_for_only_if_each_error_was_edited():
    judgment = judged()
    assert is_fully_edited(MT, POST_EDIT, judgment.errors)
    half = Judgment(1, MT, "a", post_edit=POST_EDIT, errors=(*judgment.errors, Error("x", ((11, 15),))))
    assert not is_fully_edited(MT, POST_EDIT, half.errors)
    assert fates(half, POST_EDIT) == "fffp"
    assert is_fully_edited("Yes , no", "Yes, no", [Error("x", ((0, 5),), ((0, 4),))])


def test_the_judge_gets_the_corrections_applied_and_the_new_wording_marked():
    output = "They really hope on good news from Berg today."
    carried = carry([judged()], output, "a")
    judgment = carried.judgment
    assert (judgment.status, judgment.mt) == (Status.CARRIED, output)
    assert judgment.post_edit == "They really hope for good news from Berg later today."
    found = [
        (it.category, excerpt(output, it.mt_spans), excerpt(judgment.post_edit, it.post_edit_spans))
        for it in judgment.errors
    ]
    assert found == [("kind 0", "on", "for"), ("kind 2", "", "later")]
    assert excerpt(output, carried.new_wording) == "They really"
    assert excerpt(judgment.post_edit, carried.new_in_post_edit) == "They really"


def test_a_long_error_persists_while_most_of_its_words_do():
    mt, post_edit = "So the street on about a mile is wide.", "So we need two lanes here."
    old = Judgment(1, mt, "a", post_edit=post_edit, errors=(Error("Muddle", ((3, 37),), ((3, 25),)),))
    output = mt.replace("about", "around")
    carried = carry([old], output, "a")
    assert (carried.fates, carried.judgment.post_edit) == (("persisting",), post_edit)
    assert excerpt(output, carried.judgment.errors[0].mt_spans) == "the street on around a mile is wide"
    assert excerpt(output, carried.new_wording) == "around"
    assert fates(old, "So the street needs widening for a mile.") == "c"


def test_dropped_words_are_pointed_out():
    assert carry([judged()], MT.replace("good ", ""), "a").new_wording == ((11, 11),)


def test_a_correction_brings_its_capital_and_article():
    old = judged("Also we saw a elk and a big owl.", "We saw a elk and an owl.")
    carried = carry([old], "Also we saw one elk and a big owl.", "a")
    assert carried.judgment.post_edit == "We saw one elk and an owl."


def test_the_nearest_judgment_is_carried_and_judges_stay_independent():
    far, near, output = judged("Good news is hoped at.", "Good news is hoped for."), judged(), f"{MT} Yes."
    assert carry([far, near], output, "a").origin == near
    assert carry([far, judged(judge="b")], output, "a").origin == far
    assert carry([judged(judge="b")], output, "a").judgment.judge == "a"
    assert carry([judged(judge="b")], output, "a", own_work=[MT]) is None
    assert carry([judged(judge="b")], MT, "a") is None
    assert carry([judged(status=Status.SUGGESTED)], output, "a") is None


def test_it_works_whenever_the_old_version_was_judged(make_study):
    study = make_study(["Quelle"], [], base=[MT])
    study.add_system("v2", {}, {1: Output(output := f"{MT} Yes.")})
    assert carry_in(study, 1, output, "a") is None
    study.judgments.save(Judgment(1, MT, "a", post_edit=POST_EDIT, errors=tuple(complete([], MT, POST_EDIT))))
    assert carry_in(study, 1, output, "a").judgment.post_edit == f"{POST_EDIT} Yes."
    assert carry_in(study, 1, output, "b") is None
    assert carry_in(study, 1, output, "b", ["v2"]).judgment.post_edit == f"{POST_EDIT} Yes."


def test_the_search_for_the_nearest_mixture_is_all_but_exact():
    rng, exact = random.Random(1), 0

    def word(most):
        return "".join(rng.choices("abcdefghijklmnop", k=rng.randint(0, most)))

    for _ in range(300):
        sides = [side for _ in range(5) for side in [(word(2), word(2)), (word(3),) * 2]]
        output = "".join(rng.choice([*side, *side, word(2)]) for side in sides)
        best = min(Indel.distance("".join(it), output) for it in product(*map(set, sides)))
        found = "".join(side[made] for side, made in zip(sides, _nearest_mixture(sides, output), strict=True))
        exact += Indel.distance(found, output) == best
    assert exact >= 290


sentences = st.lists(
    st.sampled_from(["a ", "an ", "The ", "the ", "owl ", "Owl", ", ", "l'", "好", "\n"])
).map("".join)


@given(sentences, sentences, sentences)
def test_a_carried_judgment_is_always_well_formed(mt, post_edit, output):
    old = judged(mt, post_edit)
    if carried := carry([old], output, "a"):
        judgment = carried.judgment
        corrected = output if judgment.post_edit is None else judgment.post_edit
        assert len(judgment.errors) == carried.fates.count("persisting")
        for error in judgment.errors:
            [before] = (it for it in old.errors if it.category == error.category)
            assert all(0 <= start <= end <= len(output) for start, end in error.mt_spans)
            assert all(0 <= start <= end <= len(corrected) for start, end in error.post_edit_spans)
            words = [
                [token.text.casefold().replace("an", "a") for token in tokenise(excerpt(*side))]
                for side in ((mt, before.mt_spans), (output, error.mt_spans))
            ]
            assert words[0] == words[1] or len(words[0]) >= 4
        assert judgment.errors or corrected.split() == output.split() or not tokenise(output)


@given(sentences, sentences, sentences)
def test_the_quick_look_passes_every_error_that_persists(mt, post_edit, output):
    errors = judged(mt, post_edit).errors
    for error, (fate, spans, _) in zip(errors, Sequel(mt, post_edit, errors, output).followed, strict=True):
        there = {key for start, end in spans for key in keys(tokenise(output[start:end]))}
        assert fate != "persisting" or may_persist(mt, error.mt_spans, there)
    assert not may_persist(MT, ((8, 10),), {"for", "good"})


@pytest.mark.parametrize("pair", ["ro-en", "en-zh"])
def test_real_post_edits_carry_whole_and_need_no_further_tag(data, pair):
    texts = (read_lines(data / f"post-edits/mlqe-pe.{pair}.{side}")[:200] for side in ("mt", "pe"))
    total = persisting = untagged = 0
    for mt, post_edit in zip(*texts, strict=True):
        old = judged(mt, post_edit)
        assert set(fates(old, post_edit)) <= {"f"}
        judgment = carry([old], f"{mt} as before", "a").judgment
        total, persisting = total + len(old.errors), persisting + len(judgment.errors)
        untagged += len(Worksheet(Item(Segment(1, ""), ("v2",), judgment)).untagged())
    assert persisting >= 0.95 * total
    assert untagged <= 0.01 * total
