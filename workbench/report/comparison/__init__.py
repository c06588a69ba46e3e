"""`workbench compare`: `value.build_comparison` works it out, and `layout.lay_out` makes it a document."""
