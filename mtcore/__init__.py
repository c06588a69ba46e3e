"""A syntax-based translation engine whose every decision can be opened up."""
