import json

import pytest
from typer.testing import CliRunner

from mtcore.base.errors import UserError
from mtcore.cli import app

TRAIN = "sport\tThe goal won the match\nsport\tA late goal\nfood\tThe soup needs salt\nfood\tBread and soup\n"


@pytest.fixture
def topics(tmp_path):
    def run(train=TRAIN, apply=None, options=""):
        (tmp_path / "train").write_text(train, "utf-8", newline="")
        (tmp_path / "apply").write_text(apply or "", "utf-8", newline="")
        line = ["topics", str(tmp_path / "train"), *options.split()]
        line += ["--apply", str(tmp_path / "apply")] * (apply is not None)
        return CliRunner().invoke(app, line, catch_exceptions=False).stdout.splitlines()

    return run


@pytest.mark.parametrize(
    "apply",
    ["food\tgoal\nsport\tsoup\n", "soup soup\tgoal\n\tsoup\n", "goal\nsoup", "label\ttext\n?\tgoal\n?\tsoup"],
)
@pytest.mark.parametrize("method", ["fixed", "learned"])
def test_apply_predicts_from_the_text_alone(topics, apply, method):
    assert topics(apply=apply, options=f"--method {method}") == ["sport", "food"]


def test_a_file_as_people_save_it_gives_the_same_topics(topics):
    saved = (
        "\ufeffMy posts\r\nLabel\tText\r\n\r\n"
        + TRAIN.replace("\n", "\r\n").replace("\nsport", '\n"Ｓport" ')
        + "\t\r\nEnd\t\r\n"
    )
    assert topics(saved) == topics()


def test_topics_are_listed_with_their_label_and_words(topics):
    rows = [line.split("\t") for line in topics(options="--topics 2 --words 1 --stop-words en")]
    assert rows == [["1", "food", "50.0%", "soup"], ["2", "sport", "50.0%", "goal"]]


def test_json_has_the_chances_and_the_reduced_representation(topics):
    [record] = map(json.loads, topics(apply="\nsoup", options="--format json --topics 7 --class-topics 2"))
    assert (record["line"], record["label"], len(record["topics"])) == (2, "food", 7)
    assert record["chances"]["food"] > record["chances"]["sport"]


def test_lda_needs_no_labels(topics):
    found = topics("goal match\nsoup salt\n" * 10, "goal\nsalt\nmatch", "--method lda --topics 2")
    assert found in (["1", "2", "1"], ["2", "1", "2"])


@pytest.mark.parametrize(
    ("train", "options", "message"),
    [
        ("", "", "has no texts"),
        (TRAIN + "food, soup\n", "", "line 5: no tab"),
        ("sport,goal\nfood,soup\n", "", "line 1: no label"),
        ("goal\tsport\nmatch\tsport\nsoup\tfood\n", "", "put the label first"),
        ("sport\tgoal\n", "", "from 2 to 500 different labels"),
        ("a\t!\nb\t?\n", "", "no words"),
        (TRAIN, "--topics 3 --class-topics 2", "need 4 topics"),
        (TRAIN, "--stop-words ../x", "no stop words"),
    ],
)
def test_a_mistake_is_named(topics, train, options, message):
    with pytest.raises(UserError, match=message):
        topics(train, options=options)
