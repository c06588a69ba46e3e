"""The list's queries, and the commands and files that set the judging screen up."""

import pytest
from sacrebleu import sentence_chrf

from workbench.judging.search import Search, metrics_of
from workbench.records import Error, Judgment, Status
from workbench.study import Study, queue
from workbench.study.listing import Criteria
from workbench.study.options import Options, read_options


@pytest.fixture
def find(make_study, monkeypatch):
    monkeypatch.setattr(queue, "_SLICE", 2)
    study = make_study(one=["We hope on good news.", "Same", "It rains."], two=["We hope.", "Same", "Rain!"])
    muddle = (Error("Muddle", ((0, 2),), note="Straße"),)
    study.judgments.save(Judgment(1, "We hope.", "a", errors=muddle))
    study.judgments.save(Judgment(2, "Same", "a"))
    study.judgments.save(Judgment(3, "Rain!", "b", errors=muddle))
    study.judgments.save(Judgment(3, "It rains.", "a", Status.DRAFT, "It pours."))
    study.put_scores("one", "COMET", {1: 0.5, 3: 0.9})

    def run(typed="", descending=None, **criteria):
        search = Search(Criteria(**criteria), descending=descending).typed(typed, metrics_of(study))
        return search.ordered([it for part in search.run(study.path, "a", ["one", "two"]) for it in part])

    return run


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({}, "1one 1two 2one 3one 3two"),
        ({"state": "unjudged"}, "1one 3one 3two"),
        ({"state": "draft"}, "3one"),
        ({"state": "no error", "system": "two"}, "2two"),
        ({"state": "flagged or noted"}, "1two"),
        ({"category": "Muddle"}, "1two"),
        ({"typed": "POURS regnet"}, "3one"),
        ({"typed": "strasse"}, "1two"),
        ({"typed": "%"}, ""),
        ({"typed": "comet > 0,6"}, "3one"),
        ({"metric": "COMET", "descending": True, "system": "one"}, "3one 1one 2one"),
    ],
)
def test_the_list_finds_each_output_text_once(find, asked, expected):
    assert [f"{entry.segment}{entry.system}" for entry in find(**asked)] == expected.split()


def test_chrf_is_sacrebleus(find):
    [entry] = find("news chrf<99")
    expected = sentence_chrf("We hope on good news.", ["We are hoping for good news."])
    assert entry.score == pytest.approx(expected.score)


def test_a_category_is_added_and_renamed_and_keeps_its_tags(workbench, study):
    assert workbench("categories", study.path, "--add", "Tone of voice", "--key", "Q1").code == 0
    study.judgments.save(Judgment(1, "x", "a", errors=(Error("Tone of voice"),)))
    assert workbench("categories", study.path, "--rename", "tone of voice", "Voice").code == 0
    assert "q1\tVoice\t" in workbench("categories", study.path).out
    with Study.open(study.path) as again:
        assert again.judgments.current()[0].errors[0].category == "Voice"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--add", "muddle"], "already stands for"),
        (["--add", "New", "--key", "wp", "--rename", "Casing", "Case"], "has the key 'wp'"),
        (["--add", "New", "--key", "long"], "one or two"),
        (["--rename", "Nothing", "New"], "no category 'Nothing'"),
        (["--rename", "Casing", "Muddle"], "already stands for"),
        (["--key", "q"], "--add NAME"),
    ],
)
def test_a_bad_change_of_categories_changes_nothing(workbench, study, options, cause):
    before = workbench("categories", study.path).out
    assert cause in workbench("categories", study.path, *options).refusal
    assert workbench("categories", study.path).out == before


def test_each_setting_is_changed_by_itself(workbench, study):
    workbench("settings", study.path, "--hide-reference")
    assert workbench("settings", study.path, "--show-systems").out == "reference: hidden\nsystems: named\n"
    assert read_options(study) == Options(hide_reference=True, show_systems=True)


@pytest.fixture
def keys_file(tmp_path, monkeypatch):
    monkeypatch.setattr("workbench.tui.keymap.user_config_path", lambda _: tmp_path)
    return tmp_path / "keys.toml"


def test_the_listed_keys_are_a_valid_keys_file_with_no_clash(workbench, keys_file):
    keys_file.write_text(workbench("keys").out.replace('"ctrl+l"', '"F12"'))
    assert 'skip = "f12"' in workbench("keys").out


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("skip = f5", "line 1"),
        ('hop = "f5"', "no action 'hop'"),
        ("skip = 5", "in quotes"),
        ('skip = "control-l"', "is no key"),
        ('skip = "ctrl+m"', "as enter"),
        ('skip = "s"', "typed as text"),
        ('skip = "f1"', "also the key of 'help'"),
    ],
)
def test_a_bad_keys_file_is_explained(workbench, keys_file, line, cause):
    keys_file.write_text(line)
    assert cause in workbench("keys").refusal
