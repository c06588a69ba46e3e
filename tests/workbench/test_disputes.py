import shutil
from dataclasses import replace

import pytest

from workbench.judging.disputes import find_disputes
from workbench.judging.settling import Settling
from workbench.records import Error, Judgment, Status
from workbench.report.value import Options, build_report
from workbench.study import Study
from workbench.study.merge import merge

MT = "We hope on good news."
ON = Error("Wrong function word - preposition", ((8, 10),))
NEWS = Error("Wrong content word - noun", ((16, 20),))


def judge(study, name, *errors, **fields):
    return study.judgments.save(Judgment(1, MT, name, errors=errors, **fields))


def settling(study, systems=("base",)):
    return Settling(study, "ana", find_disputes(study, systems))


def counts(study, system="base"):
    return build_report(study, None, Options(estimate=False)).systems[system].categories


@pytest.fixture
def copy(study, tmp_path):
    def make():
        return Study.open(shutil.copy(study.path, tmp_path / "copy.db"))

    return make


@pytest.mark.parametrize(
    ("theirs", "is_disputed"),
    [
        ((ON,), False),
        ((replace(ON, mt_spans=((3, 10),)),), False),
        ((), True),
        ((ON, NEWS), True),
        ((replace(ON, category=NEWS.category),), True),
        ((replace(ON, severity="major"),), True),
    ],
)
def test_judges_differ_in_errors_categories_or_severities(study, theirs, is_disputed):
    judge(study, "ana", ON)
    judge(study, "ben", *theirs)
    assert bool(find_disputes(study, ["base"])) == is_disputed


def test_a_judge_who_settles_their_own_dispute_keeps_their_original(study):
    originals = judge(study, "ana", ON), judge(study, "ben", NEWS)
    way = settling(study)
    way.take(way.dispute.sides[1])
    report = build_report(study, None, Options(estimate=False))
    assert report.systems["base"].categories == {NEWS.category: 1}
    assert report.agreement.overall.pairs == 1
    assert all(it in study.judgments.current(1) for it in originals)
    assert not settling(study).dispute.is_open
    assert way.undo() and settling(study).dispute.is_open
    assert counts(study) == {ON.category: 0.5, NEWS.category: 0.5}


def test_a_change_of_mind_opens_it_again_and_the_new_settlement_replaces_the_old(study):
    judge(study, "ana", ON), judge(study, "ben", NEWS)
    (way := settling(study)).take(way.dispute.sides[1])
    judge(study, "ben")
    way = settling(study)
    assert way.dispute.is_open
    way.take(way.dispute.sides[0])
    assert counts(study) == {ON.category: 1}
    way.undo()
    assert counts(study) == {NEWS.category: 1}


def test_settling_a_rated_system_leaves_another_with_the_same_text_alone(make_study):
    study = make_study(one=[MT], two=[MT])
    judge(study, "ana", ON, system="one"), judge(study, "ben", system="one")
    judge(study, "ana", NEWS, system="two")
    way = settling(study, ["one", "two"])
    assert len(way.disputes) == 1
    way.take(way.dispute.sides[0])
    assert (counts(study, "one"), counts(study, "two")) == ({ON.category: 1}, {NEWS.category: 1})


def test_revisions_within_one_copy_are_no_conflict(study, copy):
    judge(study, "ana", ON)
    with copy() as other:
        judge(other, "ana", NEWS), judge(other, "ana")
    merge(study, [other.path])
    assert find_disputes(study, ["base"]) == []


@pytest.mark.parametrize("status", [Status.CONFIRMED, Status.SKIPPED])
def test_the_side_that_gave_way_in_a_merge_can_be_taken(study, copy, status):
    with copy() as other:
        lost = judge(other, "ana", ON, status=status)
    judge(study, "ana", NEWS)
    merge(study, [other.path])
    way = settling(study)
    assert way.dispute.overruled == (lost,)
    way.take(way.dispute.overruled[0])
    assert counts(study) == ({ON.category: 1} if status is Status.CONFIRMED else {})
    assert not any(it.is_open for it in find_disputes(study, ["base"]))
    way.undo()
    assert counts(study) == {NEWS.category: 1}


def test_two_copies_that_settled_differently_are_a_conflict(study, copy):
    judge(study, "ana", ON), judge(study, "ben", NEWS)
    with copy() as other:
        (way := settling(other)).take(way.dispute.sides[0])
    (way := settling(study)).take(way.dispute.sides[1])
    merge(study, [other.path])
    way = settling(study)
    assert way.dispute.is_open and way.dispute.overruled
    way.take(way.dispute.overruled[0])
    assert counts(study) == {ON.category: 1}
    assert not settling(study).dispute.is_open
