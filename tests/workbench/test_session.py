import sqlite3
from contextlib import closing

import pytest

from mtcore.base.errors import UserError
from workbench.judging.guard import EnterGuard
from workbench.judging.session import Session
from workbench.records import Error, Judgment, Status
from workbench.study import Study, database

FIXED = "We hope for good news."


def test_it_opens_on_the_judges_next_unjudged_segment(study):
    with Session(study, "Ana") as session:
        session.confirm()
    with Session(study, "ana") as again, Session(study, "Bo") as other:
        assert (again.sheet.item.segment.number, again.done, again.judge) == (2, 1, "Ana")
        assert (other.sheet.item.segment.number, other.done) == (1, 0)


def test_it_returns_to_what_was_passed_over(study):
    with Session(study, "a") as session:
        session.step()
        session.confirm()
        session.confirm()
        assert session.sheet.item.segment.number == 1
        session.confirm()
        session.confirm()
        assert session.done == session.total == 3
    assert study.database.value("SELECT count(*) FROM revisions") == 3


def test_it_reopens_a_draft_with_its_tags(study):
    with Session(study, "a") as session:
        session.step()
        session.sheet.edit("She has the wall painted.")
        session.sheet.tag(0, "Muddle")
        session.keep_draft()
    with Session(study, "a") as session:
        assert (session.sheet.post_edit, session.done) == ("She has the wall painted.", 0)
        assert [error.category for error in session.sheet.errors] == ["Muddle"]


def test_identical_outputs_are_judged_once(make_study):
    with Session(make_study(one=["Same."], two=["Same."], three=["Other."]), "a") as session:
        assert (session.alternatives, session.total) == (2, 3)
        session.confirm()
        session.confirm()
        assert session.done == 3
        assert {judgment.mt for judgment in session.study.judgments.current()} == {"Same.", "Other."}


def test_an_untagged_edit_cannot_be_confirmed(study):
    with Session(study, "a") as session, pytest.raises(UserError, match="needs a category"):
        session.sheet.edit(FIXED)
        session.confirm()


def test_undoing_an_edit_brings_its_tag_back(study):
    with Session(study, "a") as session:
        session.sheet.edit(FIXED)
        session.sheet.tag(0, "Muddle")
        session.sheet.revert()
        assert session.sheet.errors == []
        session.sheet.edit(FIXED)
        assert session.sheet.untagged() == []


def test_confirming_an_imported_rating_keeps_all_that_it_has(study):
    marks = (Error("Muddle", ((0, 2),), severity="major", extra={"by": "x"}),)
    study.judgments.save(Judgment(1, "We hope on good news.", "a", Status.SUGGESTED, None, marks, "base"))
    with Session(study, "a") as session:
        session.confirm()
    assert study.judgments.current() == [
        Judgment(1, "We hope on good news.", "a", errors=marks, system="base")
    ]


def test_work_that_cannot_be_saved_stays_in_hand_and_is_saved_later(study, monkeypatch):
    monkeypatch.setattr(database, "LOCK_SECONDS", 0.01)
    with Study.open(study.path) as impatient, Session(impatient, "a") as session:
        with closing(sqlite3.connect(study.path)) as other:
            other.execute("BEGIN IMMEDIATE")
            session.sheet.edit(FIXED)
            session.keep_draft()
            with pytest.raises(UserError, match="locked"):
                session.step()
        assert session.sheet.post_edit == FIXED
        assert session.step()
    assert [judgment.post_edit for judgment in study.judgments.current()] == [FIXED]


def admitted(presses):
    guard = EnterGuard(iter([0.0, *presses]).__next__)
    guard.arm()
    return [press for press in presses if guard.admits()]


def test_a_doubled_enter_is_ignored_and_a_later_one_counts():
    assert admitted([0.1, 0.49, 0.7]) == [0.7]
    assert admitted([0.5]) == [0.5]


def test_a_held_enter_is_ignored_until_it_is_let_go():
    assert admitted([0.25 + step / 30 for step in range(90)] + [4.0]) == [4.0]
