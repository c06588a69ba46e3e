"""Why a model translates as it does, and why not otherwise."""
