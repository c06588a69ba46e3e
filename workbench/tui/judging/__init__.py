"""The judging screen.

`screen` passes keys to the current one of the `modes`, and `desk` draws the result. `advice`, `linking` and
`explaining` fetch what other processes work out meanwhile.
"""
