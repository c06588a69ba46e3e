import subprocess
import sys
from pathlib import Path

import pytest
from sacrebleu.metrics import BLEU

from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.translator import Translator
from mtcore.text.lines import read_lines


@pytest.fixture(scope="module")
def model(demo):
    return Model.open(demo / "model")


@pytest.fixture(scope="module")
def sources(samples):
    return read_lines(samples / "test.de")


@pytest.mark.parametrize("rescore", [False, True])
def test_unseen_sentences_translate_well(model, sources, samples, rescore):
    outputs = [translation.text for translation in Translator(model, rescore=rescore).translate(sources)]
    assert BLEU().corpus_score(outputs, [read_lines(samples / "test.en")]).score > 50


def test_the_rescorer_changes_some_choices_and_threads_change_none(model, sources):
    def outputs(**options):
        return [translation.text for translation in Translator(model, **options).translate(sources)]

    assert outputs(jobs=1) == outputs(jobs=3) != outputs(rescore=False)


def test_a_piece_tells_what_rescoring_changed(model, sources):
    rescorer, search = Translator(model), Translator(model, rescore=False)
    ranks = []
    for line in sources:
        source = search.lists.sentences(line)[0]
        (best,) = rescorer.rank(source, keep=1)
        searched = search.rank(source, 2000)
        before = next(piece for piece in searched if piece.words == best.words)
        assert best.search_score == pytest.approx(before.score, abs=0.01)
        assert (best.search_rank == 0) == (best.words == searched[0].words)
        weighed = best.features @ list(rescorer.weights.values())
        assert rescorer.has_hidden_layer or weighed == pytest.approx(best.score, abs=0.01)
        ranks.append(best.search_rank)
        if sum(map(bool, ranks)) == 2:
            break
    assert max(ranks) > 0


def test_feature_values_add_up_to_the_score_of_the_search(model, sources):
    parts = Parts(model)
    weights = [parts.read_json("tune", "weights")[name] for name in parts.decoder.feature_names]
    for line in sources[:30]:
        found = parts.decoder.decode(parts.encoder.encode(line, parts.source_preparer(line)).sentence, 20)
        assert parts.decoder.feature_values(found) @ weights == pytest.approx(found.scores, abs=0.01)


def test_links_point_into_the_raw_texts(model):
    line = "Wir  haben den Zug nach Qxville verpasst. Der Kaffee kostet 7,25 Euro."
    (translation,) = Translator(model).translate([line])
    linked = {
        (line[slice(*source)], translation.text[slice(*target)]) for source, target in translation.links
    }
    assert {("Wir", "We"), ("Zug", "train"), ("Qxville", "Qxville"), ("verpasst", "missed")} <= linked
    assert {("Kaffee", "coffee"), ("7,25", "7.25")} <= linked


def test_each_line_gives_exactly_one_line(command, model):
    lines = [
        "",
        "Qqq zzz",
        " \t",
        "der Zug " * 500,
        "Wo ist\u2028der\rBahnhof?",
        ", " * 300,
        "x" * 20_000,
        "</s> [UNK]",
    ]
    done = command("mtcore", "translate", model.folder, stdin="\n".join(lines))
    outputs = done.stdout.removesuffix("\n").split("\n")
    assert len(outputs) == len(lines)
    assert outputs[:3] == ["", "Qqq zzz", ""]
    assert outputs[3].count("train") > 400
    assert outputs[4] == "Where is the station?"


def test_a_line_is_answered_before_the_next_arrives(model):
    line = [
        Path(sys.executable).with_name("mtcore"),
        "translate",
        model.folder,
        "--no-rescore",
        "--jobs",
        "2",
    ]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"Wo ist der Bahnhof?\n")
        assert process.stdout.readline() == b"Where is the station?\n"


def test_n_best_lists_are_distinct_and_in_order(command, model):
    done = command(
        "mtcore", "translate", model.folder, "--nbest", 5, stdin="Der Zug ||| kommt. Wir warten.\n\n"
    )
    numbers, texts, _, scores = zip(*(line.split(" ||| ") for line in done.stdout.splitlines()), strict=True)
    assert numbers == ("0",) * 5 + ("1",)
    assert len(set(texts)) == 6
    assert list(scores[:5]) == sorted(scores[:5], key=float, reverse=True)


def test_bytes_that_are_not_text_get_one_line(command, model):
    done = command("mtcore", "translate", model.folder, "--no-rescore", stdin=b"Der Zug\n\xff\xfe\n")
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert "stdin, line 2: not UTF-8" in done.stderr
