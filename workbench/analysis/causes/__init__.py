"""Why a model made each error.

`diagnosis` asks the model, `stored` keeps its answers in the study, and `counts` sums them up without it.
"""
