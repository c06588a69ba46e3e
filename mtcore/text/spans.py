"""Places in a text."""

Span = tuple[int, int]
"""Code-point offsets into the unchanged text, end exclusive."""
