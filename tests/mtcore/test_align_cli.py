import gzip
import json
import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from mtcore.align.files import MAX_WORDS
from mtcore.align.supervised import METHODS
from mtcore.base.errors import UserError
from mtcore.cli import app

PAIRS = [
    ("das Haus", "the house"),
    ("", "nothing"),
    ("das  Buch", "the\tbook"),
    ("", ""),
    ("ein Buch", "a book"),
    ("ein Haus", "a house"),
] * 5
LINKS = "0-0 1-1\n\n0-0 1-1\n\n0-0 1-1\n0-0 1-1\n" * 5


@pytest.fixture
def mtcore(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, side in (("de", 0), ("en", 1)):
        Path(name).write_text("".join(f"{pair[side]}\n" for pair in PAIRS))
    Path("links").write_text(LINKS)

    def run(line):
        result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_each_input_form_gives_a_line_for_each_line(mtcore):
    lines = "".join(f"{source} ||| {target}\r\n" if target else "\r\n" for source, target in PAIRS)
    Path("both.gz").write_bytes(gzip.compress(lines.encode("utf-8-sig")))
    assert mtcore("align de en") == mtcore("align both.gz") == LINKS
    assert mtcore("align de en --symmetrize grow-diag-final-and") == LINKS


def test_posteriors_can_be_scored(mtcore):
    Path("found").write_text(mtcore("align de en --posteriors"))
    assert re.match(r"0-0:[01]\.\d{3} 1-1:[01]\.\d{3}\n\n", Path("found").read_text())
    assert json.loads(mtcore("score-links found links --format json"))["aer"] == 0


@pytest.mark.parametrize("options", ["", "--gold de en links --method Perceptron --dictionary words"])
def test_a_saved_aligner_links_new_text(mtcore, options):
    Path("words").write_text("Haus\thouse\n")
    Path("new").write_text("EIN HAUS ||| A house\n")
    assert mtcore(f"align de en --save deep/saved {options}") == LINKS
    assert mtcore("align new --aligner deep/saved") == "0-0 1-1\n"
    Path("deep/saved/unsupervised.json").write_text("[")
    with pytest.raises(UserError, match="cut short"):
        mtcore("align new --aligner deep/saved")


def test_scores_follow_och_and_ney(mtcore):
    Path("found").write_text("9-9\n0-0 1-2 3-3\n0-0\n9-9\n")
    Path("gold").write_text("0-0 1-1 1?2 2p2\n0-1\n \n")
    scores = json.loads(mtcore("score-links found gold --from-line 2 --format json"))
    assert scores == pytest.approx({"precision": 100 * 2 / 4, "recall": 100 / 3, "aer": 100 - 100 * 3 / 7})


def test_the_matrix_marks_links_and_keeps_text_as_text(mtcore):
    Path("pair").write_text("[b]das 房子 ||| the \x1b[0m house\n")
    Path("found").write_text("0-0 0-1 1-1\n")
    Path("gold").write_text("0-0 1?1 1-2\n")
    assert mtcore("show-links pair --links found --gold gold").splitlines()[1:6] == [
        "       ╭ the",
        "       │ ╭ ␛[0m",
        "       │ │ ╭ house",
        "[b]das ■ × ·",
        "  房子 · ◆ □",
    ]


def test_a_wide_matrix_is_cut_into_panels(mtcore, monkeypatch):
    monkeypatch.setenv("COLUMNS", "40")
    Path("pair").write_text(f"{'Wort ' * 50} ||| {'word ' * 50}\n")
    Path("found").write_text(" ".join(f"{n}-{n}" for n in range(50)))
    drawn = mtcore("show-links pair --links found")
    assert drawn.count("■") == drawn.count("word") == 50 and max(map(len, drawn.splitlines())) <= 40


@pytest.mark.parametrize(
    ("line", "content", "message"),
    [
        ("align de bad", "one\n", "de has 30 lines but bad has 1"),
        ("align bad", "a ||| b\na\tb\n", "bad, line 2: no |||"),
        ("align bad", "a ||| b ||| c\n", "bad, line 1: more than one |||"),
        ("align bad", "a ||| " + "b " * (MAX_WORDS + 1), "bad, line 1: 4,001 words"),
        ("align de en --gold de en bad", "0-0\n", "bad has 1 lines for 30"),
        ("align de en --gold de en bad", LINKS.replace("1-1", "2-1"), "line 1: link 2-1 is outside"),
        ("align missing --gold de en bad", "\n" * 30, "no sure links"),
        ("align de en --gold de en links --method best", "", "no method 'best'"),
        ("align de en --gold de en links --posteriors", "", "--posteriors does not go with --gold"),
        ("align de en --method beam", "", "add --gold"),
        ("align de en --save .", "", "is not empty"),
        ("align de en --aligner bad", "", "not a saved aligner"),
        ("score-links links bad", "0-0\n", "--from-line"),
        ("score-links links bad", "", "bad has no sure links"),
        ("score-links bad links", "0-0\n", "bad ends at line 1"),
        ("score-links bad bad", "0-0\n1:1\n", "bad, line 2: '1:1' is not a link"),
        ("show-links de en --links bad --line 2", "0-0\n", "bad has no line 2"),
        (f"show-links de en --links links --line {10**30}", "", "de has no line"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_are_named(mtcore, line, content, message):
    Path("bad").write_text(content)
    with pytest.raises(UserError, match=re.escape(message)):
        mtcore(line)


def test_the_help_names_every_method(mtcore):
    assert set(METHODS) <= set(re.findall(r"\w+", mtcore("align --help")))
