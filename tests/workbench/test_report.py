import json

import pytest
from sacrebleu.metrics import BLEU, CHRF, TER

from mtcore.text.lines import read_lines
from workbench.analysis import ngrams, ter
from workbench.records import Judgment
from workbench.report.value import build_report

# The counts that Koehn published for 100 sentences. He leaves 17 of the 285 errors unlisted.
KOEHN = {
    "Wrong content word - ": {"noun": 29, "verb": 25, "wrong POS": 9, "adverb": 7, "phrasal verb": 6},
    "Wrong function word - ": {"preposition": 22, "other": 9},
    "Missing content word - ": {"verb": 10, "adverb": 5, "noun": 5, "adjective": 3},
    "Missing function word - ": {"preposition": 12, "connective": 8, "determiner": 2},
    "Added function word - ": {"preposition": 8, "determiner": 6},
    "Inflection - ": {"verb": 21, "noun": 5, "wrong POS": 3, "adverb": 2},
    "Reordering: ": {"verb": 14, "adjunct": 13, "NP": 4, "punctuation": 2, "noun": 2, "adverb": 2},
    "Unknown word - ": {"noun": 5, "verb": 2},
    "": {"Added punctuation": 9, "Muddle": 8, "Missing punctuation": 7, "Casing": 3, "Unlisted": 17},
}


def test_koehns_study(import_, report, record):
    counts = {prefix + name: count for prefix, cells in KOEHN.items() for name, count in cells.items()}
    errors = iter([{"category": name} for name, count in counts.items() for _ in range(count)])
    sizes = [0] * 16 + [1] * 18 + [2] * 17 + [3] * 17 + [5] * 10 + [6] * 22
    records = [
        record | {"segment": number, "source": "x" * number, "errors": [next(errors) for _ in range(size)]}
        for number, size in enumerate(sizes, 1)
    ]
    assert import_("s.db", *records).err.endswith("in no group: Unlisted\n")
    figures = report("s.db")["base"]
    assert figures["errors_per_sentence"] == 2.85
    assert figures["distribution"] == {"0": 16, "1": 18, "2": 17, "3": 17, ">3": 32}
    assert figures["categories"] == counts
    assert list(figures["groups"].values()) == [76, 42, 35, 31]
    assert figures["longest_without_error"]["segment"] == 16
    assert figures["operations"]["wrong"]["preposition"] == 22
    assert figures["errors_per_100_words"] == 285
    assert figures["sampling"] == {
        "method": "all",
        "resampled": "segments",
        "units": 100,
        "more_to_halve": 300,
    }


def test_judges_are_averaged_until_one_settles(import_, report, record):
    import_("s.db", record, record | {"judge": "b", "errors": []})
    figures = report("s.db")["base"]
    assert (figures["judged"], figures["errors"], figures["distribution"]["0"]) == (1, 0.5, 0.5)
    assert figures["longest_without_error"] is None
    import_("s.db", record | {"judge": "c", "settled": True})
    assert report("s.db")["base"]["errors"] == 1


def test_only_confirmed_judgments_count(import_, report, record):
    statuses = ["draft", "suggested", "carried", "skipped"]
    import_("s.db", *(record | {"segment": number, "status": it} for number, it in enumerate(statuses, 1)))
    figures = report("s.db")["base"]
    assert [figures[key] for key in ("judged", "errors", "skipped", "unconfirmed")] == [0, 0, 1, 2]
    assert figures["errors_per_sentence"] is figures["hter"] is figures["bleu"] is None


def test_mqm_needs_every_severity(import_, report, record):
    errors = [
        {"category": "Muddle", "severity": "Major"},
        {"category": "Added punctuation", "severity": "minor"},
    ]
    import_("s.db", record | {"errors": errors}, record | {"segment": 2, "errors": []})
    assert report("s.db")["base"]["mqm"] == pytest.approx(2.55)
    import_("s.db", record | {"segment": 3})
    assert report("s.db")["base"]["mqm"] is None


def test_scores_and_signatures_are_sacrebleus_and_are_computed_once(study, monkeypatch):
    outputs = [output.text for output in study.outputs("base").values()]
    references = [[segment.references[0] for segment in study.segments()]]
    post_edits = ["we hope for good news.", "She has painted the fence."]
    for number, post_edit in enumerate(post_edits, 1):
        study.judgments.save(Judgment(number, outputs[number - 1], "a", post_edit=post_edit))
    study.judgments.save(Judgment(3, outputs[2], "a"))
    build_report(study)
    for module, name in [(ngrams, "_shared_ngrams"), (ter, "count_edits")]:
        monkeypatch.delattr(module, name)
    figures = build_report(study).systems["base"]
    for name, metric, texts in [
        ("bleu", BLEU(), (outputs, references)),
        ("chrf", CHRF(), (outputs, references)),
        ("hter", TER(case_sensitive=True), (outputs[:2], [post_edits])),
    ]:
        assert getattr(figures, name) == pytest.approx(metric.corpus_score(*texts).score)
        assert figures.signatures[name] == str(metric.get_signature())


def test_chinese_is_split(make_study):
    study = make_study(["I like cats"], ["我很喜欢猫"], lang="en-zh_TW", base=["我很喜欢狗"])
    study.judgments.save(Judgment(1, "我很喜欢狗", "a", post_edit="我很喜欢猫"))
    figures = build_report(study).systems["base"]
    assert figures.hter == 20 and "tok:zh" in figures.signatures["bleu"]


def test_many_systems_continue_in_further_tables(workbench, import_, record):
    names = [f"a-rather-long-system-name-{number}" for number in range(9)]
    import_("s.db", *(record | {"system": name} for name in names))
    lines = workbench("report", "s.db").out.splitlines()
    assert max(map(len, lines)) <= 120
    headers = [line for line in lines if line.startswith("Category") and "rather" in line]
    assert [name for line in headers for name in line.split()[1:]] == names


def test_the_syntax_system_of_wmt15_has_its_published_bleu(workbench, report, data):
    texts, output = data / "de-en" / "newstest2015", data / "systems" / "wmt15.de-en" / "uedin-syntax.en"
    workbench("new", "s.db", "--lang", "de-en", "--source", f"{texts}.de", "--reference", f"{texts}.en")
    workbench("add", "s.db", output)
    figures = json.loads(workbench("report", "s.db", "--no-estimate", "--format", "json").out)["systems"]
    assert round(figures["uedin-syntax"]["bleu"], 1) == 28.7


@pytest.mark.parametrize("pair", ["ro-en", "en-de", "en-zh"])
def test_mlqe_pes_hter_comes_back_line_by_line(make_study, workbench, data, pair):
    files = (data / "post-edits" / f"mlqe-pe.{pair}.{kind}" for kind in ("src", "mt", "pe", "hter"))
    sources, outputs, post_edits, published = map(read_lines, files)
    study = make_study(sources, [], lang=pair, mt=outputs)
    with study.transaction():
        for number, (mt, post_edit) in enumerate(zip(outputs, post_edits, strict=True), 1):
            study.judgments.append(Judgment(number, mt, "a", post_edit=post_edit))
    result = workbench("report", study.path, "--hter", "mlqe-pe", "--segments", "--format", "json")
    found = [row["hter"] / 100 for row in json.loads(result.out)["systems"]["mt"]["by_segment"]]
    assert found == pytest.approx(list(map(float, published)), abs=1e-5)
