import io
import json
import random
import zipfile
from collections import Counter
from itertools import product

import numpy as np
import pytest
from sacrebleu.metrics import BLEU, CHRF
from sacrebleu.significance import PairedTest

from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from workbench import open as open_study
from workbench.analysis.significance import _swapped, paired_test
from workbench.analysis.versions import words
from workbench.analysis.versions.rates import holm
from workbench.records import Error, Judgment, Output, Segment, Status
from workbench.report.comparison.layout import lay_out
from workbench.report.comparison.value import Options, build_comparison
from workbench.report.renderers import FORMATS, render
from workbench.report.value import build_report
from workbench.study import Settings, Study
from workbench.study.sampling import assign

PREPOSITION, NOUN = "Wrong function word - preposition", "Wrong content word - noun"
GOOD = "We wait for the train at platform one."
ON = "We wait on the train at platform one."
LOCK = "We wait for the lock at platform one."
BOTH = "We wait on the lock at platform one."
OTHER = "We are waiting for the train at platform one."
ERRORS = {"on": (PREPOSITION, "for"), "lock": (NOUN, "train")}


@pytest.fixture
def versions(tmp_path, taxonomy):
    """Makes a study of versions of one sentence. Segments come in random order, in documents if asked."""
    opened = []

    def make(document_size=None, **systems):
        path = tmp_path / f"versions{len(opened)}.db"
        with Study.create(path, Settings(LanguagePair("de", "en")), taxonomy) as study:
            size = len(next(iter(systems.values())))
            study.put_segments(
                Segment(at + 1, "Wir warten.", (GOOD,), document_size and str(at // document_size))
                for at in range(size)
            )
            for name, texts in systems.items():
                study.add_system(name, {}, dict(enumerate(map(Output, texts), 1)))
        opened.append(Study.open(path))
        return opened[-1]

    yield make
    for study in opened:
        study.close()


def judge(study, system, numbers=None, name="a", status=Status.CONFIRMED):
    outputs = study.outputs(system)
    with study.transaction():
        for number in outputs if numbers is None else numbers:
            mt = post_edit = outputs[number].text
            errors = []
            for wrong, (category, right) in ERRORS.items():
                if (start := mt.find(f" {wrong} ") + 1) > 0:
                    post_edit = post_edit.replace(f" {wrong} ", f" {right} ")
                    there = post_edit.index(right)
                    errors.append(
                        Error(category, ((start, start + len(wrong)),), ((there, there + len(right)),))
                    )
            study.judgments.save(Judgment(number, mt, name, status, post_edit, tuple(errors)))


def ten_fixed_and_thirty_broken(versions, document_size=None):
    study = versions(document_size, v1=[ON] * 10 + [GOOD] * 90, v2=[GOOD] * 10 + [LOCK] * 30 + [OTHER] * 60)
    judge(study, "v1")
    return study


def test_errors_are_counted_by_their_fate(versions):
    study = versions(v1=[ON, ON, ON, BOTH, GOOD], v2=[GOOD, ON, ON.replace("on the", "at a"), LOCK, LOCK])
    judge(study, "v1")
    result = build_comparison(study, "v1", "V2")
    assert result.errors == {"fixed": 2, "persisting": 2, "changed": 1, "new": 0}
    assert (result.verdict, result.rate, result.regressed, result.segments.changed_unjudged) == (
        None,
        None,
        0,
        3,
    )
    judge(study, "v2", [3, 4, 5])
    result = build_comparison(study, "v1", "v2")
    assert result.categories[PREPOSITION][:4] == (2, 1, 1, 0)
    assert result.categories[NOUN][:4] == (0, 1, 0, 1)
    assert (result.rate.old, result.rate.new) == pytest.approx((1, 0.6))
    assert result.verdict == "no clear difference"
    assert [it.segment for it in result.regressions] == [it.segment for it in result.by_errors.damaged] == [5]
    assert [hit.example.segment for hit in result.evidence.errors("fixed", [PREPOSITION])] == [1, 4]


def test_a_confirmed_post_edit_is_judged_unless_an_error_was_left_in_it(versions):
    study = versions(v1=[ON, BOTH, ON], v2=[GOOD, LOCK, GOOD])
    judge(study, "v1", [1])
    judge(study, "v1", [3], status=Status.SUGGESTED)
    errors = Error(PREPOSITION, ((8, 10),), ((8, 11),)), Error(NOUN, ((15, 19),))
    study.judgments.save(Judgment(2, BOTH, "a", post_edit=LOCK, errors=errors))
    report = build_report(study).systems["v2"]
    assert (report.judged, report.errors) == (1, 0)
    study.judgments.save(Judgment(1, GOOD, "b", errors=(Error(NOUN, ((16, 21),)),)))
    assert build_report(study).systems["v2"].errors == 1


@pytest.mark.parametrize("document_size", [None, 5, 100])
def test_fixing_ten_and_adding_thirty_is_never_called_better(versions, document_size):
    study = ten_fixed_and_thirty_broken(versions, document_size)
    first = build_comparison(study, "v1", "v2")
    assert (first.errors["fixed"], first.verdict, first.trend) == (10, None, None)
    assert build_comparison(study, "v2", "v1").verdict is None
    verdicts, order = [], study.sample()
    for start in range(0, 100, 10):
        judge(study, "v2", order[start : start + 10])
        verdicts.append(build_comparison(study, "v1", "v2").verdict)
    assert "better" not in verdicts
    assert verdicts[0] is None
    # The first part of a single document is no random sample.
    assert (verdicts[-2] is None) == (document_size == 100)
    assert verdicts[-1] == ("no clear difference" if document_size == 5 else "worse")


def test_picking_the_harmless_segments_gives_no_verdict(versions):
    study = ten_fixed_and_thirty_broken(versions)
    judge(study, "v2", [*range(1, 11), *range(41, 101)])
    assert build_comparison(study, "v1", "v2").verdict is None


@pytest.mark.parametrize("how", ["in order", "in shares", "by the user"])
def test_a_random_part_estimates_the_whole(versions, how):
    study = versions(v1=[ON] * 300 + [GOOD] * 300, v2=[GOOD] * 100 + [OTHER] * 200 + [GOOD] * 300)
    judge(study, "v1")
    order = study.sample()
    if how == "in shares":
        assign(study, ["c", "b"], "0")
        order = [it for it in order if it in study.assignments()["b"]]
    elif how == "by the user":
        random.Random(1).shuffle(order)
    judge(study, "v2", [it for it in order if 100 < it <= 300][:25])
    result = build_comparison(study, "v1", "v2", Options(assume_random=how == "by the user"))
    assert (result.verdict, result.segments.old_judged) == ("better", 600)
    assert result.segments.tested < 200
    assert (result.rate.old, result.rate.new) == pytest.approx((0.5, 0))


def test_the_trend_leaves_out_what_is_not_judged(versions):
    study = versions(v1=[BOTH] * 4, v2=[ON] * 4, v3=[GOOD] * 2 + [OTHER] * 2, v4=[GOOD] * 3 + [LOCK])
    judge(study, "v1")
    judge(study, "v2")
    judge(study, "v4", [4])
    result = build_comparison(study, "v2", "v4")
    assert result.trend.errors == {"v1": 2, "v2": 1, "v3": None, "v4": 0.25}
    assert result.trend.categories[NOUN] == {"v1": 1, "v2": 0, "v3": None, "v4": 0.25}
    document = lay_out(result)
    assert all("█▅·▂" in render(document, it).decode() for it in ("table", "markdown"))
    with zipfile.ZipFile(io.BytesIO(render(document, "xlsx"))) as book:
        assert any(b"sparkline" in book.read(it) for it in book.namelist())


def test_a_regression_fails_the_run(versions, workbench):
    reworded = "They sit on a train at platform one."
    study = versions(v1=[ON] * 4, v2=[GOOD, GOOD, GOOD, ON], v3=[ON, f"{ON} Now.", reworded, f"{ON} Now."])
    judge(study, "v1")
    assert workbench("compare", study.path, "v1", "v3", "--fail-on-regression").code == 0
    assert workbench("compare", study.path, "v2", "v3").code == 0
    result = workbench("compare", study.path, "v2", "v3", "--fail-on-regression", "--format", "json")
    assert (result.code, json.loads(result.out)["regressed"]) == (3, 2)
    assert f"Segment 2: back from v1: {PREPOSITION}, 'on'" in result.err
    assert "Of 4 changed segments: 2 known to be worse, 3 not judged." in result.err
    study.judgments.save(Judgment(2, f"{ON} Now.", "a"))
    assert [it.segment for it in build_comparison(study, "v2", "v3").regressions] == [1]
    judge(study, "v3", [2])
    [_, marked_again] = build_comparison(study, "v2", "v3").regressions
    assert f"back from v1: {PREPOSITION}, 'on'" in marked_again.reasons


def test_python_gets_the_same_comparison(versions, workbench):
    study = versions(v1=[ON], v2=[GOOD])
    judge(study, "v1")
    with open_study(study.path) as opened:
        result = opened.compare("v1", "v2", top=1)
    printed = workbench("compare", study.path, "v1", "v2", "--top", 1, "--format", "json").out
    assert result.to_dict() == json.loads(printed)
    assert result.summary in " ".join(repr(result).split())


def test_only_the_settings_that_differ_are_shown(study):
    for name, order in (("v2", 3), ("v3", 5)):
        origin = {
            "kind": "model",
            "settings": {"lm": {"order": order, "classes": 9}},
            "in_training": [order - 2],
        }
        study.add_system(name, origin, {1: Output("x")}, study.systems()[0].added)
    result = build_comparison(study, "v2", "v3")
    assert result.settings == {"lm.order": {"v2": 3, "v3": 5}}
    assert result.in_training == {"v2": [1], "v3": [3]}


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("references", [[], ["", "好", "x <b>"]])
def test_every_format_takes_odd_studies(make_study, workbench, format_name, references):
    study = make_study(
        ["", "a", "b"], references, **{"<i>": ["", "[b]", ON], "=1": ["=x", "", GOOD], "c": [""]}
    )
    judge(study, "<i>")
    judge(study, "=1")
    assert workbench("compare", study.path, "<i>", "=1", "c", "--format", format_name, "-o", "out").code == 0
    assert workbench("compare", study.path, "c", "=1", "--format", format_name, "-o", "other").code == 0
    content = (study.path.parent / "out").read_bytes()
    assert format_name == "xlsx" or (b"reposition" in content and b"No clear difference" in content)
    assert format_name != "html" or b"<i>" not in content


def test_mistakes_get_one_line(study, workbench):
    study.add_system("empty", {}, {})
    assert "no system 'v9'" in workbench("compare", study.path, "base", "v9").refusal
    assert "given twice" in workbench("compare", study.path, "base", "BASE").refusal
    assert "no segment in common" in workbench("compare", study.path, "base", "empty").refusal


def test_the_randomisation_equals_the_exact_one():
    differences = np.array([-1, -1, -1, -1, 0, 0, 0, 0, -1, 0.5], float)
    exact = np.mean(
        [abs(differences @ signs) >= abs(differences.sum()) for signs in product([-1, 1], repeat=10)]
    )
    assert paired_test(differences[:, None], np.arange(10))[1][0] == pytest.approx(exact)
    many = np.repeat([3.0, -3.0, 0.1], [5100, 4900, 1])  # 200 is two standard deviations.
    assert _swapped(many) == pytest.approx(0.0455, abs=0.001)
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_false_alarms_stay_at_the_level_when_errors_come_by_the_document():
    rng, documents, alarms = np.random.default_rng(1), np.arange(100) // 10, Counter()
    for _ in range(300):
        rates = rng.gamma(1, size=(2, 10, 1))[:, documents] * [1, 0.3, 0.3, 0.1, 0.02]
        differences = np.subtract(*rng.poisson(rates)).astype(float)
        alarms["documents"] += (holm(paired_test(differences, documents)[1]) < 0.05).any()
        alarms["segments"] += (holm(paired_test(differences, np.arange(100))[1]) < 0.05).any()
    assert alarms["documents"] <= 15 < 45 < alarms["segments"]


def test_words_and_ngrams_are_clipped_by_the_references():
    texts = words.Texts([["a a b", "a c c d"]], {"x": ["a a a b"], "y": ["c c d e"]})
    found = words.accuracy(texts, lambda text: [(word, word) for word in text.split()])
    assert found["a"]["x"] == (2, 3, pytest.approx(200 / 3), 100, 80)
    assert (found["a"]["y"].recall, found["c"]["y"].f1, found["e"]["y"].precision) == (0, 100, 0)
    assert words.by_frequency(texts, str.split)["2"]["y"].output_words == 2
    matched = words.matched_ngrams(texts, str.split)
    assert {" ".join(it): n for it, n in matched["x"].items()} == {
        "a": 2,
        "b": 1,
        "a a": 1,
        "a b": 1,
        "a a b": 1,
    }
    assert words.leads(matched["x"], matched["y"], 1) == ([("a", 2, 0)], [("c", 0, 2)])


def test_word_classes_are_tagged_once(versions, monkeypatch):
    study = versions(v1=[ON], v2=[GOOD])
    classes = build_comparison(study, "v1", "v2", Options(word_classes=True)).references.by_word_class
    assert [it.f1 for it in classes["preposition"].values()] == [50, 100]
    monkeypatch.delattr("workbench.edits.suggest.analyser.Analyser")
    assert build_comparison(study, "v1", "v2", Options(word_classes=True)).references.by_word_class == classes


def test_p_values_are_those_of_sacrebleu(make_study, data):
    folder = data / "systems/wmt22.de-en"
    names = ("src.de", "ref.A.en", "hyp.Online-B.en", "hyp.Online-W.en")
    source, reference, old, new = (read_lines(folder / name)[:300] for name in names)
    ours = build_comparison(make_study(source, reference, old=old, new=new), "old", "new").references.metrics
    metrics = {"bleu": BLEU(references=[reference]), "chrf": CHRF(references=[reference])}
    _, theirs = PairedTest([("old", old), ("new", new)], metrics, None, test_type="bs", n_samples=1000)()
    for name, label in (("bleu", "BLEU"), ("chrf", "chrF2")):
        assert ours[name]["new"].sacrebleu_p == pytest.approx(theirs[label][1].p_value, abs=0.002)
        assert ours[name]["new"].value.value == pytest.approx(theirs[label][1].score)


def with_origin(study, name, texts, **origin):
    study.add_system(name, origin, dict(enumerate(map(Output, texts), 1)))


def test_what_a_version_learned_from_is_in_no_headline_figure(versions):
    study = versions(v1=[ON] * 30)
    judge(study, "v1")
    with_origin(study, "v2", [GOOD] * 21 + [ON] * 9, in_training=list(range(1, 20)), from_fixes=[20])
    result = build_comparison(study, "v1", "v2")
    assert (result.errors["fixed"], result.left_out.errors["fixed"]) == (1, 20)
    assert (result.segments.shared, result.references.segments, result.rate.new) == (10, 10, 0.9)
    assert [it.why for it in result.left_out.segments[-2:]] == ["v2: trained on", "v2: fixed here"]
    assert "Left out: 20 segments" in render(lay_out(result), "markdown").decode()
    assert build_comparison(study, "v2", "v1").segments.shared == 10
    with_origin(study, "v3", [ON] * 30)
    assert build_comparison(study, "v1", "v3").trend.errors == {"v1": 1, "v2": None, "v3": 1}


@pytest.mark.parametrize("format_name", FORMATS)
def test_a_version_that_learned_from_every_segment_gets_no_verdict(versions, format_name):
    study = versions(v1=[ON] * 3)
    judge(study, "v1")
    with_origin(study, "v2", [GOOD] * 3, in_training=[1, 2, 3])
    result = build_comparison(study, "v1", "v2")
    assert (result.verdict, result.errors["fixed"], result.references) == (None, 0, None)
    assert "every segment" in result.summary and render(lay_out(result), format_name)
