"""Carrying a judgment over to another output of its segment.

`trace` finds the judged words in the new output, `fates` says what became of each error, and `proposal`
makes of that a judgment for the judge to confirm. `vouching` finds the outputs that need no judge at all.
Nothing is stored: it is worked out on demand.
"""
