from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from workbench.edits.errors import complete, excerpt
from workbench.edits.tokens import tokenise
from workbench.judging.reshaping import nudge, pieces
from workbench.judging.worksheet import Item, Worksheet
from workbench.records import Error, Judgment, Segment, Status

MT = "We hope on good news, said Kim."


def words(text):
    return [(token.start, token.end) for token in tokenise(text)]


def opened(judgment=None, draft=None):
    return Worksheet(Item(Segment(1, ""), ("base",), judgment or Judgment(1, MT, "a", Status.DRAFT), draft))


def edit(sheet, post_edit, category="Suggested"):
    sheet.edit(post_edit)
    sheet.suggest([replace(error, category=category) for error in complete([], MT, post_edit)])


def tags(sheet):
    return [
        (it.category, excerpt(MT, it.mt_spans), excerpt(sheet.post_edit, it.post_edit_spans))
        for it in sheet.errors
    ]


def test_the_judges_tag_outlasts_other_edits_and_goes_with_its_own():
    sheet = opened()
    edit(sheet, "We hope for good news, said Kim.")
    sheet.amend(0, category="Mine")
    edit(sheet, "They hope for good news, said Kim.", "Later")
    assert tags(sheet) == [("Later", "We", "They"), ("Mine", "on", "for")]
    edit(sheet, "They hope on good news, said Kim.")
    assert tags(sheet) == [("Suggested", "We", "They")]


def test_a_mark_takes_the_correction_that_is_made_later():
    sheet = opened()
    sheet.mark((8, 10), "Mine")
    edit(sheet, "We hope for good news, said Kim.")
    assert tags(sheet) == [("Mine", "on", "for")]


def test_a_deleted_error_is_not_suggested_again_even_after_confirming():
    sheet = opened()
    edit(sheet, "We hope for good news, said Kim.")
    sheet.dismiss(0)
    again = opened(sheet.as_judgment(Status.CONFIRMED))
    edit(again, "We hope for good news, said Kim!")
    assert tags(again) == [("Suggested", ".", "!")]


def test_the_parts_of_a_split_error_are_not_joined_again():
    sheet = opened()
    sheet.edit("We hope for better news, said Kim.")
    whole = [Error("Muddle", ((8, 15),), ((8, 18),))]
    sheet.suggest(whole)
    sheet.split(0, words(MT), words(sheet.post_edit), (1, 1))
    sheet.suggest(whole)
    assert tags(sheet) == [(None, "on", "for"), (None, "good", "better")]


def test_a_post_edit_with_no_tags_awaits_suggestions_and_is_no_draft():
    sheet = opened(Judgment(1, MT, "a", Status.SUGGESTED, "We hope for good news, said Kim."))
    assert sheet.awaits_suggestions
    edit(sheet, sheet.post_edit)
    assert (tags(sheet), sheet.is_changed) == ([("Suggested", "on", "for")], False)


POST_EDITS = st.lists(st.sampled_from([*MT.split(), "for", "a", "猫"]), max_size=9).map(" ".join)


@given(st.lists(st.tuples(st.sampled_from("etmjsrdu"), st.integers(0, 99), POST_EDITS), max_size=12))
def test_whatever_the_judge_does_the_spans_stay_in_their_texts(steps):
    sheet = opened()
    for step, number, post_edit in steps:
        index, count = number % max(len(sheet.errors), 1), len(sheet.errors)
        if step == "e":
            edit(sheet, post_edit)
        elif step == "m":
            sheet.mark(words(MT)[number % len(words(MT))])
        elif step == "u":
            sheet.muddle("Muddle")
        elif step == "t" and count:
            sheet.amend(index, category="Mine")
        elif step == "j" and count > 1:
            sheet.merge(index, (index + 1) % count)
        elif step == "s" and count and len(pieces(sheet.errors[index].mt_spans, words(MT))) > 1:
            sheet.split(index, words(MT), words(sheet.post_edit), (1, 1))
        elif step == "r" and count:
            sheet.resize(index, (nudge(sheet.errors[index].mt_spans[0], words(MT), 1, end=True),))
        elif step == "d" and count:
            sheet.dismiss(index)
        for error in sheet.errors:
            assert all(0 <= start <= end <= len(MT) for start, end in error.mt_spans)
            assert all(0 <= start <= end <= len(sheet.post_edit) for start, end in error.post_edit_spans)
    assert opened(draft=sheet.as_judgment(Status.DRAFT)).errors == sheet.errors
