import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from mtcore.text.languages import LanguagePair
from workbench.records import Error, Judgment, Output, Revision, Segment, Status
from workbench.study import Settings, Study
from workbench.study.contents import Contents
from workbench.study.queue import Queue

MT = "We hope on good news."
CLEAN = Judgment(1, MT, "a", post_edit=MT)
FAULTY = replace(CLEAN, errors=(Error("Muddle", ((0, 7),), note=""),))


def test_revisions_form_a_chain_and_the_newest_stands(study):
    first, second = study.judgments.save(CLEAN), study.judgments.save(FAULTY)
    assert second.revision.parent == first.revision.id
    assert study.judgments.history(CLEAN) == [CLEAN, FAULTY]
    assert study.judgments.current() == [FAULTY]
    study.judgments.save(replace(CLEAN, status=Status.WITHDRAWN))
    assert study.judgments.current() == []


def test_a_revision_from_a_fast_clock_can_still_be_revised(study):
    study.judgments.adopt_all([(CLEAN, Revision("elsewhere", None, datetime(2999, 1, 1, tzinfo=UTC)))])
    study.judgments.save(FAULTY)
    assert study.judgments.current() == [FAULTY]


@pytest.mark.parametrize("sql", ["DELETE FROM revisions", "UPDATE revisions SET judge = 'b'"])
def test_the_file_itself_guards_revisions(study, sql):
    study.judgments.save(CLEAN)
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        study.database.run(sql)


def test_a_draft_never_displaces_a_verdict(study):
    study.judgments.save(FAULTY)
    for text in ("W", "We"):
        study.judgments.save(replace(CLEAN, status=Status.DRAFT, post_edit=text))
    assert Contents(study).rows("base")[0].judgments == [FAULTY]
    assert [judgment.post_edit for judgment in study.judgments.history(CLEAN)] == [MT, "We"]


def test_identical_output_shares_a_judgment_unless_it_has_its_own_rating(make_study):
    study = make_study(one=[MT], two=[MT], other=["We sit."])
    rating = replace(FAULTY, system="two")
    study.judgments.save(CLEAN)
    study.judgments.save(rating)
    contents = Contents(study)
    assert [contents.rows(name)[0].judgments for name in ("one", "two", "other")] == [[CLEAN], [rating], []]


def test_eight_judges_write_at_once(study):
    def judge(name):
        with Study.open(study.path) as own:
            for round_ in range(5):
                own.judgments.save(replace(CLEAN, judge=name, note=str(round_)))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(judge, "abcdefgh"))
    assert [judgment.note for judgment in study.judgments.current()] == ["4"] * 8


def judging_order(path, taxonomy, sample):
    with Study.create(path, Settings(LanguagePair("de", "en"), sample), taxonomy) as study:
        study.put_segments(Segment(number, "x", document=str(number // 5)) for number in range(5, 105))
        study.add_system("base", {}, dict.fromkeys(range(5, 105), Output("y")))
        queue, order = Queue(study, "a", ["base"]), [None]
        while number := queue.step(order[-1]):
            order.append(number)
        assert study.sample() == order[1:]
    return order[1:]


def test_documents_come_whole_in_random_order(tmp_path, taxonomy):
    order = judging_order(tmp_path / "a.db", taxonomy, None)
    assert sorted(order) == list(range(5, 105)) != order
    assert order == [number for first in order[::5] for number in range(first, first + 5)]


def test_a_larger_sample_extends_a_smaller_one(tmp_path, taxonomy):
    small, large = (judging_order(tmp_path / f"{size}.db", taxonomy, size) for size in (10, 30))
    assert len(large) == 30 and large[:10] == small
