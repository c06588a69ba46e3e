"""Feature structures, and the constraints on them (Williams and Koehn 2011, 2014).

A constraint has a finite list of structures, so what a word or a phrase may be is a set of them: the bits of
one integer. To unify is to intersect, and the empty set is a failure.
"""
