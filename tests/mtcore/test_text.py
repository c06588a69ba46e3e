import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtcore.text.casing import Truecaser, capitalize_sentence, count_forms
from mtcore.text.inflection import learn_endings, other_forms
from mtcore.text.languages import LanguagePair
from mtcore.text.numbers import localize_number
from mtcore.text.preparation import Preparer
from mtcore.text.spacing import detokenize, learn_habits
from mtcore.text.tokens import Tokenizer, learn_abbreviations, split_sentences
from mtcore.text.vocabulary import BEGIN, Vocabulary
from mtcore.text.writing import Writer


def learned(language, lines, **options):
    abbreviations = learn_abbreviations(lines)
    counts = count_forms(map(Tokenizer(language, abbreviations).words, lines))
    return Preparer.counted(language, abbreviations, counts, **options)


@pytest.mark.parametrize(
    ("language", "line", "expected"),
    [
        ("en", 'He said: "I can\'t."', "He said : “ I ca n't . ”"),
        ("en", "O’Brien’s U.S.-led team won 1,000.5 m.", "O'Brien 's U.S. ‐ led team won 1,000.5 m ."),
        ("de", "„Am 3. Mai“, d. h. um 10:30, »gut«.", "“ Am 3 ․ Mai ” , d. h. um 10:30 , “ gut ” ."),
        ("de", "Siehe https://a.example/b, a@b.de.", "Siehe https://a.example/b , a@b.de ."),
        ("fr", "« L'eau » est là", "“ L' eau ” est là"),
        ("zh", "我说：“好。”", "我 说 ： “ 好 。 ”"),
        ("de", "\ufeffe\u0301\u200b Aus\u00adgang\t👨‍👩‍👧", "é Ausgang 👨‍👩‍👧"),
    ],
)
def test_tokens(language, line, expected):
    assert [token.text for token in Tokenizer(language)(line)] == expected.split()


@given(st.text(), st.sampled_from(["en", "de", "fr", "zh"]))
def test_tokens_are_in_order_and_cover_every_letter(line, language):
    tokens = Tokenizer(language)(line)
    edges = [0, *(edge for token in tokens for edge in token[1:]), len(line)]
    assert edges == sorted(edges)
    assert all(token.text for token in tokens)
    between = "".join(line[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))
    assert not any(character.isalnum() for character in between)


def test_abbreviations_are_learned_and_keep_their_period():
    lines = [
        "Es sind ca. zehn da.",
        "Er ist ca. elf, sie ca. acht.",
        "Sie sind da. Wir auch.",
        "Ich bin da. Du bist da",
    ]
    assert learn_abbreviations(lines) == ["ca"]
    assert [token.text for token in Tokenizer("de", ["ca"])("ca. da. ca.")] == ["ca.", "da", ".", "ca", "."]


def test_lines_are_cut_at_sentence_ends_and_at_the_limit():
    def pieces(line, limit):
        found = split_sentences(line, Tokenizer("de")(line), limit)
        return [line[piece[0].start : piece[-1].end] for piece in found]

    assert pieces("„Ja!“, rief er. „Geh.“ Nein! sagte sie", 50) == [
        "„Ja!“, rief er.",
        "„Geh.“",
        "Nein! sagte sie",
    ]
    assert pieces("a b c, d e f g h i", 5) == ["a b c,", "d e f g h", "i"]
    assert pieces(" ", 5) == []


def test_truecasing_keeps_names_and_undoes_the_first_capital():
    truecase = Truecaser(
        count_forms([["We", "saw", "the", "bill"], ["Ask", "Bill", "in", "Rome", "for", "a", "bill"]])
    )
    assert truecase(["The", "Bill"]) == ["the", "Bill"]
    assert truecase(["“", "Bill", "in", "ROME"]) == ["“", "bill", "in", "Rome"]
    assert truecase(["Rome", "Zork"]) == ["Rome", "Zork"]


def test_capitals_come_back():
    words = ["“", "go", "!", "”", "said", "he", ":", "“", "now"]
    assert " ".join(capitalize_sentence(words, first=True)) == "“ Go ! ” said he : “ Now"
    assert capitalize_sentence(["iPhone"], first=True) == ["iPhone"]
    assert capitalize_sentence(["and"], first=False) == ["and"]


def test_compounds_are_split_with_their_offsets_but_names_are_not():
    lines = ["die Arbeit und der Platz am Berg"] * 3 + ["in Platzberg"]
    prepare = learned("de", lines, split_compounds=True, foreign={"Platzberg": 1})
    assert prepare("Der Arbeitsplatz in Platzberg") == [
        ("der", 0, 3),
        ("Arbeit", 4, 11),
        ("Platz", 11, 16),
        ("in", 17, 19),
        ("Platzberg", 20, 29),
    ]


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("Restall", "Restall"),
        ("RestPlatz", "RestPlatz"),
        ("Restplatz", "Rest Platz"),
        ("Zweiplatzanomalie", "zwei Platz Anomalie"),
        ("Restanomalien", "Rest Anomalie"),
        ("Anomalienerz", "Anomalienerz"),
        ("Heba", "Heba"),
    ],
)
def test_new_words_are_split_as_a_last_resort_unless_they_look_like_names(word, parts):
    lines = ["der Rest , das All , zwei Platz , Straße Straßen Schule Schulen"] * 3 + [
        "die Anomalie HEBA Erz"
    ]
    assert learned("de", lines, split_compounds=True).words(f"der {word}") == ["der", *parts.split()]


def test_an_unknown_word_is_traced_to_its_other_forms():
    endings = learn_endings({"klein", "kleine", "kleinen", "schön", "schöne", "schönen"})
    assert "braune" in other_forms("braunen", endings)
    assert not list(other_forms("den", endings))


@pytest.mark.parametrize(
    ("pair", "word", "expected"),
    [
        ("de-en", "1.234,5", "1,234.5"),
        ("en-de", "0.5", "0,5"),
        ("de-en", "24.12.2020", "24.12.2020"),
        ("de-en", "14.30", "14.30"),
        ("de-fr", "3,5", "3,5"),
    ],
)
def test_numbers(pair, word, expected):
    assert localize_number(word, LanguagePair.parse(pair)) == expected


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("en", "She said: \"It isn't Tom's well-known (red) car, at $5 or 5%.\""),
        ("de", "„Am 3. Mai“, sagte er – leise."),
        ("fr", "« C'est l'eau ? » dit-il."),
        ("zh", "我说：“你好，朋友。”"),
    ],
)
def test_spacing_and_marks_are_learned_from_the_text(language, line):
    tokens = Tokenizer(language)(line)
    text, spans = detokenize([token.text for token in tokens], learn_habits([(line, tokens)]))
    assert text == line
    assert spans == [token[1:] for token in tokens]


def test_text_cannot_spell_a_reserved_word():
    assert Vocabulary().add_all([["<s>"]]).values[0] != BEGIN


def test_a_and_an_are_one_word_until_the_text_is_written():
    lines = [
        "It took an hour or an hour more.",
        "A union met a union in a house.",
        "I have a hat and a horse.",
    ]
    prepare = learned("en", lines)
    words = prepare.words('a hour, a "apple", an union, an hat, an egg')
    assert "an" not in words
    assert (
        Writer.learn(lines, prepare).write([(words, True)])[0]
        == "An hour, an “apple”, a union, a hat, an egg"
    )
