"""Agreement between judges, and their preferences between systems."""

import random
from itertools import combinations

import pytest
from scipy import stats

from workbench.analysis.agreement import UNMARKED, match
from workbench.analysis.preferences import sign_test
from workbench.records import Error, Judgment, Outcome, Preference
from workbench.report.layout import lay_out
from workbench.report.value import build_report
from workbench.study.marks import Mark

NOUN, VERB = "Wrong content word - noun", "Wrong content word - verb"
TEXT = "one two three four"


def prefer(study, choices):
    study.preferences.adopt(Preference(*choice, id=str(at)) for at, choice in enumerate(choices))
    return build_report(study)


def test_agreement_worked_by_hand(make_study):
    study = make_study(["s"] * 4, [], x=[TEXT] * 4, same=[TEXT] * 4)
    marks = {
        "a": [[(NOUN, 0, 3), (VERB, 8, 13)], [(NOUN, 4, 7)], [(NOUN, 0, 3)], []],
        "b": [[(NOUN, 0, 7)], [(VERB, 4, 7)], [], []],
    }
    for judge, segments in marks.items():
        for number, own in enumerate(segments, 1):
            errors = tuple(Error(category, ((start, end),)) for category, start, end in own)
            study.judgments.save(Judgment(number, TEXT, judge, errors=errors))
    study.judgments.save(Judgment(3, TEXT, "c", settled=True))
    report = build_report(study)
    overall = report.agreement.overall
    assert overall.pairs == 4  # Neither the second system nor the settlement adds one.
    assert [level[:2] for level in (overall.has_errors, overall.spans, overall.categories)] == [
        (4, 3),
        (6, 4),
        (2, 1),
    ]
    assert overall.has_errors.kappa.value == pytest.approx((3 / 4 - 34 / 64) / (1 - 34 / 64))
    assert overall.categories.kappa.value == pytest.approx((1 / 2 - 10 / 16) / (1 - 10 / 16))
    assert report.agreement.confusion[NOUN] == {NOUN: 1, VERB: 1, UNMARKED: 1}
    assert report.systems["x"].errors == 2.5
    [section] = (it for it in lay_out(report).sections if it.title == "Agreement")
    for cell in (cell for table in section.tables() for row in table.rows for cell in row if cell.examples):
        assert cell.number.value in (len(cell.examples()), sum(len(hit.focus) for hit in cell.examples()))


def test_an_output_that_two_judges_only_wrote_as_a_post_edit_is_no_agreement(make_study):
    study = make_study(["s"], [], old=["one too"], new=["one two"])
    for judge in "ab":
        errors = (Error(NOUN, ((4, 7),), ((4, 7),)),)
        study.judgments.save(Judgment(1, "one too", judge, post_edit="one two", errors=errors))
    report = build_report(study)
    assert (report.systems["new"].judged, report.agreement.overall.pairs) == (1, 1)


def test_errors_match_one_to_one():
    def errors(*spans):
        return dict(enumerate(Mark(mt=(span,)) for span in spans))

    assert match(errors((0, 9)), errors((0, 2), (3, 9))) == [(0, 1), (-1, 0)]
    assert match(errors((0, 3)), errors((3, 5))) == [(0, -1), (-1, 0)]
    assert match(errors((4, 4)), errors((4, 4))) == [(0, 0)]
    assert match({0: Mark(source=((1, 5),))}, {0: Mark(source=((4, 8),))}) == [(0, 0)]


def test_the_sign_test_is_exact():
    for wins, losses in [(0, 1), (5, 5), (9, 1), (3, 40), (1050, 950)]:
        assert sign_test(wins, losses) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)
    assert sign_test(0, 0) == 1


def test_two_systems_with_one_vote_a_segment(make_study):
    study = make_study(["s"] * 110, [], syntax=["a"] * 110, phrase=["b"] * 110)
    outcomes = [Outcome.BETTER] * 57 + [Outcome.WORSE] * 43 + [Outcome.TIE] * 10
    choices = [(number, "a", "syntax", "phrase", outcome) for number, outcome in enumerate(outcomes, 1)]
    again = [(number, "b", "phrase", "syntax", Outcome.WORSE) for number in range(1, 58)]
    found = prefer(study, choices + again).preferences
    [duel] = found.pairs
    assert (*duel[:5], duel.preferred.value, found.ranking) == ("syntax", "phrase", 57, 10, 43, 0.57, [])
    assert duel.p == pytest.approx(stats.binomtest(57, 100).pvalue)


def test_a_ranking_finds_the_strengths_and_clusters_equals(make_study):
    strengths, rng = {"low": 1, "mid": 4, "twin": 4, "top": 16}, random.Random(1)
    study = make_study(["s"] * 400, [], **{name: [name] * 400 for name in strengths})
    choices = [
        (
            number,
            "a",
            one,
            other,
            rng.choices([Outcome.BETTER, Outcome.WORSE], [strengths[one], strengths[other]])[0],
        )
        for number in range(1, 401)
        for one, other in combinations(strengths, 2)
    ]
    ranking = prefer(study, choices).preferences.ranking
    assert [it[2:] for it in ranking] == [(1, 1, 1), (2, 3, 2), (2, 3, 2), (4, 4, 3)]
    assert ranking[0].system == "top"
    assert ranking[0].score.value == pytest.approx((16 / 17 + 2 * 16 / 20) / 3, abs=0.03)


def test_systems_that_never_met_are_not_ranked(make_study):
    study = make_study(["s"], [], a=["a"], b=["b"], c=["c"], d=["d"])
    report = prefer(study, [(1, "j", "a", "b", Outcome.BETTER), (1, "j", "c", "d", Outcome.TIE)])
    assert (len(report.preferences.pairs), report.preferences.ranking) == (2, [])
