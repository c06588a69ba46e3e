# The default error categories, after Philipp Koehn, "Machine Translation: Going Deep" (2015), slides 57-65.
# The names are his, plus the cells of his scheme that his sample left empty. After Muddle come style,
# terminology, the faults of neural systems and LLMs, and each operation without a word class.
# The definitions and examples are model-written. In an example, [a → b] is the correction.
#
# A category's id never changes, so that its name can. docs/configuration.md describes the fields.

name: koehn

groups:
  Word sense disambiguation: [wrong-noun, wrong-verb, wrong-pos, wrong-adverb, wrong-phrasal-verb]
  Prepositions: [wrong-preposition, missing-preposition, added-preposition]
  Reordering: [reordering-verb, reordering-adjunct, reordering-np, reordering-noun, reordering-adverb]
  Other issues with verbs: [inflection-verb, missing-verb]

categories:
  - id: wrong-noun
    name: "Wrong content word - noun"
    key: wn
    operation: wrong
    word_class: noun
    mqm: Accuracy/Mistranslation
    definition: A noun has the wrong meaning here.
    example: "Lock the gate with a new [castle → lock]."

  - id: wrong-verb
    name: "Wrong content word - verb"
    key: wv
    operation: wrong
    word_class: verb
    mqm: Accuracy/Mistranslation
    definition: A verb has the wrong meaning here.
    example: "She [drives → rides] a bicycle to work."

  - id: wrong-adjective
    name: "Wrong content word - adjective"
    key: wj
    operation: wrong
    word_class: adjective
    mqm: Accuracy/Mistranslation
    definition: An adjective has the wrong meaning here.
    example: "The exam was very [heavy → hard]."

  - id: wrong-adverb
    name: "Wrong content word - adverb"
    key: wa
    operation: wrong
    word_class: adverb
    mqm: Accuracy/Mistranslation
    definition: An adverb has the wrong meaning here.
    example: "I will be there [equally → shortly]."

  - id: wrong-phrasal-verb
    name: "Wrong content word - phrasal verb"
    key: wh
    operation: wrong
    word_class: phrasal verb
    mqm: Accuracy/Mistranslation
    definition: A verb with a particle is mistranslated, often one part at a time.
    example: "The concert [catches on → begins] at eight."

  - id: wrong-pos
    name: "Wrong content word - wrong POS"
    key: wx
    operation: wrong
    word_class: wrong POS
    mqm: Accuracy/Mistranslation
    definition: A different word is needed, and one of another word class.
    example: "Our [love → dear] friends arrived late."

  - id: wrong-preposition
    name: "Wrong function word - preposition"
    key: wp
    operation: wrong
    word_class: preposition
    mqm: Fluency/Grammar
    definition: One preposition stands where another is needed.
    example: "He is afraid [before → of] dogs."

  - id: wrong-determiner
    name: "Wrong function word - determiner"
    key: wd
    operation: wrong
    word_class: determiner
    mqm: Fluency/Grammar
    definition: The wrong article, demonstrative or quantifier.
    example: "We need [the → a] bigger table."

  - id: wrong-connective
    name: "Wrong function word - connective"
    key: wc
    operation: wrong
    word_class: connective
    mqm: Fluency/Grammar
    definition: The wrong conjunction or other link between clauses.
    example: "[If → When] I was small, we lived here."

  - id: wrong-other
    name: "Wrong function word - other"
    key: wo
    operation: wrong
    word_class: other
    mqm: Fluency/Grammar
    definition: A wrong pronoun, auxiliary, particle or other function word.
    example: "The lamp is old, but [she → it] works."

  - id: wrong-punctuation
    name: "Wrong punctuation"
    key: w.
    operation: wrong
    word_class: punctuation
    mqm: Fluency/Punctuation
    definition: One punctuation mark stands where another is needed.
    example: "Where is the station[. → ?]"

  - id: missing-noun
    name: "Missing content word - noun"
    key: mn
    operation: missing
    word_class: noun
    mqm: Accuracy/Omission
    definition: A noun or name of the source is left out.
    example: "We met at the bus [→ stop]."

  - id: missing-verb
    name: "Missing content word - verb"
    key: mv
    operation: missing
    word_class: verb
    mqm: Accuracy/Omission
    definition: A verb of the source is left out.
    example: "She has [→ sold] her car."

  - id: missing-adjective
    name: "Missing content word - adjective"
    key: mj
    operation: missing
    word_class: adjective
    mqm: Accuracy/Omission
    definition: An adjective of the source is left out.
    example: "Take the [→ second] street on the left."

  - id: missing-adverb
    name: "Missing content word - adverb"
    key: ma
    operation: missing
    word_class: adverb
    mqm: Accuracy/Omission
    definition: An adverb of the source, or its negation, is left out.
    example: "The shop is [→ still] open."

  - id: missing-preposition
    name: "Missing function word - preposition"
    key: mp
    operation: missing
    word_class: preposition
    mqm: Fluency/Grammar
    definition: A preposition that the sentence needs is absent.
    example: "Listen [→ to] your teacher."

  - id: missing-determiner
    name: "Missing function word - determiner"
    key: md
    operation: missing
    word_class: determiner
    mqm: Fluency/Grammar
    definition: An article or other determiner is absent.
    example: "My aunt is [→ a] doctor."

  - id: missing-connective
    name: "Missing function word - connective"
    key: mc
    operation: missing
    word_class: connective
    mqm: Fluency/Grammar
    definition: A conjunction or other link between clauses is absent.
    example: "Call me [→ if] you get lost."

  - id: missing-other
    name: "Missing function word - other"
    key: mo
    operation: missing
    word_class: other
    mqm: Fluency/Grammar
    definition: A pronoun, auxiliary, particle or other function word is absent.
    example: "Today [→ it] is cold."

  - id: missing-punctuation
    name: "Missing punctuation"
    key: m.
    operation: missing
    word_class: punctuation
    mqm: Fluency/Punctuation
    definition: A punctuation mark that the sentence needs is absent.
    example: "If you can[→ ,] come early."

  - id: added-noun
    name: "Added content word - noun"
    key: an
    operation: added
    word_class: noun
    mqm: Accuracy/Addition
    definition: A noun has no basis in the source.
    example: "We ate an apple [fruit →]."

  - id: added-verb
    name: "Added content word - verb"
    key: av
    operation: added
    word_class: verb
    mqm: Accuracy/Addition
    definition: A verb has no basis in the source, or is translated twice.
    example: "He has paid the bill [paid →]."

  - id: added-adjective
    name: "Added content word - adjective"
    key: aj
    operation: added
    word_class: adjective
    mqm: Accuracy/Addition
    definition: An adjective has no basis in the source.
    example: "They live in a [small →] village."

  - id: added-adverb
    name: "Added content word - adverb"
    key: aa
    operation: added
    word_class: adverb
    mqm: Accuracy/Addition
    definition: An adverb has no basis in the source.
    example: "Come [once →] here, please."

  - id: added-preposition
    name: "Added function word - preposition"
    key: ap
    operation: added
    word_class: preposition
    mqm: Fluency/Grammar
    definition: A preposition is superfluous.
    example: "We went [to →] home."

  - id: added-determiner
    name: "Added function word - determiner"
    key: ad
    operation: added
    word_class: determiner
    mqm: Fluency/Grammar
    definition: An article or other determiner is superfluous.
    example: "[The →] Most people agree."

  - id: added-connective
    name: "Added function word - connective"
    key: ac
    operation: added
    word_class: connective
    mqm: Fluency/Grammar
    definition: A conjunction or other link between clauses is superfluous.
    example: "I wonder why [that →] he left."

  - id: added-other
    name: "Added function word - other"
    key: ao
    operation: added
    word_class: other
    mqm: Fluency/Grammar
    definition: A pronoun, auxiliary, particle or other function word is superfluous.
    example: "I remember [me →] that day."

  - id: added-punctuation
    name: "Added punctuation"
    key: a.
    operation: added
    word_class: punctuation
    mqm: Fluency/Punctuation
    definition: A punctuation mark is superfluous.
    example: "I know[, →] that you are right."

  - id: inflection-noun
    name: "Inflection - noun"
    key: in
    operation: inflection
    word_class: noun
    mqm: Fluency/Grammar
    definition: The right noun in the wrong number or case.
    example: "Thank you for the [informations → information]."

  - id: inflection-verb
    name: "Inflection - verb"
    key: iv
    operation: inflection
    word_class: verb
    mqm: Fluency/Grammar
    definition: The right verb in the wrong tense, aspect, mood, voice or agreement.
    example: "The police [is → are] here."

  - id: inflection-adjective
    name: "Inflection - adjective"
    key: ij
    operation: inflection
    word_class: adjective
    mqm: Fluency/Grammar
    definition: The right adjective in the wrong degree or agreement.
    example: "This one is [cheap → cheaper] than that."

  - id: inflection-adverb
    name: "Inflection - adverb"
    key: ia
    operation: inflection
    word_class: adverb
    mqm: Fluency/Grammar
    definition: The right adverb in the wrong form or degree.
    example: "Please come [soon → sooner] next time."

  - id: inflection-pos
    name: "Inflection - wrong POS"
    key: ix
    operation: inflection
    word_class: wrong POS
    mqm: Fluency/Grammar
    definition: The right stem in the form of another word class.
    example: "She sings [beautiful → beautifully]."

  - id: reordering-verb
    name: "Reordering: verb"
    key: rv
    operation: reordering
    word_class: verb
    mqm: Fluency/Grammar
    definition: A verb or verb group is in the wrong place.
    example: "I have [the oven cleaned → cleaned the oven]."

  - id: reordering-noun
    name: "Reordering: noun"
    key: rn
    operation: reordering
    word_class: noun
    mqm: Fluency/Grammar
    definition: A single noun is in the wrong place.
    example: "We ordered [soup tomato → tomato soup]."

  - id: reordering-np
    name: "Reordering: NP"
    key: rp
    operation: reordering
    word_class: NP
    mqm: Fluency/Grammar
    definition: A whole noun phrase is in the wrong place.
    example: "Give [to her the key → the key to her]."

  - id: reordering-adjective
    name: "Reordering: adjective"
    key: rj
    operation: reordering
    word_class: adjective
    mqm: Fluency/Grammar
    definition: An adjective is in the wrong place.
    example: "I saw [strange something → something strange]."

  - id: reordering-adverb
    name: "Reordering: adverb"
    key: ra
    operation: reordering
    word_class: adverb
    mqm: Fluency/Grammar
    definition: An adverb is in the wrong place.
    example: "He [drinks never → never drinks] tea."

  - id: reordering-adjunct
    name: "Reordering: adjunct"
    key: ru
    operation: reordering
    word_class: adjunct
    mqm: Fluency/Grammar
    definition: A phrase of time, place, manner or cause is in the wrong place.
    example: "We bought [on Monday a sofa → a sofa on Monday]."

  - id: reordering-other
    name: "Reordering: other"
    key: ro
    operation: reordering
    word_class: other
    mqm: Fluency/Grammar
    definition: A function word is in the wrong place.
    example: "Turn [off it → it off]."

  - id: reordering-punctuation
    name: "Reordering: punctuation"
    key: r.
    operation: reordering
    word_class: punctuation
    mqm: Fluency/Punctuation
    definition: A punctuation mark is in the wrong place.
    example: "It rained [but, → , but] we went."

  - id: unknown-noun
    name: "Unknown word - noun"
    key: un
    operation: unknown
    word_class: noun
    mqm: Accuracy/Untranslated text
    definition: A source noun is passed through untranslated.
    example: "The [Kühlschrank → fridge] is empty."

  - id: unknown-verb
    name: "Unknown word - verb"
    key: uv
    operation: unknown
    word_class: verb
    mqm: Accuracy/Untranslated text
    definition: A source verb is passed through untranslated.
    example: "We [zelten → camp] by the lake."

  - id: unknown-adjective
    name: "Unknown word - adjective"
    key: uj
    operation: unknown
    word_class: adjective
    mqm: Accuracy/Untranslated text
    definition: A source adjective is passed through untranslated.
    example: "The road is [rutschig → slippery]."

  - id: unknown-adverb
    name: "Unknown word - adverb"
    key: ua
    operation: unknown
    word_class: adverb
    mqm: Accuracy/Untranslated text
    definition: A source adverb is passed through untranslated.
    example: "He [neulich → recently] moved house."

  - id: unknown-other
    name: "Unknown word - other"
    key: uo
    operation: unknown
    word_class: other
    mqm: Accuracy/Untranslated text
    definition: Any other source word is passed through untranslated.
    example: "We walked [trotz → despite] the rain."

  - id: casing
    name: "Casing"
    key: cc
    operation: casing
    mqm: Fluency/Spelling
    definition: The right word with the wrong capitals.
    example: "See you on [friday → Friday]."

  - id: muddle
    name: "Muddle"
    key: mm
    operation: muddle
    mqm: Accuracy/Mistranslation
    definition: So much is wrong that single errors cannot be told apart. It counts once.
    example: "[The train has us late the door → We reached the train too late]."

  - id: spelling
    name: "Spelling"
    key: cs
    operation: spelling
    mqm: Fluency/Spelling
    definition: The right word with the wrong letters, accents, hyphens or spacing.
    example: "We met at the [air port → airport]."

  - id: style
    name: "Style"
    key: ss
    operation: style
    mqm: Style/Awkward
    definition: Correct, but awkward or in the wrong register.
    example: "Dear customer, [gimme → please send us] your address."

  - id: terminology
    name: "Terminology"
    key: tt
    operation: terminology
    mqm: Terminology/Inappropriate for context
    definition: Not the term that the glossary or the field prescribes.
    example: "Replace the [fixed plate → hard disk]."

  - id: wrong-name
    name: "Wrong name"
    key: nn
    operation: wrong
    word_class: name
    mqm: Accuracy/Mistranslation
    definition: A person, place or organisation is misnamed, or its name is translated.
    example: "Please call Mr [Baker → Becker]."

  - id: wrong-number
    name: "Wrong number"
    key: nu
    operation: wrong
    word_class: number
    mqm: Accuracy/Mistranslation
    definition: An amount, date or other number differs from the source's.
    example: "She is [forty-five → fifty-four]."

  - id: hallucination
    name: "Hallucination"
    key: nh
    operation: hallucination
    mqm: Accuracy/Addition
    definition: A clause or more has no basis in the source.
    example: "The shop is shut. [The owner has moved to Spain. →]"

  - id: omitted-sentence
    name: "Omitted sentence"
    key: no
    operation: missing
    word_class: sentence
    mqm: Accuracy/Omission
    definition: A whole sentence or clause of the source is left out.
    example: "The shop is shut. [→ It opens again on Monday.]"

  - id: repetition
    name: "Repetition"
    key: nr
    operation: repetition
    mqm: Accuracy/Addition
    definition: Words come again and again, though the source has them once.
    example: "Thank you [thank you thank you →] for coming."

  - id: wrong-language
    name: "Wrong language"
    key: nl
    operation: language
    mqm: Non-translation!
    definition: A sentence or more is in the source language, or in a third one.
    example: "[Het regent vandaag weer. → It is raining again today.]"

  - id: commentary
    name: "Refusal or commentary"
    key: nc
    operation: commentary
    mqm: Accuracy/Addition
    definition: The system declines the task, or talks about it.
    example: "[Here is the translation: →] Good morning."

  - id: wrong
    name: "Wrong word"
    key: ww
    operation: wrong
    mqm: Accuracy/Mistranslation
    definition: A word is wrong, and its class is left open.
    example: "Lock the gate with a new [castle → lock]."

  - id: missing
    name: "Missing word"
    key: mw
    operation: missing
    mqm: Accuracy/Omission
    definition: A word is left out, and its class is left open.
    example: "We met at the bus [→ stop]."

  - id: added
    name: "Added word"
    key: aw
    operation: added
    mqm: Accuracy/Addition
    definition: A word is superfluous, and its class is left open.
    example: "We ate an apple [fruit →]."

  - id: inflection
    name: "Inflection"
    key: ii
    operation: inflection
    mqm: Fluency/Grammar
    definition: The right word in the wrong form, with its class left open.
    example: "We need [this → these] chairs."

  - id: reordering
    name: "Reordering"
    key: rr
    operation: reordering
    mqm: Fluency/Grammar
    definition: Words are in the wrong place, and their class is left open.
    example: "I have [the oven cleaned → cleaned the oven]."

  - id: unknown
    name: "Unknown word"
    key: uu
    operation: unknown
    mqm: Accuracy/Untranslated text
    definition: A source word is passed through, and its class is left open.
    example: "The [Kühlschrank → fridge] is empty."
