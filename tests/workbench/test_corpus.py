from pathlib import Path

from workbench.records import BAD_SOURCE, Error, Judgment, Status

MUDDLE = Error("Muddle", ((0, 3),))


def test_only_post_edits_that_a_judge_vouched_for_become_training_data(make_study, workbench):
    texts = ["one", "two", "tri", "for", "fiv", "six"]
    study = make_study([f"Zeile\n{it}" for it in range(1, 7)], [], a=texts, b=texts)
    for judgment in (
        Judgment(1, "one", "x", post_edit="one"),
        Judgment(1, "one", "y", post_edit="one"),
        Judgment(2, "two", "x", post_edit="too"),
        Judgment(2, "two", "y", post_edit="2", settled=True),
        Judgment(3, "tri", "x", Status.SUGGESTED, "three"),
        Judgment(4, "for", "x", post_edit="for sure", errors=(MUDDLE,)),
        Judgment(5, "fiv", "x", post_edit="five", extra={"flags": [BAD_SOURCE]}),
        Judgment(6, "six", "x", errors=(MUDDLE,)),
    ):
        study.judgments.save(judgment)
    assert workbench("export", study.path, "--format", "corpus", "-o", "edits").code == 0
    assert (Path("edits.de").read_text(), Path("edits.en").read_text()) == ("Zeile 1\nZeile 2\n", "one\n2\n")


def test_a_post_edit_that_a_settlement_overruled_is_not_written(study, workbench):
    study.judgments.save(Judgment(3, "It is raining.", "x", post_edit="It rains."))
    study.judgments.save(Judgment(3, "It is raining.", "y", settled=True))
    assert workbench("export", study.path, "--format", "text").out.endswith("It is raining.\n")


def test_a_corpus_never_replaces_a_file(study, workbench):
    export = ("export", study.path, "--format", "corpus")
    assert "no confirmed post-edit" in workbench(*export, "-o", "edits").refusal
    study.judgments.save(Judgment(3, "It is raining.", "x", post_edit="It rains."))
    assert "with -o" in workbench(*export).refusal
    assert "base.en already exists" in workbench(*export, "-o", "base").refusal
    assert not Path("base.de").exists()
