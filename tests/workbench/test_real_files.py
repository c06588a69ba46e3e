"""Public files, with their counts taken by readers that share no code with ours."""

import csv
import gzip
import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from xml.dom import minidom

import pytest

from workbench.study import Study


def content(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def lines(path):
    return content(path).decode("utf-8-sig").removesuffix("\n").split("\n")


def words(node):
    if node.nodeType == node.TEXT_NODE:
        return node.data
    return "" if node.localName in ("bpt", "ept", "ph", "it") else "".join(map(words, node.childNodes))


def plain(text):
    return " ".join(re.sub(r"</?\d+/?>", "", text).split())


@pytest.fixture
def load(workbench):
    def run(*arguments):
        Path("s.db").unlink(missing_ok=True)
        result = workbench("import", "s.db", *arguments)
        assert result.code == 0, result.err
        with Study.open(Path("s.db")) as study:
            outputs = {
                it.name: [out.text for out in study.outputs(it.name).values()] for it in study.systems()
            }
            return study.segments(), outputs

    return run


def test_wmt_xml(data, load):
    for path in (data / "formats/wmt-xml").iterdir():
        segments, outputs = load(path)
        texts = defaultdict(list)
        for node in minidom.parseString(content(path)).getElementsByTagName("seg"):
            side = node.parentNode.parentNode
            texts[side.getAttribute("system") or side.tagName].append(words(node))
        assert [it.source for it in segments] == texts.pop("src")
        assert [text for it in segments for text in it.references] == texts.pop("ref", [])
        assert outputs == texts


def test_tmx(data, load):
    for path in (data / "formats/tmx").iterdir():
        segments, _ = load(path)
        units = minidom.parseString(content(path)).getElementsByTagName("tu")
        expected = [{plain(words(node)) for node in unit.getElementsByTagName("seg")} for unit in units]
        assert [{plain(it.source), plain(*it.references)} for it in segments] == expected


def test_xliff(data, load, workbench):
    for path in (data / "formats/xliff").iterdir():
        segments, outputs = load(path)
        nodes = defaultdict(list)
        for node in minidom.parseString(content(path)).getElementsByTagName("*"):
            if node.parentNode.localName in ("segment", "trans-unit") or node.getAttribute("mtype") == "seg":
                nodes[node.parentNode.tagName if node.tagName == "mrk" else f"whole {node.tagName}"].append(
                    plain(words(node))
                )
        assert [plain(it.source) for it in segments] == (nodes["seg-source"] or nodes["whole source"])
        assert [plain(it) for texts in outputs.values() for it in texts] == (
            nodes["target"] or nodes["whole target"]
        )
        workbench("export", "s.db", "-o", "back.xlf")
        assert Path("back.xlf").read_bytes() == content(path)


def test_sgml_logs_and_lists(data, load, write):
    folder = data / "formats"
    segments, _ = load(*(folder / "wmt-sgml").iterdir())
    for name, texts in [
        ("src.fr", [it.source for it in segments]),
        ("ref.en", [it.references[0] for it in segments]),
    ]:
        assert texts == re.findall(
            r"<seg id.*?> *(.*?) *</seg>", (folder / f"wmt-sgml/test-{name}.sgm").read_text()
        )
    [log] = (folder / "fairseq").iterdir()
    segments, outputs = load(f"x={log}", "--lang", "de-en")
    numbers = sorted(int(it) + 1 for it in re.findall(r"^D-(\d+)", log.read_text(), re.MULTILINE))
    assert [it.number for it in segments] == numbers and len(outputs["x"]) == len(numbers)
    best = {
        int(it.split("|||")[0]): it.split("|||")[1].strip()
        for it in reversed(lines(folder / "moses-nbest/NBEST"))
    }
    _, outputs = load(folder / "moses-nbest/NBEST", "--source", "source.de", "--lang", "de-en")
    assert outputs == {"NBEST": [best[number] for number in range(3)]}
    [path] = (folder / "wmt25-jsonl").iterdir()
    documents = list(map(json.loads, lines(path)))
    source = write("src", [{"doc_id": it["doc_id"], "src_text": it["hypothesis"]} for it in documents])
    _, outputs = load(f"x={path}", "--source", source)
    assert outputs["x"] == [part for it in documents for part in it["hypothesis"].split("\n\n")]


def test_wmt_folders(data, load):
    for folder in (data / "systems").glob("wmt2*"):
        segments, outputs = load(*sorted(folder.iterdir()), "--lang", folder.suffix[1:])
        assert [it.source for it in segments] == lines(next(folder.glob("src.*")))
        assert [it.references for it in segments] == list(
            zip(*map(lines, sorted(folder.glob("ref.*"))), strict=True)
        )
        assert list(outputs.values()) == list(map(lines, sorted(folder.glob("hyp.*"))))


def test_wmt15_with_its_rankings(data, load):
    rankings = data / "systems/wmt15.de-en/human-rankings.csv.gz"
    paths = [*rankings.parent.glob("*.en"), *(data / "systems/moses.de-en").iterdir()]
    _, outputs = load(rankings, *paths, "--source", data / "de-en/newstest2015.de")
    assert outputs == {path.stem: lines(path) for path in paths}
    ranks = defaultdict(dict)
    for row in csv.DictReader(line.strip() for line in lines(rankings)):
        for side in "12":
            for name in row[f"system{side}Id"].split("+"):
                ranks[row["rankingID"]][name.split(".")[1]] = row[f"system{side}rank"]
    wins = Counter((a, b) for rank in ranks.values() for a in rank for b in rank if rank[a] < rank[b])
    with Study.open(Path("s.db")) as study:
        found = study.preferences.current()
    assert len(found) == sum(len(rank) * (len(rank) - 1) // 2 for rank in ranks.values())
    assert wins == Counter(
        it[2:4] if it.outcome == "better" else it[3:1:-1] for it in found if it.outcome != "tie"
    )


@pytest.mark.parametrize("name", ["mqm_wmt23_ende.3raters.tsv.gz", "mqm_ted_ende.tsv.gz"])
def test_mqm(data, load, name):
    load(data / "mqm" / name, "--lang", "en-de")
    rows = [line.split("\t") for line in lines(data / "mqm" / name)[1:]]
    with Study.open(Path("s.db")) as study:
        judgments = study.judgments.current()
    assert len(judgments) == len({(row[0], row[3], row[4]) for row in rows})
    assert Counter(
        (
            it.system,
            it.segment,
            it.judge,
            error.category,
            error.severity,
            "".join(it.mt[a:b] for a, b in error.mt_spans).strip(),
        )
        for it in judgments
        for error in it.errors
    ) == Counter(
        (row[0], int(row[3]), row[4], row[7], row[8], row[6].partition("<v>")[2].partition("</v>")[0].strip())
        for row in rows
        if row[8] not in ("No-error", "HOTW-test")
    )


def test_the_ted_ratings_give_the_published_scores(data, load, report):
    load(data / "mqm/mqm_ted_ende.tsv.gz", "--lang", "en-de")
    published = [line.split("\t") for line in lines(data / "mqm/published_ted_ende.tsv")[1:]]
    expected = {name.removesuffix(".A"): float(score) for _, name, score in published}
    assert {name: it["mqm"] for name, it in report("s.db").items()} == pytest.approx(expected, abs=0.01)
