"""Comparing two versions: `basis` and `rates` give the verdict, `changes` the errors behind it, and `words`
what the references alone can tell.
"""
