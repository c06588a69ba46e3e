import sqlite3
from contextlib import closing

import pytest

from mtcore.base.errors import UserError
from workbench.judging.effort import Effort
from workbench.judging.guard import EnterGuard
from workbench.judging.session import Session
from workbench.records import Error, Judgment, Status
from workbench.study import Study, database
from workbench.study.options import Options, write_options

FIXED = "We hope for good news."


def test_it_opens_on_the_judges_next_unjudged_segment(study):
    with Session(study, "Ana") as session:
        session.confirm()
    with Session(study, "ana") as again, Session(study, "Bo") as other:
        assert (again.sheet.item.segment.number, again.tally.wait()[0], again.judge) == (2, 1, "Ana")
        assert (other.sheet.item.segment.number, other.tally.wait()[0]) == (1, 0)


def test_it_returns_to_what_was_passed_over(study):
    with Session(study, "a") as session:
        session.step()
        session.confirm()
        session.confirm()
        assert session.sheet.item.segment.number == 1
        session.confirm()
        session.confirm()
        assert session.tally.wait() == (3, 3)
    assert study.database.value("SELECT count(*) FROM revisions") == 3


def test_it_reopens_a_draft_with_its_tags(study):
    with Session(study, "a") as session:
        session.step()
        session.sheet.edit("She has the wall painted.")
        session.sheet.amend(0, category="Muddle")
        session.keep_draft()
    with Session(study, "a") as session:
        assert (session.sheet.post_edit, session.tally.wait()[0]) == ("She has the wall painted.", 0)
        assert [error.category for error in session.sheet.errors] == ["Muddle"]


def test_identical_outputs_are_judged_once(make_study):
    with Session(make_study(one=["Same."], two=["Same."], three=["Other."]), "a") as session:
        assert (len(session.siblings), session.tally.wait()) == (2, (0, 3))
        session.confirm()
        session.confirm()
        assert session.tally.counts == (3, 3)
        assert {judgment.mt for judgment in session.study.judgments.current()} == {"Same.", "Other."}


def test_an_untagged_edit_cannot_be_confirmed(study):
    with Session(study, "a") as session, pytest.raises(UserError, match="needs a category"):
        session.sheet.edit(FIXED)
        session.confirm()


def correct(session, post_edit=FIXED, category="Muddle"):
    with session.changing() as sheet:
        sheet.edit(post_edit)
    with session.changing() as sheet:
        sheet.amend(0, category=category)


def test_undo_and_redo_cross_segments_and_only_append(study):
    with Session(study, "a") as session:
        session.tally.wait()
        correct(session)
        session.confirm()
        session.skip()
        assert session.undo() and session.undo()
        assert (session.sheet.post_edit, session.sheet.untagged(), session.tally.counts) == (
            FIXED,
            [],
            (0, 3),
        )
        assert session.undo() and session.undo() and not session.undo()
        session.drafts.flush()
        assert study.judgments.current() == []
        while session.redo():
            pass
        assert (session.sheet.item.segment.number, session.tally.counts) == (3, (2, 3))
    first, second = study.judgments.current()
    assert (first.post_edit, first.errors[0].category, second.status) == (FIXED, "Muddle", Status.SKIPPED)
    assert [it.status for it in study.judgments.history(first)] == ["confirmed", "withdrawn", "confirmed"]


def test_undoing_a_second_verdict_brings_the_first_back(study):
    with Session(study, "a") as session:
        session.confirm()
        session.open(1)
        correct(session)
        session.confirm()
        session.undo()
    standing, draft = study.judgments.current()
    assert (standing.status, standing.errors, draft.post_edit) == (Status.CONFIRMED, (), FIXED)


def test_a_judge_with_an_assignment_meets_only_that(study):
    study.database.run("INSERT INTO assignments (segment, judge) VALUES (2, 'Ana')")
    with Session(study, "ana") as assigned, Session(study, "bo") as free:
        assert (assigned.sheet.item.segment.number, assigned.step()) == (2, False)
        assert (assigned.tally.wait(), free.tally.wait()) == ((0, 1), (0, 3))


@pytest.mark.parametrize(("author", "status"), [("a", Status.CARRIED), ("importer", Status.SUGGESTED)])
def test_proposed_tags_open_ready_to_confirm(study, author, status):
    errors = (Error("Casing", ((8, 10),), ((8, 11),)),)
    study.judgments.save(Judgment(1, "We hope on good news.", author, status, FIXED, errors))
    with Session(study, "a") as session:
        assert not session.sheet.awaits_suggestions
        session.confirm()
    [own] = [it for it in study.judgments.current() if it.judge == "a"]
    assert (own.status, own.errors) == (Status.CONFIRMED, errors)


def test_systems_are_shuffled_unless_the_study_shows_them(make_study):
    study = make_study(["x"] * 20, [], one=["1"] * 20, two=["2"] * 20)

    def firsts():
        with Session(study, "a") as session:
            return {session.items(number)[0].mt for number in range(1, 21)}, session.is_blind

    assert firsts() == ({"1", "2"}, True)
    write_options(study, Options(show_systems=True))
    assert firsts() == ({"1"}, False)


def test_idle_time_is_left_out_and_effort_survives_a_restart(study):
    now = [0.0]
    with Session(study, "a", effort=Effort(lambda: now[0])) as session:
        for now[0] in (4.0, 6.0, 600.0, 601.0):
            session.effort.touch(keystrokes=1)
        correct(session)
    with Session(study, "a", effort=Effort(lambda: now[0])) as session:
        now[0] += 2
        session.effort.touch(keystrokes=1)
        session.confirm()
    [judgment] = study.judgments.current()
    assert (judgment.seconds, judgment.keystrokes) == (9.0, 5)


def test_the_time_left_follows_the_judges_pace(make_study):
    study = make_study(["x"] * 10, [], base=["y"] * 10)
    for number, seconds in enumerate((10, 20, 30), 1):
        study.judgments.save(Judgment(number, "y", "a", seconds=seconds))
    with Session(study, "a") as session:
        session.tally.wait()
        assert session.tally.seconds_left == 7 * 20


def test_a_category_renamed_elsewhere_loses_no_tag_in_hand(study):
    with Session(study, "a") as session, Study.open(study.path) as other:
        correct(session)
        other.categories.rename("muddle", "Tangle")
        study.categories.forget()
        session.confirm()
        session.undo()
        assert session.sheet.errors[0].category == "Tangle"


def test_a_post_edit_that_loses_an_inline_tag_is_refused(make_study):
    with Session(make_study(["<1>Ja</1>"], [], base=["<1>Yes</1>"]), "a") as session:
        correct(session, "<1>Yes")
        with pytest.raises(UserError, match="lost the inline tag </1>"):
            session.confirm()


def test_confirming_an_imported_rating_keeps_all_that_it_has(study):
    marks = (Error("Muddle", ((0, 2),), severity="major", extra={"by": "x"}),)
    study.judgments.save(Judgment(1, "We hope on good news.", "a", Status.SUGGESTED, None, marks, "base"))
    with Session(study, "a") as session:
        session.confirm()
    assert study.judgments.current() == [
        Judgment(1, "We hope on good news.", "a", errors=marks, system="base", seconds=0, keystrokes=0)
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
