from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtcore.text.languages import LanguagePair
from workbench.edits.diff import find_edits
from workbench.edits.errors import complete, covers, follow, operations
from workbench.edits.mixtures import apply_error
from workbench.edits.suggest import Suggester
from workbench.edits.tokens import tokenise
from workbench.records import Error
from workbench.taxonomy import load_taxonomy

sentences = st.lists(st.sampled_from(["a", "A", "b", "cat", " ", " ", ",", "猫", "e\u0301", "\n"])).map(
    "".join
)


def words(text):
    return [token.text for token in tokenise(text)]


def test_tokens_keep_accents_and_numbers_whole_and_split_unspaced_scripts():
    assert words("Don't pay 3,50 in cafe\u0301s!") == ["Don't", "pay", "3,50", "in", "cafe\u0301s", "!"]
    assert words("GPU很快👩‍🔬") == ["GPU", "很", "快", "👩‍🔬"]


@pytest.mark.parametrize(
    ("mt", "post_edit", "expected"),
    [
        ("We wait on it.", "We wait for it.", [("on", "for")]),
        ("We  wait.", " We wait .", []),
        ("a big bank", "a long bench", [("big", "long"), ("bank", "bench")]),
        ("Cats sleep", "The cats sleep", [("", "The"), ("Cats", "cats")]),
        ("我喜欢猫", "我讨厌猫", [("喜欢", "讨厌")]),
        ("", "All of it", [("", "All of it")]),
    ],
)
def test_edits(mt, post_edit, expected):
    assert [(edit.old, edit.new) for edit in find_edits(mt, post_edit)] == expected


def edits_give(mt, post_edit, errors=()):
    """Whether splicing the edits into the translation gives the post-edit, but for white space."""
    spliced = mt
    for edit in reversed(find_edits(mt, post_edit, errors)):
        assert (edit.old, edit.new) == (mt[slice(*edit.mt_span)], post_edit[slice(*edit.post_edit_span)])
        spliced = f"{spliced[: edit.mt_span[0]]} {edit.new} {spliced[edit.mt_span[1] :]}"
    return "".join(it.text for it in tokenise(spliced)) == "".join(it.text for it in tokenise(post_edit))


@given(sentences | st.text(), sentences | st.text())
def test_applying_the_edits_gives_the_post_edit(mt, post_edit):
    assert edits_give(mt, post_edit)


@pytest.mark.parametrize(
    ("mt", "post_edit", "expected"),
    [
        ("The life is a dream", "Life is an illusion", ["Life is a dream", "The life is an illusion"]),
        (
            "He knows, that it rains",
            "He knows that it rains.",
            ["He knows that it rains", "He knows, that it rains."],
        ),
        ("She has it sold today", "She has sold it now", ["She has sold it today", "She has it sold now"]),
        ("我喜欢猫", "我很喜欢狗", ["我很喜欢猫", "我喜欢狗"]),
    ],
)
def test_one_error_is_corrected_alone_with_what_follows_from_it(mt, post_edit, expected):
    errors = Suggester(LanguagePair("de", "xx"), load_taxonomy()).suggest("", mt, post_edit)
    assert [apply_error(mt, post_edit, error, errors) for error in errors] == expected


@pytest.mark.parametrize(
    ("mt", "post_edit", "count"),
    [
        ("a car", "an old car", 1),
        ("Cats sleep", "The cats sleep", 1),
        ("a egg", "an egg", 1),
        ("a  b", "a\u00a0b\u200b", 0),
    ],
)
def test_edits_that_only_follow_from_others_are_no_errors(mt, post_edit, count):
    assert len(complete([], mt, post_edit)) == len(follow([], mt, mt, post_edit)) == count


@pytest.mark.parametrize(
    "moved", [Error("Muddle", ((5, 9),), ((9, 13),)), Error("Muddle", ((10, 13),), ((5, 8),))]
)
def test_either_word_of_a_swap_can_be_the_error(moved):
    mt, post_edit = "Yes, said Kim", "Yes, Kim said"
    assert complete([moved], mt, post_edit) == [moved]
    assert all(covers(moved, edit) for edit in find_edits(mt, post_edit, [moved]))
    first, second = follow([moved], mt, post_edit, "No, Kim said")
    assert (first.category, second.category) == (None, "Muddle")


def test_two_errors_in_one_stretch_keep_their_tags():
    mt, post_edit = "We wait on train", "We wait for the train"
    errors = [Error("Wrong word", ((8, 10),), ((8, 11),)), Error("Missing word", ((11, 11),), ((12, 15),))]
    assert follow(errors, mt, post_edit, post_edit + ".")[:2] == errors


@given(sentences, st.lists(sentences, max_size=4))
def test_each_edit_belongs_to_an_error_however_the_text_changes(mt, versions):
    errors, before = [], mt
    for after in versions:
        errors, before = follow([replace(it, category="Muddle") for it in errors], mt, before, after), after
        edits = find_edits(mt, after, errors)
        assert all(any(covers(error, edit) for error in errors) for edit in edits if not edit.incidental)
        assert all(any(covers(error, edit) for edit in edits) for error in errors)


def test_a_moved_word_is_one_error():
    mt, post_edit = "She has the fence painted.", "She has painted the fence."
    [error] = complete([], mt, post_edit)
    assert error == Error(None, ((8, 8), (18, 25)), ((8, 15), (25, 25)))
    assert operations(error, mt, post_edit) == ("reordering",)


def test_a_tag_follows_its_edit_and_goes_with_it():
    mt, first, second = "We hope on good news", "We hope for good news", "Now we hope for good news"
    tagged = [Error("Casing", ((8, 10),), ((8, 11),))]
    moved = follow(tagged, mt, first, second)
    assert moved[-1] == Error("Casing", ((8, 10),), ((12, 15),))
    assert follow(moved, mt, second, mt) == []


def test_a_mark_with_no_edit_survives_editing():
    mark = Error("Muddle", ((0, 2),), severity="major")
    assert follow([mark], "We wait", "We wait", "We sit")[0] == mark
