"""XLIFF and TMX. The files are model-written."""

from contextlib import nullcontext
from pathlib import Path

import pytest
from lxml import etree

from mtcore.base.errors import UserError
from mtcore.text.languages import LanguagePair
from workbench.formats import tmx, xliff
from workbench.formats.files import UTF16_MARKS, InputFile
from workbench.records import Judgment, Original, Segment
from workbench.study import Study

FIRST = """<?xml version="1.0" encoding="UTF-8"?>
<xliff version="1.2" xmlns="urn:oasis:names:tc:xliff:document:1.2">
<file original="a" source-language="de-DE" target-language="en" datatype="html"><body><group>
<trans-unit id="1"><source><g id="b">Fett</g> &lt;1&gt;<ph id="p">&lt;br/&gt;</ph></source>
<target state="needs-review-translation"><ph id="p">&lt;br/&gt;</ph><g id="b">Fat</g> &lt;1&gt;</target>
<alt-trans><source>Fett</source><target>Grease</target></alt-trans><note>Kept</note></trans-unit></group>
<trans-unit id="2" translate="no"><source>ACME</source></trans-unit>
<trans-unit id="3"><source>Eins. Zwei.</source>
<seg-source><mrk mtype="seg" mid="1">Eins.</mrk> <mrk mtype="seg" mid="2">Zwei.</mrk></seg-source>
<target><mrk mtype="seg" mid="1">One.</mrk> <mrk mtype="seg" mid="2"> Too. </mrk></target></trans-unit>
</body></file><file original="b" source-language="de-DE" target-language="en" datatype="html"><body>
<trans-unit id="1"><source><bx id="1" rid="r"/>Offen<ex id="2" rid="r"/></source></trans-unit>
</body></file></xliff>"""
SECOND = """<xliff xmlns="urn:oasis:names:tc:xliff:document:2.0" version="2.0" srcLang="de" trgLang="en"
xmlns:mtc="urn:oasis:names:tc:xliff:matches:2.0"><file id="f"><unit id="u">
<mtc:matches><mtc:match ref="#m"><source>Nein</source><target>No</target></mtc:match></mtc:matches>
<segment><source><sc id="1"/>Ja<ec startRef="1"/><cp hex="0007"/></source>
<target><mrk id="m" type="term"><sc id="1"/>Yes<ec startRef="1"/></mrk></target></segment>
<ignorable><source> </source></ignorable></unit></file></xliff>"""
TMX = """<?xml version="1.0" encoding="UTF-16"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">
<tmx version="1.4"><header srclang="DE"/><body>
<tu><tuv lang="EN-gb"><seg><bpt i="7" x="1">&lt;b></bpt>Hot<ept i="7">&lt;/b></ept></seg></tuv>
<tuv xml:lang="de"><seg><ph x="2">&lt;img></ph><bpt i="1" x="1">&lt;b></bpt>Heiß<ept i="1"/></seg></tuv>
<tuv xml:lang="fr"><seg>Chaud</seg></tuv></tu></body></tmx>"""


@pytest.fixture
def hand_back(workbench):
    def run(post_edits, *options):
        with Study.open(Path("s.db")) as study:
            outputs = study.outputs(study.systems()[-1].name)
            for number, text in post_edits.items():
                study.judgments.save(Judgment(number, outputs[number].text, "a", post_edit=text))
        return workbench("export", "s.db", *(options or ("--format", "xliff")))

    return run


def canonical(text):
    return etree.tostring(etree.fromstring(text.encode()), method="c14n")


def test_only_the_post_edited_targets_change(imported, write, hand_back):
    records = imported(write("job", FIRST))
    assert [(it["lang"], it["source"], it["mt"]) for it in records] == [
        ("de_DE-en", "<2>Fett</2> <1><3/>", "<3/><2>Fat</2> <1>"),
        ("de_DE-en", "Eins.", "One."),
        ("de_DE-en", "Zwei.", "Too."),
        ("de_DE-en", "<1>Offen</1>", None),
    ]
    assert hand_back({2: "One."}).out == FIRST
    expected = FIRST.replace(" Too. ", " Two. ").replace(
        'needs-review-translation"><ph id="p">&lt;br/&gt;</ph><g id="b">Fat</g> &lt;1&gt;',
        'translated"><g id="b">Bold &amp; <ph id="p">&lt;br/&gt;</ph></g>&lt;1&gt;',
    )
    assert canonical(hand_back({1: "<2>Bold & <3/></2><1>", 3: "Two."}).out) == canonical(expected)


def test_a_missing_target_is_made(workbench, imported, write, hand_back):
    imported(
        write(
            "job",
            FIRST.replace('<mrk mtype="seg" mid="1">One.</mrk> <mrk mtype="seg" mid="2"> Too. </mrk>', ""),
        )
    )
    workbench("add", "s.db", write("mt.en", "a\nb\nc\nd\n"))
    result = hand_back({3: "Two.", 4: "<1>Open</1>"}, "--format", "xliff", "--system", "mt").out
    assert '<target><mrk mtype="seg" mid="1"/> <mrk mtype="seg" mid="2">Two.</mrk></target>' in result
    assert '</source><target><bx id="1" rid="r"/>Open<ex id="2" rid="r"/></target>' in result


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<2>a</2>", "<3/> is missing"),
        ("</2>a<2><3/>", "</2> is out of order"),
        ("<2></2><3/><3/>", "2 times"),
    ],
)
def test_broken_tags_are_never_handed_back(imported, write, hand_back, text, cause):
    imported(write("job", FIRST))
    result = hand_back({1: text}, "-o", "done.xlf")
    assert result.code == 1 and "segment 1: the tag" in result.err and cause in result.err
    assert not Path("done.xlf").exists()


def test_xliff_2(imported, write, hand_back):
    [record] = imported(write("job", SECOND))
    assert (record["source"], record["mt"]) == ("<1>Ja</1>\a", "<1>Yes</1>")
    expected = SECOND.replace("<segment>", '<segment state="translated">').replace(
        "Yes", 'Aye<cp hex="001B"/>'
    )
    assert canonical(hand_back({1: "<1>Aye\x1b</1>"}).out) == canonical(expected)


def job(source, target, unit=""):
    head = SECOND[: SECOND.index("<unit")]
    segment = f"<segment><source>{source}</source>{target}</segment>"
    return f'{head}<unit id="u" {unit}>{segment}</unit></file></xliff>'


PAIR = '<sc id="1"/>a<ec startRef="1"/>'
FIXED = '<ph id="1" canReorder="firstNo"/>a<ph id="2" canReorder="no"/>'


@pytest.mark.parametrize(
    ("source", "target", "text", "cause"),
    [
        (PAIR, PAIR, "</1>b<1>", "</1> is out of order"),
        (PAIR, "a", "<1>b", "</1> is missing"),
        (PAIR, "a", "b", None),
        (PAIR, '<sc id="1"/>a', "<1>b", None),
        (PAIR, "", "b", "<1> is missing"),
        ('<pc id="1">a</pc>', PAIR, "<1>b</1>", None),
        ('<pc id="1">a</pc>', PAIR, "b", "<1> is missing"),
        ('a<ph id="1" canDelete="no"/>', "a", "b", "<1/> is missing"),
        (FIXED, FIXED, "<2/>b<1/>", "<2/> is out of order"),
        (FIXED, FIXED, "b<1/><2/>", None),
    ],
)
def test_the_rules_for_changing_a_target(source, target, text, cause):
    original = Original("job", job(source, f"<target>{target}</target>").encode(), (1,), None)
    with pytest.raises(UserError, match=cause) if cause else nullcontext():
        assert xliff.hand_back(original, {1: text}, LanguagePair("de", "en")) != original.content


@pytest.mark.parametrize(("unit", "mark", "count"), [("yes", "no", 0), ("no", "yes", 1)])
def test_an_annotation_overrides_its_unit(write, tmp_path, unit, mark, count):
    name = write("job", job(f'<mrk id="m" translate="{mark}">a</mrk>', "", f'translate="{unit}"'))
    assert len(xliff.read(InputFile(tmp_path / name)).entries) == count


def test_a_job_keeps_its_byte_order_mark_and_cdata_and_a_target_its_language():
    text = '<?xml version="1.0" encoding="UTF-16LE"?>' + job("<![CDATA[<b>]]>", "", 'xml:lang="de"')
    original = Original("job", text.encode("utf-16"), (1,), None)
    result = xliff.hand_back(original, {1: "b"}, LanguagePair("de", "en"))
    assert result.startswith(UTF16_MARKS)
    assert '<![CDATA[<b>]]></source><target xml:lang="en">b<' in result.decode("utf-16")


def test_tmx_pairs_only_tags_that_are_there_once():
    result = tmx.write(
        [(Segment(1, "<1>a</1>"), "<1>a</1><1>b</1>")], LanguagePair("de", "en"), has_tags=True
    )
    assert (result.count(b"<bpt "), result.count(b"<it ")) == (1, 4)


def test_two_jobs_with_a_sentence_in_common(workbench, imported, write):
    imported(f"x={write('one.xlf', FIRST)}")
    other = FIRST.replace('original="a"', 'original="c"').replace('original="b"', 'original="d"')
    assert len(imported(f"x={write('two.xlf', other.replace('Too', 'Two'))}")) == 8
    assert "--original" in workbench("export", "s.db", "-o", "x.xlf").refusal
    assert workbench("export", "s.db", "--format", "xliff", "--original", "one.xlf").out == FIRST


def test_tmx_in_and_out(workbench, imported, write, hand_back):
    name = write("memory", TMX.encode("utf-16"))
    assert "en_GB, de, fr; choose the pair" in workbench("import", "s.db", name).refusal
    [record] = imported(f"x={name}", "--lang", "de-en")
    assert (record["source"], record["mt"]) == ("<1/><2>Heiß</2>", "<2>Hot</2>")
    assert hand_back({1: "<2>Warm</2><1/>"}, "-o", "out.tmx").code == 0
    Path("s.db").unlink()
    [again] = imported("out.tmx")
    assert (again["source"], again["references"]) == (record["source"], ["<2>Warm</2><1/>"])


@pytest.mark.parametrize("name", ["out.xlf", "out.tmx"])
def test_markup_in_a_plain_study_stays_text(workbench, imported, hand_back, name):
    workbench("new", "s.db", "--lang", "de-en", "--source", "source.de", "--system", "base.en")
    hand_back({3: " <script> & <1>\x1b "}, "-o", name)
    Path("s.db").unlink()
    assert imported(f"x={name}")[0]["mt"] == " <script> & <1>␛ "


@pytest.mark.parametrize(
    ("doctype", "text", "cause"),
    [
        ('[<!ENTITY a SYSTEM "source.de">]', "&a;", "external entity"),
        ('[<!ENTITY % a SYSTEM "local.dtd"> %a;]', "&b;", "external entity"),
        ('SYSTEM "local.dtd"', "&b;", "&b; is not defined"),
        ('SYSTEM "local.dtd" [<!ENTITY c "c">]', "&b;", "b"),
        (
            '[<!ENTITY a0 "a">' + "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(9)) + "]",
            "&a9;",
            "not valid XML",
        ),
        ("", "<hi>" * 100 + "</hi>" * 100, "nested more than 100 deep"),
    ],
    ids=range(6),
)
def test_xml_reads_no_other_file_and_has_limits(workbench, write, doctype, text, cause):
    write("local.dtd", '<!ENTITY b "from outside">')
    content = TMX.replace("UTF-16", "UTF-8").replace('SYSTEM "tmx14.dtd"', doctype).replace("Hot", text)
    assert cause in workbench("import", "s.db", write("bad.tmx", content), "--lang", "de-en").refusal
