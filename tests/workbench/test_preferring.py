import random
from collections import Counter

import pytest

from mtcore.base.errors import UserError
from workbench.judging.preferring import Preferring
from workbench.records import Outcome
from workbench.report.value import Options, build_report
from workbench.study.sampling import assign


@pytest.fixture
def contest(make_study):
    def make(size, *systems):
        outputs = {name: [f"{name} {at}" for at in range(size)] for name in systems}
        study = make_study([f"Satz {at}" for at in range(size)], [], **outputs)
        study.database.run("PRAGMA synchronous = OFF")
        return study

    return make


def preferences(study):
    return build_report(study, None, Options(estimate=False)).preferences


def test_sides_are_shuffled_and_the_answer_goes_to_the_right_system(contest):
    study, firsts = contest(60, "good", "bad"), Counter()
    way = Preferring(study, "a", ["good", "bad"])
    while pair := way.pair:
        firsts[pair.texts[0].split()[0]] += 1
        way.choose(Outcome.BETTER if pair.texts[0].startswith("good") else Outcome.WORSE)
    assert min(firsts["good"], firsts["bad"]) >= 18
    assert preferences(study).pairs[0][:5] == ("good", "bad", 60, 0, 0)


def test_identical_outputs_tie_only_as_the_judge_passes_them_and_undo_takes_them_back(make_study):
    study = make_study(list("abcde"), [], one=list("VwXyZ"), two=list("VWXYZ"))
    way = Preferring(study, "a", ["one", "two"])
    assert (way.pair.segment.number, study.preferences.current()) == (2, [])
    way.choose(Outcome.BETTER)
    assert sorted(it.segment for it in study.preferences.current()) == [1, 2]
    asked = way.pair
    assert Preferring(study, "A", ["one", "two"]).pair == asked
    way.choose(Outcome.BETTER)
    assert way.pair is None and preferences(study).pairs[0].ties == 3
    assert way.undo() and way.pair == asked
    assert sorted(it.segment for it in study.preferences.current()) == [1, 2]


def test_the_same_two_texts_are_asked_about_once(make_study):
    study = make_study(["a"], [], one=["good"], two=["bad"], three=["bad"])
    way = Preferring(study, "a", ["one", "two", "three"])
    way.choose(Outcome.BETTER if way.pair.texts[0] == "good" else Outcome.WORSE)
    assert way.pair is None
    assert [it[2:5] for it in preferences(study).pairs] == [(1, 0, 0), (1, 0, 0), (0, 1, 0)]


def test_close_systems_meet_more_often_and_the_ranking_comes_out(contest):
    strengths = {"a": 30, "b": 24, "c": 4, "d": 1}
    study, chance, met = contest(400, *strengths), random.Random(1), Counter()
    way = Preferring(study, "j", list(strengths))
    for _ in range(400):
        first, second = map(strengths.get, way.pair.systems)
        met["".join(sorted(way.pair.systems))] += 1
        way.choose(Outcome.BETTER if chance.random() < first / (first + second) else Outcome.WORSE)
    assert len({it.segment for it in study.preferences.current()}) == 400
    assert len(met) == 6 and met["ab"] > 2 * met["ad"]
    assert [it.system for it in preferences(study).ranking][2:] == ["c", "d"]


def test_a_judge_meets_only_their_share(contest):
    study = contest(10, "one", "two")
    assign(study, ["ana", "ben"], "2")
    way = Preferring(study, "ana", ["one", "two"])
    while way.pair:
        way.choose(Outcome.TIE)
    assert {it.segment for it in study.preferences.current()} == study.assignments()["ana"]


def test_one_system_is_refused(study):
    with pytest.raises(UserError, match="needs two systems"):
        Preferring(study, "a", ["base"])
