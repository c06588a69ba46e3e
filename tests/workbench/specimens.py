"""A small valid file of each format that `import` reads, for the fixtures' three sources. Model-written."""

import bz2
import gzip
import io
import json
import lzma
from datetime import datetime
from pathlib import Path

import xlsxwriter

A, B, C = "Wir hoffen auf gute Nachrichten.", "Sie hat den Zaun gestrichen.", "Es regnet."
LINES = b"We hope.\nShe painted.\nIt rains.\n"
SPAN = {"start_i": 0, "end_i": 1, "severity": "minor"}


def _lines(*objects):
    return "".join(f"{json.dumps(it)}\n" for it in objects)


def workbook(rows, merged=None):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"created": datetime(2020, 1, 1)})
        sheet = book.add_worksheet()
        if merged:
            sheet.merge_range(merged, "")
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return content.getvalue()


_TEXTS = {
    "out.en": LINES,
    "out.en.gz": gzip.compress(LINES, mtime=0),
    "out.en.bz2": bz2.compress(LINES),
    "out.en.xz": lzma.compress(LINES),
    "out.en.zst": bytes.fromhex("28b52ffd2020010100") + LINES,
    "docs.txt": "news\tdoc\nnews\tdoc\nchat\tdoc\n",
    "table.csv": f"Pilot\nid,source,system,mt,ref B,comet\n"
    f'1,{A},x,"We, ""hope"".",Hope.,0.5\n3,{C},x,Rain.,,1\n',
    "wide.xlsx": workbook([["source", "ours", "theirs"], [A, "We hope.", 12], [C, "Rain.", "=1"]]),
    "mqm.tsv": "system\tdoc\tseg_id\trater\tsource\ttarget\tcategory\tseverity\tmetadata\n"
    f'x\tdoc\t1\tr\t{A}\tWe <v>hope</v>.\tStyle/Awkward\tMinor\t{{"note": "Odd."}}\n'
    "x\tdoc\t3\tr\tEs <v>regnet</v>.\tIt.\tAccuracy/Omission\tMajor\t{}\n"
    f"x\tdoc\t3\ts\t{C}\tIt.\tNo-error\tNo-error\t{{}}\n",
    "errors.csv": "segment,system,judge,category,source,mt,post_edit,mt_spans,post_edit_spans\n"
    f'3,x,r,Muddle,{C},Rain it.,It rains.,"[[0, 7]]","[[0, 8]]"\n',
    "whole.jsonl": (Path(__file__).parent / "studies/1.jsonl").read_bytes(),
    "records.jsonl": _lines(
        {"segment": 3, "source": C, "system": "x", "mt": "Rain.", "judge": "a", "post_edit": "It rains."}
        | {"errors": [{"category": "Muddle", "mt_spans": [[0, 4]], "post_edit_spans": [[0, 8]], "note": ""}]}
        | {"seconds": 2.5, "keystrokes": 3, "flags": ["bad source"], "links": [[[0, 2], [0, 4]]]}
        | {"id": "1", "parent": None, "time": "2020-01-01T00:00:00Z", "scores": {"COMET": 1}, "lang": "de-en"}
    ),
    "rows.json": _lines([{"src": A, "mt": "We hope.", "judge": "a", "errors": [SPAN], "score": 70}]),
    "comet.json": _lines({"base.en": [{"src": it, "COMET": 0.5} for it in (A, B, C)]}),
    "esa.jsonl": _lines(
        {"doc_id": "de-en_#_news_#_doc_#_0", "src_text": A, "tgt_text": {"x": "We hope.", "y": None}}
        | {"scores": {"x": [{"annotator": "r", "score": 80, "errors": [SPAN]}]}}
    ),
    "pearmut.jsonl": _lines(
        {"user_id": "r", "annotation": "__RESET__"},
        {"user_id": "r", "item": [{"src": C, "tgt": {"x": "🙂 Rain."}}]}
        | {"annotation": [{"x": {"score": 60, "error_spans": [SPAN | {"category": "Fluency"}]}}]},
    ),
    "appraise.csv": 'r,base,0,TGT,deu,eng,80,doc,False,"[{""start_i"":0,""end_i"":1}]",1.0,2.0\n',
    "set.sgm": '<tstset srclang="de" trglang="en">\n<doc docid="doc" sysid="x" genre="news">\n<p>\n'
    '<seg id="1"> A & b </seg>\n<seg id="2">&lt;B</seg>\n<seg id="3"/>\n</p>\n</doc>\n</tstset>\n',
    "set.xml": '<?xml version="1.0"?>\n<dataset><doc id="doc" domain="news">\n'
    f'<src lang="de"><p><seg id="1">{A}</seg><seg id="2">{B}</seg></p></src>\n'
    '<ref lang="en" translator="B"><p><seg id="1">Hope.</seg></p></ref>\n'
    '<hyp lang="en" system="x"><p><seg id="1">We hope.</seg><seg id="2"/></p></hyp>\n</doc></dataset>',
    "wmt.jsonl": _lines(
        {"doc_id": "de-en_#_news_#_1", "src_text": "Ja.\n\nNein.", "hypothesis": "Yes.\n\nNo."}
        | {"refs": {"refA": {"ref": "Aye.\n\nNay."}}, "tgt_lang": "en_GB"}
    ),
    "one.xlf": '<!DOCTYPE xliff [<!ENTITY w "We">]><xliff xmlns="urn:oasis:names:tc:xliff:document:1.2">\n'
    '<file original="a" source-language="de" target-language="en"><body><group>\n<trans-unit id="1">\n'
    '<source>Wir <g id="1">hoffen</g><x id="2"/></source>\n'
    '<target state="new">&w; <g id="1">hope</g><x id="2"/></target>\n</trans-unit>\n<trans-unit id="2">\n'
    '<source>Ja.</source>\n<seg-source><mrk mtype="seg" mid="1">Ja.</mrk></seg-source>\n'
    '<target><mrk mtype="seg" mid="1"><bpt id="1">b</bpt>Yes.<ept id="1">b</ept></mrk></target>\n'
    "</trans-unit>\n</group></body></file></xliff>",
    "two.xlf": '<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" srcLang="de" trgLang="en">\n'
    '<file id="f"><unit id="1" xml:space="preserve">\n<segment state="initial">\n'
    '<source><pc id="1">Ja</pc><cp hex="001B"/><sc id="2"/>.<ec startRef="2"/></source>\n'
    '<target><pc id="1">Yes</pc><sc id="2"/>.<ec startRef="2"/></target>\n</segment></unit></file></xliff>',
    "memory.tmx": '<tmx version="1.4"><header srclang="de"/><body>\n<tu>\n'
    '<tuv xml:lang="de-DE"><seg>Ja<ph x="1">br</ph></seg></tuv>\n'
    '<tuv lang="EN"><seg><hi>Yes</hi><ph x="1"/></seg></tuv>\n</tu>\n</body></tmx>',
    "fairseq.log": "S-2\tes reg@@ net .\nT-2\tit rains\nH-2\t-0.5\t▁it ▁rain s\nD-2\t-0.5\tit rains\n",
    "run.nbest": "0 ||| a |0-1| &#124; ||| lm= 1 ||| -1\n0|||b|||lm= 2|||-2\n2 ||| c ||| 0 ||| -9\n",
    "rankings.csv": "srclang,trglang,srcIndex,judgeId,system1Id,system1rank,system2Id,system2rank,rankingId\n"
    "deu,eng,1,j,base+x,1,y,2,7\ndeu,eng,2,j,base,3,y,-1,8\n",
    "scores.txt": "base\t0,5\nbase\tNone\nbase\t-1e-1\n",
    "comet.log": "".join(f"base.en\tSegment {at}\tscore: 0.5\n" for at in range(3)),
}
SPECIMENS = {name: it if isinstance(it, bytes) else it.encode() for name, it in _TEXTS.items()}
