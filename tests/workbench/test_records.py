import json
from pathlib import Path

import pytest

from workbench.bundled import bundled
from workbench.judging.session import Session


def exported(workbench, path, *options):
    return [json.loads(line) for line in workbench("export", path, *options).out.splitlines()]


def test_a_record_comes_back_with_all_its_keys(workbench, import_, record):
    record |= {"source": "=1+1\u2028\x1b[2J\x85 👩‍🔬", "campaign": {"id": 7}}
    record["errors"][0] |= {"source_spans": [[0, 1]], "confidence": 0.5}
    import_("s.db", record)
    [line] = exported(workbench, "s.db")
    assert {key: line[key] for key in record} == record


def test_an_export_imports_as_the_same_study(workbench, import_, make_study, record):
    study = make_study(base=[record["mt"], ""], copy=[record["mt"]])
    with Session(study, "b") as session:
        session.confirm()
        session.sheet.edit("Half a sen")
        session.keep_draft()
    import_(study.path, record)
    workbench("export", study.path, "-o", "all.jsonl")
    assert workbench("import", "copy.db", "all.jsonl").code == 0
    assert exported(workbench, "copy.db") == exported(workbench, study.path)
    assert [line["judge"] for line in exported(workbench, "copy.db", "--confirmed")] == ["a", "b", "a", "b"]


def test_importing_again_changes_nothing_even_after_a_revision(workbench, import_, record):
    import_("s.db", record)
    import_("s.db", record | {"errors": []})
    before = Path("s.db").read_bytes()
    assert "0 judgments" in import_("s.db", record).err
    assert Path("s.db").read_bytes() == before


def test_an_edited_export_revises_the_judgment(workbench, import_, record):
    import_("s.db", record)
    [line] = exported(workbench, "s.db")
    import_("s.db", line | {"errors": []})
    [revised] = exported(workbench, "s.db")
    assert (revised["errors"], revised["parent"]) == ([], line["id"])


def test_a_suggestion_never_displaces_a_verdict(import_, report, record):
    import_("s.db", record)
    import_("s.db", record | {"status": "suggested", "errors": []})
    assert report("s.db")["base"]["errors"] == 1


def test_letter_case_makes_no_second_system_judge_or_category(import_, report, record):
    loud = record | {"segment": 2.0, "system": "BASE", "judge": "A ", "status": "Confirmed"}
    import_("s.db", record, loud | {"errors": [{"category": "wrong FUNCTION word – preposition"}]})
    [figures] = report("s.db").values()
    assert (figures["judges"], figures["categories"]) == (["a"], {"Wrong function word - preposition": 2})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"segment": 0}, "segment: input should be greater"),
        ({"source": "Anders."}, "segment 1 already has another source"),
        ({"mt": "We hope at good news."}, "already has another output"),
        ({"lang": "fr-en"}, "the study is de-en, not fr-en"),
        ({"judge": None}, "needs a 'judge'"),
        ({"system": None}, "needs a 'system'"),
        ({"status": "done"}, "'done' is none of"),
        ({"post_edit": None}, "no text for the span"),
        ({"Note": "x"}, "'Note' is spelled 'note'"),
        ({"errors": [{"category": None}]}, "needs a category"),
        ({"errors": [{"category": "Casing", "mt_spans": [[3, 99]]}]}, "not a span"),
        ({"judge": "b", "errors": []}, "differently in in.jsonl, line 1"),
    ],
)
def test_one_bad_record_stops_the_whole_import(import_, study, record, change, cause):
    before = study.path.read_bytes()
    good = record | {"judge": "b", "errors": [{"category": "Brand new"}]}
    message = import_(study.path, good, record | change).refusal
    assert "in.jsonl, line 2: " in message and cause in message
    assert study.path.read_bytes() == before


def test_the_judged_samples_fit_the_sample_texts(workbench, report):
    samples = bundled("samples")
    workbench(
        "new", "s.db", "--lang", "de-en", "--source", samples / "test.de", "--reference", samples / "test.en"
    )
    result = workbench("import", "s.db", samples / "judged.jsonl")
    assert "0 segments" in result.err and "New categories" not in result.err
    assert report("s.db")["model-written"]["judged"] == 10
