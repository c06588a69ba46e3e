"""The stages of training. Each fills one folder from a `Job`."""
