import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.suggest_cases import miss, read_cases, suggester
from mtcore.base.errors import UserError
from mtcore.base.progress import Progress
from mtcore.syntax.pipelines import annotate, load_pipeline, speed_up
from mtcore.text.languages import LanguagePair
from mtcore.text.lines import read_lines
from tests.workbench.test_edits import edits_give
from workbench.edits.diff import find_edits
from workbench.edits.errors import complete, covers, excerpt, follow
from workbench.edits.glossary import Term
from workbench.edits.suggest import Suggester
from workbench.formats.glossary import read_glossary
from workbench.records import Error, Judgment, Status
from workbench.taxonomy import Category, Taxonomy, load_taxonomy

CASES = Path(__file__).with_name("cases")
WORDS = "the The a an cat cats sat on up is not very , . \" - 's n't 7 猫 e\u0301 👩‍🔬 [/ \x1b"
texts = (
    st.lists(st.sampled_from([*WORDS.split(), *[" "] * 20, "\n", "\u200b"]), max_size=25).map("".join)
    | st.text()
)


@pytest.fixture(scope="module")
def english():
    return suggester("de-en")


@pytest.fixture
def fresh(english):
    """Makes suggesters of their own that share the loaded pipeline."""

    def make(taxonomy=english.taxonomy, **options):
        made = Suggester(english.languages, taxonomy, **options)
        made._target = english._target
        return made

    return make


def shown(suggester, mt, post_edit, source=""):
    return [
        (excerpt(mt, error.mt_spans), excerpt(post_edit, error.post_edit_spans), error.category)
        for error in suggester.suggest(source, mt, post_edit)
    ]


@pytest.mark.parametrize(("name", "share"), [("development", 0.96), ("held-out", 0.88)])
def test_the_cases_get_their_categories(name, share):
    cases = [case for case in read_cases(CASES / f"{name}.txt") if case.languages in ("de-en", "en-he")]
    misses = list(filter(None, map(miss, cases)))
    assert len(misses) <= (1 - share) * len(cases), "\n".join(misses)


@pytest.mark.parametrize(
    ("mt", "post_edit", "expected"),
    [
        ("“No,” said Pötzl.", "“No,” Pötzl said.", ("said", "said", "Reordering: verb")),
        (
            "She said the trip down.",
            "She called the trip off.",
            ("said … down", "called … off", "Wrong content word - phrasal verb"),
        ),
        ("It is a car.", "It is  an old car. ", ("", "old", "Missing content word - adjective")),
        (
            "Go to the bus holder.",
            "Go to the bus stop.",
            ("bus holder", "bus stop", "Wrong content word - noun"),
        ),
        (
            "Ask the board of trade.",
            "Ask the Board of Trade.",
            ("board of trade", "Board of Trade", "Casing"),
        ),
    ],
)
def test_edits_are_grouped_as_a_person_counts_them(english, mt, post_edit, expected):
    assert shown(english, mt, post_edit) == [expected]


@pytest.mark.parametrize("languages", ["de-en", "en-he"])
@given(texts, texts, texts)
def test_suggestions_account_for_any_post_edit_exactly(languages, source, mt, post_edit):
    errors = suggester(languages).suggest(source, mt, post_edit)
    assert edits_give(mt, post_edit, errors)
    assert complete(errors, mt, post_edit) == errors
    edits = find_edits(mt, post_edit, errors)
    for error in errors:
        assert error.category in suggester(languages).alternatives(source, mt, post_edit, error)
        assert any(covers(error, edit) for edit in edits)
        assert all(0 <= start <= end <= len(mt) for start, end in error.mt_spans)


def test_real_suggestions_survive_editing_elsewhere(english, data):
    files = [data / f"post-edits/mlqe-pe.ro-en.{part}" for part in ("src", "mt", "pe")]
    triples = list(zip(*map(read_lines, files), strict=True))[:300]
    for (_, mt, post_edit), errors in zip(triples, english.suggest_all(triples), strict=True):
        assert edits_give(mt, post_edit, errors)
        kept = follow(errors, mt, post_edit, " " + post_edit)
        assert [error.category for error in kept] == [error.category for error in errors]


def test_two_errors_in_one_word_are_one_and_keep_their_tag(english):
    mt, post_edit = "Eat well and no alcohol.", "Eat well and don't drink."
    [error] = english.suggest("", mt, post_edit)
    assert [it.category for it in follow([error], mt, post_edit, post_edit + " ")] == [error.category]


def test_a_very_long_segment_gets_the_operation_alone(english):
    filler = "It rains. " * 1001
    assert shown(english, filler + "We wait on it.", filler + "We wait for it.") == [
        ("on", "for", "Wrong word")
    ]


def test_chinese_is_split_into_words():
    chinese = suggester("en-zh")
    assert (3, 5) in chinese.words("我去了银行。")
    assert shown(chinese, "我去了商行。", "我去了银行。") == [("商行", "银行", "Wrong content word - noun")]
    assert shown(chinese, "我 去 了 银 行 。", "我去了银行。") == []


def test_full_width_marks_end_sentences_and_come_in_pairs():
    chinese = suggester("en-zh")
    [omitted] = chinese.suggest("", "你好！", "你好！我很高兴！")
    assert omitted.category == chinese.suggest("", "你好。", "你好。我很高兴。")[0].category
    assert len(chinese.suggest("", "他在北京大学工作。", "他在（北京大学）工作。")) == 1


def test_with_no_pipeline_the_operation_is_suggested_and_one_note_says_why(taxonomy):
    notes, progress = [], Progress()
    progress.note = notes.append
    hebrew = Suggester(LanguagePair("en", "he"), taxonomy, progress=progress)
    assert shown(hebrew, "אני קורא עיתון", "אני קורא ספר") == [("עיתון", "ספר", "Wrong word")]
    assert shown(hebrew, "הוא גבוה", "הוא גבוה מאוד") == [("", "מאוד", "Missing word")]
    assert len(notes) == 1 and "no pipeline for 'he'" in notes[0]


@pytest.mark.parametrize(
    ("taxonomy", "expected"),
    [
        (
            load_taxonomy("mqm"),
            ["Fluency/Punctuation", "Fluency/Grammar", "Accuracy/Mistranslation", "Accuracy/Omission"],
        ),
        (
            Taxonomy("x", (Category("a", "Accuracy"), Category("f", "Form", mqm="Fluency"))),
            ["Form", "Form", "Accuracy", "Accuracy"],
        ),
        (
            Taxonomy("x", (Category("t", "Tone"), Category("g", "Gap", operation="missing"))),
            [None, None, None, "Gap"],
        ),
    ],
)
def test_any_taxonomy_is_served_by_its_facets_or_its_mqm_mapping(fresh, taxonomy, expected):
    found = shown(
        fresh(taxonomy),
        "I know, that he sit on the bank in the park.",
        "I know that he sits on the bench in the old park.",
    )
    assert [category for *_, category in found] == expected


def test_alternatives_start_with_the_suggestion_and_serve_a_bare_mark(english):
    triple = "", "We wait on the train.", "We wait for the train."
    [error] = english.suggest(*triple)
    ranked = english.alternatives(*triple, error)
    assert ranked[0] == error.category and len(set(ranked)) == len(english.taxonomy.categories)
    assert english.alternatives(*triple, Error(None, ((15, 20),)))[0] == "Wrong content word - noun"


def test_a_retagged_correction_is_suggested_the_judges_way(fresh):
    learner, mt, post_edit = fresh(), "We wait on the train.", "We wait for the train."
    [error] = learner.suggest("", mt, post_edit)
    judged = Judgment(1, mt, "kim", post_edit=post_edit, errors=(replace(error, category="Style"),))
    again = "They hope on rain.", "They hope for rain."
    learner.learn([replace(judged, status=Status.DRAFT)])
    assert shown(learner, *again) == [("on", "for", error.category)]
    learner.learn([judged])
    assert shown(learner, *again) == [("on", "for", "Style")]
    learner.learn([replace(judged, errors=(error,))])
    assert shown(learner, *again) == [("on", "for", error.category)]


def test_errors_that_the_judge_joined_are_suggested_joined(fresh):
    learner, mt, post_edit = fresh(), "He wait on it.", "He waits for it."
    assert len(learner.suggest("", mt, post_edit)) == 2
    learner.learn(
        [Judgment(1, mt, "kim", post_edit=post_edit, errors=(Error("Style", ((3, 10),), ((3, 12),)),))]
    )
    assert [it.category for it in learner.suggest("", "She wait on us.", "She waits for us.")] == ["Style"]


def test_a_glossary_flags_missed_terms_and_tags_their_correction(fresh):
    disk, mouse = Term("Festplatte", ("hard disk", "hard drive")), Term("Maus", ("mouse",))
    checker, source = fresh(glossary=[disk, mouse]), "Tausche die Festplatten."
    assert checker.missed_terms(source, "Swap the fixed plates.") == [(disk, (12, 23))]
    assert checker.missed_terms(source, "Swap the Hard Drives.") == []
    assert checker.missed_terms("Eine Maus je Platz", "The mice are here.") == []
    [error] = checker.suggest(source, "Swap the fixed plates.", "Swap the hard disks.")
    assert (error.category, error.source_spans) == ("Terminology", ((12, 23),))


@pytest.mark.parametrize(
    "text",
    [
        "Platte\tdisk\tdrive\nMaus\tmouse\n",
        '\ufeffTerms\r\nSource;Target;Note\r\n\r\nPlatte;"disk|drive";old, rare\r\n;;\r\nMaus; mouse;\r\n',
        ",Target,Status,Source\n,disk|drive,checked,Platte\n,mouse,,Maus",
        "# ours\nDE,EN\nPlatte,disk\nMaus,mouse\nplatte,drive",
    ],
)
def test_a_glossary_is_read_as_people_save_it(tmp_path, text):
    path = tmp_path / "terms.csv"
    path.write_bytes(text.encode())
    assert read_glossary(path, LanguagePair("de", "en")) == [
        Term("Platte", ("disk", "drive")),
        Term("Maus", ("mouse",)),
    ]


@pytest.mark.parametrize("text", ["English;German\nmouse;Maus", "fr,en-GB,de_DE\nsouris,mouse,Maus"])
def test_a_header_of_languages_may_have_them_in_any_order(tmp_path, text):
    (tmp_path / "terms.csv").write_text(text)
    assert read_glossary(tmp_path / "terms.csv", LanguagePair("de", "en")) == [Term("Maus", ("mouse",))]
    with pytest.raises(UserError, match="no column for es"):
        read_glossary(tmp_path / "terms.csv", LanguagePair("de", "es"))


def test_a_term_with_no_translation_is_refused_with_its_line(tmp_path):
    path = tmp_path / "terms.tsv"
    path.write_text("Platte\tdisk\nMaus\n")
    with pytest.raises(UserError, match="line 2: a row needs a term and its translation"):
        read_glossary(path, LanguagePair("de", "en"))


def test_a_quicker_pipeline_gives_the_same_answers(samples):
    pipeline, lines = load_pipeline("en", exclude=["ner"]), read_lines(samples / "test.en")
    expected = [[(it.pos_, it.lemma_, it.dep_) for it in doc] for doc in pipeline.pipe(lines)]
    speed_up(pipeline)
    docs = list(map(pipeline.make_doc, lines))
    annotate(pipeline, docs)
    assert [[(it.pos_, it.lemma_, it.dep_) for it in doc] for doc in docs] == expected


def test_the_command_prints_a_record_for_each_line_and_import_reads_them(command, tmp_path):
    files = {"source": "Ja.\n\nWir warten.\n", "mt": "Yes.\n\nWe waits.\n", "post-edit": "Yes.\n\nWe wait.\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    done = command(
        "workbench", "suggest", "--lang", "de-en", *(f"--{name}={tmp_path / name}" for name in files)
    )
    records = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(it["segment"], it["status"], len(it["errors"])) for it in records] == [
        (1, "suggested", 0),
        (2, "suggested", 0),
        (3, "suggested", 1),
    ]
    assert records[2]["errors"][0]["category"] == "Inflection - verb"
    (tmp_path / "tags.jsonl").write_text(done.stdout)
    imported = command("workbench", "import", tmp_path / "study.db", tmp_path / "tags.jsonl")
    assert imported.returncode == 0, imported.stderr
