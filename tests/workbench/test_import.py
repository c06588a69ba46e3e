"""Test sets, outputs, tables and scores. The texts are model-written."""

import gzip
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
from sacrebleu.dataset import DATASETS

from tests.workbench.specimens import workbook
from workbench.formats import files, workbooks
from workbench.study import Study

LANG = ("--lang", "de-en")
NEW = ("new", "s.db", *LANG, "--source", "source.de")


def columns(records, *keys):
    return [tuple(record.get(key) for key in keys) for record in records]


def test_a_folder_of_plain_files_goes_by_their_names(imported, write):
    docs = write("docs.tsv", "news\ta\nnews\ta\nchat\tb\n")
    [*_, last] = imported(write("hyp.v1.2.en", "x\ny\nz\n"), "reference.en", "source.de", docs, *LANG)
    assert columns([last], "system", "mt", "references", "document", "domain") == [
        ("v1.2", "z", ["It is raining."], "b", "chat")
    ]


@pytest.mark.parametrize(
    "first", ["Translation, he said.", "The score, and a note", "<b>Sale</b>", "{name} left"]
)
def test_a_sentence_is_not_taken_for_a_header_or_markup(imported, write, first):
    records = imported(write("out.en", f"{first}\nTwo.\nThree.\n"), "--source", "source.de", *LANG)
    assert [record["mt"] for record in records] == [first, "Two.", "Three."]


@pytest.mark.parametrize(
    "content",
    [
        'id,source,mt\n1,"Ja, gut","""Yes"", fine"\n2,Nein,=1+1\n',
        '\ufeffPilot;;\r\n;;\r\nID; Source ;MT\r\n1;Ja, gut;"""Yes"", fine"\r\n\r\n2;Nein;=1+1\r\n',
        'id,source,mt\n-,,\n1,"Ja, gut","""Yes"", fine"\n2,Nein,=1+1\nTotal,,\n',
        'src\thyp\nJa, gut\t"Yes", fine\nNein\t=1+1',
        'src\thyp\n"Ja, gut"\t"""Yes"", fine"\nNein\t=1+1\n',
        'index|source|translation\n1|Nein|=1+1\n0|Ja, gut|"""Yes"", fine"\n',
        [{"src": "Ja, gut", "mt": '"Yes", fine'}, {"src": "Nein", "mt": "=1+1"}],
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(imported, write, content):
    records = imported(write("table.txt", content), *LANG)
    assert columns(records, "segment", "source", "mt") == [(1, "Ja, gut", '"Yes", fine'), (2, "Nein", "=1+1")]


def test_a_workbook_with_a_column_for_each_system(imported, write):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [
        ["Pilot"],
        [],
        ["German", "Ref", "DeepL", "ours", "words"],
        ["Zwölf", 12, "twelve", "a\nb", 1],
    ]:
        book.active.append(row)
    book.save(content)
    records = imported(write("pilot", content.getvalue()), "--column", "source=german", *LANG)
    assert columns(records, "system", "mt", "references") == [
        ("DeepL", "twelve", ["12"]),
        ("ours", "a\nb", ["12"]),
    ]


def test_a_workbook_with_merged_cells_and_escapes(imported, write):
    rows = [["source", "system", "mt"], ["Ja", "a", "\x1bYes"], [None, "b", "Aye"], ["Nein", "a", "No"]]
    assert columns(imported(write("merged.xlsx", workbook(rows, "A2:A3")), *LANG), "source", "mt") == [
        ("Ja", "\x1bYes"),
        ("Nein", "No"),
        ("Ja", "Aye"),
    ]


def test_text_that_openpyxl_saved_as_a_formula_stays_text(imported, write):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in [["source", "mt"], ["== Leben ==", "== Life =="], ["Ja", "_xD83D__xDE42_"]]:
        book.active.append(row)
    book.save(content)
    records = imported(write("wiki.xlsx", content.getvalue()), *LANG)
    assert columns(records, "source", "mt") == [("== Leben ==", "== Life =="), ("Ja", "🙂")]


def test_a_column_of_numbers_with_a_gap_is_no_system(imported, write):
    content = "source,ours,words,Remarks\nJa,Yes,1,Short\nNein,No,n/a,\nZwölf,12,1,\n"
    assert {record["system"] for record in imported(write("t.csv", content), *LANG)} == {"ours"}


@pytest.mark.parametrize(
    "row",
    [
        '"r","base","0","TGT","deu","eng","80","d","False","[]","1","2"',
        "r;base;0;TGT;deu;eng;80;d;False;[];1;2;",
    ],
)
def test_appraise_as_a_spreadsheet_saves_it(workbench, imported, write, row):
    workbench(*NEW, "--system", "base.en")
    assert imported(write("esa.csv", row))[0]["scores"] == {"ESA": 80}


def test_nan_is_a_missing_value(imported, write):
    rows = [{"src": "Ja", "mt": "NaN", "ref": float("nan")}]
    assert columns(imported(write("frame.json", rows), *LANG), "mt", "references") == [("NaN", [])]


def test_a_language_whose_standard_code_has_a_region(imported, write):
    assert imported(write("t.csv", "source,mt,lp\nx,y,prs-eng\n"))[0]["lang"] == "fa_AF-en"


def test_a_name_that_is_not_utf_8_is_refused(workbench, write):
    assert "is not UTF-8" in workbench(*NEW, "--system", write("caf\udce9.en", "a\nb\nc\n")).refusal


def test_a_repeated_sentence_stays_two_segments(imported, write):
    records = imported(write("t.csv", "source,system,mt\nJa,a,1.\nJa,b,2.\nJa,a,3.\nJa,b,4.\n"), *LANG)
    assert columns(records, "segment", "system", "mt") == [
        (1, "a", "1."),
        (2, "a", "3."),
        (1, "b", "2."),
        (2, "b", "4."),
    ]


def test_rows_find_their_segments_by_text(workbench, imported, write):
    workbench(*NEW)
    records = imported(write("t.csv", "source,mt\nEs regnet.,Rain.\nSie hat den Zaun gestrichen.,Fence.\n"))
    assert columns(records, "segment", "mt") == [(2, "Fence."), (3, "Rain."), (1, None)]


def test_sgml_files_are_joined_by_document_and_id(imported, write):
    def sgml(kind, attributes, documents):
        body = "".join(
            f'<DOC docid="{name}" genre=news {attributes}>\n'
            + "".join(f'<seg id="{number}"> {text} </seg>\n' for number, text in enumerate(texts, 1))
            + "</DOC>\n"
            for name, texts in documents.items()
        )
        return f'<{kind} setid="t" srclang="any" trglang="en">\n{body}</{kind}>\n'

    output = write("out", sgml("tstset", 'sysid="kit"', {"b": ["C"], "a": ["A & <unk>", "B &amp; b"]}))
    source = write("t-src.de.sgm", sgml("srcset", "", {"a": ["eins", "zwei"], "b": ["drei"]}))
    assert columns(imported(output, source), "lang", "source", "system", "mt", "domain") == [
        ("de-en", "eins", "kit", "A & <unk>", "news"),
        ("de-en", "zwei", "kit", "B & b", "news"),
        ("de-en", "drei", "kit", "C", "news"),
    ]


def test_wmt_xml_with_a_partial_reference(imported, write):
    content = """<dataset><collection><doc id="a" domain="chat">
        <src lang="de"><p><seg id="1">eins</seg><seg id="2">zwei</seg></p></src>
        <ref lang="en" translator="A"><p><seg id="2">two</seg><seg id="1">one</seg></p></ref>
        <hyp language="en" system="x"><p><seg id="1"/><seg id="2">2</seg></p></hyp></doc>
        <doc id="b"><src lang="de"><p><seg id="1">drei</seg></p></src>
        <ref lang="en" translator="B"><p><seg id="1">three</seg></p></ref></doc></collection></dataset>"""
    records = imported(write("set.gz", gzip.compress(content.encode())))
    assert columns(records, "references", "mt") == [(["one"], ""), (["two"], "2"), ([None, "three"], None)]


def test_wmt_jsonl_is_split_where_the_paragraphs_match(workbench, imported, write):
    first, second, foreign = "de-en_#_news_#_1", "de-en_#_news_#_2", "cs-uk_UA_#_edu_#_3"
    sources = {first: "a\nb\n\nc", second: "d\n\ne", foreign: "f"}
    write(
        "src",
        [{"doc_id": name, "src_text": it, "refs": {"refA": {"ref": it}}} for name, it in sources.items()],
    )
    write("x", [{"doc_id": second, "hypothesis": "D E"}, {"doc_id": first, "hypothesis": "A B\n\nC"}])
    assert "de-en, cs-uk_UA; choose one" in workbench("import", "s.db", "src").refusal
    records = imported("x", "--source", "src", *LANG)
    assert columns(records, "source", "mt") == [("a\nb", "A B"), ("c", "C"), ("d\n\ne", "D E")]
    late = write("y", [{"doc_id": first, "hypothesis": "ABC"}])
    assert "has 1 paragraph here and 2" in workbench("import", "s.db", late).refusal


def test_a_fairseq_log_attaches_to_raw_text(workbench, imported, write):
    workbench(*NEW, "--reference", "reference.en")
    log = "| loading\nS-2\tes reg@@ net .\nT-2\tit rains\n"
    log += "H-2\t-0.5\tit &apos;s rain@@ ing\nH-2\t-2\train\nP-2\t-1\n"
    assert columns(imported(write("run.log", log))[:1], "source", "references", "mt", "scores") == [
        ("Es regnet.", ["It is raining."], "it 's raining", {"model score": -0.5})
    ]
    shifted = write("other.log", log.replace("-2\t", "-1\t"))
    assert "line 2: segment 2 has another source" in workbench("import", "s.db", shifted).refusal


def test_an_nbest_list_needs_a_source(workbench, imported, write):
    name = write(
        "n", "0 ||| a |0-1| &#124; b ||| lm= 1 ||| -1\n0|||worse|||lm= 2|||-2\n2 |||  ||| lm= 0 ||| -9\n"
    )
    assert "give that with --source" in workbench("import", "s.db", name, *LANG).refusal
    assert columns(imported(name, "--source", "source.de", *LANG), "segment", "mt") == [
        (1, "a | b"),
        (3, ""),
        (2, None),
    ]


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("0.5\nNone\n-1e-1\n\n", ("--metric", "COMET")),
        ("base\t0,5\nbase\tnan\nbase\t-0,1\n", ("--metric", "COMET")),
        ("segment,system,COMET\n3,base,-0.1\n1,base,0.5\n", ()),
        (
            [{"base.en": [{"mt": mt, "COMET": it} for mt, it in [(None, 0.5), (None, None), (None, -0.1)]]}],
            (),
        ),
    ],
)
def test_scores_attach_to_a_system(workbench, imported, write, content, options):
    workbench(*NEW, "--system", "base.en")
    records = imported(write("scores", content), *options)
    assert [record.get("scores") for record in records] == [{"COMET": 0.5}, None, {"COMET": -0.1}]


def test_the_output_of_comet_score_names_its_systems(workbench, imported, write):
    workbench(*NEW, "--system", "base.en", "--system", "reference.en")
    lines = [
        f"lr=~0.1/{name}.en\tSegment {at}\tscore: 0.{at}{len(name)}"
        for at in range(3)
        for name in ("base", "reference")
    ]
    records = imported(write("log", "\n".join([*lines, "base.en\tscore: 0.14"])))
    assert [record["scores"]["COMET"] for record in records] == [0.04, 0.14, 0.24, 0.09, 0.19, 0.29]


def test_post_edits_wait_for_a_judge(workbench, report, write):
    edits = write("edits.en", "We hope for good news.\n\nIt is raining.\n")
    assert (
        "2 post-edits to confirm"
        in workbench(*NEW, "--system", "base.en", "--post-edit", f"base={edits}").err
    )
    with Study.open(Path("s.db")) as study:
        found = sorted((it.segment, it.status, len(it.errors)) for it in study.judgments.current())
    assert found == [(1, "suggested", 1), (3, "suggested", 0)] and report("s.db")["base"]["judged"] == 0


def test_confirm_takes_suggestions_as_judged(workbench, report, write, record):
    name = write("in.jsonl", [record | {"status": "suggested", "judge": None}])
    for options, judged in [((), 0), (("--confirm",), 1)]:
        assert workbench("import", "s.db", f"x={name}", "--judge", "a", *LANG, *options).code == 0
        assert report("s.db")["x"]["judged"] == judged


def test_a_test_set_by_name(workbench, imported, tmp_path, monkeypatch):
    dataset = DATASETS["wmt15"]
    monkeypatch.setattr(dataset, "_outdir", str(tmp_path))
    monkeypatch.setattr(dataset, "process_to_text", lambda pair: (_ for _ in ()).throw(OSError("offline")))
    command = ("new", "s.db", "--test-set", "wmt15", *LANG)
    assert "cannot be fetched (offline)" in workbench(*command).err
    for field in dataset.fieldnames("de-en"):
        (tmp_path / f"wmt15.de-en.{field}").write_text(f"{field} 1\n{field} 2\n{field} 3\n")
    assert workbench(*command).code == 0
    assert columns(imported("base.en")[:1], "source", "references", "document") == [
        ("src 1", ["ref 1"], "docid 1")
    ]
    assert "choose one with --lang" in workbench("new", "t.db", "--test-set", "wmt15").refusal


def workbook_with(part):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", part)
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "id,source,mt\n1,Anders.,x\n", "a.csv, line 2: segment 1 has another source"),
        ("a.csv", "source,mt\nJa, gut,Yes\n", "line 2: 3 cells under 2 headings"),
        ("a.csv", "source,mt\nJa\n", "line 2: 1 cell under 2 headings"),
        ("a.csv", 'source,mt\nJa,"Yes\nNein,No\n', "line 2: a quoted cell"),
        ("a.csv", "source,mt,mt\nJa,x,y\n", "two columns are named 'mt'"),
        ("a.csv", "Deutsch,Englisch\nJa,Yes\n", "--column source=German"),
        ("a.csv", "source,mt,lp\nOui,Yes,fr-en\n", "the study is de-en, not fr-en"),
        ("a.csv", "id,comet\n1,high\n", "line 2: 'high' is no score"),
        ("base.txt", "a\nb\nc\n", "'base' already has another output"),
        ("a.txt", "a\nb\nc\nd\n", "has 4 lines but s.db has 3 segments"),
        ("a.txt", "1\n2\n3\n", "name their metric"),
        ("a", "3 ||| x ||| f ||| 0\n", "segment 4, which s.db lacks"),
        ("a", '<tstset><doc docid="a"><seg id="1">x\n<seg id="2">y</seg>', "line 1: this segment never ends"),
        ("a", '<dataset><doc><hyp><seg id="1"/><seg id="1"/></hyp></doc></dataset>', "this segment already"),
        ("a", [{"segment": 1, "source": "x", "flags": 5}], "flags: input should be a valid list"),
        ("a", '<?xml version="1.0"?><html/>', "not XLIFF, TMX or a WMT test set"),
        ("a", '{"src": ' + "[" * 300 + "]" * 300 + "}", "recursion limit"),
        ("a.jsonl", '// Exported\n{"segment": 1}\n{"segment": 2}\n', "does not begin as JSON"),
        ("a.gz", gzip.compress(b"a" * 200_000), "when unpacked"),
        ("a.gz", gzip.compress(b"a\nb\nc\n")[:-9], "cannot be read"),
        ("a.xlsx", workbook_with("a" * 200_000), "when unpacked"),
        ("a.xlsx", workbook_with('<!DOCTYPE a [<!ENTITY b "c">]><a/>'), "declares XML entities"),
        ("a.xlsx", workbook_with("<a/>"), "not an XLSX workbook"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_one_bad_file_stops_the_whole_import(workbench, write, monkeypatch, name, content, cause):
    for module in (files, workbooks):
        monkeypatch.setattr(module, "MAX_BYTES", 100_000)
    workbench(*NEW, "--system", "base.en")
    before = Path("s.db").read_bytes()
    assert cause in workbench("import", "s.db", "good=base.en", write(name, content)).refusal
    assert Path("s.db").read_bytes() == before


def test_a_null_under_a_system_is_no_output(imported, write):
    rows = [{"source": "a", "A": "x", "B": None}, {"source": "b", "A": "", "B": "z"}]
    records = imported(write("wide.json", rows), "--lang", "de-en")
    assert [(it["system"], it["mt"]) for it in records] == [("A", "x"), ("A", ""), ("B", "z")]


def test_a_system_may_lack_a_score(study, workbench, write):
    scores = write("scores.txt", "base\t0.5\t\nbase\t\nbase\t1\n")
    assert "2 scores" in workbench("import", study.path, scores, "--metric", "M").err
