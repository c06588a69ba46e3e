"""A syntax-based translation engine whose every decision can be opened up."""

__version__ = "0.1.0"
