# For the relations of ClearNLP and of UD, and the tags of the Penn Treebank.

subject-verb agreement:
  attributes: {Number: [Sing, Plur], Person: [1, 2, 3]}
  words:
    - {when: {word: [I, am, "'m"]}, is: [{Number: Sing, Person: 1}]}
    - {when: {word: you}, is: [{Person: 2}]}
    - {when: {word: [he, she, it]}, is: [{Number: Sing, Person: 3}]}
    - {when: {word: we}, is: [{Number: Plur, Person: 1}]}
    - {when: {word: [they, these, those]}, is: [{Number: Plur, Person: 3}]}
    - {when: {word: was}, is: [{Number: Sing, Person: [1, 3]}]}
    - {when: {word: [are, "'re", were]}, is: [{Number: Plur}, {Person: 2}]}
    - {when: {tag: VBZ}, is: [{Number: Sing, Person: 3}]}
    - {when: {tag: VBP}, is: [{Number: Plur}, {Person: [1, 2]}]}
    # These count as the things that they measure or gather.
    - {when: {word: [cent, couple, half, lot, majority, number, percent, police, rest, staff, third, "%"]}, is: [{Person: 3}]}
    - {when: {tag: [NN, NNP]}, is: [{Number: Sing, Person: 3}]}
    - {when: {tag: NNS}, is: [{Number: Plur, Person: 3}]}
  arcs:
    - {dependent: {relation: [nsubj, nsubjpass, "nsubj:pass", aux, auxpass, "aux:pass", cop]}, agrees: true}
    - {dependent: {relation: conj}, head: {class: [NOUN, PROPN, PRON]}, frees: true}

subcategorisation:
  heads: {class: [VERB, AUX]}
  arguments:
    object: {relation: [dobj, obj]}
    recipient: {relation: [dative, iobj]}
    predicate: {relation: [attr, acomp, oprd]}
    clause: {relation: ccomp}
    open clause: {relation: xcomp}
