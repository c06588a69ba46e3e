"""Copies of a study: whole exports, merging, samples and assignments."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from workbench.records import Error, Judgment, Original, Outcome, Output, Preference, Status
from workbench.study import Study
from workbench.study.causes import Cause, read_causes, write_causes
from workbench.study.merge import merge
from workbench.study.sampling import assign, extend_sample
from workbench.taxonomy import Category

MT = "We hope on good news."
CLEAN = Judgment(1, MT, "a", post_edit=MT)
NEW = ("new", "s.db", "--lang", "de-en", "--source", "many.de", "--system", "base=many.de")


def tables(path):
    with closing(sqlite3.connect(path)) as file:
        names = [name for (name,) in file.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")]
        return {name: sorted(file.execute(f"SELECT * FROM {name}"), key=repr) for name in names}


def copy_of(study, path):
    return Study.open(Path(shutil.copy(study.path, path)))


def test_a_whole_export_gives_the_same_tables(workbench, make_study):
    study = make_study(base=[MT, "b", "c"], twin=[MT], idle=[])
    extend_sample(study, 1)
    extend_sample(study, None)
    assign(study, ["a", "b"], "1")
    study.categories.add(Category("own", "Own", definition="Ours."))
    faulty = replace(CLEAN, errors=(Error("Own", ((0, 2),), extra={"k": 1}),), extra={"history": 1})
    for judgment in [CLEAN, faulty, replace(CLEAN, system="twin"), replace(CLEAN, status=Status.DRAFT)]:
        study.judgments.save(judgment)
    for status in (Status.SUGGESTED, Status.CONFIRMED, Status.WITHDRAWN):
        study.judgments.save(Judgment(2, "b", "b", status, seconds=1.5))
    study.judgments.save(Judgment(3, "no system says this", "b"))
    study.preferences.withdraw(study.preferences.save(Preference(1, "a", "base", "twin", Outcome.TIE)))
    study.put_scores("base", "COMET", {2: 0.1 + 0.2})
    study.put_setting("screen", {"hide_reference": True})
    study.set_glossary([("Zaun", ["fence", "railing"])])
    write_causes(study, {(-(2**63), 2**63 - 1): Cause("model error", "Outscored.", ("Zaun",))})
    study.add_original(Original("job.xlf", bytes(range(256)), (1, 3), "base"))
    assert workbench("export", study.path, "-o", "all.jsonl").err == ""
    for _ in range(2):
        assert workbench("import", "copy.db", "all.jsonl").err.startswith("Added")
        assert tables("copy.db") == tables(study.path)


steps = st.tuples(
    st.sampled_from(["judge"] * 6 + ["prefer", "merge"]),
    st.integers(0, 2),
    st.sampled_from("ab"),
    st.sampled_from([*Status, Status.CONFIRMED, Status.CONFIRMED]),
)


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(steps, min_size=4, max_size=14))
def test_any_order_gives_the_same_study_with_nothing_lost(study, history):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(shutil.copy(study.path, f"{folder}/{index}.db")) for index in range(3)]
        saved, preferred = [], set()
        for time, (action, index, judge, status) in enumerate(history):
            with Study.open(paths[index]) as copy:
                if action == "judge":
                    saved.append(
                        copy.judgments.save(replace(CLEAN, judge=judge, status=status, note=str(time)))
                    )
                elif action == "prefer":
                    preferred.add(copy.preferences.save(Preference(1, judge, "base", "base", Outcome.TIE)))
                else:
                    merge(copy, [paths[index - 1]])
        results = []
        for first, *others in permutations(paths):
            with Study.open(Path(shutil.copy(first, f"{folder}/all.db"))) as merged:
                merge(merged, others)
                kept = merged.judgments.revisions()
                assert all(it in kept for it in saved if it.status is not Status.DRAFT)
                assert set(merged.preferences.current()) == preferred
                results.append(sorted(merged.judgments.current(), key=lambda it: it.note))
                assert not any(added.judgments for added in merge(merged, paths[:1]))
        assert all(result == results[0] for result in results)


def test_causes_come_along_and_the_study_keeps_its_own(study, tmp_path):
    ours, theirs = Cause("model error", "Ours."), Cause("model error", "Theirs.")
    with copy_of(study, tmp_path / "copy.db") as copy:
        write_causes(study, {(1, 1): ours})
        write_causes(copy, {(1, 1): theirs, (1, 2): theirs})
    merge(study, [copy.path])
    assert read_causes(study) == {(1, 1): ours, (1, 2): theirs}


def test_a_fork_is_shown_once_and_the_later_verdict_stands(workbench, study):
    study.judgments.save(CLEAN)
    with copy_of(study, "copy.db") as copy:
        study.judgments.save(replace(CLEAN, post_edit="Earlier."))
        copy.judgments.save(later := replace(CLEAN, post_edit="Later."))
    _, stands, overruled = workbench("merge", study.path, "copy.db").out.splitlines()
    assert "stands:    Later." in stands and "overruled: Earlier." in overruled
    assert study.judgments.current() == [later] and workbench("merge", study.path, "copy.db").out == ""


def test_plain_progress_and_late_suggestions_are_no_conflict(study, tmp_path):
    with copy_of(study, tmp_path / "idle.db") as idle:
        study.judgments.save(CLEAN)
        with copy_of(study, tmp_path / "busy.db") as busy:
            busy.judgments.save(revised := replace(CLEAN, note="again"))
        idle.judgments.save(replace(CLEAN, status=Status.CARRIED))
    assert not any(added.forks for added in merge(study, [busy.path, idle.path]))
    assert study.judgments.current() == [revised]


def test_rival_systems_scores_and_category_names_are_shown(workbench, study):
    with copy_of(study, "copy.db") as copy:
        for one, text in [(study, "ours"), (copy, "theirs")]:
            one.add_system("v2", {}, {1: Output(text)})
            one.put_scores("base", "COMET", {1: len(text)})
            one.categories.add(Category("own", text))
        copy.judgments.save(Judgment(1, "theirs", "b", errors=(Error("theirs"),), system="v2"))
    shown = workbench("merge", study.path, "copy.db").out
    assert all(part in shown for part in ("is 'v2~", "other COMET scores", "'ours' is 'theirs' there"))
    [judgment] = study.judgments.current()
    assert study.outputs(judgment.system) == {1: Output("theirs")} and judgment.errors == (Error("ours"),)
    assert study.scores("base") == {"COMET": {1: 4}}


def test_another_study_is_not_merged(workbench, study, make_study):
    good, other = make_study(), make_study(["Anders."], base=["x"])
    good.judgments.save(CLEAN)
    before = study.path.read_bytes()
    assert (
        "segment 1 already has another source"
        in workbench("merge", study.path, good.path, other.path).refusal
    )
    assert study.path.read_bytes() == before


@pytest.fixture
def sampled(workbench, write):
    write("many.de", "".join(f"Satz {number}\n" for number in range(100)))
    workbench(*NEW, "--sample", "40")
    with Study.open(Path("s.db")) as study:
        yield study


def test_an_extended_sample_is_the_larger_draw(workbench, sampled):
    workbench("new", "large.db", *NEW[2:], "--sample", "60")
    assert "60 of 100" in workbench("sample", "s.db", "60").err
    with Study.open(Path("large.db")) as large:
        assert sampled.sample() == large.sample()
    assert "can only grow" in workbench("sample", "s.db", "50").refusal


@pytest.mark.parametrize(("overlap", "shared", "sizes"), [("25%", 10, [20, 20, 20]), ("0", 0, [13, 13, 14])])
def test_shares_cover_the_sample_with_the_chosen_overlap(workbench, sampled, overlap, shared, sizes):
    assert workbench("assign", "s.db", "a", "b", "c", "A", "--overlap", overlap).code == 0
    shares = sampled.assignments().values()
    assert set.union(*shares) == set(sampled.sample()) and sorted(map(len, shares)) == sizes
    assert set.intersection(*shares) == set(sampled.sample()[:shared])


def test_shares_grow_with_the_sample_and_keep_what_was_judged(workbench, sampled):
    last = sampled.sample()[-1]
    sampled.judgments.save(Judgment(last, f"Satz {last - 1}", "a"))
    workbench("assign", "s.db", "a", "b", "--overlap", "4")
    before = sampled.assignments()
    workbench("sample", "s.db", "all")
    assert last in before["a"] - before["b"]
    assert all(before[judge] < share and len(share) == 52 for judge, share in sampled.assignments().items())
    assert "more than the sample" in workbench("assign", "s.db", "a", "--overlap", "101").refusal
    assert workbench("assign", "s.db", "--clear").code == 0 and not sampled.assignments()


def test_a_study_gets_a_glossary(workbench, study, write):
    workbench("glossary", study.path, write("terms.csv", "Zaun,fence,railing\n"))
    assert workbench("glossary", study.path).out == "Zaun\tfence\trailing\n"
