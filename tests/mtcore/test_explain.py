"""Planted faults must get the right verdict, and fixes must mend them."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from mtcore.base.errors import UserError
from mtcore.decode.decoder import rank_rules
from mtcore.explain.explainer import Explainer
from mtcore.pipeline import training
from mtcore.pipeline.adaptation import adapt
from mtcore.pipeline.config import Config
from mtcore.pipeline.fixes import Fix, add_fix, read_fixes
from mtcore.pipeline.model import Model
from mtcore.pipeline.parts import Parts
from mtcore.pipeline.translator import Translator
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines, write_lines

TEXT = {
    "das Schloss ist alt": "the castle is old",
    "ein Schloss ist neu": "a castle is new",
    "Schloss": "lock",
}
PHRASES = {"das": "the", "ein": "a", "Schloss": "castle", "ist": "is", "alt": "old", "neu": "new"}
TABLE = [
    *(f"{de} ||| {en} ||| 0.9 ||| 0-0" for de, en in PHRASES.items()),
    "Schloss ||| lock ||| 0.1 ||| 0-0",
]
SOURCE, OUTPUT, TARGET = "Das Schloss ist alt", "The castle is old", "The lock is old"


def small_model(folder, table=None, **sections):
    write_lines(folder / "text.de", TEXT)
    write_lines(folder / "text.en", TEXT.values())
    write_lines(folder / "links", [" ".join(f"{n}-{n}" for n in range(len(it.split()))) for it in TEXT])
    write_lines(folder / "table", table or [])
    config = Config.model_validate({"tune": {"rounds": 0}, "rescore": {"enabled": False}, **sections})
    files = {"links": [folder / "links"], "rules": table and folder / "table"}
    return training.train(
        folder / "model", LanguagePair("de", "en"), [folder / "text"], folder / "text", config, **files
    )


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return Explainer(small_model(tmp_path_factory.mktemp("small"), TABLE, search={"distortion_limit": 0}))


@pytest.fixture(scope="module")
def sources(samples):
    return read_lines(samples / "dev.de")[:25]


def lacks(diagnosis):
    return diagnosis.verdict, [(gap.lack, gap.source, gap.target) for gap in diagnosis.gaps]


def test_the_output_is_best_and_a_rarer_word_is_a_model_error(small):
    assert small.explain(SOURCE, f" {OUTPUT}").diagnosis.verdict == "best"
    found = small.explain(SOURCE, TARGET).diagnosis
    assert (found.verdict, [rule.target for rule in found.blamed]) == ("model error", ["castle"])
    assert sum(part.score for part in found.decided_by) == pytest.approx(found.margin, abs=1e-3)
    assert next(it.value for it in found.decided_by if it.name == "table 1") == pytest.approx(
        -np.log(9), abs=0.01
    )


def test_a_deleted_rule_is_missing(tmp_path):
    found = Explainer(small_model(tmp_path, TABLE[:-1])).explain(SOURCE, TARGET).diagnosis
    assert lacks(found) == ("unreachable", [("missing rule", "Schloss", "lock")])


def test_a_rule_that_the_table_did_not_keep_is_pruned(tmp_path):
    explainer = Explainer(small_model(tmp_path, grammar={"kind": "phrase", "translations": 1}))
    assert lacks(explainer.explain(SOURCE, TARGET).diagnosis) == (
        "unreachable",
        [("pruned rule", "Schloss", "lock")],
    )
    (rule,) = (step.rule for step in explainer.explain("Schloss").derivations[0].children)
    assert explainer.rule(rule.id) == rule
    shown = [(it.source[0], it.source_words, it.target_words, it.links[1]) for it in explainer.examples(rule)]
    assert sorted(shown) == [("das", (1, 2), (1, 2), (1, 1)), ("ein", (1, 2), (1, 2), (1, 1))]


@pytest.mark.parametrize(
    ("source", "target", "gap"),
    [
        ("Das Fahrrad ist alt", "The bicycle is old", ("unknown word", "Fahrrad", "bicycle")),
        (SOURCE, "The castle old is", ("missing reordering", "ist alt", "old is")),
        (SOURCE, "The castle is very old", ("missing rule", "ist", "is very")),
        (SOURCE, "The is old", ("missing rule", "Schloss ist", "is")),
        (SOURCE, "The Castle is old", ("missing rule", "Schloss", "Castle")),
        ("ein Schloss", "an castle", ("writing", "ein Schloss", "an castle")),
        (
            "Das ist alt. Das Schloss ist neu.",
            "The is old. The door is new.",
            ("missing rule", "Schloss", "door"),
        ),
        ("Schloss", "", ("missing rule", "Schloss", "")),
        ("", "Hello", ("missing rule", "", "Hello")),
    ],
)
def test_what_is_lacking_is_named(small, source, target, gap):
    assert lacks(small.explain(source, target).diagnosis) == ("unreachable", [gap])


def test_a_beam_of_one_makes_search_errors(demo, sources):
    model = Model.open(demo / "model")
    settings = model.settings | {"search": model.settings["search"] | {"pop_limit": 1, "rule_limit": 1}}
    narrow = Explainer(replace(model, settings=settings), rescore=False)
    verdicts = []
    for source, wide in zip(sources, Translator(model, rescore=False).translate(sources), strict=True):
        found = narrow.explain(source, wide.text)
        if wide.text != found.text and wide.score > found.score + 0.01:
            verdicts.append(found.diagnosis.verdict)
            assert found.diagnosis.margin >= wide.score - found.score - 0.01
    assert len(verdicts) > 3
    assert set(verdicts) == {"search error"}


def test_a_spoilt_weight_is_named(tmp_path):
    model = small_model(tmp_path, TABLE)
    parts = Parts(model)
    weights = parts.read_json("tune", "weights") | {"table 1": -50}
    (model.path("tune") / "weights.json").write_text(json.dumps(weights))
    np.save(model.path("tune") / "ranked.npy", rank_rules(parts.grammar, parts.features, weights))
    found = Explainer(model).explain(SOURCE, OUTPUT)
    assert (found.text, found.diagnosis.verdict, found.diagnosis.decided_by[0].name) == (
        TARGET,
        "model error",
        "table 1",
    )


def test_the_parts_and_the_steps_add_up_to_the_score(demo, sources):
    def every(steps):
        return [found for step in steps for found in (step, *every(step.children))]

    model = Model.open(demo / "model")
    rescored, plain = Explainer(model), Explainer(model, rescore=False)
    lines = [*sources[:12], " ".join(sources[:2])]
    for line, output in zip(lines, Translator(model).translate(lines), strict=True):
        found, searched = rescored.explain(line, output.text), plain.explain(line)
        assert (found.text, found.diagnosis.verdict) == (output.text, "best")
        assert sum(part.score for part in found.parts) == pytest.approx(output.score, abs=0.01)
        assert sum(step.score for step in every(searched.derivations)) == pytest.approx(
            searched.score, abs=0.01
        )
        assert (found.before_rescoring or found.text) == searched.text
        for other in found.runners_up[:2]:
            assert rescored.explain(line, other.text).diagnosis.verdict in ("model error", "search error")


def test_fixes_take_effect_and_leave_the_model_as_it_was(small):
    blocked = small.with_fixes([Fix("block", "Schloss", "castle")]).explain(SOURCE, OUTPUT)
    assert (blocked.text, lacks(blocked.diagnosis)[1]) == (TARGET, [("blocked rule", "Schloss", "castle")])
    entries = [Fix("add", "schloss", "gate"), Fix("add", "Schloss  ist", "Royal Palace has grown")]
    found = small.with_fixes(entries).explain(f"{SOURCE}, ein Schloss")
    assert found.text == "The Royal Palace has grown old, a gate"
    assert [found.text[slice(*second)] for first, second in found.links if first == (4, 15)] == entries[
        1
    ].target.split()
    assert small.explain(SOURCE).text == OUTPUT


def test_the_file_of_fixes_keeps_any_text_and_its_comments(tmp_path):
    (path := tmp_path / "fixes").write_text("# mine\r\n\r\nBLOCK\t[1] aus\t[1] from")
    for _ in range(2):
        add_fix(path, Fix("add", "a ||| b", "c\td", "e\nf"))
    assert read_fixes(path) == [Fix("block", "[1] aus", "[1] from"), Fix("add", "a | | | b", "c d", "e f")]
    with pytest.raises(UserError, match="not a fix"):
        add_fix(path, Fix("add", "a", " "))
    assert read_lines(path)[0] == "# mine"


def test_adapting_learns_post_edits_and_keeps_the_old_version(demo, sources, tmp_path):
    old = Model.open(shutil.copytree(demo / "model", tmp_path / "model"))
    before = [it.text for it in Translator(old).translate(sources)]
    write_lines(tmp_path / "edits.de", ["Der Zug ist heute voll.", "Wir warten auf das Luftschiff."])
    write_lines(
        tmp_path / "edits.en", edits := ["The express is packed today.", "We are waiting for the airship."]
    )
    new = adapt(old.folder, tmp_path / "edits")
    assert [
        it.text for it in Translator(new, rescore=False).translate(read_lines(tmp_path / "edits.de"))
    ] == edits
    assert [
        it.text for it in Translator(Model.open(old.folder, old.fingerprint)).translate(sources)
    ] == before
    after = [it.text for it in Translator(new).translate(sources)]
    assert sum(map(str.__eq__, before, after)) > 0.6 * len(sources)
    found = Explainer(new).explain("Der Zug ist heute voll.")
    assert sum(part.score for part in found.parts) == pytest.approx(found.score, abs=0.01)


def test_the_command_shows_text_as_text(command, demo):
    source = "Der [red] Zug \x1b[2J kommt."
    table = command(
        "mtcore", "explain", demo / "model", "--source", source, "--target", "[/x] [bold]", "--no-rescore"
    ).stdout
    assert "Der→" in table
    assert "[red" in table
    assert "\x1b" not in table
    asked = ["--source", "Der Zug", "--target", "The train", "--format", "json", "--no-rescore"]
    assert json.loads(command("mtcore", "explain", demo / "model", *asked).stdout)["verdict"] == "best"
