"""One report value, and one renderer for each output format."""
