"""Errors by topic, on made-up studies whose subjects and errors are planted."""

import json
import subprocess
import sys

import numpy as np
import pytest
from lxml import html
from sklearn.metrics import adjusted_rand_score

import workbench as api
from mtcore.base.errors import UserError
from tests.workbench.piloting import burst, judging, shown, until
from tests.workbench.piloting import own_preferences as own_preferences
from workbench.analysis.topics import learning
from workbench.analysis.topics.excess import excess, expected_errors
from workbench.records import Error, Judgment, Segment
from workbench.report.renderers import FORMATS

NOUN, VERB = "Wrong content word - noun", "Wrong content word - verb"
SUBJECTS = ["law", "sport", "food", "music", "bank", "space"]
DOCUMENTS, LENGTH = 72, 6


def latin(subject, word):
    return f"{subject}{word} "


def chinese(subject, word):
    first = 0x7000 + 100 * [*SUBJECTS, "any"].index(subject) + 2 * word
    return chr(first) + chr(first + 1)


@pytest.fixture
def planted(make_study):
    """Texts on law have far more wrong nouns, which are major. Wrong verbs fall anywhere."""

    def make(*, ids=True, mixed=False, shuffled=False, spell=latin, lang="en-de", judged=True):
        random = np.random.default_rng(0)
        subjects = np.repeat(random.permutation(SUBJECTS * (DOCUMENTS // len(SUBJECTS))), LENGTH)
        subjects = random.permutation(subjects) if mixed else subjects
        sources = [
            "".join(spell(it, random.integers(15)) for it in [own] * random.integers(4, 9) + ["any"] * 2)
            for own in subjects.tolist()
        ]
        outputs = ["a b c d" if it == "law" else "a b c e" for it in subjects]
        study = make_study(sources, ["a b c e"] * len(sources), lang, base=outputs)
        study.put_segments(
            Segment(at + 1, source, ("a b c e",), f"<d{at // LENGTH}>" if ids else None)
            for at, source in enumerate(sources)
        )
        nouns = random.poisson(np.where(subjects == "law", 1.2, 0.1))
        with study.database.transaction():
            for at, size in enumerate((random.permutation(nouns) if shuffled else nouns) if judged else ()):
                errors = [Error(NOUN, ((0, 1),), severity="major")] * size
                errors += [Error(VERB, ((2, 3),), severity="minor")] * random.poisson(0.3)
                study.judgments.save(Judgment(at + 1, outputs[at], "ann", errors=tuple(errors)))
        study.law = (np.flatnonzero(subjects == "law") + 1).tolist()
        return study

    return make


def report(study, **options):
    with api.open(study.path) as opened:
        return opened.report(by="topic", estimate=False, **options)


@pytest.fixture
def unmapped(monkeypatch):
    monkeypatch.setattr(learning, "flatten", lambda mixtures: {})


@pytest.mark.usefixtures("unmapped")
@pytest.mark.parametrize(
    ("kind", "units"),
    [
        ({}, "documents"),
        ({"spell": chinese, "lang": "zh-en"}, "documents"),
        ({"lang": "sw-en"}, "documents"),
        ({"judged": False}, "documents"),
        ({"ids": False}, "stretches"),
        ({"ids": False, "mixed": True}, "segments"),
    ],
)
def test_the_subject_with_planted_errors_comes_first(planted, kind, units):
    found = report(study := planted(**kind)).topics
    first = found.ranking[0]
    assert found.units == units
    assert np.isin(found.topics[first.topic].segments, study.law).mean() > 0.7
    assert first.significant or units == "stretches"
    for it in found.ranking:
        assert not it.significant or np.isin(found.topics[it.topic].segments, study.law).mean() > 0.7
    assert sum(it.outputs for it in found.ranking) == DOCUMENTS * LENGTH


@pytest.mark.usefixtures("unmapped")
def test_disclda_finds_the_topics_of_a_category_or_a_severity(planted):
    study = planted()
    for label in (NOUN.upper(), "Major"):
        found = report(study, topic_label=label).topics.peculiar
        first = found.ranking[0]
        assert first.significant and all(it.startswith("law") for it in found.topics[first.topic].words[:4])
    assert not any(it.significant for it in report(study, topic_label=VERB).topics.peculiar.ranking)
    assert "too few judged segments have" in repr(report(study, topic_label="critical"))
    with pytest.raises(UserError, match="no category, group or severity 'nouns!'"):
        report(study, topic_label="nouns!")


@pytest.mark.usefixtures("unmapped")
def test_with_shuffled_errors_no_topic_is_significant(planted):
    found = report(planted(shuffled=True), topic_label=NOUN).topics
    assert found.ranking and not any(it.significant for it in found.ranking + found.peculiar.ranking)


@pytest.mark.parametrize("cause", ["documents", "segment length", "document length"])
def test_false_alarms_are_no_more_common_than_p_says(cause):
    """Each of these would fool a test that takes words or segments as independent and alike."""
    random, alarms = np.random.default_rng(0), 0
    topic = np.arange(40) % 8
    document = np.repeat(np.arange(40), random.integers(2, 6, 40) * (1 + topic))
    words = random.integers(3, 9, len(document)) * (1.0 + topic[document] % 3)
    context = np.bincount(document, words)[document]
    for _ in range(100):
        means = {
            "documents": words / 10 * random.gamma(2, 0.5, 40)[document],
            "segment length": np.ones(len(words)),
            "document length": words / np.sqrt(context),
        }
        errors = random.poisson(means[cause]).astype(float)
        alarms += (
            excess(errors, expected_errors(errors, words, context), document, topic[document], 8).p.min()
            < 0.05
        )
    assert alarms <= 10


def test_agreement_is_the_adjusted_rand_index():
    ours = np.random.default_rng(0).integers(4, size=50)
    theirs = np.where(np.arange(50) % 3, ours, 5)
    assert learning.agreement(ours, theirs) == pytest.approx(adjusted_rand_score(ours, theirs))


def test_a_small_study_says_so_in_every_format(study):
    found = report(study)
    assert found.to_dict()["topics"]["too_small"] == "it has 3 segments, and topics need 50"
    for name in FORMATS.keys() - {"json", "xlsx"}:
        assert b"too small for topics" in found.render(name)
    assert found.render("xlsx")


def test_sources_without_subjects_get_no_topics(make_study):
    random = np.random.default_rng(0)
    for words, cause in ((10**6, "recurring subject words"), (300, "would be chance")):
        sources = [" ".join(f"w{it}" for it in random.integers(words, size=12)) for _ in range(200)]
        assert cause in report(make_study(sources, [], base=sources)).topics.too_small


def test_the_page_maps_the_documents_and_later_reports_load_no_topic_model(planted, workbench):
    study = planted()
    page = html.fromstring(workbench("report", study.path, "--format", "html").out)
    dots = page.xpath("//svg[@class='map']/circle")
    lists = json.loads(page.get_element_by_id("library").text)["lists"]
    assert len(dots) == DOCUMENTS and {lists[int(it.get("data-list"))][0] for it in dots} == {LENGTH}
    assert dots[0].get("data-label") == "<d0>, segments 1-6"
    law = np.array([": law" in it.text_content() for it in dots])
    heat = np.array([float(it.get("style").removeprefix("--heat:")) for it in dots])
    centres = np.array([[float(it.get("cx")), float(it.get("cy"))] for it in dots])
    away = np.linalg.norm(centres - centres[law].mean(axis=0), axis=1)
    assert heat[law].mean() > 3 * heat[~law].mean() and away[law].max() < away[~law].min()
    code = "import sys, workbench; workbench.open(sys.argv[1]).report(by='topic'); print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code, study.path], capture_output=True, text=True, check=True
    )
    assert not {"numba", "sklearn", "spacy"} & set(loaded.stdout.split())
    assert json.loads(workbench("report", study.path, "--format", "json").out)["topics"] is None


async def test_the_statistics_screen_opens_a_topic_s_examples(planted):
    study = planted()
    async with judging(study) as pilot:
        await burst(pilot, "ctrl+s")
        await until(pilot, lambda: pilot.app.screen.document)
        await burst(pilot, "f3", *"peculiar", "enter", *"major", "enter")
        await until(pilot, lambda: "Topics peculiar to: major" in shown(pilot))
        await burst(pilot, "right", "enter")
        hits = pilot.app.screen.hits
        assert np.isin([it.example.segment for it in hits], study.law).mean() > 0.8
        assert all(NOUN in hit.example.errors[at] for hit in hits for at in hit.focus)
