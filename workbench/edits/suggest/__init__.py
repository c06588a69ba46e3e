"""Suggesting the errors that a post-edit corrects, with their categories.

`analyser` tags the words, `tiling` finds those that stay or move, `grouping` makes changes of the rest,
`classify` gives each an operation and a word class, and `categories` finds that in the taxonomy.
"""

from workbench.edits.suggest.suggester import Suggester, Triple

__all__ = ["Suggester", "Triple"]
