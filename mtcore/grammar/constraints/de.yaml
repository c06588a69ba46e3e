# For the relations and tags of TIGER.

noun-phrase agreement:
  attributes:
    Case: [Nom, Acc, Dat, Gen]
    Gender: [Masc, Fem, Neut]
    Number: [Sing, Plur]
    Declension: [strong, weak]
  words:
    # A determiner that shows the case makes the adjectives weak.
    - when: {tag: &determiners [ART, PDAT, PPOSAT, PWAT], word: [ein, mein, dein, sein, ihr, unser, euer]}
      is: &bare
        - {Number: Sing, Gender: Masc, Case: Nom, Declension: strong}
        - {Number: Sing, Gender: Neut, Case: [Nom, Acc], Declension: strong}
    - {when: {word: kein}, is: *bare}
    - when: {tag: ART, word: [eine]}
      is: [{Number: Sing, Gender: Fem, Case: [Nom, Acc]}]
    - when: {tag: ART, word: [einen]}
      is: [{Number: Sing, Gender: Masc, Case: Acc}]
    - when: {tag: ART, word: [einer]}
      is: [{Number: Sing, Gender: Fem, Case: [Dat, Gen], Declension: weak}]
    - when: {tag: *determiners, word: [das, dies]}
      is: [{Number: Sing, Gender: Neut, Case: [Nom, Acc], Declension: weak}]
    - when: {tag: *determiners, word: [des, eines, meines, deines, seines, ihres, unseres]}
      is: [{Number: Sing, Gender: [Masc, Neut], Case: Gen}]
    - when: {tag: *determiners, word: [deren, dessen]}
    - when: {tag: *determiners, ending: es}
      is: [{Number: Sing, Gender: Neut, Case: [Nom, Acc], Declension: weak}, {Number: Sing, Gender: [Masc, Neut], Case: Gen}]
    - when: {tag: *determiners, ending: er}
      is:
        - {Number: Sing, Gender: Masc, Case: Nom, Declension: weak}
        - {Number: Sing, Gender: Fem, Case: [Dat, Gen], Declension: weak}
        - {Number: Plur, Case: Gen, Declension: weak}
    - when: {tag: *determiners, ending: em}
      is: [{Number: Sing, Gender: [Masc, Neut], Case: Dat, Declension: weak}]
    - when: {tag: *determiners, ending: en}
      is: [{Number: Sing, Gender: Masc, Case: Acc}, {Number: Plur, Case: Dat}]
    - when: {tag: *determiners, ending: e}
      is: [{Number: Sing, Gender: Fem, Case: [Nom, Acc]}, {Number: Plur, Case: [Nom, Acc], Declension: weak}]
    - when: {tag: APPRART, ending: m}
      is: [{Number: Sing, Gender: [Masc, Neut], Case: Dat, Declension: weak}]
    - when: {tag: APPRART, ending: r}
      is: [{Number: Sing, Gender: Fem, Case: Dat, Declension: weak}]
    - when: {tag: APPRART, ending: s}
      is: [{Number: Sing, Gender: Neut, Case: Acc, Declension: weak}]

    - when: {tag: ADJA, capital: true}  # "Berliner" does not inflect.
    - when: {tag: ADJA, ending: en}
      is:
        - {Number: Sing, Gender: Masc, Case: Acc}
        - {Number: Sing, Gender: [Masc, Neut], Case: Gen}
        - {Number: Plur, Case: Dat}
        - {Number: Plur, Declension: weak}
        - {Case: [Dat, Gen], Declension: weak}
    - when: {tag: ADJA, ending: em}
      is: [{Number: Sing, Gender: [Masc, Neut], Case: Dat, Declension: strong}]
    - when: {tag: ADJA, ending: er}
      is:
        - {Number: Sing, Gender: Masc, Case: Nom, Declension: strong}
        - {Number: Sing, Gender: Fem, Case: [Dat, Gen], Declension: strong}
        - {Number: Plur, Case: Gen, Declension: strong}
    - when: {tag: ADJA, ending: es}
      is: [{Number: Sing, Gender: Neut, Case: [Nom, Acc], Declension: strong}]
    - when: {tag: ADJA, ending: e}
      is:
        - {Number: Sing, Gender: Fem, Case: [Nom, Acc]}
        - {Number: Sing, Case: Nom, Declension: weak}
        - {Number: Sing, Gender: Neut, Case: Acc, Declension: weak}
        - {Number: Plur, Case: [Nom, Acc], Declension: strong}

    - {when: {tag: NN, ending: s, has: [Case=Gen, Number=Sing]}, learn: [Case, Gender, Number]}
    - {when: {tag: NN}, learn: [Gender, Number]}
    - {when: {tag: PPER}, learn: [Case]}
    - {when: {tag: APPR}, learn: [Case], from: dependents}
  arcs:
    - {dependent: {relation: nk, class: [DET, ADJ]}, head: {class: [NOUN, PROPN, ADP]}, agrees: true}
    - {dependent: {relation: nk, class: [NOUN, PROPN, PRON]}, head: {class: ADP}, agrees: true}
    - {dependent: {relation: sb, class: [NOUN, PRON]}, is: [{Case: Nom}]}
    - {dependent: {relation: oa, class: [NOUN, PRON]}, is: [{Case: Acc}]}
    - {dependent: {relation: da, class: [NOUN, PRON]}, is: [{Case: Dat}]}
    - {dependent: {relation: ag, class: NOUN}, is: [{Case: Gen}]}

subject-verb agreement:
  attributes: {Number: [Sing, Plur], Person: [1, 2, 3]}
  words:
    - {when: {has: VerbForm=Fin, ending: [en, sind]}, is: [{Number: Plur, Person: [1, 3]}, {Person: 2}]}
    - {when: {has: VerbForm=Fin, ending: te}, is: [{Number: Sing, Person: [1, 3]}]}
    - {when: {has: VerbForm=Fin}, learn: [Number, Person]}
    - {when: {word: [es, das, sie, ihr]}}
    - {when: {tag: PPER}, learn: [Number, Person]}
    - {when: {tag: NN}, learn: [Number], is: [{Person: 3}]}
  arcs:
    - {dependent: {relation: sb}, agrees: true}
    - {dependent: {relation: [cd, cj]}, head: {class: [NOUN, PROPN, PRON]}, frees: true}

# Each verb governs the form of the next: a modal needs an infinitive, "haben" a participle or an object.
verb complex:
  heads: {class: [VERB, AUX]}
  arguments:
    participle: {relation: [oc, pd], has: VerbForm=Part}
    infinitive: {relation: oc, has: VerbForm=Inf}
    particle: {relation: svp}
    object: {relation: oa}
    predicate: {relation: pd}
