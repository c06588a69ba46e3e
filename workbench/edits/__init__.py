"""From a post-edit to errors: `tokens`, then the edits of `diff`, then the `errors` that group them.

That much needs no knowledge of the language. `suggest` brings it in, and `links` ties words to the source.
"""
