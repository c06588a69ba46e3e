"""Filters, intervals, examples, estimates and the Python interface."""

import random
import subprocess
import sys

import msgspec
import numpy as np
import pytest
from scipy import stats

import workbench as api
from mtcore.base.errors import UserError
from workbench.analysis import ledger
from workbench.analysis.intervals import rates
from workbench.analysis.sampling import follows_order
from workbench.analysis.significance import student_p
from workbench.edits import suggest
from workbench.records import Error, Judgment, Output, Segment, Status
from workbench.report.layout import lay_out
from workbench.report.value import build_report
from workbench.study.verdicts import read_verdicts

NOUN, VERB = "Wrong content word - noun", "Wrong content word - verb"


def wrong(category=NOUN, severity="minor", span=(0, 1)):
    return Error(category, (span,), ((0, 1),), severity=severity)


@pytest.fixture
def judged(make_study):
    """Segment n has n source words and, for system x, n % 3 errors. Only the first four are judged for y."""
    sources = [" ".join("w" * number) for number in range(1, 13)]
    study = make_study(sources, [], x=["a b"] * 12, y=["c d"] * 12)
    study.put_segments(
        Segment(number, source, (), f"d{number % 2}", "news" if number <= 6 else "talk")
        for number, source in enumerate(sources, 1)
    )
    for number in range(1, 13):
        errors = (wrong(), wrong(VERB, "Major", (2, 3)))[: number % 3]
        study.judgments.save(Judgment(number, "a b", "ann", post_edit="z b", errors=errors, seconds=number))
        if number <= 4:
            study.judgments.save(
                Judgment(number, "c d", "bo", errors=(wrong(),) * 3, extra={"flags": ["odd"]})
            )
    study.put_scores("x", "comet", {number: number / 10 for number in range(1, 13)})
    with api.open(study.path) as opened:
        yield opened


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, (12, 12)),
        ({"domains": "NEWS"}, (6, 6)),
        ({"documents": ["d1"], "domains": "news"}, (3, 3)),
        ({"lengths": ["-2", "11-"]}, (4, 5)),
        ({"lengths": "5"}, (1, 2)),
        ({"severities": "major"}, (12, 4)),
        ({"judges": "bo"}, (0, 0)),
        ({"scores": ["COMET > 0.1", "comet<=0.3"]}, (2, 2)),
    ],
)
def test_filters(judged, filters, expected):
    report = judged.report(**filters)
    assert (report.systems["x"].judged, report.systems["x"].errors) == expected
    assert sum(row["weight"] for row in judged.errors(systems="x", **filters)) == expected[1]
    for name in ("table", "json", "html"):
        assert report.render(name)


@pytest.mark.parametrize(
    "options",
    [
        {"judges": "x"},
        {"lengths": "9-3"},
        {"scores": "bleurt<1"},
        {"scores": "comet"},
        {"by": "x"},
        {"hter": "x"},
    ],
)
def test_a_wrong_option_is_named(judged, options):
    with pytest.raises(UserError, match=r"'(x|9-3|bleurt|comet)'"):
        judged.report(**options)


def test_each_part_of_a_breakdown_is_its_filter(judged):
    breakdowns = (
        judged.report(by=["judge", "document", "domain", "length", "severity"]).systems["x"].breakdowns
    )
    fields = dict(zip(breakdowns, ["judges", "documents", "domains", "lengths", "severities"], strict=True))
    for facet, parts in breakdowns.items():
        assert sum(part.errors for part in parts.values()) == 12
        for name, part in parts.items():
            alone = judged.report(**{fields[facet]: name}).systems["x"]
            assert part.errors_per_100_words == pytest.approx(alone.rates["errors_per_100_words"])
            assert part.mqm == pytest.approx(alone.rates["mqm"])


def test_systems_are_compared_on_the_same_segments(judged):
    report = judged.report()
    contest = report.comparison.figures["errors_per_sentence"]
    assert (contest.segments, contest.differences["y"].value) == (4, 2)
    assert report.comparison.profiles["x"].categories == {NOUN: 3, VERB: 1}
    assert "judged on different segments" in repr(report)


def test_time_flags_scores_and_corrections(judged):
    x, y = judged.report().systems.values()
    assert (x.time.seconds, x.time.median_seconds, y.time, y.flagged) == (78, 6.5, None, {"odd": 4})
    assert x.scores["comet"].value == pytest.approx(0.65)
    assert x.corrections == {NOUN: [("a", "z", 8)], VERB: [("b", "z", 4)]}


def test_every_count_opens_as_many_examples_as_it_counts(judged):
    tables = [
        table for section in lay_out(judged.report(by="document")).sections for table in section.tables()
    ]
    cells = [cell for table in tables for row in table.rows for cell in row if cell.examples]
    assert len(cells) > 30
    for cell in cells:
        assert sum(len(hit.focus) or 1 for hit in cell.examples()) == cell.number.value
    example, [focus] = judged.report().examples("x", VERB)[0]
    assert (example.segment, example.system, example.judge) == (2, "x", "ann")
    assert (2, 3, focus) in example.passages[1].marks


def test_work_out_of_order_is_not_called_a_random_sample(make_study):
    study = make_study([], [], base=[])
    study.put_segments(Segment(number, "s") for number in range(1, 101))
    study.add_outputs("base", dict.fromkeys(range(1, 101), Output("t")))
    for number in study.sample()[:20]:
        study.judgments.save(Judgment(number, "t", "fair"))
    for number in range(1, 21):
        study.judgments.save(Judgment(number, "t", "first"))
    with api.open(study.path) as opened:
        methods = [opened.report(judges=it).systems["base"].sampling.method for it in ("fair", "first")]
    assert methods == ["random segments", "unknown"]


@pytest.mark.parametrize(("mean", "documents"), [(0.02, 20), (0.3, 20), (3, 20), (3, 5)])
def test_intervals_cover_rare_and_clustered_errors(mean, documents):
    rng, clusters = np.random.default_rng(0), np.repeat(np.arange(documents), 5)
    counts = rng.poisson(mean * rng.gamma(4, 1 / 4, (documents, 2000))[clusters]).astype(float)
    found = rates(counts, np.ones(len(clusters)), clusters)
    assert 0.93 < np.mean([it.low <= mean <= it.high for it in found]) < 0.985


def test_a_share_of_independent_segments_has_wilsons_interval():
    [found] = rates((np.arange(1000) < 160)[:, None] * 1.0, np.ones(1000), None, shares=True)
    assert found[1:] == pytest.approx(stats.binomtest(160, 1000).proportion_ci(method="wilson"), abs=1e-4)


def test_an_estimate_is_labelled_stored_and_kept_apart(study, monkeypatch):
    class Suggester:
        notes = ("No pipeline",)

        def __init__(self, languages, taxonomy, progress):
            self.warm_up = lambda: [progress.note(note) for note in self.notes]

        def suggest_all(self, triples):
            return ([wrong(VERB if self.notes else NOUN)] * (mt != reference) for _, mt, reference in triples)

    monkeypatch.setattr(suggest, "Suggester", Suggester)
    with api.open(study.path) as opened:
        assert opened.report().estimates["base"].categories == {VERB: 2}
        Suggester.notes = ()  # What was found without a pipeline is not kept.
        report = opened.report()
        assert report.estimates["base"].categories == {NOUN: 2} and "Estimate, not judged" in repr(report)
        assert (report.systems["base"].errors, report.systems["base"].categories) == (0, {})
        monkeypatch.delattr(suggest, "Suggester")
        assert opened.report().estimates == report.estimates
        study.judgments.save(Judgment(3, "It is raining.", "a"))
        assert opened.report().estimates == {}


def test_the_python_interface_reads_judgments(study):
    study.judgments.save(Judgment(3, "It is raining.", "a"))
    study.judgments.save(Judgment(1, "We hope on good news.", "a", Status.SKIPPED))
    with api.open(str(study.path)) as opened:
        assert [(it.system, it.segment.source) for it in opened.judgments()] == [("base", "Es regnet.")]
        assert len(list(opened.judgments("base", confirmed_only=False))) == 2
        assert opened.report().to_dict()["systems"]["base"]["skipped"] == 1


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, workbench; assert not {'numpy', 'sqlite3', 'typer', 'textual'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_the_bulk_reader_finds_what_the_study_holds(study):
    rng, statuses = random.Random(0), list(Status)
    with study.transaction():
        for step in range(40):
            thread = rng.randint(1, 3), rng.choice("xy"), rng.choice("abcd")
            errors = (Error(NOUN, ((0, 1),), (), ((1, 2),), "minor", "why"),) * (step % 3)
            study.judgments.save(Judgment(*thread, rng.choice(statuses), str(step), errors))
            held = {it.post_edit: len(it.errors) for it in study.judgments.current() if it.status != "draft"}
            assert {it.post_edit: len(it.errors) for it in read_verdicts(study)} == held
    marks = {msgspec.structs.astuple(mark) for it in read_verdicts(study) for mark in it.errors}
    assert marks == {("wrong-noun", ((0, 1),), (), ((1, 2),), "minor", "why", None)}


def test_one_segment_out_of_turn_leaves_a_sample_fair_and_several_do_not():
    assert follows_order([True] * 20 + [False] * 90 + [True], 21)
    assert not follows_order([True] * 20 + [False] * 90 + [True] * 5, 25)
    assert not follows_order([True, False] * 20, 20)


@pytest.mark.parametrize("freedom", [1, 2, 3, 4, 9, 80, 20_001])
def test_student_s_tail_is_scipy_s(freedom):
    for t in (0, -0.7, 2.5, 40):
        assert student_p(t, freedom) == pytest.approx(2 * stats.t.sf(abs(t), freedom), abs=1e-9)


def test_report_and_compare_give_one_p_for_one_difference(make_study):
    study, draw = (
        make_study([f"s{it}" for it in range(30)], [], x=["a b"] * 30, y=["c d"] * 30),
        random.Random(0),
    )
    for number in range(1, 31):
        for text, most in (("a b", 3), ("c d", 2)):
            study.judgments.save(Judgment(number, text, "ann", errors=(wrong(),) * draw.randint(0, most)))
    with api.open(study.path) as opened:
        figures, compared = opened.report().comparison.figures, opened.compare("x", "y")
    for name, shift in (("errors_per_sentence", compared.rate), ("mqm", compared.mqm)):
        value, interval, p = figures[name].differences["y"]
        assert (value, *interval, p) == pytest.approx((*shift.change, shift.p)) and 0 < p < 1


def test_a_report_survives_an_import_while_it_reads(make_study, monkeypatch):
    study = make_study(["eins"], [], base=["one"])

    def read_and_import(study):
        verdicts = read_verdicts(study)
        study.put_segments([Segment(2, "zwei")])
        study.add_outputs("base", {2: Output("two")})
        return verdicts

    monkeypatch.setattr(ledger, "read_verdicts", read_and_import)
    assert build_report(study).systems["base"].segments == 1
