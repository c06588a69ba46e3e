"""MQM, ESA, Pearmut and rankings in; errors and post-edits out. The ratings are model-written."""

import csv
import io
import json
from pathlib import Path

import openpyxl

from workbench.study import Study

LANG = ("--lang", "de-en")
MQM = """system\tdoc\tdocSegId\tglobalSegId\trater\tsource\ttarget\tcategory\tseverity\tmetadata\t# Notes
a\td:de-en\t1\t7\tr1\t"Ja", sagte er.\t"Yes", he says.<v> </v>\tFluency/Punctuation\tMinor\t{}
a\td:de-en\t1\t7\tr1\t"Ja", sagte er.\t"Yes", he <v>says</v>.\tFluency/Grammar\tMajor\t{"note":"tense"}
a\td:de-en\t1\t7\tr1\t"Ja", sagte er.\tsays he Yes\tFound\tHOTW-test\t{}
b\td:de-en\t1\t7\tr1\t"Ja", sagte er.\t"Yes", he says.\tNo-error\tNo-error\t{}
a\td:de-en\t2\t8\tr2\tGeh <v>jetzt</v>!\tGo!\tAccuracy/Omission\tMajor\t{}
b\td:de-en\t2\t8\tr2\tGeh jetzt!\tGo <v>new!\tAccuracy/Mistranslation\tMinor\t{}
"""


def errors(records):
    keys = "category", "severity", "mt_spans", "source_spans", "note"
    return [[tuple(filter(None, map(error.get, keys))) for error in it.get("errors", ())] for it in records]


def test_mqm_ratings_keep_their_names_spans_and_systems(imported, write, report):
    records = imported(write("ratings", MQM))
    assert [(it["segment"], it["system"], it["judge"], it["mt"]) for it in records] == [
        (7, "a", "r1", '"Yes", he says.'),
        (8, "a", "r2", "Go!"),
        (7, "b", "r1", '"Yes", he says.'),
        (8, "b", "r2", "Go new!"),
    ]
    assert errors(records) == [
        [("Fluency/Punctuation", "Minor", [[15, 15]]), ("Fluency/Grammar", "Major", [[10, 14]], "tense")],
        [("Accuracy/Omission", "Major", [[4, 9]])],
        [],
        [("Accuracy/Mistranslation", "Minor", [[3, 7]])],
    ]
    assert [round(it["mqm"], 2) for it in report("s.db").values()] == [5.05, 0.5]


def test_a_renamed_category_does_not_come_back(imported, write):
    imported(write("ratings", MQM))
    with Study.open(Path("s.db")) as study:
        study.categories.rename("Fluency/Grammar", "Grammar")
    assert errors(imported("ratings"))[0][1][0] == "Grammar"


def test_mqm_export_reads_back(workbench, imported, write):
    records = imported(write("ratings", MQM))
    workbench("export", "s.db", "-o", "again.tsv")
    Path("s.db").unlink()
    assert errors(imported("again.tsv")) == errors(records)


def test_spans_follow_a_text_that_drifts_between_rows(imported, write):
    rows = [
        "id\tsource\ttarget\tcategory",
        "1\tx\tIt is <v>a</v> long way.\tA",
        '1\tx\t"It is a long <v>way</v>."\tB',
    ]
    assert errors(imported(write("r.tsv", "\n".join(rows)), *LANG)) == [[("A", [[6, 7]]), ("B", [[13, 16]])]]


def test_esa_ends_are_inclusive(imported, write):
    spans = [
        {"start_i": 0, "end_i": 2, "severity": "minor"},
        {"start_i": "missing", "end_i": "missing", "severity": "major"},
    ]
    ratings = [
        {"annotator": "p", "score": 40, "errors": spans},
        {"annotator": "q", "score": 90, "errors": []},
    ]
    line = {"doc_id": "de-en_#_news_#_d_#_0", "src_text": "Der Zug", "tgt_text": {"a": "The pull", "b": "x"}}
    records = imported(write("esa", [line | {"scores": {"a": ratings}}]))
    assert errors(records) == [
        [("Uncategorised", "minor", [[0, 3]]), ("Accuracy/Omission", "major", [[8, 8]])],
        [],
        [],
    ]
    assert [(it["judge"], it.get("scores")) for it in records] == [
        ("p", {"ESA": 65}),
        ("q", {"ESA": 65}),
        (None, None),
    ]


def test_an_appraise_export_attaches_to_the_outputs(workbench, imported, write):
    workbench("new", "s.db", *LANG, "--source", "source.de", "--system", "base.en")
    spans = '"[{""start_i"":6,""end_i"":12,""severity"":""major""}]"'
    rows = [f"u,base,2,TGT,deu,eng,70,d,False,{spans},1,2", "u,base,1,BAD,deu,eng,5,d#bad,False,[],1,2"]
    assert errors(imported(write("wave", "\n".join(rows)))) == [
        [],
        [],
        [("Uncategorised", "major", [[6, 13]])],
    ]


def test_a_pearmut_download(imported, write):
    def page(user, *spans):
        items = [
            {"src": "Gut", "tgt": {"a": "😀 Well", "b": "Good"}},
            {"src": "t", "tgt": {}, "validation": {"a": {}}},
        ]
        responses = {"a": {"score": 50, "error_spans": spans}, "b": {"score": None, "error_spans": []}}
        return {"user_id": user, "item_i": 0, "item": items, "annotation": [responses, None]}

    marks = (
        {"start_i": 3, "end_i": 6, "severity": "major", "category": "Style/Awkward"},
        {"start_i": 7, "end_i": 7},
    )
    log = [page("gone"), {"user_id": "gone", "annotation": "__RESET__"}, page("u"), page("u", *marks)]
    records = imported(write("annotations.json", json.dumps({"campaign": log})), *LANG)
    assert [(it["system"], it["judge"]) for it in records] == [("a", "u"), ("b", None)]
    assert errors(records)[0] == [("Style/Awkward", "major", [[2, 6]]), ("Accuracy/Omission", [[6, 6]])]


def test_rankings_credit_each_identical_output(workbench, imported, write):
    workbench("new", "s.db", *LANG, "--source", "source.de", "--system", "base.en")
    both = "newstest.base.1.de-en.txt+newstest.twin.2.de-en.txt"
    rows = [
        "srclang,trglang,srcIndex,segmentId,judgeID,system1Id,system1rank,system2Id,system2rank,rankingID",
        f"deu,eng,2,2,j,{both},1,c,2,9",
        f"deu,eng,2,2,j,d,1,{both},1,9",
        "deu,eng,3,3,j,c,-1,d,-1,10",
        "fra,eng,900,900,j,c,1,d,2,11",
    ]
    imported(write("ranks", "\r\r\n".join(rows)))
    with Study.open(Path("s.db")) as study:
        found = sorted(
            f"{it.segment} {it.first} {it.outcome} {it.second}" for it in study.preferences.current()
        )
    assert found == ["2 base better c", "2 base tie twin", "2 d tie base", "2 d tie twin", "2 twin better c"]


def test_text_stays_text_in_spreadsheets(workbench, import_, record):
    record["errors"][0]["note"] = "<r><t>x</t></r>"
    import_("s.db", record | {"source": "=1+1", "document": "{=A1}", "domain": "http://x.example"})
    [row] = csv.DictReader(io.StringIO(workbench("export", "s.db", "--format", "csv").out))
    assert (row["source"], row["wrong words"], row["corrected words"]) == ("'=1+1", "on", "for")
    workbench("export", "s.db", "-o", "errors.xlsx")
    cells = list(openpyxl.load_workbook("errors.xlsx").active.rows)[1]
    assert {"=1+1", "{=A1}", "<r><t>x</t></r>"} <= {cell.value for cell in cells}
    assert not any(cell.data_type == "f" or cell.hyperlink for cell in cells)


def test_post_edits_as_text_stay_in_step(workbench, import_, study, record):
    import_(study.path, record | {"post_edit": "We hope for\nit.", "errors": []})
    lines = workbench("export", study.path, "--format", "text").out.splitlines()
    assert lines == ["We hope for it.", "She has the fence painted.", "It is raining."]
    import_(study.path, record | {"judge": "b"})
    assert "a and b correct segment 1 differently" in workbench("export", study.path, "-o", "out.txt").refusal
    chosen = workbench("export", study.path, "--format", "text", "--judge", "B", "--confirmed")
    assert chosen.out == "We hope for good news.\n"
