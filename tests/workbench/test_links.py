from concurrent.futures import Future

import pytest

from mtcore.align import saved, unsupervised
from mtcore.align.text import Words
from mtcore.text.lines import read_lines
from tests.workbench.piloting import Parrot, burst, judging, shown, until
from tests.workbench.piloting import own_preferences as own_preferences
from workbench.edits.aligning import TextAligner
from workbench.edits.errors import complete, excerpt
from workbench.edits.links import behind_cursor, likely_source
from workbench.judging.adviser import Linker
from workbench.records import Error, Output
from workbench.tui.content import LINKED

SOURCE = "Wir warten heute nicht auf den Zug."
WORDS = {"We": "Wir", "wait": "warten", "today": "heute", "not": "nicht", "on": "auf", "for": "auf"}
WORDS |= {"train": "Zug", "the": "den", "a": "den"}
MT = "We wait today on the a train."


def links_of(text, source=SOURCE):
    def span(text, word):
        start = f" {text[:-1]} ".index(f" {word} ")
        return start, start + len(word)

    return [(span(source, WORDS[it]), span(text, it)) for it in text[:-1].split() if it in WORDS]


class Dictionary(Parrot):
    def ask(self, method, *args):
        if method is not Linker.links:
            return super().ask(method, *args)
        future = Future()
        future.set_result(links_of(args[1], args[0]))
        return future


def lit(pilot):
    [line] = (it for it in pilot.app.screen.desk.texts.lines if it.plain.startswith("Source"))
    return [line.plain[it.start : it.end] for it in line.spans if it.style == LINKED]


@pytest.mark.parametrize(
    ("post_edit", "at", "expected"),
    [
        (MT, "|wait", "warten"),
        (MT, "wait|", "warten"),
        ("We do wait today for the a train.", "f|or", "auf"),
        ("We do wait today for the a train.", "tr|ain", "Zug"),
        ("We do wait today for the a train.", "d|o", ""),
        ("We wait on the a train today.", "to|day", "heute"),
        ("", "|", ""),
    ],
)
def test_the_cursor_finds_the_source_words_through_the_edits(post_edit, at, expected):
    cursor = post_edit.index(at.replace("|", "")) + at.index("|")
    found = behind_cursor(links_of(MT), MT, post_edit, complete([], MT, post_edit), cursor)
    assert excerpt(SOURCE, found) == expected


def test_missing_and_added_words_get_source_words():
    post_edit = "We wait not today on the train."
    missing, added = complete([], MT, post_edit)
    found = (likely_source(it, SOURCE, links_of(MT), links_of(post_edit)) for it in (missing, added))
    assert [excerpt(SOURCE, it) for it in found] == ["nicht", "den"]
    assert excerpt(SOURCE, likely_source(Error(None, ((8, 8),)), SOURCE, links_of(MT))) == "nicht"


async def test_the_screen_lights_up_links_and_suggests_source_words(make_study):
    study = make_study([SOURCE], [], base=[MT])
    async with judging(study, adviser=Dictionary()) as pilot:
        await until(pilot, lambda: lit(pilot) == ["Wir"])
        await burst(pilot, *["right"] * 8)
        assert lit(pilot) == ["heute"]
        await burst(pilot, *"not ")
        await until(pilot, lambda: "(nicht)" in shown(pilot))
        await burst(pilot, "enter")
    [judgment] = study.judgments.current(1)
    assert excerpt(SOURCE, judgment.errors[0].source_spans) == "nicht"


@pytest.mark.parametrize(("systems", "expected"), [(["own"], "Zug"), ([], "Wir")])
async def test_a_systems_own_links_do_not_give_it_away(make_study, systems, expected):
    study = make_study([SOURCE], [], base=[MT])
    study.add_system("own", {}, {1: Output(MT, (((31, 34), (0, 2)),))})
    async with judging(study, adviser=Dictionary(), systems=systems) as pilot:
        await until(pilot, lambda: lit(pilot))
        assert lit(pilot) == [expected]


def test_the_aligner_learns_from_the_study_or_is_loaded(make_study, samples, workbench, tmp_path):
    def pairs(study):
        source, target = "Heute ist der Zug voll.", "The train is full today."
        links = TextAligner.for_study(study).links(source, target)
        return {(source[slice(*first)], target[slice(*second)]) for first, second in links}

    study = make_study(read_lines(samples / "train.de"), [], base=read_lines(samples / "train.en"))
    assert pairs(study) >= {("Heute", "today"), ("Zug", "train"), ("ist", "is")}
    assert TextAligner.for_study(make_study([""], [], base=[""])).links("", "x") == []

    odd = [(["Zug"], ["today"]), (["Heute"], ["train"]), (["voll"], ["full"])] * 20
    saved.save(unsupervised.train(*map(Words.of, zip(*odd, strict=True))), tmp_path / "odd")
    assert "not a saved aligner" in workbench("settings", study.path, "--aligner", "missing").refusal
    assert f"aligner: {tmp_path / 'odd'}" in workbench("settings", study.path, "--aligner", "odd").out
    assert ("Zug", "today") in pairs(study)
    assert "aligner" not in workbench("settings", study.path, "--aligner", "").out
