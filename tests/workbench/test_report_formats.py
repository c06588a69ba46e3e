"""Each format is read back by a program that its users would open it with."""

import csv
import gzip
import io
import json
import shutil
import subprocess

import openpyxl
import pytest
from lxml import html
from markdown_it import MarkdownIt

from workbench.analysis.examples import Example, Hit, Passage
from workbench.report.document import Cell, Document, Gallery, Section, Table, count
from workbench.report.renderers import FORMATS, render

HOSTILE = [
    "=1+1",
    "<script>alert(1)</script>",
    r"\input{secret} ^^5cinput",
    "a|b *c* _d_ `e` [f](g) &amp; $h$ #1 ~50%",
    "[bold]x[/] --y",
    "<r><t>x</t></r>",
]
SCRIPTS = [
    "Größe łódź",
    "Привет, мир",
    "Ελληνικά",
    "我喜欢猫",
    "こんにちは",
    "한국어",
    "שלום",
    "مرحبا",
    "हिन्दी",
    "ไทย",
    "Việt",
]
MT = "😀 <img src=x onerror=alert(1)> on </script> it"


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not installed")


@pytest.fixture
def written(workbench, import_, record, tmp_path):
    """Writes the report on a study whose names and texts are hostile, or in many scripts."""
    names = HOSTILE + SCRIPTS
    place = MT.index(" on ") + 1
    errors = [{"category": "Muddle", "mt_spans": [[place, place + 2]], "post_edit_spans": [[0, 3]]}]
    record |= {"system": HOSTILE[0], "mt": MT, "post_edit": "for it", "errors": errors}
    tagged = record | {"segment": 2, "errors": [{"category": name} for name in names]}
    clean = record | {"segment": 3, "source": "\x1b[2J\n\n" + " ".join(names) + "猫" * 90, "errors": []}
    others = [record | {"system": name, "mt": name, "errors": [], "judge": name} for name in HOSTILE[1:3]]
    assert import_("s.db", record, tagged, tagged | {"judge": HOSTILE[3]}, clean, *others).code == 0

    def write(name):
        assert workbench("report", "s.db", "-o", name).code == 0
        return tmp_path / name

    return write


def test_the_terminal(written):
    text = written("r.txt").read_text()
    assert "␛[2J" in text and "\x1b" not in text
    assert all(name in text for name in HOSTILE + SCRIPTS)


def test_json(written):
    assert set(HOSTILE) < set(json.loads(written("r.JSON").read_text())["systems"]["=1+1"]["categories"])


def test_a_compressed_report(written):
    assert gzip.decompress(written("r.md.gz").read_bytes()).startswith(b"# ")


def test_csv(written):
    rows = list(csv.reader(io.StringIO(written("r.csv").read_text())))
    assert ["System =1+1", "Error categories", "'=1+1", "Count", "1", "", ""] in rows
    assert not any(cell.startswith("=") for row in rows for cell in row)


def test_markdown(written):
    page = html.fromstring(MarkdownIt("commonmark").enable("table").render(written("r.md").read_text()))
    assert set(HOSTILE) < {cell.text for cell in page.iter("td")}
    assert not page.xpath("//script | //img | //a | //em | //code")


def test_xlsx(written):
    book = openpyxl.load_workbook(written("r.xlsx"))
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]
    assert set(HOSTILE) < {cell.value for cell in cells if cell.data_type == "s"}
    assert {cell.data_type for cell in cells} == {"s", "n"}


def test_a_workbook_marks_what_it_has_to_shorten():
    sections = [Section("😀" * 20, [], ["😀" * 20_000])] * 2
    book = openpyxl.load_workbook(io.BytesIO(render(Document("a", "b", sections, None), "xlsx")))
    assert book.sheetnames == ["😀" * 15 + "…", "😀" * 12 + "… (2)"]
    assert book.active["A3"].value == "😀" * 16_383 + "…"


def test_latex_loses_no_sign_and_can_break_an_address():
    text = render(Document("it's ŧ", "x" * 50, [], None), "latex").decode()
    assert r"it\textquotesingle{}s \script{Extended}{ŧ}" in text and r"\fallback{0167}" in text
    assert "x" * 40 + r"\allowbreak{}" + "x" * 10 in text


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles(written, engine):
    command, reader, path = program(engine), program("pdftotext"), written("r.tex")
    done = subprocess.run([command, "-halt-on-error", path], capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout.decode(errors="replace")[-2000:]
    text = subprocess.run([reader, path.with_suffix(".pdf"), "-"], capture_output=True).stdout.decode()
    assert all(name in text for name in ["=1+1", "<script>", r"\input{secret}", "a|b", "--y", "Größe"])
    if engine == "pdflatex":
        assert "[U+732B]" in text
    elif b"Noto Serif CJK" in subprocess.run([program("fc-list")], capture_output=True).stdout:
        assert all(name in text for name in SCRIPTS[1:6])


@pytest.fixture
def browse():
    """Opens a file in the system's Chromium. A script error, an alert or a request fails the test."""
    from playwright.sync_api import sync_playwright

    executable, faults = program("chromium", "chromium-browser", "google-chrome"), []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=executable).new_page()

        def visit(path):
            page.on("request", lambda request: request.url == path.as_uri() or faults.append(request))
            page.goto(path.as_uri())
            return page

        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda fault: faults.append(fault))
        yield visit
    assert not faults


def test_a_count_in_the_page_opens_its_marked_examples(written, browse):
    page = browse(written("r.html"))
    assert set(HOSTILE) < set(page.locator("tbody th").all_text_contents())
    row = page.locator("section:has(h3:text-is('Error categories')) tr", has_text="Muddle")
    assert row.locator("svg rect").bounding_box()["width"] > 10
    row.get_by_role("button").click()
    drawer = page.get_by_role("dialog")
    assert drawer.locator("mark").all_inner_texts() == ["on", "for"]
    assert MT in drawer.inner_text() and page.locator("img").count() == 0
    page.keyboard.press("Escape")
    assert not drawer.is_visible()


def test_any_document_renders(tmp_path, browse):
    passages = Passage("old", "one cat", "en", [(4, 7, 0)]), Passage("new", "one dog", "en")
    trend = Table("Trend", ["Category", "v1", "v2"], [[Cell("Muddle"), count(3), count(1)]], plot="lines")
    gallery = Gallery("Most damaged", [Hit(Example(7, "new", "", passages, ("Muddle",)))])
    document = Document(
        "old against new", "de-en", [Section("Changes", [trend, gallery])], {"text": "one dog"}
    )
    for name in FORMATS.keys() - {"xlsx"}:
        assert b"one dog" in render(document, name)
    (tmp_path / "page.html").write_bytes(render(document, "html"))
    page = browse(tmp_path / "page.html")
    assert (page.locator(".trend circle").count(), page.locator("mark").inner_text()) == (2, "cat")


def test_a_study_with_nothing_in_it_renders(workbench):
    workbench("new", "s.db", "--lang", "de-en", "--source", "source.de")
    for name in FORMATS:
        assert workbench("report", "s.db", "--format", name, "-o", "out").code == 0


def test_an_unknown_extension_is_refused_before_anything_is_written(workbench, tmp_path):
    assert "extension .pdf" in workbench("report", "s.db", "-o", "r.pdf").refusal
    assert not (tmp_path / "r.pdf").exists()
