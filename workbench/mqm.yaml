# The MQM categories of the WMT evaluations. The definitions and examples are model-written.
# In an example, [a → b] is the correction. docs/configuration.md describes the fields.

name: mqm

groups:
  Accuracy:
    - accuracy-mistranslation
    - accuracy-omission
    - accuracy-addition
    - accuracy-untranslated-text
    - accuracy-gender-mismatch
    - accuracy-creative-reinterpretation
  Fluency:
    - fluency-grammar
    - fluency-punctuation
    - fluency-spelling
    - fluency-register
    - fluency-inconsistency
    - fluency-character-encoding
  Terminology:
    - terminology-inappropriate-for-context
    - terminology-inconsistent-use
  Style:
    - style-awkward
  Locale convention:
    - locale-convention-address-format
    - locale-convention-currency-format
    - locale-convention-date-format
    - locale-convention-name-format
    - locale-convention-telephone-format
    - locale-convention-time-format

categories:
  - id: accuracy-mistranslation
    name: Accuracy/Mistranslation
    key: am
    mqm: Accuracy/Mistranslation
    definition: The translation says something other than the source.
    example: "Lock the gate with a new [castle → lock]."

  - id: accuracy-omission
    name: Accuracy/Omission
    key: ao
    mqm: Accuracy/Omission
    definition: Content of the source is left out.
    example: "Take the [→ second] street on the left."

  - id: accuracy-addition
    name: Accuracy/Addition
    key: aa
    mqm: Accuracy/Addition
    definition: Content has no basis in the source.
    example: "They live in a [small →] village."

  - id: accuracy-untranslated-text
    name: Accuracy/Untranslated text
    key: au
    mqm: Accuracy/Untranslated text
    definition: Source words are passed through.
    example: "The [Kühlschrank → fridge] is empty."

  - id: accuracy-gender-mismatch
    name: Accuracy/Gender Mismatch
    key: ag
    mqm: Accuracy/Gender Mismatch
    definition: A person is given the wrong gender.
    example: "Ms Lind said that [he → she] agreed."

  - id: accuracy-creative-reinterpretation
    name: Accuracy/Creative Reinterpretation
    key: ac
    mqm: Accuracy/Creative Reinterpretation
    definition: Freer than needed, yet true to the intent. It carries no penalty.
    example: "It was [raining cats and dogs → raining hard]."

  - id: fluency-grammar
    name: Fluency/Grammar
    key: fg
    mqm: Fluency/Grammar
    definition: A word form, function word or word order breaks the rules of the language.
    example: "The police [is → are] here."

  - id: fluency-punctuation
    name: Fluency/Punctuation
    key: fp
    mqm: Fluency/Punctuation
    definition: A mark is wrong, missing or superfluous.
    example: "I know[, →] that you are right."

  - id: fluency-spelling
    name: Fluency/Spelling
    key: fs
    mqm: Fluency/Spelling
    definition: Wrong letters or capitals.
    example: "See you on [friday → Friday]."

  - id: fluency-register
    name: Fluency/Register
    key: fr
    mqm: Fluency/Register
    definition: Too formal or too familiar for the text.
    example: "Dear customer, [gimme → please send us] your address."

  - id: fluency-inconsistency
    name: Fluency/Inconsistency
    key: fi
    mqm: Fluency/Inconsistency
    definition: The text disagrees with itself, other than in a term.
    example: "Our colours are red and [gray → grey]."

  - id: fluency-character-encoding
    name: Fluency/Character encoding
    key: fe
    mqm: Fluency/Character encoding
    definition: Characters are garbled.
    example: "We met at the [cafÃ© → café]."

  - id: terminology-inappropriate-for-context
    name: Terminology/Inappropriate for context
    key: tc
    mqm: Terminology/Inappropriate for context
    definition: Not the term that the glossary or the field prescribes.
    example: "Replace the [fixed plate → hard disk]."

  - id: terminology-inconsistent-use
    name: Terminology/Inconsistent use
    key: ti
    mqm: Terminology/Inconsistent use
    definition: One thing goes by several terms.
    example: "Open the folder, then rename the [directory → folder]."

  - id: style-awkward
    name: Style/Awkward
    key: sa
    mqm: Style/Awkward
    definition: Correct, but no fluent writer would put it so.
    example: "We [make the carrying out of → run] the test."

  - id: locale-convention-address-format
    name: Locale convention/Address format
    key: la
    mqm: Locale convention/Address format
    definition: An address is not laid out as the readers expect.
    example: "She lives at [Mill Lane 4 → 4 Mill Lane]."

  - id: locale-convention-currency-format
    name: Locale convention/Currency format
    key: lc
    mqm: Locale convention/Currency format
    definition: An amount of money is not written as the readers expect.
    example: "It costs [4,50 £ → £4.50]."

  - id: locale-convention-date-format
    name: Locale convention/Date format
    key: ld
    mqm: Locale convention/Date format
    definition: A date is not written as the readers expect.
    example: "We open on [3. May → 3 May]."

  - id: locale-convention-name-format
    name: Locale convention/Name format
    key: ln
    mqm: Locale convention/Name format
    definition: The parts of a name are not in the form that the readers expect.
    example: "Ask [Nagy Anna → Anna Nagy]."

  - id: locale-convention-telephone-format
    name: Locale convention/Telephone format
    key: lp
    mqm: Locale convention/Telephone format
    definition: A telephone number is not grouped as the readers expect.
    example: "Call [55 50 10 0 → 555 0100]."

  - id: locale-convention-time-format
    name: Locale convention/Time format
    key: lt
    mqm: Locale convention/Time format
    definition: A time is not written as the readers expect.
    example: "We close at [18 o'clock → 6 p.m.]"

  - id: non-translation
    name: Non-translation!
    key: nn
    mqm: Non-translation!
    definition: So garbled or unrelated that single errors cannot be told apart.
    example: "[Het regent vandaag weer. → It is raining again today.]"

  - id: source-issue
    name: Source issue
    key: xs
    mqm: Source issue
    definition: The fault is in the source. It carries no penalty.
    example: "The source has a typo: a [bear → beer] garden."

  - id: other
    name: Other
    key: oo
    mqm: Other
    definition: An error that no other category fits.
    example: "Press [<b>Save → <b>Save</b>]."
